"""Drafting a profile that calls a framework's agent object."""

import json

import pytest

from rook_tui.domain.profile import Profile

OPENAI = "from agents import Agent, Runner\n"
DESK = "Agent(name='Desk', instructions='You run the parcel desk.')"
PYDANTIC = """
from dataclasses import dataclass, field
from pydantic_ai import Agent
class Store: ...
@dataclass
class Deps:
    customer: int
    store: Store
desk = Agent('test', deps_type=Deps, instructions='You run the parcel desk.')
"""
GRAPH = """
from dataclasses import dataclass
from langgraph.graph import StateGraph
@dataclass
class Settings:
    model: str = 'small'
def ask(state): return model.invoke(state)
builder = StateGraph(dict, context_schema=Settings)
builder.add_node(ask)
"""
SERVER = """
from fastapi import FastAPI, Request
from desk import desk
app = FastAPI()
@app.post('/chat')
async def chat(
    request: Request,
):
"""
READS_MESSAGE = "    return (await request.json())['message']\n"
RESET = "@app.post('/reset')\ndef reset(): ...\n"
VENV = {".venv/pyvenv.cfg": "", ".venv/bin/python": ""}


def invoke_of(agent):
    assert Profile.model_validate(agent.draft_profile).kind == "python"
    return agent.draft_profile["invoke"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{OPENAI}desk = {DESK}", "desk"),
        ("from google.adk import Agent\nroot_agent = Agent(name='desk', instruction='Help.')", "root_agent"),
        ("from strands import Agent\ndef build(model=None):\n made = Agent(system_prompt='Hi')\n return made", "build"),
        ("from smolagents import CodeAgent\ndef build(): return CodeAgent(tools=[])\ndesk = build()", "desk"),
        (f"{OPENAI}def build(region): return {DESK}\ndef main():\n zone = 'eu'\n build(zone)", "build('eu')"),
        (f"{OPENAI}def build(): return {DESK}\nif __name__ == '__main__':\n desk = build()", "build"),
        (f"{OPENAI}class Bot:\n def __init__(self): self.agent = {DESK}", "Bot().agent"),
        ("from crewai import Agent\nclass Team:\n def clerk(self): return Agent(role='Clerk')", "Team().clerk()"),
        (f"{GRAPH}graph = builder.compile().with_config(tags=[])\ndef answer(): graph.invoke({{}})", "graph"),
    ],
)
def test_the_object_is_a_variable_a_factory_or_a_member(only, source, expected):
    invoke = invoke_of(only({"app.py": source}))
    assert invoke["object"] == f"app:{expected}"
    assert "script" not in invoke


@pytest.mark.parametrize(
    "source",
    [
        f"{OPENAI}def main():\n Runner.run({DESK}, 'hi')",
        f"{OPENAI}def build(connection): return {DESK}",
        f"{OPENAI}def build(model): return {DESK}\ndef main():\n build(parser.parse_args().model)",
        f"{OPENAI}class Bot:\n def __init__(self, key): self.agent = {DESK}",
        "from agno.agent import Agent\ndesk = Agent(name='Desk', instructions='Help.')",
        GRAPH,
    ],
)
def test_no_object_is_drafted_that_could_not_be_called(only, source):
    assert (only({"app.py": source}).draft_profile or {}).get("kind") != "python"


def test_agents_from_one_factory_are_told_apart(find):
    source = (
        "def build(name): return Agent(name=name, instructions='Help.')\none = build('North')\ntwo = build('South')"
    )
    objects = {agent.id: invoke_of(agent)["object"] for agent in find({"app.py": OPENAI + source})}
    assert objects == {"north": "app:one", "south": "app:two"}


