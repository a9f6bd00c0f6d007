"""Draft profiles for Node's chat loops, for TypeScript, and for servers that make a conversation first."""

import json

import pytest

from rook_tui.explore.knowledge.chat_loops import chat_settings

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
