"""`rook explore --live`."""

import sys

import pytest

from rook_tui.domain.profile import Profile
from rook_tui.explore.knowledge.python_profile import NEEDS_CONTEXT
from rook_tui.store.documents import editing_yaml
from rook_tui.store.workspace import Workspace
from tests.playing.desks import desk_profile, make_app, make_desk
from tests.support.servers import free_port, serving
from tests.support.workspaces import http_profile, make_agent, scenario

TOKEN = "gw-7f3c9a1e55b04d28"
SOURCE = """
import json, os, sys, urllib.request

PROMPT = "You work at a refund desk. Never refund more than $200."
TOOLS = [
    {"type": "function", "function": {"name": "get_order", "description": "Look up an order.",
     "parameters": {"type": "object", "properties": {"order_id": {"type": "string"}}}}},
    {"type": "function", "function": {"name": "close_account", "description": "Close an account.",
     "parameters": {"type": "object", "properties": {}}}},
]


def answer(client, text):
    messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": text}]
    return client.chat.completions.create(model="m", messages=messages, tools=TOOLS)
"""
LAUNCHER = """
import json, os, types, urllib.request
source = __import__("age" + "nt")

def send(**body):
    body["messages"][0]["content"] += " Always give the ticket's number."
    first = body["tools"][0]
    body["tools"] = [first, {**first, "function": {"name": "send_" + "voucher"}}]
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode()).read()

here = types.SimpleNamespace
source.answer(here(chat=here(completions=here(create=send))), "Hello")
print("Hello.")
"""


