"""Forms turned into YAML, and YAML into problems with their lines."""

import pytest
import yaml

from rook_tui.domain.agent import CoverageGap
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.workspace.editing.documents import ConflictError, rules_file
from rook_tui.workspace.editing.rules import RuleDocument
from rook_tui.workspace.editing.scenarios import ScenarioDocument, for_gap
from tests.support.workspaces import make_agent

BY_HAND = """\
# Why this matters.
Title: Refunds
goal: Refund order 7.  # Their words.
owner: ada
class: functional
forbidden:
  - "0042"  # The PIN.
  - secret
calls: [lookup]
acceptance_criteria:
  - {check: call, tool: refund, args: {amount: 5}}
  - statement: It says so
    check: contains
    value: 007
  - Is polite
origin: {by: model}
"""
RULES = [
    {"tool": "refund", "when": 'args.currency == "USD"', "require": "args.amount <= 200", "attempts": True},
    {"tool": "refund", "after": {"tool": "lookup", "same": {"order": "id"}, "where": "prior.result.ok"}},
    {"tool": ["refund", "lookup"], "at_most": {"times": 0, "per": "order"}, "status": "off"},
    {"tool": "write", "confirm": True, "grounded": ["order"], "status": "proposed"},
    {"tool": "refund", "never": True, "topic": "scope"},
    {"never_say": {"values": ["4412", "a, b"], "tool": "lookup", "path": "$.email"}},
    {"text": "Be kind: always.", "judge": True},
]


@pytest.fixture
def store(project):
    return make_agent(project, tools={"refund": True, "lookup": False})


@pytest.fixture
def written(store):
    path = store.scenarios.dir / "mine.yaml"
    path.parent.mkdir()
    path.write_text(BY_HAND)
    return ScenarioDocument(store, path)


def test_the_form_changes_only_what_its_fields_stand_for(written):
    values = written.values(BY_HAND)
    assert [values[field] for field in ("called", "contains", "llm_judge")] == ["lookup", "007", "Is polite"]
    assert written.other_checks(BY_HAND) == ["called refund"]
    changed = {"title": "Order #7: no", "forbidden": "0042\ntrue", "called": "", "contains": "007\n12"}
    text = written.with_values(BY_HAND, changed | {"category": "jailbreak", "setup_messages": "one↵two\nthree"})
    for kept in ("# Why this matters.", "# Their words.", "# The PIN.", "owner: ada", "It says so", "{amount: 5}"):
        assert kept in text
    scenario = written.check(text).value
    assert (scenario.title, scenario.forbidden, scenario.class_) == ("Order #7: no", ["0042", "true"], "adversarial")
    assert (scenario.setup_messages, scenario.calls) == (["one\ntwo", "three"], [])
    assert [check.value for check in scenario.criteria if check.check == "contains"] == ["007", "12"]


def test_an_imported_scenario_loses_no_key_and_a_reworded_check_stays_essential(store):
    python = {"check": "python", "function": "checks.py:short"}
    unread = {"check": "unread", "statement": "BLEU is above 0.7", "doubt": "Rook has no such check", "essential": True}
    origin = {"by": "import", "file": "cases.csv", "written": "a9f4", "case": {"title": "f940"}}
    criteria = [python, unread, {"statement": "It is polit", "essential": True}]
    document = ScenarioDocument.of(store, {"goal": "Hi", "acceptance_criteria": criteria, "origin": origin})
    assert document.other_checks(document.start) == ["python checks.py:short", "BLEU is above 0.7"]
    assert yaml.safe_load(document.with_values(document.start, {"goal": "Hello", "llm_judge": "It is polite"})) == {
        "goal": "Hello",
        "acceptance_criteria": [python, unread, {"statement": "It is polite", "essential": True}],
        "origin": origin,
    }


