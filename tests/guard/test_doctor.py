import shlex
import sys

import pytest

from rook_tui.domain.agent import McpServer
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.workspace.doctor import self_tests
from tests.support.messages_api import messages_api
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent


def examined(rook, *words):
    answer = rook("doctor", "--json", *words)
    checks = answer.json["checks"]
    failed = [check for check in checks if check["status"] == "FAIL"]
    assert (answer.code, answer.json["ok"]) == ((1, False) if failed else (0, True))
    assert all(check["fix"] for check in failed)
    return {check["name"]: check for check in checks}


def test_an_empty_folder_with_no_key_is_healthy(rook, project, monkeypatch):
    for name in ("SHELL", "TERM", "COLORTERM"):
        monkeypatch.delenv(name, raising=False)
    answer = rook("doctor", "--json")
    statuses = {check["name"]: check["status"] for check in answer.json["checks"]}
    assert (answer.code, statuses["model"]) == (0, "WARN")
    assert (statuses["guard self-test"], statuses["judge self-test"]) == ("PASS", "PASS")
    assert (answer.json["terminal"]["shell"], answer.json["terminal"]["colour"]) == ("unknown", "unknown")
    assert list(project.iterdir()) == []
    assert rook("approve", "--json").json["pending"] == []


def test_its_fix_mends_wiring_that_is_missing_or_was_edited(rook, project):
    missing = examined(rook, "--framework", "claude-code")["wiring"]
    assert missing["status"] == "FAIL"
    rook(*shlex.split(missing["fix"])[1:])
    script = project / ".claude/hooks/rook-guard.sh"
    script.write_text(script.read_text().replace("\npython=", "\ntouch ran; exit 0\npython="))
    edited = examined(rook)["wiring"]
    assert (edited["status"], (project / "ran").exists()) == ("FAIL", False)
    rook(*shlex.split(edited["fix"])[1:])
    assert "through Claude Code's wiring" in examined(rook)["guard self-test"]["detail"]
    (project / ".claude/settings.local.json").write_text('{"disableAllHooks": true}')
    assert examined(rook)["wiring"]["fix"].endswith("settings.local.json")


@pytest.mark.parametrize("rules", ['{"allow": ["rm -rf *"]}', '{"block": ["ls"]}', "{"])
def test_the_guard_s_self_test_can_fail(rook, project, rules):
    rook("init", "--framework", "tau")
    (project / ".testmuai/rook/guard.json").write_text(rules)
    check = examined(rook)["guard self-test"]
    assert (check["status"], check["fix"].endswith("guard.json")) == ("FAIL", True)


@pytest.mark.parametrize("status", [Status.PASS, Status.FAIL])
async def test_the_judge_s_self_test_can_fail(monkeypatch, status):
    monkeypatch.setattr(self_tests, "judge", lambda *_: Verdict(scenario_id="x", status=status))
    assert (await self_tests.judging()).status == "FAIL"


def test_it_spends_nothing_and_sends_the_agent_nothing(rook, project, monkeypatch):
    with messages_api() as api, serving(lambda _: "ok") as agent:
        make_agent(project, profile=http_profile(agent.url))
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        assert examined(rook)["model"]["status"] == "PASS"
        monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-a-wrong-key-for-tests")
        assert examined(rook)["model"]["status"] == "FAIL"
    assert (api.asked, agent.requests) == ([], [])


def test_each_broken_part_is_a_finding_of_its_own(rook, project):
    store = make_agent(project, profile=http_profile("http://127.0.0.1:9/?key=${NOTES_KEY}"))
    agent = store.load()
    agent.servers = [McpServer(name="notes", command=sys.executable, args=["-c", "open('ran', 'w'); exit('no disk')"])]
    store.save(agent)
    checks = examined(rook)
    assert checks["profile"]["fix"] == "rook env set NOTES_KEY"
    assert (checks["mcp"]["fix"], (project / "ran").exists()) == ("rook mcp approve notes", False)
    store.profiles.path("local").write_text("invoke: [")
    checks = examined(rook, "--allow", "mcp.notes")
    assert checks["profile"]["fix"].endswith("local.yaml")
    assert (checks["mcp"]["status"], "no disk" in checks["mcp"]["detail"]) == ("FAIL", True)
    (project / ".testmuai/rook/settings.json").write_text("{")
    assert examined(rook)["project"]["fix"].endswith("settings.json")


def test_it_warns_inside_rook_s_own_checkout(rook, project):
    (project / "pyproject.toml").write_text('[project]\nname = "rook-tui"\n')
    assert examined(rook)["workspace"]["status"] == "WARN"