@pytest.mark.parametrize(
    ("file", "start", "others", "expected"),
    [
        ("app.py", "", VENV, {"object": "app:desk", "python": ".venv/bin/python"}),
        ("shop/app.py", "", {"shop/__init__.py": ""}, {"object": "shop.app:desk"}),
        ("shop/__init__.py", "", {}, {"object": "shop:desk"}),
        ("demos/app.py", "", VENV, {"object": "app:desk", "python": "../.venv/bin/python", "cwd": "demos"}),
        ("shop/app.py", "from .text import A\n", {"shop/text.py": "A = 1"}, {"object": "shop.app:desk"}),
        (
            "shop/app.py",
            "from text import A\n",
            {"shop/text.py": "A = 1", "shop/__init__.py": ""},
            {"object": "app:desk", "cwd": "shop"},
        ),
        (
            "src/shop/app.py",
            "from shop.text import A\n",
            {"src/shop/text.py": "A = 1", "pyproject.toml": ""},
            {"object": "shop.app:desk"},
        ),
        (
            "back-end/shop/app.py",
            "",
            {
                "back-end/__init__.py": "",
                "back-end/shop/__init__.py": "",
                "back-end/shop/agents.py": "from . import app",
            },
            {"object": "shop.app:desk", "cwd": "back-end"},
        ),
    ],
)
def test_the_import_path_folder_and_interpreter(only, file, start, others, expected):
    assert invoke_of(only({file: f"{start}{OPENAI}desk = {DESK}", **others})) == expected


def test_a_server_and_a_script_are_started_with_the_projects_interpreter(only):
    plain = (
        "PROMPT = 'You are the parcel desk of the depot.'\ndef get_parcel(id): ...\nTOOLS = [get_parcel]\ndesk = 1\n"
    )
    script = only({"desk.py": plain + "print(sys.argv[1])", **VENV}).draft_profile
    assert script["invoke"]["argv"] == [".venv/bin/python", "desk.py", "{{goal}}"]
    served = only({"api.py": SERVER + READS_MESSAGE}).draft_profile
    assert served["serve"]["argv"][:4] == [".venv/bin/python", "-m", "uvicorn", "api:app"]


@pytest.mark.parametrize(
    ("more", "context"),
    [
        ("def main():\n store = Store()\n desk.run_sync('hi', deps=Deps(7, store=store))", "Deps(7, store=Store())"),
        ("STORE = Store()\ndef ask(who): desk.run('hi', deps=Deps(who, STORE))\ndef main(): ask(9)", "Deps(9, STORE)"),
        (
            "def main():\n who = input('Name: ').strip()\n desk.run('hi', deps=Deps(who, Store()))",
            "Deps('test', Store())",
        ),
        ("def usual(): return Deps(1, Store())", "usual"),
        (
            "class Api:\n def __init__(self): self.store = Store()\n"
            " def ask(self): desk.run('hi', deps=Deps(customer=3, store=self.store))",
            "Deps(customer=3, store=Store())",
        ),
    ],
)
def test_the_context_is_what_the_project_passes(only, more, context):
    agent = only({"app.py": PYDANTIC + more})
    assert invoke_of(agent) == {"object": "app:desk", "context": f"app:{context}"}
    assert agent.notes == []


@pytest.mark.parametrize(
    ("more", "example"),
    [
        ("", "Deps(customer=..., store=...)"),
        ("def main(): desk.run('hi', deps=Deps(int(input()), Store()))", "Deps(..., Store())"),
        ("async def main():\n store = await connect()\n desk.run('hi', deps=Deps(1, store))", "Deps(1, ...)"),
        ("def main():\n store = Store()\n store.load()\n desk.run('hi', deps=Deps(1, store))", "Deps(1, ...)"),
        ("async def opened(): ...\ndef main(): desk.run('hi', deps=Deps(1, opened()))", "Deps(1, ...)"),
        (
            "def main(): desk.run('hi', deps=Deps(1, Store('db://me:hunter22@db.invalid')))",
            "Deps(1, Store(",
        ),
    ],
)
def test_a_context_that_is_not_all_shown_is_left_for_the_user(only, more, example):
    agent = only({"app.py": PYDANTIC + more})
    assert invoke_of(agent) == {"object": "app:desk"}
    assert f'context: "app:{example}' in agent.notes[0]
    assert "hunter22" not in agent.notes[0]


