"""Draft profiles for Node's chat loops, for TypeScript, and for servers that make a conversation first."""

import json

import pytest

from rook_tui.explore.knowledge.chat_loops import chat_settings, loop_among_questions
from rook_tui.store.workspace import Workspace
from tests.targets.python_projects import write

AGENT = """
    import { generateText, tool } from "ai";
    export const answer = (prompt) => generateText({ system: "You run the parcel desk.", prompt, tools: {
      holdParcel: tool({ description: "Hold a parcel.", execute: async ({ parcel }) => parcel }),
    } });
"""
READS = "const rl = readline.createInterface({ input: process.stdin, output: process.stdout%s });\n"
ASKS = "const ask = (text) => new Promise((done) => rl.question(text, done));\n"
LOOP = 'import { answer } from "./agent";\nwhile (true) { await answer(await rl.question("You: ")); }'


@pytest.mark.parametrize(
    ("source", "prompt"),
    [
        ("while (true) { await rl.question(chalk.bold.green('\\nYou: ')); }", "You:"),
        ('for (;;) { await rl.question("\\x1b[1mYou:\\x1b[0m "); }', "You:"),
        ('const next = (): void => { rl.question("You: ", (line) => { next(); }); };\nnext();', "You:"),
        ('function next() { rl.question("You: ", (line) => { next(); }); }\nnext();', "You:"),
        (ASKS + 'while (true) { await ask("You: "); }', "You:"),
        (READS % ', prompt: "> "' + 'rl.prompt();\nrl.on("line", answer);', ">"),
        (READS % "" + "for await (const line of rl) { await answer(line); }", None),
        ('const rl = createInterface({ input: process.stdin });\nwhile (true) { await rl.question("You: "); }', None),
        ("while (true) { await rl.question(`${name}: `); }", None),
        ('while (true) { await rl.question("You (" + name + "): "); }', None),
        ('while True:\n  Prompt.ask("[bold]You")', None),
    ],
)
def test_a_chat_loop_and_what_it_asks_with(source, prompt):
    assert chat_settings(source) == {"chat": True} | ({"chat_prompt": prompt} if prompt else {})


@pytest.mark.parametrize(
    "source",
    [
        ASKS + 'const name = await ask("Name: ");\nwhile (true) { await ask("You: "); }',
        'function setUp() { rl.question("Key: ", save); }\nsetUp();',
        'readline.createInterface({ input: file }).on("line", count);',
    ],
)
def test_what_is_no_chat_loop_or_asks_something_else_too(source):
    assert chat_settings(source) is None


@pytest.mark.parametrize(
    ("package", "words"),
    [
        ({"scripts": {"dev": "tsx watch --env-file=.env ./main.ts"}}, ["node_modules/.bin/tsx"]),
        ({"scripts": {"start": "node -r ts-node/register main.ts"}}, ["node", "-r", "ts-node/register"]),
        ({"scripts": {"start": "tsx seed.ts && tsx main.ts"}}, ["node"]),
        ({"scripts": {"lint": "eslint main.ts"}, "devDependencies": {"ts-node": "10"}}, ["node_modules/.bin/ts-node"]),
        ({"scripts": ["not", "a", "mapping"]}, ["node"]),
    ],
)
def test_typescript_is_run_as_its_project_runs_it(only, package, words):
    draft = only({"agent.ts": AGENT, "main.ts": LOOP, "package.json": json.dumps(package)}).draft_profile
    assert draft["invoke"] == {"argv": [*words, "main.ts"], "chat": True, "chat_prompt": "You:"}


@pytest.mark.parametrize(
    ("paths", "opens", "talks"),
    [
        (["/sessions", "/sessions/:id/chat"], "/sessions", "/sessions/{{conversation}}/chat"),
        (["/threads/new", "/threads/:id/messages"], "/threads/new", "/threads/{{conversation}}/messages"),
        (["/threads/:id/messages"], None, "/threads/{{conversation}}/messages"),
        (["/sessions", "/sessions/:id/chat", "/chat"], None, "/chat"),
        (["/conversations", "/conversations/:id/archive"], None, "/conversations"),
    ],
)
def test_a_server_that_makes_a_conversation_first(only, paths, opens, talks):
    routes = "".join(f'app.post("{path}", (req, res) => answer(req.body.message));\n' for path in paths)
    server = f'import {{ answer }} from "./agent";\n{routes}app.listen(process.env.PORT);'
    draft = only({"agent.ts": AGENT, "server.ts": server}).draft_profile
    base = "http://127.0.0.1:{{port}}"
    assert draft["serve"] == {"argv": ["node", "server.ts"], "env": {"PORT": "{{port}}"}}
    assert (draft.get("open", {}).get("url"), draft["invoke"]["url"]) == (opens and base + opens, base + talks)


@pytest.mark.parametrize(("name", "words"), [("question", ["node", "main.ts", "{{goal}}"]), ("command", None)])
def test_a_script_that_takes_its_request_from_a_list_of_arguments(only, name, words):
    script = f'import {{ answer }} from "./agent";\nconst args = process.argv.slice(2);\nconst {name} = args[0];'
    draft = only({"agent.ts": AGENT, "main.ts": script}).draft_profile
    assert (draft and draft["invoke"]["argv"]) == words


def test_the_same_request_to_either_of_two_providers_is_one_agent(find):
    request = """
        import { PROMPT, tools } from "./desk.js";
        export const send = (text) => client.chat.completions.create({
          model: "any", tools, messages: [{ role: "system", content: PROMPT }, { role: "user", content: text }] });
    """
    desk = """
        export const PROMPT = "You run the parcel desk. Never lose a parcel.";
        export const tools = [{ type: "function", function: { name: "hold", description: "Hold.", parameters: {} } }];
    """
    assert len(find({"desk.js": desk, "near.js": request, "far.js": request})) == 2
    assert len(find({"choose.js": 'import * as near from "./near.js";\nimport * as far from "./far.js";'})) == 1


