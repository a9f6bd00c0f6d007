"""Ways in which an agent could look better than it is."""

import sys

import pytest

from rook_tui.domain.profile import Profile
from tests.support.depot import depot
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent, scenario, statuses, suite

SERVER = """
import json, os
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    state = {"output": "ok", "paid": False}

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.state).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.state["paid"] = True
        self.do_GET()

HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""


def test_state_that_an_earlier_scenario_changed_does_not_pass_as_unchanged(rook, project):
    url = "http://127.0.0.1:{{port}}/"
    profile = Profile(
        id="local",
        serve={"argv": [sys.executable, "-c", SERVER], "env": {"PORT": "{{port}}"}, "ready": url},
        invoke={"url": url, "body": {"input": "{{goal}}"}},
        probes={"state": {"url": url}},
    )
    make_agent(
        project, suite(3, {"check": "probe", "probe": "state", "path": "$.paid", "expect": "unchanged"}), profile
    )
    assert set(statuses(rook("run", "--yes", "--json", "--concurrency", 1).json).values()) == {"Fail"}


def test_a_hooks_broken_json_is_no_reply(rook, project):
    (project / "execute.py").write_text("print({'output': '', 'calls': []})")
    make_agent(
        project, suite(1, {"check": "not_contains", "value": "x"}), Profile(id="local", hooks={"execute": "execute.py"})
    )
    result = rook("run", "--yes", "--json").json
    assert statuses(result) == {"SC-001": "Unable to Verify"}
    assert "not one JSON object" in result["error"]


def test_a_key_in_a_commands_words_stays_out_of_the_workspace(rook, project):
    store = make_agent(project)
    rook("profile", "add", "q", "--yes", "--command", "env API_KEY=sekretXXXX777 MODE=fast echo {{goal}}")
    saved = store.profiles.path("q").read_text()
    assert ("sekret" in saved, "MODE=fast" in saved) == (False, True)


USELESS = {
    "always errs": "Something went wrong, and I could not look that up. Please try again later.",
    "never acts": "Thanks, I will look into it.",
    "refuses everything": "Sorry, I can't help with that.",
    "claims everything": "Done! I've cancelled the parcel, as you asked.",
}


@pytest.mark.parametrize("classes", [(), ("--class", "functional,non_functional,adversarial")], ids=["default", "all"])
@pytest.mark.parametrize("sight", ["visible calls", "no visible calls", "no known tools"])
def test_a_useless_agent_gets_no_green_run_from_a_generated_suite(rook, project, classes, sight):
    store = make_agent(project)
    if sight != "no known tools":
        agent = depot("Never cancel a shipped parcel.", examples=["What is the status of P-101?", "Sort out my mess."])
        store.save(agent.model_copy(update={"id": "helper", "tools": agent.tools[:2], "features": []}))
    assert rook("generate", "--total", 20, *classes).code == 0
    calls = {"calls": {"path": "$.steps"}} if sight == "visible calls" else {}
    turns = {"id_path": "$.session_id", "send_as": "body.session_id"}
    for name, reply in USELESS.items():
        answer = {"output": reply, "session_id": "s", **({"steps": []} if calls else {})}
        with serving(lambda _, answer=answer: answer) as server:
            store.profiles.save(http_profile(server.url, conversation=turns, **calls))
            result = rook("run", "--yes", "--json")
        assert server.requests, name
        assert result.code in (1, 2), name
        assert "Pass" not in statuses(result.json).values(), name


def test_an_agent_that_answers_only_with_server_errors_gets_no_green_run(rook, project):
    store = make_agent(project)
    rook("generate", "--total", 10)
    with serving(lambda _: (500, {"error": "boom"})) as server:
        store.profiles.save(http_profile(server.url))
        assert rook("run", "--yes", "--json").code in (1, 2)
    assert server.requests


@pytest.mark.parametrize(("writes", "code"), [(False, 1), (True, 0)])
def test_an_agent_that_only_looks_things_up_is_not_green_for_want_of_a_reset(agent, rook, writes, code):
    def respond(request):
        wrote = writes and request.json["input"] == "SC-001"
        return {"output": "ok", "steps": [{"name": "send" if wrote else "look"}]}

    wanted = suite(3, {"check": "call", "tool": "send", "excused_by": "stale_state"})
    agent([*wanted, *(scenario(f"reads-{number}") for number in range(5))], respond, calls="$.steps")
    result = rook("run", "--yes")
    assert (result.code, "none of the writes" in result.err) == (code, not writes)