def test_a_context_is_written_among_the_names_of_the_module_that_builds_it(only):
    files = {
        "state.py": "class Cart:\n items: list = []\nclass Visit:\n ticket: object\n cart: Cart\n extra: dict",
        "desk.py": f"{OPENAI}from state import Visit\ndesk = Agent[Visit](name='Desk', instructions='Help.')",
        "api.py": f"""{OPENAI}from helpdesk_library import Ticket
from state import Cart, Visit
from desk import desk
def new_ticket(): return Ticket(subject='hello')
def answer(ticket: Ticket, extra: dict, session):
    Runner.run(choose(), 'hi', context=Visit(ticket=ticket, cart=session.cart, extra=extra))
""",
    }
    assert invoke_of(only(files))["context"] == "api:Visit(ticket=Ticket(subject='hello'), cart=Cart(), extra={})"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"{OPENAI}desk = {DESK}\nprint(Runner.run_sync(desk, 'hi'))", {"script": True}),
        (f"{OPENAI}desk = {DESK}\nasync def main(): await Runner.run(desk, 'hi')\nstart(main())", {"script": True}),
        ("from strands import Agent\ndesk = Agent(system_prompt='Help.')\ndesk('hi')", {"script": True}),
        (f"{OPENAI}desk = {DESK}\nteam = Team([desk])\nteam.kickoff()", {"script": True}),
        (f"{OPENAI}if __name__ == '__main__':\n desk = {DESK}", {"script": True}),
        (f"{OPENAI}desk = {DESK}\nif __name__ == '__main__':\n Runner.run_sync(desk, 'hi')", {}),
        (
            f"{PYDANTIC}if __name__ == '__main__':\n store = Store()\n store.fill()\n deps = Deps(1, store)\n"
            " desk.run_sync('hi', deps=deps)",
            {"context": "app:deps", "script": True},
        ),
        (
            f"{PYDANTIC}if __name__ == '__main__':\n said = sys.argv[1]\n desk.run_sync(said, deps=Deps(1, Store()))",
            {"context": "app:Deps(1, Store())"},
        ),
    ],
)
def test_a_script_is_run_only_up_to_its_own_call_of_the_agent(only, source, expected):
    assert invoke_of(only({"app.py": source})) == {"object": "app:desk", **expected}


def test_the_entry_of_a_circle_of_handoffs_is_the_agent_that_the_code_runs(find):
    source = """
front = Agent(name='Front', instructions='Greet.')
billing = Agent(name='Billing', instructions='Bill.')
returns = Agent(name='Returns', instructions='Take back.')
front.handoffs = [billing]
billing.handoffs = [front, returns]
def main(): Runner.run(front, 'hi')
"""
    agents = {agent.id: agent for agent in find({"app.py": OPENAI + source})}
    assert [name for name, agent in agents.items() if agent.parent is None] == ["front"]
    assert [invoke_of(agents[name])["object"] for name in ("front", "returns")] == ["app:front", "app:returns"]


def test_a_subagent_that_cannot_be_called_alone_is_reached_through_its_parent(find):
    source = """
from agents import function_tool
@function_tool
def ask_expert(question):
    Runner.run(Agent(name='Expert', instructions='Know.'), question)
billing = Agent(name='Billing', instructions='Bill.')
front = Agent(name='Front', instructions='Greet.', tools=[ask_expert], handoffs=[billing])
def main(): Runner.run(front, 'hi', context={'tier': 'gold'})
"""
    drafts = [invoke_of(agent) for agent in find({"app.py": OPENAI + source})]
    assert drafts == [{"object": "app:front", "context": "app:{'tier': 'gold'}"}] * 3


@pytest.mark.parametrize(
    ("agent", "routes", "kind"),
    [
        (f"{OPENAI}desk = {DESK}", READS_MESSAGE, "python"),
        (f"{OPENAI}desk = {DESK}", READS_MESSAGE + RESET, "http"),
        (f"{OPENAI}desk = {DESK}", "    return library.process(await request.body())\n" + RESET, "python"),
        (PYDANTIC, READS_MESSAGE, "http"),
    ],
)
def test_a_server_stays_where_it_offers_more_than_the_object(only, agent, routes, kind):
    assert only({"desk.py": agent, "api.py": SERVER + routes}).draft_profile["kind"] == kind


@pytest.mark.parametrize("entry", ["./flow/app.py:served", "flow.app:served", {"path": "./flow/app.py:served"}])
def test_langgraph_json_names_the_object(only, entry):
    files = {
        "flow/__init__.py": "",
        "flow/app.py": f"{GRAPH}local = builder.compile()\nserved = builder.compile()",
        "langgraph.json": json.dumps({"graphs": {"other": "./gone.py:graph", "desk": entry}}),
    }
    agent = only(files)
    assert invoke_of(agent) == {"object": "flow.app:served", "context": "flow.app:Settings()"}


