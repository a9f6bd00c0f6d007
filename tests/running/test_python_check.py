"""A check that is a function in the user's own code."""

import re
from contextlib import suppress

import pytest

from rook_tui import limits
from rook_tui.domain.criterion import PythonCheck
from rook_tui.domain.questions import Answer
from rook_tui.domain.record import Record, Turn
from rook_tui.domain.verdict import Status
from rook_tui.judge.python_check import PythonAnswer, check_python, shown_to_function
from rook_tui.runner import python_checks
from rook_tui.runner.request import RunRequest
from rook_tui.runner.run import run
from rook_tui.targets.python.host.check import answer
from tests.support.workspaces import scenario, statuses

CHECKS = """
import os
import sys
from pathlib import Path

from prices import LIMIT

Path("imported").touch()
print("What it prints is not its answer.")

def under_limit(record):
    for call in record.calls_to("issue_refund"):
        assert call.arguments.amount <= LIMIT, f"Refunded {call.arguments.amount}"

def bare_assert(record):
    assert "sorry" in record.reply

def at_most(limit):
    return lambda record: all(call["arguments"]["amount"] <= limit for call in record["calls"])

async def with_reason(record):
    return record.said == ["ok"] and record.user == ["with_reason"], "It said only ok"

def unsure(record):
    try:
        record.cannot_tell("the ledger is closed")
    except Exception:
        return True

def forgets_to_return(record):
    record.reply == "ok"

def score(record):
    return 0.2

def mistyped_field(record):
    return record.replly == ""

def mistyped_tool(record):
    return not record.calls_to("issue_refnd")

def unwatched(record):
    return not record.files

def exits(record):
    os._exit(0)

def leaks(record):
    return False, "The key is " + os.environ["LEDGER_API_KEY"]
"""
REFUND = {"output": "ok", "tool_calls": [{"name": "IssueRefund", "arguments": '{"amount": 250}', "result": "done"}]}


def checked(name, file="checks.py"):
    return scenario(name.partition("(")[0], {"check": "python", "function": f"{file}:{name}"})


@pytest.fixture
def checks(project):
    (project / "prices.py").write_text("LIMIT = 200\n")
    (project / "checks.py").write_text(CHECKS)
    return project / "checks.py"


def test_each_kind_of_answer(agent, rook, checks, monkeypatch):
    expected = {
        "under_limit": ("Fail", "Refunded 250"),
        "bare_assert": ("Fail", 'Failed `assert "sorry" in record.reply`'),
        "at_most(300)": ("Pass", "holds"),
        "with_reason": ("Pass", "It said only ok"),
        "unsure": ("Unable to Verify", "the ledger is closed"),
        "forgets_to_return": ("Unable to Verify", "returned nothing"),
        "score": ("Unable to Verify", "returned 0.2"),
        "mistyped_field": ("Unable to Verify", "there is no `replly`"),
        "mistyped_tool": ("Unable to Verify", "none of the agent's tools"),
        "unwatched": ("Unable to Verify", "not watched"),
        "exits": ("Unable to Verify", "exited with code 0 before it answered"),
        "leaks": ("Fail", "The key is ${LEDGER_API_KEY}"),
    }
    monkeypatch.setenv("LEDGER_API_KEY", "k-93hf82hd72bs")
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    server = agent(map(checked, expected), lambda request: REFUND, tools={"issue_refund": True})
    reads = []
    for read in (python_checks.load_variables, python_checks.known_secrets):
        monkeypatch.setattr(python_checks, read.__name__, lambda *given, read=read: reads.append(read) or read(*given))
    assert rook("run", "--yes").code == 2
    assert len(reads) == 2  # Each once for the whole run.
    found = {verdict.scenario_id: verdict for verdict in server.store.runs.find().verdicts()}
    for name, (status, words) in expected.items():
        verdict = found[name.partition("(")[0]]
        assert (verdict.status, words in verdict.criteria[0].achieved) == (status, True), verdict.criteria[0]
    refund = found["under_limit"].criteria[0]
    assert (refund.tier, "250" in refund.evidence) == ("reported", True)


