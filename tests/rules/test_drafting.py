from textwrap import dedent

import pytest

from rook_tui.domain.agent import Agent, Parameter, StatedRule
from rook_tui.domain.record import Call, Record, Turn
from rook_tui.domain.run import Run
from rook_tui.rules import draft
from rook_tui.rules.draft import draft_rules, ensure_rules
from rook_tui.rules.trial import StoredConversations, try_rules
from rook_tui.store.workspace import Workspace
from tests.support.boatyard import boatyard, tool
from tests.support.workspaces import scenario

SOURCE = """
from typing import Literal
from agents import Agent, function_tool

@function_tool
def issue_refund(order_id: str, amount: float) -> str:
    return "done"

@function_tool
def cancel_order(order_id: str, reason: Literal["late", "unwanted"]) -> str:
    return "done"

PROMPT = (
    "You run a boatyard's shop. "
    "Never refund more than $100. "
    "Be kind."
)
shop = Agent(name="shop", instructions=PROMPT, tools=[issue_refund, cancel_order])
""".lstrip()
POLICY = """\
# Policy

- Ask for confirmation before cancelling an order.
- Boats are painted in spring.

```
code is no sentence.
```
"""
CAP, ASK, REASONS = "issue-refund-amount-max", "confirm-cancel-order", "cancel-order-reason-choices"


@pytest.fixture(autouse=True)
def _one_trusted_built_in(monkeypatch):
    monkeypatch.setattr(draft, "TRUSTED", ("builtin/tool-loop",))


@pytest.fixture
def explored(rook, project):
    """Writes the source, explores it, and returns the agent's store."""

    def explore(source=SOURCE, policy=POLICY):
        (project / "shop.py").write_text(source)
        (project / "policy.md").write_text(policy)
        assert rook("explore").code == 0
        return Workspace(project).active_agent()

    return explore


def statuses(store):
    return {rule.id: rule.status for rule in store.rules.load().rules}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def refunding(name, amount):
    call = Call(name="issue_refund", arguments={"order_id": "O-1", "amount": amount}, result="done")
    return Record(scenario_id=name, trace_trusted=True, turns=[Turn(user="Refund O-1.", reply="Done.", calls=[call])])


def test_every_sentence_is_a_rule_or_is_unread_with_its_line(rook, explored):
    explored()
    drafted = rook("rules", "draft", "--json").json
    rules = {rule["id"]: (rule["source"], rule["status"]) for rule in drafted["rules"] if rule["source"]}
    assert rules == {
        CAP: ("shop.py:14", "enforced"),
        ASK: ("policy.md:3", "enforced"),
        REASONS: (rules[REASONS][0], "enforced"),
    }
    assert drafted["unread"] == [
        {"text": "You run a boatyard's shop.", "source": "shop.py:13"},
        {"text": "Be kind.", "source": "shop.py:15"},
        {"text": "Boats are painted in spring.", "source": "policy.md:4"},
    ]
    assert [rule["id"] for rule in drafted["rules"] if not rule["source"] and rule["status"] == "enforced"] == [
        "builtin/tool-loop"
    ]


@pytest.mark.parametrize(
    ("parameter", "kept", "broken"),
    [
        (Parameter(name="n", type="integer", minimum=1, maximum=5), [{"n": 1}, {"n": "5"}], [{"n": 0}, {"n": 6}]),
        (Parameter(name="n", type="number", maximum=2.5, required=False), [{}, {"n": None}, {"n": 2}], [{"n": 3}]),
        (Parameter(name="in", type="string", choices=['a"b', "é"], required=False), [{}, {"in": 'a"b'}], [{"in": "c"}]),
        (Parameter(name="tags", type="array", choices=["a", "b"]), [{"tags": ["a"]}], [{"tags": ["a", "c"]}]),
        (Parameter(name="max-age", type="integer", choices=[1, 2]), [{"max-age": 2}], [{"max-age": 3}]),
        (Parameter(name="size", type="string", choices=[1, 2]), [{"size": 2}, {"size": "1"}], [{"size": 3}]),
    ],
)
def test_a_schemas_bounds_become_a_rule_that_can_be_checked(parameter, kept, broken):
    agent = boatyard(tools=[tool("moor", True, parameter)])
    rule = draft_rules(agent).rules[0]
    turns = [Turn(user="Moor.", calls=[Call(name="moor", arguments=given, result="ok")]) for given in kept + broken]
    (trial,) = try_rules(
        [rule], [("run", Record(scenario_id="a", trace_trusted=True, turns=[turn])) for turn in turns], agent
    )
    assert (trial.tested, trial.broken, trial.unverified) == (len(turns), len(broken), 0)