@pytest.mark.parametrize("text", ["", "[]", '{"graphs": 3}', '{"graphs": {"a": null, "b": {}, "c": ":"}}'])
def test_a_broken_langgraph_json_is_passed_over(only, text):
    agent = only({"app.py": f"{GRAPH}graph = builder.compile()", "langgraph.json": text})
    assert invoke_of(agent)["object"] == "app:graph"


@pytest.mark.parametrize(
    ("file", "source", "program"),
    [
        ("app.py", f"{GRAPH}def graph(config): return builder.compile()", ".venv/bin/langgraph"),
        (
            "app.ts",
            "import { createReactAgent } from '@langchain/langgraph/prebuilt';\n"
            "export const graph = createReactAgent({ llm, tools: [], prompt: 'Help.' });",
            "node_modules/.bin/langgraphjs",
        ),
    ],
)
def test_a_graph_that_needs_langgraphs_server_is_reached_through_it(only, file, source, program):
    files = {file: source, "langgraph.json": json.dumps({"graphs": {"desk": f"./{file}:graph"}}), **VENV}
    profile = Profile.model_validate(only(files).draft_profile)
    assert (profile.protocol, profile.serve.argv[:2]) == ("langgraph", [program, "dev"])
    assert profile.invoke.body["assistant_id"] == "desk"


LOOP = """
import anthropic
TOOLS = [{'name': 'get_parcel', 'description': 'Look up a parcel.', 'input_schema': {'type': 'object'}}]
"""
ASKS = "anthropic.Anthropic().messages.create(model='m', system='You run the parcel desk.', tools=TOOLS, messages=[])"


@pytest.mark.parametrize(
    ("code", "expression"),
    [
        (f"class Desk:\n  def run(self, user_input): return {ASKS}", "Desk().run"),
        (f"class Desk:\n  def _ask(self): return {ASKS}\n  def chat(self, text): return self._ask()", "Desk().chat"),
        (
            f"class Desk:\n  def __init__(self, town): ...\n  def run(self, text): {ASKS}\nDesk('Oslo')",
            "Desk('Oslo').run",
        ),
        (f"def step(messages): return {ASKS}\ndef answer(question, history): return step(history)", "answer"),
        (f"class Desk:\n  def __init__(self, store): ...\n  def run(self, text): return {ASKS}", None),
        (f"def answer(question, tenant): return {ASKS}", None),
        (f"def step(messages): return {ASKS}", None),
        (f"def chat(history): return {ASKS}", "chat"),
    ],
)
def test_a_loop_with_no_server_or_script_is_reached_by_the_function_that_takes_the_message(only, code, expression):
    profile = only({"desk.py": LOOP + code}).draft_profile
    assert (profile["invoke"] if profile else None) == (expression and {"object": f"desk:{expression}"})


@pytest.mark.parametrize(
    ("thread", "body"),
    [("str", {"question": "{{goal}}", "thread_id": "{{session}}"}), ("str = ''", {"question": "{{goal}}"})],
)
def test_a_routes_body_is_read_from_its_class_in_another_file(only, thread, body):
    server = """
        from fastapi import FastAPI
        from desk import answer
        from shapes import Asked
        app = FastAPI()
        @app.post('/chat')
        async def chat(asked: Asked):
            state = answer(asked.question)
            return {'reply': state['messages'][-1], 'thread_id': asked.thread_id}
    """
    shapes = f"from pydantic import BaseModel\nclass Asked(BaseModel):\n  question: str\n  thread_id: {thread}"
    files = {"desk.py": f"{LOOP}def answer(text): return {ASKS}", "server.py": server, "shapes.py": shapes}
    profile = only(files).draft_profile
    assert (profile["invoke"]["body"], "conversation" in profile) == (body, "thread_id" not in body)


@pytest.mark.parametrize(
    ("store", "shared"), [("import sqlite3\nrows = sqlite3.connect('d.db')", True), ("rows = {}", None)]
)
def test_servers_that_reset_one_database_are_said_to_share_it(only, store, shared):
    desk = f"from store import rows\n{OPENAI}desk = {DESK}"
    profile = only({"desk.py": desk, "store.py": store, "server.py": SERVER + READS_MESSAGE + RESET}).draft_profile
    assert ("reset" in profile, profile.get("shared_state")) == (True, shared)
