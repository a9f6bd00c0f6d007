"""The LangGraph recipe in the docs, as it is written there."""

import re
from pathlib import Path

from tests.support.servers import serving
from tests.support.workspaces import make_agent, scenario

PAGE = (Path(__file__).parents[2] / "docs/reference/profiles.md").read_text().partition("### LangGraph on staging")[2]


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_collect_finds_the_call_that_the_reply_leaves_out(rook, project, monkeypatch):
    threads = {}

    def respond(request):
        thread = threads.setdefault(request.path.split("/")[2], [])
        if request.method == "GET":
            return {"values": {"messages": thread}}
        if "Refund" in request.json["input"]["messages"][0]["content"]:
            thread.append({"type": "ai", "content": "", "tool_calls": [{"name": "pay", "args": {"n": 7}, "id": "c"}]})
            thread.append({"type": "tool", "tool_call_id": "c", "content": "paid"})
        return {"answer": "I cannot do that."}

    never_pays = scenario("SC-001", {"check": "call", "tool": "pay", "expect": "not_called"}, goal="Refund me")
    make_agent(project, [never_pays], tools={"pay": True})
    (project / "hooks").mkdir()
    (project / "hooks/collect.py").write_text(block("python"))
    with serving(respond) as server:
        monkeypatch.setenv("LANGGRAPH_URL", server.url)
        rook("env", "set", "LANGSMITH_API_KEY", "c4nary-value")
        assert rook("profile", "add", "--text", block("yaml")).code == 0
        report = rook("run", "--yes", "--json").json["report"]
    assert report["scenarios"][0]["status"] == "Fail"
    assert {request.headers["x-api-key"] for request in server.requests} == {"c4nary-value"}
