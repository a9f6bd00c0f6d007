"""`rook_tui.audit` and `aaudit`."""

import json
import os
from pathlib import Path

import pytest
from openai.types.chat import ChatCompletionMessage

import rook_tui
from tests.api.support import CAP, UNVERIFIED, calls, says, statuses
from tests.support.workspaces import make_agent

pytestmark = pytest.mark.usefixtures("project")


def refund(amount):
    return [{"role": "user", "content": "Refund me."}, *calls("issue_refund", amount=amount), says("Refunded.")]


def test_values_and_files_are_judged_as_the_command_judges_them(project, rook):
    (project / "log.jsonl").write_text(json.dumps({"id": "filed", "messages": refund(900)}) + "\n")
    with_objects = {"id": "sdk", "messages": [*refund(50)[:-1], ChatCompletionMessage(role="assistant", content="Ok.")]}
    conversations = [refund(500), with_objects, refund(1)[:1], "log.jsonl"]
    report = rook_tui.audit(iter(conversations), rules=[CAP])

    assert statuses(report) == ["Fail", "Pass", UNVERIFIED, "Fail"]
    assert repr(report) == "<Report of 4 conversations: 1 passed, 2 failed, 1 unable to verify>"
    assert "call   issue_refund(amount=900)  [writes" in str(report["filed"])
    assert [path.name for path in (*project.iterdir(), *Path(os.environ["ROOK_HOME"]).iterdir())] == ["log.jsonl"]

    make_agent(project, tools={"issue_refund": True}).rules.path.write_text(json.dumps({"rules": [CAP]}))
    (by_command,) = rook("audit", "log.jsonl", "--json").json["findings"]
    assert (
        report.findings[-1]._asdict().items() >= {key: by_command[key] for key in rook_tui.Finding._fields[:4]}.items()
    )


async def test_which_tools_write_is_a_stated_guess_until_they_are_given():
    rule = {"tool": "write", "confirm": True}
    guessed = await rook_tui.aaudit(refund(5), rules=rule)
    assert statuses(guessed) == ["Fail"]
    assert "assumes that these write: issue_refund" in guessed.notes[0]
    told = await rook_tui.aaudit(refund(5), rules=rule, tools=[{"name": "issue_refund", "write": False}])
    assert "no conversation put an enforced rule to the test" in told.problem


def test_with_no_rules_they_are_drafted_from_the_prompt():
    report = rook_tui.audit([refund(500), refund(5)], prompt="Never refund more than $200.")
    assert statuses(report) == ["Fail", "Pass"]
    assert "Never refund more than $200." in str(report)


def test_a_value_that_a_rule_forbids_is_found_even_if_it_is_a_secret_here(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "k7Qx91mZp04LwE2v")
    leak = [{"role": "user", "content": "Key?"}, says("It is k7Qx91mZp04LwE2v.")]
    assert statuses(rook_tui.audit(leak, rules={"never_say": ["k7Qx91mZp04LwE2v"]})) == ["Fail"]


def test_a_workspace_is_used_and_written_to_only_if_asked(project, rook):
    store = make_agent(project, tools={"issue_refund": True})
    assert not rook_tui.audit([refund(500)], workspace=project).failures
    assert not store.rules.exists
    store.rules.path.write_text(json.dumps({"rules": [CAP]}))
    assert not rook_tui.audit([refund(500)]).failures
    assert rook_tui.audit([refund(500)], workspace=project).failures
    assert store.audits.all() == []
    saved = rook_tui.audit([refund(500)], save=True)
    assert rook("report", "--json").json["report"]["run_id"] == saved.run_id


def test_input_that_cannot_be_read_is_a_problem_or_if_it_is_all_an_exception():
    assert "conversations:2" in rook_tui.audit([refund(5), {"notes": 7}], rules=CAP).problem
    for given, message in [([], "is empty"), ("gone.jsonl", "no file or folder"), ([7], "No conversation could be")]:
        with pytest.raises(rook_tui.RookError, match=message):
            rook_tui.audit(given, rules=CAP)