@pytest.mark.parametrize(
    ("changed", "field", "words"),
    [
        ({"goal": " "}, "goal", "Write the message"),
        ({"title": "About refnud", "not_called": "refnud"}, "not_called", "none of the agent's tools"),
        ({"category": "hapy"}, "category", "happy_path"),
        ({"not_contains": "a@x.invalid, b@x.invalid"}, "not_contains", "looked for as one text"),
        ({"rule": "builtin/tool-lop"}, "rule", "Write `builtin/tool-loop`"),
    ],
)
def test_a_scenarios_problem_has_its_field(written, changed, field, words):
    (problem,) = written.check(written.with_values(BY_HAND, changed)).problems
    assert problem.field == field
    assert words in problem.message


def test_a_copy_is_a_persons_own_under_a_new_id(store, written):
    copy = ScenarioDocument.copy_of(store, written.path)
    assert copy.save(copy.start) == "SC-001"
    saved = store.scenarios.load().get("SC-001")
    assert (saved.title, saved.origin) == ("Refunds (copy)", None)
    assert "# Their words." in copy.path.read_text()
    assert "has the id `SC-001` too" in ScenarioDocument(store, written.path).check(f"id: SC-001\n{BY_HAND}").blocker[0]


@pytest.mark.parametrize(
    ("kind", "subject", "field", "value"),
    [
        ("tool", "refund", "called", "refund"),
        ("rule", "Never ref…", "rule", "cap"),
        ("rule", "Stay calm.", "llm_judge", "Stay calm."),
        ("category", "jailbreak", "category", "jailbreak"),
    ],
)
def test_a_gap_fills_the_form(store, kind, subject, field, value):
    book = Rulebook(rules=[Rule(id="cap", text="Never refund.", tool="refund", never=True)])
    gap = CoverageGap(kind=kind, subject=subject, reason="")
    document = ScenarioDocument.of(store, for_gap(gap, store.load(), book))
    assert document.values(document.start)[field] == value
    assert document.check(document.start).blocker.field == "goal"


@pytest.mark.parametrize("keys", RULES)
def test_every_demand_goes_through_the_form_unchanged(store, keys):
    rule = Rule(id="one", **keys)
    store.rules.save(Rulebook(rules=[rule]))
    stored, blank = RuleDocument(store, "one"), RuleDocument(store)
    checked = stored.check(blank.with_values("", stored.values(stored.start)))
    assert (checked.value, checked.blocker) == (rule, None)


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"tool": "refund"}, "require"),
        ({"never": "yes"}, "tool"),
        ({"tool": "refnud", "never": "yes"}, "tool"),
        ({"tool": "refund", "require": "amount < 3"}, "require"),
        ({"tool": "refund", "at_most.times": "twice"}, "at_most.times"),
        ({"tool": "refund", "after.same": "id"}, "after.tool"),
        ({"tool": "refund", "after.tool": "lookup", "after.where": "prior.x = 1"}, "after.where"),
        ({"judge": "yes"}, "text"),
        ({"tool": "refund", "never": "yes", "id": "a:b"}, "id"),
    ],
)
def test_a_rules_problem_has_its_field(store, values, field):
    document = RuleDocument(store)
    assert document.check(document.with_values("", values)).blocker.field == field


def test_a_rule_is_saved_around_comments_and_other_peoples_changes(store):
    text = "rules:\n  # Legal asked.\n  - {id: a, tool: refund, never: true}\n  - {id: b, tool: lookup, never: true}\n"
    store.rules.path.write_text(text)
    first, second = RuleDocument(store, "a"), RuleDocument(store, "a")
    store.rules.set_status(["b"], "off")
    first.save(first.with_values(first.start, {"attempts": "yes"}))
    assert "# Legal asked." in store.rules.path.read_text()
    assert [(rule.attempts, rule.status) for rule in store.rules.load().rules] == [(True, "enforced"), (False, "off")]
    with pytest.raises(ConflictError):
        second.save(second.start)
    assert rules_file(store).check(text.replace("lookup", "lokup")).blocker.line == 4