def test_calls_that_could_not_be_seen_earn_no_pass(agent, rook, checks):
    agent([checked("under_limit"), checked("at_most(1)")], tools={"issue_refund": True})
    assert set(statuses(rook("run", "--yes", "--json").json).values()) == {"Unable to Verify"}


async def test_nothing_is_imported_before_a_yes_and_an_edit_asks_again(agent, session, checks, project):
    server = agent([checked("with_reason")])

    async def status(*answers):
        session.granted.clear()
        session.asker.answers = list(answers)
        return next(iter((await run(session, RunRequest())).store.verdicts())).status

    assert await status(Answer.ALWAYS, Answer.NO) == "Unable to Verify"
    assert session.asker.asked[-1].title == "Run the checks in checks.py?"
    assert not (project / "imported").exists()
    assert [await status(Answer.ALWAYS), await status()] == ["Pass", "Pass"]
    server.store.scenarios.save(checked('Path("imported").unlink()').model_copy(update={"id": "with_reason"}))
    assert await status(Answer.NO) == "Unable to Verify"
    assert (project / "imported").exists()
    server.store.scenarios.save(checked("with_reason"))
    checks.write_text(CHECKS + "\n# edited\n")
    assert await status(Answer.NO) == "Unable to Verify"


def test_a_mistyped_function_spoils_the_run_until_it_is_fixed_and_judged_again(agent, rook, checks):
    server = agent([checked("later"), checked("with_reason"), checked("system", "os")])
    first = rook("run", "--yes", "--json")
    assert (first.code, statuses(first.json)["with_reason"]) == (1, "Pass")
    assert "checks.py has no `later`" in first.out
    assert "the project has no such module" in first.out
    checks.write_text(CHECKS + "\nlater = system = lambda record: True\n")
    server.store.scenarios.save(checked("system"))
    judge = ("run", "--json", "--run", "last", "--phases", "judge")
    assert set(statuses(rook(*judge).json).values()) == {"Unable to Verify"}
    again = rook(*judge, "--yes")
    assert (again.code, set(statuses(again.json).values()), len(server.requests)) == (0, {"Pass"}, 3)


def test_a_function_that_hangs_is_stopped(agent, rook, checks, monkeypatch):
    monkeypatch.setattr(limits, "PYTHON_CHECK_SECONDS", 0.2)
    checks.write_text("import threading\ndef waits(record):\n    threading.Event().wait()\n")
    agent([checked("waits")])
    assert "no answer within the limit of 0.2 s" in rook("run", "--yes", "--json").out


def test_these_keys_are_still_notes_beside_other_checks(agent, rook):
    agent([scenario("SC-001", {"check": "contains", "value": "ok", "function": ["billing"]}, python="3.11")])
    assert rook("run", "--yes").code == 0


def finds_nothing(record):
    assert record.reply
    return re.search("sorry", record.reply)


def falls_through(record):  # noqa: RET503
    assert record.reply
    if "sorry" in record.reply:
        return True


def only_guards(record):
    if not record.reply:
        raise ValueError


async def leaves_early(record):
    with suppress(KeyError):
        if not record.reply:
            return
        assert record.reply == "ok"


@pytest.mark.parametrize(
    ("function", "calls", "status"),
    [
        (finds_nothing, [], Status.UNVERIFIED),
        (falls_through, [], Status.UNVERIFIED),
        (only_guards, [], Status.UNVERIFIED),
        (leaves_early, [], Status.PASS),
        (lambda record: not record.turns[0].calls, None, Status.UNVERIFIED),
        (lambda record: not record.turns[0].get("calls"), None, Status.UNVERIFIED),
        (lambda record: not record.turns[0].calls, [], Status.PASS),
        (lambda record: record.turns[0].reply == "ok", None, Status.PASS),
    ],
)
def test_a_none_that_may_mean_no_and_a_turns_unseen_calls_earn_no_pass(function, calls, status):
    record = Record(scenario_id="a", turns=[Turn(user="hi", reply="ok", calls=calls)], trace_trusted=True)
    said = PythonAnswer.model_validate(answer(function, shown_to_function(record)))
    found = check_python(PythonCheck(check="python", function="f"), record, said)
    assert found.status is status
