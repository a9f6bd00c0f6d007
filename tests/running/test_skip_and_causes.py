"""`run --skip` and `run --rca`."""

import pytest

from tests.support.workspaces import scenario, statuses, suite


def test_skipped_scenarios_are_not_sent_and_a_skipped_judge_can_follow(agent, rook):
    server = agent(suite(3))
    assert rook("run", "--yes", "--skip", "sc-002,Judge").code == 0
    assert list(server.store.runs.find().verdicts()) == []
    later = rook("run", "--yes", "--json", "--run", "last", "--skip", "collect").json
    assert (list(statuses(later)), later["partial"], len(server.requests)) == (["SC-001", "SC-003"], True, 2)


def test_the_hook_of_a_skipped_phase_is_not_run(agent, rook, project):
    (project / "hook.sh").write_text('echo "$1" >> ran')
    server = agent(suite(1))
    profile = server.store.profiles.path("local")
    profile.write_text(profile.read_text() + "hooks: {prepare: hook.sh, open: hook.sh, close: hook.sh}\n")
    ran = rook("run", "--yes", "--json", "--skip", "prepare,close").json
    assert (statuses(ran), (project / "ran").read_text()) == ({"SC-001": "Pass"}, "open\n")
    assert ran["notes"] == ["The `prepare` hook was skipped.", "The `close` hook was skipped."]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--skip", "execute"], "cannot be skipped"),
        (["--skip", "jugde"], "no phase or scenario jugde"),
        (["--skip", "judge", "--phases", "prepare,open,execute"], "Give one of them"),
        (["--skip", "judge", "--rca"], "one judged run"),
        (["--skip", "SC-001", "--resume", "last"], "only the last phases"),
    ],
)
def test_what_cannot_be_skipped_is_refused_before_any_call(agent, rook, words, said):
    server = agent(suite(2))
    assert said in rook("run", "--yes", *words).err
    assert not server.requests


def test_with_no_model_for_the_causes_the_report_is_still_returned(agent, rook):
    agent([scenario("SC-001"), scenario("SC-002", {"check": "contains", "value": "absent"})])
    assert rook("run", "--yes", "--rca", "--only", "SC-001").code == 0
    result = rook("run", "--yes", "--rca", "--json")
    assert (result.code, statuses(result.json)["SC-002"]) == (3, "Fail")