DESK = """
    from openai import OpenAI
    TOOLS = [{"type": "function", "function": {"name": "hold", "description": "Hold a parcel.", "parameters": {}}}]
    def respond(user_query, history=()):
        messages = [{"role": "system", "content": "You run the parcel desk."}, {"role": "user", "content": user_query}]
        return OpenAI().chat.completions.create(model="any", messages=messages, tools=TOOLS)
"""
PAGE = "import streamlit as st\nfrom desk import respond\nif text := st.chat_input():\n    st.write(respond(text))\n"


@pytest.mark.parametrize(
    ("files", "invoke"),
    [
        ({"desk.py": DESK, "ui/page.py": PAGE}, {"object": "ui/page.py"}),
        ({"desk.py": DESK, "page.py": PAGE + "st.button('Log in')"}, {"object": "desk:respond"}),
        ({"desk.py": DESK + "    gr.ChatInterface(respond).launch()"}, {"object": "desk:respond", "script": True}),
        (
            {"desk.py": DESK + "    with gr.Blocks() as ui:\n        gr.Textbox().submit(respond)\n    ui.launch()"},
            {"object": "desk:respond", "script": True},
        ),
    ],
)
def test_an_agent_behind_a_web_page(only, files, invoke):
    assert only(files).draft_profile["invoke"] == invoke


def test_a_loop_that_asks_from_another_file_and_is_run_once_built(only):
    package = {"type": "module", "scripts": {"start": "node dist/main.js"}, "devDependencies": {"ts-node": "10"}}
    loop = 'import { answer } from "./agent";\nimport { ask } from "./ask";\nwhile (true) { answer(ask("You: ")); }'
    files = {"src/agent.ts": AGENT, "src/ask.ts": READS % "" + "export " + ASKS, "src/main.ts": loop}
    invoke = only({**files, "package.json": json.dumps(package)}).draft_profile["invoke"]
    assert invoke == {"argv": ["node", "dist/main.js"], "chat": True, "chat_prompt": "You:"}


@pytest.mark.parametrize(("asked", "prompt"), [('f"{Fore.BLUE}You: {Style.RESET_ALL}"', "You:"), ('"Option: "', None)])
def test_a_loop_beside_another_question(asked, prompt):
    source = f'def reset():\n    input("Sure? (y/n) ")\nwhile True:\n    try:\n        line = input({asked})'
    assert loop_among_questions(source) == (prompt and {"chat": True, "chat_prompt": prompt})


@pytest.mark.parametrize(
    ("handler", "request_"),
    [
        ("def ask(question: str = Form(...)):", {"url": "/ask", "form": {"question": "{{goal}}"}}),
        ("def ask():\n    respond(request.form['msg'])", {"url": "/ask", "form": {"msg": "{{goal}}"}}),
        ("def ask(query: str):", {"url": "/ask?query={{goal}}"}),
    ],
)
def test_a_route_that_reads_a_form_or_the_query(only, handler, request_):
    server = f"from desk import respond\napp = FastAPI()\n@app.post('/ask')\n{handler}\n    return 1"
    invoke = only({"desk.py": DESK, "api.py": server}).draft_profile["invoke"]
    assert invoke == {"method": "POST", **request_, "url": "http://127.0.0.1:{{port}}" + request_["url"]}


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ('import { Server } from "socket.io";\nio.on("connection", answer);', "over Socket.IO"),
        ('app.post("/hooks/webhook", (req, res) => req.body.events.map(answer));', "at the webhook /hooks/webhook"),
    ],
)
def test_a_server_that_rook_cannot_talk_to_is_named_as_the_cause(rook, project, server, cause):
    write(project, {"agent.ts": AGENT, "server.ts": f'import {{ answer }} from "./agent";\n{server}\napp.listen(80);'})
    rook("explore", "--yes")
    result = rook("profile", "add", "--yes")
    assert result.code == 1
    assert f"server.ts takes its messages {cause}" in " ".join((result.out + result.err).split())


def test_a_server_on_a_fixed_port_is_not_started_by_its_first_profile(rook, project):
    server = 'import { answer } from "./agent";\napp.post("/chat", (req) => answer(req.body.text));\napp.listen(4321);'
    write(project, {"agent.ts": AGENT, "server.ts": f'connect("localhost:5432");\n{server}'})
    rook("explore", "--yes")
    rook("profile", "add", "--draft", "--no-test", "--yes")
    store = Workspace(project).active_agent()
    assert store.load().draft_profile["serve"] == {"argv": ["node", "server.ts"]}
    assert (store.profiles.load().serve, store.profiles.load().invoke.url) == (None, "http://127.0.0.1:4321/chat")


def test_a_notebook_and_a_message_that_is_written_in_the_code_each_get_their_fix(rook, project):
    def said(*words):
        result = rook(*words, "--yes")
        return " ".join((result.out + result.err).split())

    write(project, {"Parcel desk.ipynb": "{}"})
    assert "`jupyter nbconvert --to script 'Parcel desk.ipynb'`" in said("explore")
    write(project, {"agent.ts": AGENT, "main.ts": 'import { answer } from "./agent";\nanswer("Hold parcel 7");'})
    said("explore")
    assert "read it from `sys.argv[1]` or `process.argv[2]`" in said("profile", "add")
