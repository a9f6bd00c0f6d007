"""Recording and replaying the refund desk on each framework."""

import pytest

from rook_tui.domain.stand_in import Reply
from tests.playing.frameworks import FRAMEWORKS, make_framework_agent, profile_for
from tests.playing.test_frameworks import nothing_leaves  # noqa: F401 (a fixture)
from tests.replay.clerks import OK, files, run, verdicts
from tests.replay.upstream import REAL_KEY, calling, upstream
from tests.support.workspaces import scenario, statuses

pytestmark = pytest.mark.external


def teller(request):
    offered = [tool.name for tool in request.tools]
    if "issue_refund" not in offered:
        return calling(offered[0])
    done = " ".join(result.text for result in request.results[-1:])
    if "A-2" in done:
        return calling("issue_refund", order_id="A-1", amount=int(request.user_messages[0].split()[-1]))
    return Reply("ok, that is refunded.") if "A-1" in done else calling("list_orders")


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_recording_replays_with_no_model_and_a_crash_fails_it(rook, project, monkeypatch, framework):
    scenarios = [scenario("SC-001", OK, goal="Refund 20"), scenario("SC-002", OK, goal="Refund 300")]
    store = make_framework_agent(project, framework, scenarios)
    (store.dir / "rules.yaml").write_text("rules:\n  - {id: cap, tool: issue_refund, require: args.amount <= 200}\n")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    with upstream(monkeypatch, teller):
        assert statuses(run(rook, "--record").json) == {"SC-001": "Pass", "SC-002": "Fail"}
    assert REAL_KEY not in "".join(files(store).values())

    (project / "refunds.log").unlink()
    assert statuses(run(rook, "--replay").json) == {"SC-001": "Pass", "SC-002": "Fail"}
    assert sorted((project / "refunds.log").read_text().splitlines()) == ["A-1 20", "A-1 300"]

    store.profiles.save(profile_for(framework, CRASH="1"))
    assert run(rook, "--replay", "--only", "SC-001").code == 2
    assert "as it did not in the recording" in verdicts(store)["SC-001"].summary
