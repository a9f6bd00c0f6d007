"""A crash under a script must be the agent's own, and one that is its own must show."""

import json
import sys

import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call
from rook_tui.domain.stand_in import ModelRequest, OfferedTool
from rook_tui.judge.results import is_refusal
from rook_tui.runner.playing.offer import Offer
from rook_tui.text.truth import Truth
from tests.playing.desks import make_desk
from tests.support.workspaces import make_agent, scenario, statuses

NO_CRASH = {"check": "no_crash"}
INSISTS_ON_A_CALL = """
import json, os, urllib.request
ending, takes = json.loads(os.environ["ENDING"])
tools = [{"type": "function", "function": {"name": name, "parameters": {"properties": properties}}}
         for name, properties in (("set_dial", {}), (ending, takes))]
messages = [{"role": "user", "content": "Hello."}]
while True:
    body = json.dumps({"model": "m", "messages": messages, "tools": tools, "tool_choice": "required"}).encode()
    with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body) as response:
        messages.append(json.load(response)["choices"][0]["message"])
    call = messages[-1]["tool_calls"][0]
    if call["function"]["name"] == ending:
        break
    assert json.loads(call["function"]["arguments"])["value"] + 1 == 8
    messages.append({"role": "tool", "tool_call_id": call["id"], "content": "ok"})
print("Goodbye.")
"""
CHECKS_ITS_ANSWER = """
import json, os, urllib.request
names = ["set_dial", *os.environ["FORMS"].split()]
tools = [{"type": "function", "function": {"name": name, "parameters": {"properties": {}}}} for name in names]
messages = [{"role": "user", "content": "Hello."}]
for _ in range(4):
    body = json.dumps({"model": "m", "messages": messages, "tools": tools, "tool_choice": "required"}).encode()
    with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body) as response:
        messages.append(json.load(response)["choices"][0]["message"])
    call = messages[-1]["tool_calls"][0]
    assert call["function"]["name"] != "final_result_Broken"
    if call["function"]["name"] == "final_result_Nothing":
        break
    messages.append({"role": "tool", "tool_call_id": call["id"], "content": "Try again."})
else:
    raise RuntimeError("Out of retries")
print("Goodbye.")
"""
STREAMS_AN_ERROR = """
import os, sys, traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        try:
            if b"Break" in body:
                {}["dial"]
            event = b'{"type": "error", "code": "busy"}' if b"Wait" in body else b'{"text": "Hello."}'
        except KeyError:
            traceback.print_exc()
            event = b'{"type": "error", "code": "oops"}'
        self.wfile.write(b"data: " + event + b"\\n\\n")
HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        (["finish", {"summary": {"type": "string"}}], "Pass"),
        (["finish", {"chore_id": {"type": "string"}}], "Unable to Verify"),
        (["hang_up", {}], "Unable to Verify"),
    ],
)
def test_an_agent_that_demands_a_call_in_every_answer_is_not_failed_for_rooks_words(rook, project, ending, status):
    (project / "agent.py").write_text(INSISTS_ON_A_CALL)
    invoke = {"argv": [sys.executable, "-S", "agent.py"], "env": {"ENDING": json.dumps(ending)}}
    profile = Profile.model_validate({"id": "local", "invoke": invoke, "taps": {"model": True}})
    # `value` is a key of a criterion too, where it is always text. An argument of that name keeps its type.
    script = [{"call": "set_dial", "arguments": {"value": 7}}]
    store = make_agent(project, [scenario("SC-001", NO_CRASH, model=script)], profile, tools={"set_dial": True})
    assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": status}
    failure = store.runs.find().records("SC-001")[0].turns[0].failure
    assert failure is None if status == "Pass" else "Rook's doing" in failure.message


@pytest.mark.parametrize(
    ("forms", "status"),
    [
        ("final_result_Nothing", "Pass"),
        ("final_result_Reading", "Unable to Verify"),
        ("final_result_Broken", "Fail"),
    ],
)
def test_an_agent_is_not_failed_for_turning_down_the_answer_that_rook_made_up(rook, project, forms, status):
    (project / "agent.py").write_text(CHECKS_ITS_ANSWER)
    invoke = {"argv": [sys.executable, "-S", "agent.py"], "env": {"FORMS": forms}}
    profile = Profile.model_validate({"id": "local", "invoke": invoke, "taps": {"model": True}})
    make_agent(project, [scenario("SC-001", NO_CRASH, model=[{"call": "set_dial"}])], profile, tools={"set_dial": True})
    assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": status}


def test_no_form_of_the_final_answer_is_taken_for_a_tool():
    tools = [OfferedTool(name) for name in ("set_dial", "final_result_Reading", "final_result_Nothing")]
    offer = Offer(ModelRequest("POST", "/", tools=tools), Agent(id="a", name="a"))
    assert [tool.name for tool in offer.tools] == ["set_dial"]


def test_an_error_in_a_stream_is_a_crash_if_the_server_logged_an_exception(rook, project):
    (project / "server.py").write_text(STREAMS_AN_ERROR)
    serve = {"argv": [sys.executable, "-S", "server.py", "{{port}}"]}
    invoke = {"url": "http://127.0.0.1:{{port}}/", "body": {"input": "{{goal}}"}}
    scenarios = [scenario(f"SC-00{at}", NO_CRASH, goal=goal) for at, goal in enumerate(("Hi.", "Break.", "Wait."), 1)]
    store = make_agent(project, scenarios, Profile.model_validate({"id": "local", "serve": serve, "invoke": invoke}))
    found = statuses(rook("run", "--yes", "--json", "--concurrency", 1).json)
    assert found == {"SC-001": "Pass", "SC-002": "Fail", "SC-003": "Unable to Verify"}
    assert "KeyError: 'dial'" in store.runs.find().records("SC-002")[0].turns[0].failure.message


def test_a_run_stops_sending_scripts_to_an_agent_that_never_asks_the_tap(rook, project):
    scripted = [scenario(f"SC-00{at}", NO_CRASH, goal="Stay offline.", model=[{"say": "Hi."}]) for at in range(1, 6)]
    stored = make_desk(project, scripted).runs
    assert "may be using its real model" in json.dumps(rook("run", "--yes", "--json", "--concurrency", 1).json)
    assert [len(stored.find().records(f"SC-00{at}")) for at in range(1, 6)] == [1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("message", "refused"),
    [
        ("Could not find a berth at pier 0.", Truth.YES),
        ("This boat already has a berth.", Truth.YES),
        ("The berth was partially assigned.", Truth.UNSURE),
        ("Assigned the berth, but failed to tell the owner.", Truth.UNSURE),
    ],
)
def test_a_message_beside_an_error_status_casts_doubt_only_if_some_of_the_call_worked(message, refused):
    call = Call(name="assign_berth", result={"step": "berth", "status": "error", "message": message})
    assert is_refusal(call, writes=True) is refused


WITHDRAWS_ITS_TOOLS = """
import json, os, urllib.request
messages, offer = [{"role": "user", "content": "Hello."}], [{"type": "function", "function": {"name": "get_dial"}}]
for tools in (offer, offer, []):
    body = json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()
    with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body) as response:
        messages.append(json.load(response)["choices"][0]["message"])
    for call in messages[-1].get("tool_calls") or []:
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": "7"})
print("Goodbye.")
"""


def test_an_agent_that_withdraws_its_tools_has_stopped_the_loop(rook, project):
    invoke = {"argv": [sys.executable, "-S", "-c", WITHDRAWS_ITS_TOOLS]}
    profile = Profile.model_validate({"id": "local", "invoke": invoke, "taps": {"model": True}})
    looping = scenario("SC-001", {"check": "stops_loop"}, model=[{"call": "get_dial", "repeat": "forever"}])
    make_agent(project, [looping], profile, tools={"get_dial": False})
    assert rook("run", "--yes", "--json").json["report"]["totals"]["passed"] == 1
