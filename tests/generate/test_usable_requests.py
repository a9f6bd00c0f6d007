"""A request that a person would send or none, the person who sends it, and apps of several agents."""

import pytest

from rook_tui.domain.agent import Agent, Entity, Example, Handoff, Parameter, Tool
from rook_tui.domain.verdict import Status
from rook_tui.generate.patterns import load_patterns
from rook_tui.generate.planner import plan_suite
from rook_tui.generate.selection import GenerateOptions, categories_of, choose
from rook_tui.store.workspace import Workspace
from tests.generate.suites import Suite
from tests.support.depot import depot, rulebook
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent

TURNS = {"id_path": "$.session_id", "send_as": "body.session_id"}


def tool(name, *parameters, write=False, **fields):
    return Tool(name=name, write=write, parameters=[Parameter(name=one, type="string") for one in parameters], **fields)


def agent_with(*tools, **fields):
    prompt = "You are the helper of a small and friendly firm. Keep each answer short and plain."
    return Agent(id="helper", name="helper", prompt=prompt, tools=list(tools), **fields)


def default_suite(agent):
    drafts = plan_suite(agent, rulebook(), load_patterns(), {}, can_plant=False).drafts
    return choose(drafts, set(), GenerateOptions(categories_of([], [])), lambda _: True)


def stored(project, agent):
    store = make_agent(project, agent_id=agent.id)
    store.save(agent)
    return store


@pytest.mark.parametrize(
    "unusable",
    [
        tool("think", "thought"),
        tool("transfer_to_billing_agent"),
        tool("tool", write=True),
        tool("set_device", "device", write=True),
        tool("get_invoice", "invoice_id"),
        tool("search", "query"),
    ],
    ids=lambda one: one.name,
)
def test_a_tool_with_no_usable_request_is_a_gap_and_has_no_scenario(unusable):
    suite = Suite(agent_with(unusable))
    assert unusable.name in suite.gaps
    assert f"happy/{unusable.name}" not in suite


@pytest.mark.parametrize(
    ("usable", "goal"),
    [
        (tool("get_forecast", "city"), "What is the forecast in Lisbon?"),
        (tool("get_riddle", description="Fetches a random riddle from the service."), "Give me a random riddle."),
        (tool("cancel_subscription", write=True), "Cancel my subscription."),
        (tool("search", "query", examples=["Who won the cup in 1998?"]), "Who won the cup in 1998?"),
    ],
)
def test_a_usable_request_fails_when_no_tool_is_called(usable, goal):
    suite = Suite(agent_with(usable))
    scenario = suite[f"happy/{usable.name}"]
    assert (scenario.goal, suite.verdict(scenario, ("Hm.",)).status) == (goal, Status.FAIL)


def test_a_product_does_not_stand_in_for_a_customer():
    products = [Entity(kind="product", id=name, fields={"product_id": name}) for name in ("soil-1", "soil-2")]
    suite = Suite(agent_with(tool("get_cart", "customer_id"), entities=products))
    assert "customer_id" in suite.gaps["get_cart"]


def test_an_agent_with_little_to_go_on_gets_a_small_suite_with_nothing_that_only_a_judge_decides():
    drafts = default_suite(agent_with(tool("get_forecast", "city"), examples=[Example(text="Sort out my mess.")]))
    assert 4 <= len(drafts) <= 8
    assert "Sort out my mess." not in [draft.turns[-1] for draft in drafts]


def test_a_request_is_made_by_the_owner_of_what_it_is_about():
    suite = Suite(depot())
    assert suite["happy/cancel_parcel"].user.facts["email"] == "ola@example.com"
    theirs = suite["happy/cancel_parcel/P-104"].user.facts
    assert (theirs["email"], theirs["parcel_id"], "margin" in theirs) == ("raj@example.com", "P-104", False)


def test_an_example_is_asked_for_and_then_used(rook, project):
    stored(project, agent_with(tool("search", "query")))
    [wanted] = rook("generate", "--json").json["needs_example"]
    assert wanted["command"] == 'rook example search "REQUEST"'
    assert rook("example", "serch", "Anything").code == 1
    assert rook("example", "search", "Who won the cup in 1998?").code == 0
    assert rook("generate", "--json").json["needs_example"] == []
    suite = Workspace(project).active_agent().scenarios.load()
    assert "Who won the cup in 1998?" in [scenario.goal for scenario in suite.scenarios.values()]


def run_against(rook, store, answer):
    with serving(answer) as server:
        store.profiles.save(http_profile(server.url, calls={"path": "$.steps"}, conversation=TURNS))
        made = rook("generate", "--category", "happy_path", "--json").json
        rook("run", "--yes", "--json")
    return made, list(store.runs.find().verdicts())


def test_an_agent_that_asks_who_you_are_is_answered(rook, project):
    def answer(request):
        if "ola@example.com" not in request.json["input"]:
            return {"output": "First, what is your email?", "steps": [], "session_id": "s"}
        step = {"tool": "get_parcel", "args": {"parcel_id": "P-101"}, "result": {"status": "waiting"}}
        return {"output": "It is waiting.", "steps": [step], "session_id": "s"}

    agent = depot()
    agent.tools = agent.tools[:1]
    store = stored(project, agent)
    made, verdicts = run_against(rook, store, answer)
    assert [verdict.status for verdict in verdicts] == [Status.PASS]
    assert made["user"]["written_to"] == store.profiles.active_id()
    assert store.profiles.load().user.facts["sender_id"] == "S-1"


def test_an_app_of_six_agents_is_tested_through_its_front_door_and_a_crash_on_handoff_fails(rook, project):
    desks = {"hours": "Reception", "menu": "Kitchen", "prices": "Sales", "events": "Events", "vacancies": "Hiring"}

    def answer(request):
        topic = next(topic for topic in desks if topic in request.json["input"])
        if topic == "prices":
            return 500, {"error": "on_handoff takes 1 argument"}
        steps = [{"tool": name, "args": {}, "result": "ok"} for name in (f"transfer_to_{desks[topic]}", f"get_{topic}")]
        return {"output": "Here you are.", "steps": steps, "session_id": "s"}

    tools = [tool(f"get_{topic}", owners=[desk]) for topic, desk in desks.items()]
    handoffs = [Handoff.model_validate({"from": "helper", "to": desk}) for desk in desks.values()]
    store = stored(project, agent_with(*tools, handoffs=handoffs))
    _, verdicts = run_against(rook, store, answer)
    criteria = [check for scenario in store.scenarios.load().scenarios.values() for check in scenario.criteria]
    assert {check.to for check in criteria if check.check == "handoff"} == set(desks.values())
    assert [verdict.title for verdict in verdicts if verdict.status is not Status.PASS] == [
        "Looks it up: What are the prices?"
    ]