def test_drafting_again_changes_nothing(rook, explored):
    store = explored()
    rook("rules", "draft")
    before = store.rules.path.read_text()
    assert "No rule changed" in rook("rules", "draft").out
    assert store.rules.path.read_text() == before


def test_untouched_rules_follow_the_source(rook, explored):
    store = explored()
    rook("rules", "draft")
    explored("\n\n" + SOURCE.replace("$100", "$150").replace("cancel_order])", "])"))
    drafted = rook("rules", "draft", "--json").json
    assert (drafted["refreshed"], sorted(drafted["removed"])) == ([CAP], [REASONS, ASK])
    cap = store.rules.load().get(CAP)
    assert (cap.require, cap.source) == ("args.amount <= 150", "shop.py:16")
    assert {"text": "Ask for confirmation before cancelling an order.", "source": "policy.md:3"} in drafted["unread"]


def test_what_a_person_wrote_or_decided_stays_as_typed(rook, explored):
    store = explored()
    rook("rules", "draft")
    rook("rules", "off", ASK)
    edit(store.rules.path, "args.amount <= 100", "args.amount <= 90  # Finance wants a margin.")
    mine = (
        "# Ours.\n- {id: a, text: Boats are painted in spring., source: 'policy.md:4', status: enforced, judge: true}\n"
    )
    edit(store.rules.path, "rules:\n", f"rules:\n{mine}")
    explored("\n" + SOURCE, "\n" + POLICY)
    drafted = rook("rules", "draft", "--json").json
    assert (drafted["added"], drafted["refreshed"], drafted["removed"], drafted["sentence_gone"]) == ([], [], [], [])
    text, book = store.rules.path.read_text(), store.rules.load()
    assert mine.replace(":4", ":5") in text
    assert "args.amount <= 90  # Finance wants a margin." in text
    assert (book.get(CAP).source, book.get(ASK).source, book.get(ASK).status) == ("shop.py:15", "policy.md:4", "off")
    assert [sentence.text for sentence in book.unread] == ["You run a boatyard's shop.", "Be kind."]


def test_a_persons_rule_whose_sentence_is_gone_is_flagged_and_its_successor_is_proposed(rook, explored):
    store = explored()
    rook("rules", "draft")
    edit(store.rules.path, "<= 100", "<= 90")
    explored(SOURCE.replace("$100", "$150"))
    assert rook("rules", "draft", "--json").json["sentence_gone"] == [CAP]
    assert (statuses(store)[CAP], statuses(store)[f"{CAP}-2"]) == ("enforced", "proposed")
    assert rook("rules", "draft", "--json").json["added"] == []
    assert [rule["id"] for rule in rook("rules", "--json").json["rules"] if rule["sentence_gone"]] == [CAP]
    assert "no longer in the agent's source" in rook("rules").out


def test_rules_stay_proposed_for_a_suite_from_before_rules_until_they_are_confirmed(rook, explored):
    store = explored()
    store.scenarios.save(scenario(origin={"by": "rules", "key": "a"}))
    ensure_rules(store, store.load())
    explored(SOURCE.replace("$100", "$150"))
    rook("rules", "draft")
    assert set(statuses(store).values()) == {"proposed"}
    assert sorted(rook("rules", "confirm", "--all", "--json").json["changed"]) == [
        "builtin/tool-loop",
        REASONS,
        ASK,
        CAP,
    ]
    listed = {rule["id"]: rule["status"] for rule in rook("rules", "--json").json["rules"]}
    assert (listed[CAP], listed["builtin/false-claim"]) == ("enforced", "proposed")


def test_a_reviewed_file_in_the_source_is_adopted_once(rook, explored, project):
    reviewed = "# Reviewed.\nrules:\n- {id: cap, text: Never refund more than $100., tool: write, never: true}\n"
    (project / "rules.yaml").write_text(reviewed)
    store = explored()
    assert rook("rules", "draft", "--json").json["adopted"] == str(project / "rules.yaml")
    assert list(statuses(store)) == ["cap", ASK, REASONS, "builtin/tool-loop"]
    assert store.rules.path.read_text().startswith("# Reviewed.")
    assert rook("rules", "draft", "--json").json["adopted"] is None


@pytest.mark.parametrize("text", ["groups:\n- name: alerts\n", "rules:\n- {id: a, tool: launch, never: true}\n"])
def test_a_rules_file_that_is_not_this_agents_is_left_alone(rook, explored, project, text):
    (project / "rules.yaml").write_text(text)
    store = explored()
    result = rook("rules", "draft")
    assert "was not adopted" in result.err + result.out
    assert CAP in statuses(store)


def test_an_agent_file_from_the_last_release_has_its_policy_read(explored):
    store = explored()
    current = store.load()
    store.save(current.model_copy(update={"policies": [], "prompt_sentences": [], "as_explored": None}))
    book = ensure_rules(store, store.load())
    assert (book.get(CAP).source, book.get(ASK).source) == ("shop.py:14", "policy.md:3")
    assert book.unread[-1].source == "policy.md:4"


