"""Ways in which an agent could look better than it is."""

import sys

from rook_tui.domain.profile import Profile
from tests.support.workspaces import make_agent, statuses, suite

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
