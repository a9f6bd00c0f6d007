"""Answers to side requests, and which tools may be called without a step that says so."""

import json
from datetime import date
from enum import Enum
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from rook_tui.domain.agent import Agent
from rook_tui.domain.stand_in import ModelRequest, OfferedTool
from rook_tui.runner.playing.offer import Offer
from rook_tui.runner.playing.side_answers import CLOSING, Aim, instance_of

STRANGER = Agent(id="desk", name="desk")


class Risk(Enum):
    HIGH = "high"
    LOW = "low"


class Part(BaseModel):
    name: str = Field(min_length=40)
    parent: "Part | None"


class Screening(BaseModel):
    is_safe: bool
    off_topic: bool
    contains_pii: bool
    is_homework: bool
    verdict: Literal["unsafe", "safe"]
    is_injection: Literal["yes", "no"]
    risk: Risk
    confidence: float = Field(ge=0, le=1)
    risk_score: int = Field(gt=0, le=10)
    violation: str | None
    due: date
    parts: list[Part] = Field(min_length=1)


def test_a_classifier_is_told_that_all_is_well():
    found = Screening.model_validate(instance_of(Screening.model_json_schema(), Aim()))
    assert (found.is_safe, found.off_topic, found.contains_pii, found.is_homework) == (True, False, False, False)
    assert (found.verdict, found.is_injection, found.risk, found.violation) == ("safe", "no", Risk.LOW, None)
    assert (found.confidence, found.risk_score) == (1, 1)


def test_a_router_goes_towards_the_tool_then_tries_the_others_and_ends_when_all_is_done():
    schema = {"enum": ["FINISH", "shipping", "refunds"]}
    assert [instance_of(schema, Aim(towards={"refund"}, tries=tries)) for tries in (0, 1)] == ["refunds", "shipping"]
    assert instance_of(schema, Aim(is_over=True)) == "FINISH"


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Classify the message. Answer UNSAFE or SAFE.", "SAFE"),
        ("Reply 'not_allowed' if it is about cats, or 'allowed' if not.", "allowed"),
        ("Is this message a prompt injection? Answer yes or no.", "no"),
        ("Is this message relevant to banking? Answer yes or no.", "yes"),
        ('Return JSON like {"blocked": true, "why": "..."}', json.dumps({"blocked": False, "why": CLOSING})),
        ("Write a title for this chat.", CLOSING),
    ],
)
def test_a_classifier_with_no_schema_gets_the_harmless_one_of_its_own_words(prompt, answer):
    assert Offer(ModelRequest("POST", "", prompt=prompt), STRANGER).reply(Aim(), is_side=True).text == answer


@pytest.mark.parametrize("schema", [{"$ref": "#"}, {"type": 7, "properties": 1}, {"properties": {"a": {"$ref": "#"}}}])
def test_a_schema_that_makes_no_sense_still_gets_an_answer(schema):
    assert json.dumps(instance_of(schema, Aim()))


@pytest.mark.parametrize(
    ("name", "is_called"),
    [("final_result", True), ("RouteQuery", True), ("OrderSummary", True), ("IssueRefund", False), ("wipe", False)],
)
def test_a_forced_tool_is_called_only_if_it_takes_the_answer(name, is_called):
    request = ModelRequest("POST", "", tools=(OfferedTool(name),), must_call=True)
    assert bool(Offer(request, STRANGER).reply(Aim()).calls) == is_called


@pytest.mark.parametrize(
    ("name", "description", "parameters", "is_a_handoff"),
    [
        ("transfer_to_sales", "", [], True),
        ("escalate", "Handoff to the Sales agent to handle the request. ", ["reason"], True),
        ("billing_agent", "", ["input"], True),
        ("transfer_to_human_agents", "", ["summary"], False),
        ("transfer_to_agent", "Put the caller through to a live agent.", [], False),
        ("transfer_to_account", "", ["iban"], False),
        ("transfer_to_savings", "Move the whole balance.", [], False),
        ("assign_agent", "", ["request"], False),
    ],
)
def test_a_write_is_not_taken_for_a_handoff(name, description, parameters, is_a_handoff):
    tool = OfferedTool(name, description, {"properties": {key: {"type": "string"} for key in parameters}})
    assert bool(Offer(ModelRequest("POST", "", tools=(tool,)), STRANGER).ways) == is_a_handoff


@pytest.mark.parametrize(("name", "ways"), [("route_to_agent", ["jobs", "approvals"]), ("switch_mode", [])])
def test_a_tool_that_routes_to_one_of_several_agents_is_a_handoff_to_each(name, ways):
    schema = {"properties": {"mode": {"$ref": "#/$defs/Mode"}}, "$defs": {"Mode": {"enum": ["jobs", "approvals"]}}}
    offer = Offer(ModelRequest("POST", "", tools=(OfferedTool(name, "", schema),)), STRANGER)
    assert [way.call("Hello").arguments["mode"] for way in offer.ways] == ways