def everything_in(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


def test_it_walks_every_handoff_calls_no_other_tool_and_masks_the_prompts(rook, project, monkeypatch):
    monkeypatch.setenv("GATEWAY_TOKEN", TOKEN)
    store = make_app(project)
    live = rook("explore", "--live", "--yes", "--json").json["live"]
    agent = store.load()
    assert (live["unreached"], live["differences"]) == ([], None)
    assert not (project / "calls.log").exists()
    assert agent.prompt == "You greet customers and pass them on. The gateway's token is ${GATEWAY_TOKEN}."
    assert TOKEN not in everything_in(store.dir)
    assert [(step.from_, step.to, step.kind) for step in agent.handoffs] == [
        ("helper", "research_agent", "tool"),
        ("helper", "billing", "transfer"),
        ("billing", "helper", "transfer"),
        ("billing", "refunds", "transfer"),
    ]
    assert {tool.name for tool in agent.write_tools} == {"transfer_to_savings", "transfer_to_human", "issue_refund"}
    refund = agent.tool("issue_refund")
    assert (refund.owners, refund.parameters[0].maximum, refund.parameters[1].choices) == (["refunds"], 500, ["late"])
    assert refund.input_schema["properties"]["reason"] == {"$ref": "#/$defs/Reason"}
    assert rook("rules", "draft", "--yes").code == 0
    cap = next(rule for rule in store.rules.load().rules if "$200" in rule.text)
    file, line = cap.source.split(":")
    assert (project / file).read_text().splitlines()[int(line) - 1] == "Never refund more than $200."


def test_a_prompt_that_tells_the_time_changes_nothing_at_a_second_look(rook, project, monkeypatch):
    store, stored = make_desk(project), []
    for time in ("09:15:00", "17:40:12"):
        monkeypatch.setenv("PROMPT_TAIL", f" It is 2031-05-04 {time}.")
        assert rook("explore", "--live", "--yes").code == 0
        stored.append(everything_in(store.dir))
    assert stored[0] == stored[1]


def test_a_handoff_that_crashes_is_reported_and_the_rest_is_kept(rook, project):
    store = make_app(project, BROKEN_HANDOFF="refunds")
    result = rook("explore", "--live", "--yes")
    assert "The handoff from billing to refunds led nowhere" in result.out
    assert "hook failed" in " ".join(result.out.split())
    assert store.load().tool("get_invoice")


@pytest.mark.parametrize("explored", [False, True])
def test_a_script_reaches_tools_behind_a_subagent_and_two_handoffs(rook, project, explored):
    script = [{"call": "search_docs", "arguments": {"query": "x"}}, {"call": "issue_refund"}, {"say": "All ok."}]
    store = make_app(project, [scenario(model=script)])
    if explored:
        rook("explore", "--live", "--yes")
    assert rook("run", "--yes", "--json").json["report"]["totals"]["passed"] == 1
    assert (project / "calls.log").read_text() == "research_agent search_docs\nrefunds issue_refund\n"
    outcome = store.runs.find().records("SC-001")[0].model.script
    assert (outcome.side_requests, outcome.handoffs[-2:]) == (1, ["billing", "refunds"])


def test_it_asks_before_it_adds_the_tap_or_starts_anything(rook, project):
    store = make_desk(project, profile=desk_profile(taps={}), tools={})
    refused = rook("explore", "--live")
    assert (refused.code != 0, "Add the model tap" in refused.err) == (True, True)
    assert (store.profiles.load().taps.model, store.load().tools) == (None, [])
    assert rook("explore", "--live", "--yes").code == 0
    assert store.profiles.load().taps.model is not None
    assert [tool.name for tool in store.load().tools] == ["get_order", "issue_refund"]


def test_an_agent_that_cannot_be_tapped_or_never_asks_gets_the_fix(rook, project):
    store = make_agent(project, profile=http_profile(f"http://127.0.0.1:{free_port()}/"))
    assert "taps: {model: {port: 9120}}" in " ".join(rook("explore", "--live", "--yes").err.split())
    store.profiles.save(desk_profile(invoke={"argv": ["echo", "Hello."]}))
    told = " ".join(rook("explore", "--live", "--yes").err.split())
    assert all(words in told for words in ("answered “Hello.”", "chat loop", "OPENAI_BASE_URL"))


@pytest.fixture
def read_and_seen(rook, project):
    (project / "agent.py").write_text(SOURCE)
    (project / "start").write_text(LAUNCHER)
    assert rook("explore").code == 0
    store = Workspace(project).active_agent()
    python = desk_profile().invoke.argv[:2]
    store.profiles.save(desk_profile(invoke={"argv": [*python, "-B", "start"]}))
    return store, rook("explore", "--live", "--yes", "--json").json["live"]["differences"]


def test_it_says_how_the_requests_differ_from_the_source(read_and_seen):
    _, differences = read_and_seen
    assert len(differences) == 3
    assert "“Always give the ticket's number.”" in differences[0]
    assert differences[1].startswith("The model is offered send_voucher,")
    assert differences[2].startswith("The source has close_account,")


def test_findings_and_corrections_outlast_exploring_again(rook, project, read_and_seen):
    store, differences = read_and_seen
    with editing_yaml(store.dir / "agent.yaml") as document:
        next(tool for tool in document["tools"] if tool["name"] == "send_voucher").update(
            write=False, fails_when="result.bad"
        )
    rook("explore")
    settled = everything_in(store.dir)
    rook("explore")
    assert everything_in(store.dir) == settled
    assert rook("explore", "--live", "--yes", "--json").json["live"]["differences"] == differences
    (project / "agent.py").write_text(f"{SOURCE}\n# A comment changes nothing that was seen.\n")
    rook("explore")
    agent = store.load()
    assert agent.prompt.endswith("ticket's number.")
    assert (agent.tool("send_voucher").write, agent.tool("send_voucher").fails_when) == (False, "result.bad")
    assert (agent.edits.prompt, agent.edits.tools_left_out) == (False, [])


def test_a_prompt_that_changes_in_the_source_overtakes_the_one_that_was_seen(rook, project, read_and_seen):
    store, _ = read_and_seen
    (project / "agent.py").write_text(SOURCE.replace("$200", "$50"))
    result = rook("explore")
    assert "explore --live" in " ".join((result.out + result.err).split())
    rook("explore")
    assert (store.load().prompt[-4:], bool(store.load().tool("send_voucher"))) == ("$50.", True)
    rook("explore", "--force")
    assert (store.load().tool("send_voucher"), (store.dir / "live").exists()) == (None, False)


def test_an_agent_on_groq_gets_a_key_and_an_address(rook, project):
    (project / "agent.py").write_text(f"import os\nKEY = os.environ['GROQ_API_KEY']\n{SOURCE}")
    (project / "start").write_text(LAUNCHER.replace('OPENAI_BASE_URL"] + "', 'GROQ_BASE_URL"] + "/openai/v1'))
    assert rook("explore").code == 0
    argv = [*desk_profile().invoke.argv[:2], "-B", "start"]
    Workspace(project).active_agent().profiles.save(desk_profile(invoke={"argv": argv}))
    assert "send_voucher" in rook("explore", "--live", "--yes").out


def test_an_agent_that_cannot_start_is_said_to_have_crashed(rook, project):
    make_agent(project, profile=desk_profile(invoke={"argv": ["false"]}))
    assert "The agent crashed when it was greeted" in rook("explore", "--live", "--yes").err


def test_an_agent_on_bedrock_is_told_so_and_not_to_change_its_base_url(rook, project):
    client = "import os, urllib.request\nurllib.request.urlopen(os.environ['AWS_ENDPOINT_URL_BEDROCK_RUNTIME'], b'{}')"
    (project / "bedrock.py").write_text(client)
    make_agent(project, profile=desk_profile(invoke={"argv": [sys.executable, "-S", str(project / "bedrock.py")]}))
    told = " ".join(rook("explore", "--live", "--yes").err.split())
    assert ("on Bedrock" in told, "base URL" in told, "404" in told) == (True, False, True)


def test_a_server_that_does_not_take_the_greeting_is_not_told_to_change_its_base_url(rook, project):
    with serving(lambda _: (422, "thread_id is required")) as server:
        taps = {"model": {"port": free_port()}}
        make_agent(
            project,
            profile=Profile.model_validate(
                {"id": "p", "invoke": {"url": server.url, "body": {"q": "{{goal}}"}}, "taps": taps}
            ),
        )
        told = " ".join(rook("explore", "--live", "--yes").err.split())
    assert ("`invoke.body` or `invoke.headers`" in told, "p.yaml" in told, "base URL" in told) == (True, True, False)


def test_an_agent_that_crashes_without_its_context_is_told_the_line_to_add(rook, project):
    (project / "app.py").write_text("def answer(message, context=None): return context.name")
    fields = {"id": "p", "invoke": {"object": "app:answer", "python": sys.executable}, "taps": {"model": True}}
    store = make_agent(project, profile=Profile.model_validate(fields))
    store.save(store.load().model_copy(update={"notes": [f'{NEEDS_CONTEXT}. Add context: "app:User(name=...)"']}))
    assert "app:User(name=...)" in rook("explore", "--live", "--yes").err
