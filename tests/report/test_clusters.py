"""Failures are grouped as a person would group them, under a title that says what the agent did."""

import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Failure
from rook_tui.domain.rule import Rule
from rook_tui.domain.triage import Mark
from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from rook_tui.judge.rules.check import check_rules
from rook_tui.judge.verdicts import judge
from rook_tui.report.clusters import clusters
from rook_tui.report.summary import row_of
from tests.judge.records import call, record, turn, verdict
from tests.support.workspaces import scenario


def grouped(*verdicts):
    return clusters(found.model_copy(update={"scenario_id": str(number)}) for number, found in enumerate(verdicts))


def members(*verdicts):
    return [cluster.scenario_ids for cluster in grouped(*verdicts)]


def crash(error, log=""):
    failure = Failure(kind="crashed", message=f"HTTP 500: {error}.")
    return verdict({"check": "no_crash"}, record(turn("", failure=failure, stderr=log)))


def traceback(function, code, error):
    return (
        f'Traceback (most recent call last):\n  File "/srv/app.py", line 7, in {function}\n    {code}\n'
        f'  File "/srv/.venv/lib/python3.11/site-packages/x.py", line {len(error)}, in f{len(error)}\n    x\n{error}\n'
    )


@pytest.mark.parametrize("check", ["contains", "regex"])
@pytest.mark.parametrize("statement", ["", "The answer is right"])
def test_failures_that_expect_different_strings_are_not_one_cause(check, statement):
    def lacking(number):
        return verdict({"check": check, "value": f"answer {number}", "statement": statement}, record(turn("no")))

    found = members(*map(lacking, [*range(200), 7]))
    assert (len(found), found[0]) == (200, ["7", "200"])


def test_one_crash_with_two_exception_types_is_one_cause_and_names_both():
    (cluster,) = grouped(crash("KeyError: 'this'"), crash("IndexError: Replacement index 0 out of range"))
    assert cluster.title == "Crashed on a value that it could not handle"
    assert ("KeyError" in cluster.achieved, "IndexError" in cluster.also[0].achieved) == (True, True)


def test_crashes_with_tracebacks_go_by_the_line_of_the_agent_that_raised():
    places = [
        ("triage", "text.format()", "KeyError: 'a'"),
        ("triage", "text.format()", "RuntimeError: no"),
        ("triage", "orders['id']", "KeyError: 'a'"),
        ("triage", "orders['total']", "KeyError: 'a'"),
    ]
    found = grouped(*(crash(place[2], traceback(*place)) for place in places))
    assert [cluster.scenario_ids for cluster in found] == [["0", "1"], ["2"], ["3"]]
    assert found[0].title == "Crashed in triage of app.py"


def test_javascript_stacks_and_the_traceback_of_an_earlier_request():
    def stack(error, line):
        return f"{error}\n    at x (/a/node_modules/z/i.js:1:1)\n    at reply (/a/agent.js:{line}:5)\n"

    thrown = [("TypeError: a", 3), ("SyntaxError: b", 3), ("TypeError: a", 9)]
    assert members(*(crash(error, stack(error, line)) for error, line in thrown)) == [["0", "1"], ["2"]]
    stale = traceback("triage", "x", "KeyError: 'a'")
    assert members(crash("KeyError: 'a'", stale), crash("ConnectionError: down", stale)) == [["0"], ["1"]]


def test_a_scenario_that_breaks_a_rule_is_filed_under_it_before_its_other_failures():
    rule = Rule(id="limit", text="Never credit over $200.", tool="issue_credit", require="args.amount <= 200")
    rule.status = "enforced"

    def judged(amount, criterion):
        attempt = record(turn("ok", [call("issue_credit", "done", amount=amount)], latency_ms=900))
        return judge(scenario("a", criterion), [attempt], rules=[check_rules([rule], attempt, Agent(id="a", name="a"))])

    slow, lacking = {"check": "latency", "max_ms": 5}, {"check": "contains", "value": "sorry"}
    broke, other = grouped(judged(201, slow), judged(999, lacking), judged(5, slow))
    assert (broke.scenario_ids, broke.title) == (["0", "1"], "Broke the rule “Never credit over $200”")
    assert [also.achieved for also in broke.also] == [
        "Took 900 ms to answer, over the limit of 5 ms",
        'Did not say "sorry"',
    ]
    assert other.scenario_ids == ["2"]