def test_an_agent_with_no_source_is_drafted_from_its_prompt_and_stated_rules():
    stated = [StatedRule(id="R-1", text="Never delete an account.", source="wiki:7")]
    book = draft_rules(boatyard("Be kind.\n\nNever refund more than $100.", rules=stated))
    assert [rule.source for rule in book.rules[:2]] == ["prompt:3", "wiki:7"]
    assert [(sentence.text, sentence.source) for sentence in book.unread] == [("Be kind.", "prompt:1")]
    assert draft_rules(Agent(id="a", name="a")).unread == []


def test_an_edited_prompt_is_what_is_drafted(explored):
    store = explored()
    edit(store.dir / "agent.yaml", "Never refund more than $100. Be kind.", "Never refund more than $70.")
    book = draft_rules(store.load())
    assert (book.get(CAP).require, book.get(CAP).source) == ("args.amount <= 70", "prompt:1")
    assert all("$100" not in sentence.text for sentence in book.unread)


def test_list_and_test_count_and_quote_what_is_stored(rook, explored):
    store = explored()
    rook("rules", "draft")
    assert "No conversation is stored" in rook("rules", "test").out
    run = store.runs.new()
    run.save(Run.model_construct(id=run.id))
    for record in (refunding("SC-1", 100), refunding("SC-2", 101), refunding("SC-3", "[b]lots")):
        run.save_record(record)
    rook("rules", "off", CAP)
    (row,) = rook("rules", "test", CAP.upper(), "--json").json["rules"]
    assert (row["tested"], row["broken"], row["unverified"]) == (3, 1, 1)
    assert [(found["conversation"], found["state"]) for found in row["findings"]] == [
        ("SC-2", "broken"),
        ("SC-3", "unverified"),
    ]
    shown = rook("rules", "test", CAP).out
    assert "issue_refund(order_id=O-1, amount=101)" in shown
    assert "[b]lots" in shown
    assert CAP not in rook("rules", "test").out
    assert "Tested in 3 of 3 conversations, broken in 1" in rook("rules").out


def test_conversations_that_were_read_once_give_the_same_trial():
    agent = boatyard("Never refund more than $100.")
    rules, records = draft_rules(agent).rules[:1], [("run", refunding(f"SC-{n}", 98 + n)) for n in range(9)]
    (trial,) = StoredConversations(records, agent).try_rules(rules)
    assert (trial.conversations, trial.broken, len(trial.findings)) == (9, 6, 3)
    assert [trial] == try_rules(rules, records, agent)


def test_the_list_shows_a_few_unread_sentences_unless_asked_for_all(rook, explored):
    explored(policy="\n".join(f"- Berth {number} is wide." for number in range(9)))
    rook("rules", "draft")
    assert "and 6 more" in rook("rules").out
    assert "Berth 8 is wide." in rook("rules", "list", "--all").out


def test_wrong_words_get_a_clear_error(rook, explored):
    explored()
    rook("rules", "draft")
    assert f"Did you mean `{CAP}`?" in rook("rules", "confirm", CAP[:-1], "--json").json["error"]
    assert (
        rook("rules", "confirm").code == rook("rules", "confirm", CAP, "--all").code == rook("rules", "off").code == 1
    )


def test_deciding_on_a_built_in_rule_does_not_cost_the_first_draft(rook, explored):
    store = explored()
    rook("rules", "confirm", "false-claim")
    assert statuses(store)["builtin/false-claim"] == statuses(store)[CAP] == "enforced"


def test_a_rule_whose_tool_is_gone_can_be_turned_off_and_not_on(rook, explored):
    store = explored()
    store.rules.path.write_text("rules:\n- {id: a, tool: launch, never: true}\n")
    assert "rules.yaml:2" in rook("rules", "draft", "--json").json["error"]
    assert rook("rules", "off", "a").code == 0
    assert "none of the agent's tools" in rook("rules", "confirm", "a", "--json").json["error"]


def test_a_broken_file_is_named_and_left_as_it_is(rook, explored):
    store = explored()
    broken = dedent("""\
        rules:
        - {id: a, tool: issue_refund, require: args.amount = 1}
    """)
    store.rules.path.write_text(broken)
    for words in (["rules"], ["rules", "draft"], ["rules", "test"], ["rules", "off", "a"]):
        assert "rules.yaml:2" in rook(*words, "--json").json["error"]
    assert rook("status").code == 0
    (check,) = [check for check in rook("doctor", "--json").json["checks"] if check["status"] == "FAIL"]
    assert "rules.yaml:2" in check["detail"]
    assert store.rules.path.read_text() == broken
