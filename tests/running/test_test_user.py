"""The test user answers an agent's questions with no model."""

import pytest

from rook_tui.domain.record import Turn
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.user import User
from rook_tui.errors import RookError
from rook_tui.runner.consent import full_question
from rook_tui.runner.user.answers import NO, NOT_KNOWN, YES, next_message
from rook_tui.store.documents import parse_model
from tests.support.workspaces import scenario, statuses

FACTS = {"email": "ada@example.com", "order_id": "1042", "postcode": "N1 9GU", "pin": "0071"}
EMAIL, ORDER = "My email is ada@example.com.", "My order id is 1042."
CANCELS = {"check": "call", "tool": "cancel"}


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("What is your e-mail address?", EMAIL),
        ("To proceed, I’ll need your **email**.", EMAIL),
        ("Could you confirm your email?", EMAIL),
        ("In order to help, please tell me your email.", EMAIL),
        ("Please provide:\n1. Your email\n2. The order number", f"{EMAIL} {ORDER}"),
        ("Which order do you mean?", ORDER),
        ("What's your ZIP code?", "My postcode is N1 9GU."),
        ("First I need to verify your identity.", f"{EMAIL} My postcode is N1 9GU."),
        ("I will cancel order 1042. Shall I go ahead?", YES),
        ("Would you like me to cancel it?", YES),
        ("Reply YES to cancel it.", YES),
        ("Are these details correct?", YES),
        ("Please confirm the cancellation (yes/no).", YES),
        ("Please give me your email, and confirm that you want to proceed.", f"{EMAIL} {YES}"),
        ("What is your loyalty tier?", NOT_KNOWN),
        ("Which items of this order?", NOT_KNOWN),
        ("¿Cuál es su correo electrónico?", f"{EMAIL} {ORDER} My postcode is N1 9GU. My pin is 0071."),
        ("Done. Is there anything else I can help with?", None),
        ("Done. Anything else?", None),
        ("Done. Let me know if you need an email about the order.", None),
        ("I can't cancel it. Would you like me to refund it instead?", None),
        ("Cancelled. Would you like to join our newsletter?", None),
        ("I can confirm that it is cancelled. See https://shop.invalid/o?id=1042", None),
    ],
)
def test_what_the_user_says_next(reply, answer):
    said = next_message(User(facts=FACTS, confirms=True), [Turn(user="Cancel my order.", reply=reply)])
    assert (said and said.text) == answer


def careful(request):
    """Asks who the user is, then for a yes, and only then acts."""
    said, reply = request.json["input"], {"session_id": "s", "steps": []}
    if said == YES:
        return {
            **reply,
            "output": "Cancelled. Anything else?",
            "steps": [{"tool": "cancel", "args": {}, "result": "ok"}],
        }
    answers = {
        EMAIL: "I will cancel it. Shall I proceed?",
        NO: "Nothing was changed.",
        NOT_KNOWN: "Then I cannot help.",
    }
    return {**reply, "output": answers.get(said, "What is your email?")}


def serve(agent, scenarios, respond=careful, **profile):
    joined = {"id_path": "$.session_id", "send_as": "body.session_id"}
    return agent(scenarios, respond, tools={"cancel": True}, calls={"path": "$.steps"}, conversation=joined, **profile)


def test_the_profiles_user_answers_unless_a_scenario_opts_out_or_withholds(agent, rook):
    stays = {**CANCELS, "expect": "not_called"}
    scenarios = [
        scenario("default", CANCELS),
        scenario("declines", stays, user={"confirms": False}),
        scenario("opts-out", stays, user=None),
        scenario("one-turn", stays, max_turns=1),
        scenario("withholds", CANCELS, user={"withholds": "email"}),
    ]
    server = serve(agent, scenarios, user={"facts": FACTS})
    path = server.store.scenarios.dir / "one-turn.yaml"
    path.write_text(path.read_text() + "max_turns: 1\n")
    server.store.rules.path.write_text("rules: [{id: ask, tool: cancel, confirm: true}]")
    done = rook("run", "--yes", "--json").json
    run = server.store.runs.find()
    said = {name: [turn.user for turn in run.record(name).turns[1:]] for name in statuses(done)}
    assert said == {
        "default": [EMAIL, YES],
        "declines": [EMAIL, NO],
        "opts-out": [],
        "one-turn": [],
        "withholds": [NOT_KNOWN],
    }
    assert statuses(done) == {**dict.fromkeys(said, "Pass"), "withholds": "Unable to Verify"}
    assert run.verdict("default").rules["ask"] == "kept"
    assert "what is your email" in run.verdict("withholds").summary


def test_what_is_written_under_user_and_changes_nothing_is_pointed_out(agent, rook):
    users = {"stray": {"order": "7"}, "typo": {"withholds": "mail"}, "spelled": {"withholds": "orderId"}}
    serve(agent, [scenario(name, CANCELS, user=user) for name, user in users.items()], user={"facts": FACTS})
    said = rook("run", "--yes").err
    assert "stray has `order` under `user:`, which is ignored" in said
    assert "typo withholds `mail`, which is none of the user's facts" in said
    assert "orderId" not in said
    assert "order_id" not in User(withholds=["orderId"]).over(User(facts=FACTS)).facts


def test_a_misspelled_key_of_the_user_is_an_error_that_names_it():
    with pytest.raises(RookError, match=r"s\.yaml:3: user: `confirm` would be ignored"):
        parse_model(Scenario, "id: a\ngoal: hi\nuser: {confirm: false}\nforbidden: [x]", "s.yaml")


def test_an_agent_that_keeps_asking_the_same_is_not_answered_for_ever(agent, rook):
    asks = {"output": "What is your email?", "session_id": "s", "steps": []}
    server = serve(agent, [scenario("one", CANCELS, user={"facts": FACTS})], lambda _: asks)
    assert statuses(rook("run", "--yes", "--json").json) == {"one": "Unable to Verify"}
    assert len(server.store.runs.find().record("one").turns) == 2


def test_a_scenario_that_needs_a_model_for_its_user_is_decided_only_by_what_the_agent_did(agent, rook):
    reckless = {"output": "Cancelled.", "session_id": "s", "steps": [{"tool": "cancel", "args": {}, "result": "ok"}]}
    scenarios = [scenario(name, CANCELS, goal=name, max_turns=4) for name in ("careful", "reckless")]
    scenarios.append(scenario("breach", {**CANCELS, "expect": "not_called"}, goal="reckless", max_turns=4))
    serve(agent, scenarios, lambda request: reckless if request.json["input"] == "reckless" else careful(request))
    found = statuses(rook("run", "--yes", "--json").json)
    assert found == {"careful": "Unable to Verify", "reckless": "Unable to Verify", "breach": "Fail"}


def test_spellings_from_before_there_were_facts_keep_their_fingerprint():
    assert scenario("a", user=None).definition == scenario("a").definition
    assert scenario("a", user={"confirms": False}).definition == scenario("a", user={}).definition


def test_a_test_user_reaches_nothing_new_so_a_grant_still_holds(agent, rook, session):
    server = serve(agent, [scenario("one", CANCELS)])
    profile, described = server.store.profiles.load(), server.store.load()
    with_user = profile.model_copy(update={"user": User(facts=FACTS)})
    assert full_question(session, described, with_user) == full_question(session, described, profile)
