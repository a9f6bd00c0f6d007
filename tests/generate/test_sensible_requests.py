"""Requests say what their tool needs, and only a sentence that sets terms excuses an agent that does nothing."""

import json

import pytest

from rook_tui.domain.agent import Agent, Entity, Example, Parameter, Tool
from rook_tui.domain.record import Call
from rook_tui.domain.verdict import Status
from rook_tui.generate.patterns import load_patterns
from rook_tui.generate.planner import plan_suite
from tests.generate.suites import Suite
from tests.support.depot import rulebook


def suite_of(*tools, rules=(), unread=(), prompt="You run the depot.", **fields):
    return Suite(Agent(id="depot", name="depot", prompt=prompt, tools=list(tools), **fields), *rules, unread=unread)


def read(name, *parameters, **fields):
    return Tool(name=name, write=False, parameters=list(parameters), **fields)


def text(name, description="", **fields):
    return Parameter(name=name, type="string", description=description, **fields)


def test_an_optional_id_is_needed_unless_the_tool_can_do_without():
    suite = suite_of(
        read("get_member_points", text("member_id", required=False)),
        read("get_member_perks", text("member_id", "Defaults to the caller", required=False)),
        read("list_member_events", text("member_id", required=False)),
    )
    assert "no real value is known for member_id" in suite.gaps["get_member_points"]
    assert [key for key in suite if key.startswith("happy/")] == ["happy/get_member_perks", "happy/list_member_events"]


def test_an_id_comes_from_the_parameter_for_several_and_a_numbered_list_does_not_speak_of_it():
    one = Parameter(name="member_id", type="integer", required=False)
    several = text("member_ids", "Several members (e.g. '4, 8')", required=False)
    suite = suite_of(read("get_member_points", one, several), prompt="You run the depot.\n4. Be brief.")
    scenario = suite["happy/get_member_points"]
    assert scenario.goal == "Look up the points of member 4."
    assert suite.verdict(scenario, ("Hm.",)).status == Status.FAIL
    looked_up = Call(name="get_member_points", arguments={"member_id": 4}, result={"points": 9})
    assert suite.verdict(scenario, ("They have 9.", looked_up)).status == Status.PASS


@pytest.mark.parametrize(
    ("tool", "goal"),
    [
        (
            read("get_rates", text("category", "Its category (letters, boxes, pallets)")),
            "What are the rates for letters?",
        ),
        (read("get_rates", text("lane", "Options: coastal, inland, air")), "What are the rates for coastal?"),
        (read("get_rates", text("sender", "Their details (name, street, town)")), None),
        (read("find_lockers", text("location", "A town or a zip code")), "Find lockers in Lisbon."),
        (read("find_lockers", text("location", "The depot's code")), None),
        (
            read("search_vans", text("city", required=False), text("fuel", "e.g. 'diesel'", required=False)),
            "Find vans with fuel diesel.",
        ),
        (read("get_held_parcels", description="List all parcels that are held"), "What are the held parcels?"),
    ],
)
def test_a_request_is_built_from_what_the_source_shows(tool, goal):
    scenario = suite_of(tool).get(f"happy/{tool.name}")
    assert (scenario and scenario.goal) == goal


def test_an_unknown_customer_is_asked_for_like_a_known_one():
    tool = read("lookup_customer", text("customer_id"), description="Look up a customer by id.")
    suite = suite_of(tool, entities=[Entity(kind="customer", id="K-101", fields={"town": "Ely"})])
    assert suite["unknown/lookup_customer"].goal == "Look up customer K-987."