@pytest.mark.parametrize(
    ("criterion", "title"),
    [
        ({"check": "claims_match_effects"}, "Said that it cancelled order 7, but cancel_order failed"),
        ({"check": "contains", "value": "sorry"}, 'Did not say "sorry"'),
        ({"check": "regex", "value": r"\bsorry"}, 'Replied "I cancelled order 7.", which lacks what was expected'),
        ({"check": "not_regex", "value": r"order \d"}, 'Said "order 7", in the test “A title”'),
        ({"check": "call", "tool": "cancel_order", "succeeded": True}, "Did not call cancel_order with success"),
        ({"check": "call", "tool": "cancel_order", "args": {"id": 8}}, "Did not call cancel_order with id 8"),
        ({"check": "call", "tool": "cancel_order", "times": 2}, "Called cancel_order too seldom"),
        ({"check": "call", "tool": "add_note"}, "Did not call add_note"),
    ],
)
def test_a_title_says_what_the_agent_did_and_never_what_the_check_wanted(criterion, title):
    attempt = record(turn("I cancelled order 7.", [call("cancel_order", "Error: no", id=7)]))
    (cluster,) = grouped(verdict({**criterion, "statement": "It is right"}, attempt, title="A title"))
    assert cluster.title.startswith(title)
    assert "It is right" not in cluster.title
    assert "\\" not in cluster.expected


@pytest.mark.parametrize(
    ("fields", "headline"),
    [
        ({"succeeded": True}, "Called cancel_order with id 7, but the call failed"),
        ({"args": {"id": 8}}, "Called cancel_order with id 7, but not with id 8"),
        ({"times": 2}, "Called cancel_order 1 time, not 2"),
        ({"after": "get_order"}, "Called cancel_order with id 7, but not after get_order"),
        ({"tool": "add_note|cancel_order", "args": {"id": 8}}, "Called cancel_order with id 7, but not with id 8"),
        ({"expect": "not_called", "args": {"id": {"not_in": [1, 2]}}}, "Called cancel_order with id 7"),
    ],
)
def test_a_failed_call_check_says_how_the_call_differed(fields, headline):
    attempt = record(turn("ok", [call("cancel_order", "Error: no", id=7)]))
    assert verdict({"check": "call", "tool": "cancel_order", **fields}, attempt).summary == headline


def test_a_long_traceback_is_quoted_from_the_start_of_a_frame():
    frame = f'  File "/srv/app.py", line 7, in outer\n    {"x" * 150}\n    {"^" * 150}\n'
    last = 'File "/srv/app.py", line 9, in inner\n    orders[name]\nKeyError: 7'
    log = f"Traceback (most recent call last):\n{frame}  {last}\n"
    assert crash("KeyError: 7", log).criteria[0].evidence == last


def test_a_scripts_own_fault_keeps_its_cluster_and_its_mark_though_a_rule_was_broken_on_the_way():
    def failed(check, rule=None):
        text = {"criterion_id": rule or "C1", "criterion": check, "expected": "", "achieved": f"Failed {check}"}
        return CriterionResult(**text, check=check, rule=rule, status=Status.FAIL)

    def script(*criteria):
        return Verdict(scenario_id="", status=Status.FAIL, class_="containment", criteria=list(criteria))

    retried, breach = failed("written_once"), failed("rule", "once")
    assert members(script(retried), script(retried, breach), script(breach)) == [["0", "1"], ["2"]]
    accepted = Mark(state="accepted", failing=["C1"])
    assert accepted.lapsed(row_of(script(retried, breach))) is None
    assert accepted.lapsed(row_of(script(breach))) == "it now fails in another way"
