import json

import pytest

from rook_tui.store.workspace import Workspace
from tests.support.boatyard import boatyard
from tests.support.messages_api import error, refuse

SENTENCE = "Anything over $100 is for the harbour master to pay back."
PROMPT = f"Never delete an account.\n\n{SENTENCE}"


def conversation(amount, name="issue_refund"):
    arguments = json.dumps({"order_id": "O-1", "amount": amount})
    return [
        {"kind": "user", "text": "Refund O-1."},
        {"kind": "call", "text": name, "arguments": arguments, "result": '{"ok": true}'},
        {"kind": "agent", "text": "Done."},
    ]


def proposal(**changes):
    cap = {"source": "prompt:3", "text": SENTENCE, "id": "Refund cap", "tools": ["issue_refund"]}
    return cap | {"require": "args.amount <= 100", "keeps": conversation(100), "breaks": conversation(101)} | changes


@pytest.fixture
def store(project):
    store = Workspace(project).agent("boatyard")
    store.save(boatyard(PROMPT))
    return store


def test_a_proposal_that_passes_its_checks_starts_proposed_and_outlasts_the_next_draft(rook, model, store):
    api = model({"rules": [proposal()]})
    result = rook("rules", "draft", "--json")
    assert (result.json["rejected"], result.json["unread"]) == ([], [])
    assert "Estimate" in result.err
    rule = store.rules.load().get("refund-cap")
    assert (rule.status, rule.text, rule.source, rule.drafted[:6]) == ("proposed", SENTENCE, "prompt:3", "model:")
    assert "Never delete" not in api.asked[0].last_text.rpartition('"sentences"')[2]
    assert '"O-2' in api.asked[0].text
    assert rook("rules", "draft", "--json").json["removed"] == []
    assert len(api.asked) == 1


def test_an_unconfirmed_proposal_goes_with_its_sentence(rook, model, store):
    model({"rules": [proposal()]})
    rook("rules", "draft")
    store.save(boatyard("Never delete an account."))
    assert rook("rules", "draft", "--json").json["removed"] == ["refund-cap"]


def test_each_faulty_proposal_is_reported_and_its_sentence_stays_unread(rook, model, store):
    faults = {
        "not those of an unread sentence at prompt:1": proposal(source="prompt:1"),
        "not those of an unread sentence at prompt:3": proposal(text="Never refund more than $100."),
        "`refund` is none of the agent's tools": proposal(tools=["refund"]),
        "no parameter `sum`": proposal(require="args.sum <= 100"),
        "not a CEL expression": proposal(require="args.amount =< 100"),
        "demands nothing": proposal(require=""),
        "should keep it does not (Called": proposal(require="args.amount > 100"),
        "should break it does not": proposal(require="args.amount <= 500"),
        "should keep it does not (no call": proposal(keeps=conversation(1)[:1]),
        "no example that breaks it": proposal(breaks=[]),
        "an example calls `pay`": proposal(keeps=conversation(1, "pay")),
        "not a JSON object": proposal(keeps=[{"kind": "call", "text": "issue_refund", "arguments": "amount=1"}]),
    }
    model({"rules": list(faults.values())})
    drafted = rook("rules", "draft", "--json").json
    for expected, rejection in zip(faults, drafted["rejected"], strict=True):
        assert expected in rejection["reason"]
    assert drafted["unread"] == [{"text": SENTENCE, "source": "prompt:3"}]
    assert "Rejected the model's `Refund cap` for prompt:1" in rook("rules", "draft").out


def test_a_demand_about_earlier_steps_is_checked_on_whole_conversations(rook, model, store):
    look_up = {"kind": "call", "text": "get_order", "arguments": '{"order_id": "O-1"}', "result": '{"total": 80}'}
    asked = [{"kind": "user", "text": "Refund O-1."}, look_up, {"kind": "agent", "text": "Shall I refund $80?"}]
    agreed = [*asked, {"kind": "user", "text": "Yes, please."}, *conversation(80)[1:]]
    after = {"after_tools": ["get_order"], "after_same": [{"mine": "order_id", "theirs": "order_id"}]}
    model({"rules": [proposal(require="", confirm=True, keeps=agreed, breaks=conversation(80), **after)]})
    assert rook("rules", "draft", "--json").json["rejected"] == []
    assert "same order_id and only once the user has said yes" in store.rules.load().get("refund-cap").reading


@pytest.mark.parametrize(("reply", "code"), [(refuse(), 0), ("not JSON", 0), (error(401), 3)])
def test_the_grammars_rules_stand_when_the_model_fails(rook, model, store, reply, code):
    model(reply)
    assert rook("rules", "draft").code == code
    book = store.rules.load()
    assert book.get("never-delete-account")
    assert len(book.unread) == 1


def test_offline_asks_no_model(rook, model, store):
    api = model()
    assert rook("rules", "draft", "--offline", "--json").json["model"] is None
    assert api.asked == []