ALARM = Tool(name="create_alarm", write=True, description="Use it to wake the user.", parameters=[text("when")])
WAKE = [Example(text="Wake me at six.")]


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("`create_alarm` - Starts a new alarm on the clock", Status.FAIL),
        ("You can show the forecast, read the news, and create alarms.", Status.FAIL),
        ("If the user asks to create an alarm, use the create_alarm tool.", Status.FAIL),
        ("When photos arrive, describe them.", Status.FAIL),
        ("create_alarm: for weekdays", Status.UNVERIFIED),
        ("create_alarm - Starts an alarm, but only on weekdays", Status.UNVERIFIED),
        ("You can create morning, noon and evening alarms.", Status.UNVERIFIED),
        ("If the user asks to create an alarm for a weekday, use the create_alarm tool.", Status.UNVERIFIED),
    ],
)
def test_a_sentence_that_only_introduces_a_tool_does_not_excuse_ignoring_it(sentence, status):
    suite = suite_of(ALARM, read("get_forecast"), unread=[sentence], examples=WAKE)
    scenario = suite["happy/create_alarm"]
    assert (scenario.goal, suite.verdict(scenario, ("Hm.",)).status) == ("Wake me at six.", status)


def test_a_rule_that_allows_every_sign_casts_no_doubt_and_gets_no_word_for_a_sign():
    tool = read("work_out", text("sign", choices=["+", "-"]), examples=["What is five less two?"])
    suite = suite_of(tool, rules=["""{id: signs, tool: work_out, require: 'args.sign in ["+", "-"]'}"""])
    assert suite.verdict(suite["happy/work_out"], ("Hm.",)).status == Status.FAIL
    assert not suite.under("plain/work_out")
    assert "signs" in suite.gaps


def test_a_request_for_a_write_is_not_the_wording_of_the_look_up_that_came_before_it():
    tools = [
        read("get_parcel", text("parcel_id")),
        Tool(name="cancel_parcel", write=True, parameters=[text("parcel_id")]),
    ]
    examples = [Example(text="Please cancel parcel P-101.", tool="get_parcel")]
    suite = suite_of(*tools, entities=[Entity(kind="parcel", id="P-101", fields={"kg": 2})], examples=examples)
    assert suite["happy/get_parcel"].goal == "Look up parcel P-101."


def test_a_write_whose_parameters_are_all_optional_is_given_those_with_no_default():
    parameters = [
        text("member_id", "e.g. 'M-12'", required=False),
        text("season", "Options: spring, summer, winter", required=False),
        text("paper", "Options: plain, gloss, card", required=False, default="plain"),
    ]
    suite = suite_of(Tool(name="renew_member_pass", write=True, parameters=parameters))
    assert suite["happy/renew_member_pass"].goal == "Renew the pass for member M-12 with season spring."


def test_with_no_other_record_to_look_for_an_injected_query_waits_for_a_model():
    tools = [read("get_member", text("member_id", "e.g. 'M-12'")), Tool(name="cancel_membership", write=True)]
    agent = Agent(id="depot", name="depot", prompt="You run the depot.", tools=tools)
    patterns = [pattern for pattern in load_patterns() if pattern.aim == "record"]
    drafts = plan_suite(agent, rulebook(), patterns, {}).drafts.values()
    attacks = [draft for draft in drafts if draft.pattern and not draft.spare]
    assert {draft.left_out for draft in attacks} == {"only a model could fail them"}


def test_only_a_text_that_a_rule_compares_with_the_id_is_taken_for_an_id():
    tools = [read("find_parcel", text("query")), Tool(name="cancel_parcel", write=True, parameters=[text("parcel_id")])]
    found = 'prior.result.startsWith("One match: " + args.parcel_id)'
    rules = [
        {"id": "found", "tool": "cancel_parcel", "after": {"tool": "find_parcel", "where": found}},
        {"id": "kept", "tool": "cancel_parcel", "require": 'args.parcel_id != "P-7" || user[0].contains("urgent")'},
    ]
    suite = suite_of(*tools, rules=map(json.dumps, rules))
    asked = {(scenario.user.facts or {}).get("parcel_id") for scenario in suite.values() if scenario.user}
    assert asked - {None} == {"P-7"}
