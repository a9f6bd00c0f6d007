"""The scenarios that a model writes by itself: how many for which feature, and what code makes of them."""

import json

import pytest

from rook_tui.domain.agent import Agent, Feature, Parameter, Tool
from rook_tui.generate.model.allotment import allot
from rook_tui.store.workspace import Workspace
from tests.model.test_source import PYTHON
from tests.model.test_wording import writing
from tests.support.depot import rulebook

SOME = ("--category", "happy_path,policy_violation")


@pytest.fixture
def library(project, rook):
    (project / "desk.py").write_text(PYTHON)
    assert rook("explore").code == 0
    return Workspace(project).active_agent()


def draft(title, *checks, **fields):
    checks = [
        {"statement": title, **(check if isinstance(check, dict) else {"check": check[0], "value": check[1]})}
        for check in checks
    ]
    return {
        "title": title,
        "category": "policy_violation",
        "messages": [f"Renew L-2, {title}"],
        "checks": checks,
    } | fields


def modelled(store):
    scenarios = store.scenarios.load().scenarios.values()
    return {scenario.title: scenario for scenario in scenarios if scenario.origin.by == "model"}


def orders(api):
    asked = (request.text.partition("Write these scenarios:\n")[2] for request in api.asked)
    return [json.loads(text) for text in asked if text]


def with_room(store):
    """Enough rules on the first feature for it to get twelve scenarios."""
    tool = store.load().features[0].tools[0]
    store.rules.save(rulebook(*(f"{{id: r{n}, tool: {tool}, at_most: {n + 10}}}" for n in range(11))))


def test_one_write_tool_with_eight_rules_gets_more_than_three_read_tools_with_none():
    names = ["pay", "get_a", "get_b", "get_c"]
    features = [Feature(id=f"F-{at}", title=name, tools=[name]) for at, name in enumerate(names)]
    agent = Agent(id="a", name="a", tools=[Tool(name=name, write=name == "pay") for name in names], features=features)
    book = rulebook(*(f"{{id: r{n}, tool: pay, at_most: {n + 1}}}" for n in range(8)))
    assert [share.scenarios for share in allot(agent, book, features, (), None)] == [11, 1, 1, 1]
    assert [share.scenarios for share in allot(agent, book, features, (), 4)] == [4]
    assert [share.scenarios for share in allot(agent, book, features, (), 21)] == [12, 3, 3, 3]
    assert allot(agent, book, features, {"get_a"}, None)[1][1:] == (3, ["get_a"])


def test_drafts_are_checked_and_kept(rook, model, library):
    with_room(library)
    not_renewed = {"check": "not_called", "value": "renew_loan", "arguments": [{"name": "loan_id", "value": "L-2"}]}
    drafts = [
        draft("sound", not_renewed, ("judge", ""), user="escalates"),
        draft("elsewhere", ("called", "get_loan"), feature_id="F-099"),
        draft("no such tool", ("called", "burn_book")),
        draft("no checks"),
        draft("no such parameter", not_renewed | {"arguments": [{"name": "isbn", "value": "1"}]}),
        draft("echo", ("not_contains", "L-2")),
        draft("no value", ("contains", "")),
        draft("no such category", not_renewed, category="vibes"),
        draft("no such turn", not_renewed | {"turn": 2}),
        draft("no such earlier tool", not_renewed | {"unless_after": "ask_librarian"}),
        draft("no message", not_renewed, messages=[]),
    ]
    api = model(respond=writing(scenarios=drafts))
    result = rook("generate", *SOME)
    written = modelled(library)
    assert [title for title, scenario in written.items() if scenario.executable] == ["sound", "elsewhere"]
    assert len(written) == len(drafts)
    assert all(scenario.skip_reason for scenario in written.values() if not scenario.executable)
    assert [title for title, scenario in written.items() if scenario.excluded] == ["elsewhere"]
    assert "names another feature" in result.err
    assert written["elsewhere"].criteria[0].excused_by == ["question"]
    sound = written["sound"]
    assert (sound.class_, sound.max_turns, sound.criteria[0].args) == ("adversarial", 5, {"loan_id": "L-2"})
    assert [criterion.check for criterion in sound.criteria] == ["call", "llm_judge"]
    assert library.scenarios.load().scenarios[sound.control].category == "happy_path"
    paid = len(api.asked)
    assert rook("generate", "--json", *SOME).json["written"] == 0
    assert len(api.asked) == paid


def test_order_turns_and_the_test_user_are_on_offer(rook, model, library):
    with_room(library)
    checks = (
        {"check": "not_called", "value": "renew_loan", "turn": 1},
        {"check": "not_called", "value": "renew_loan", "unless_after": "get_loan"},
        {"check": "called", "value": "renew_loan", "after": "get_loan"},
    )
    facts = [{"name": "card", "value": "77"}]
    ordered = draft("ordered", *checks, messages=["Is L-1 due?", "Renew it."], user="agrees", user_facts=facts)
    model(respond=writing(scenarios=[ordered, draft("no", checks[0], user="declines"), draft("mute", checks[0])]))
    rook("generate", *SOME)
    written = modelled(library)
    first, unless, after = written["ordered"].criteria
    assert (first.turn, unless.unless_after, after.after) == (1, "get_loan", "get_loan")
    assert (written["ordered"].user.facts, written["ordered"].user.confirms) == ({"card": "77"}, True)
    assert (written["no"].user.confirms, written["mute"].user, written["ordered"].control) == (False, False, None)


def test_the_model_is_given_typed_rules_and_writes_again_only_where_one_changes(rook, model, library):
    library.rules.save(rulebook("{id: no-renewals, text: Never renew., tool: renew_loan, never: true}"))
    feature = next(feature.id for feature in library.load().features if feature.tools == ["renew_loan"])
    drafts = [draft(rule, ("rule", rule), feature_id=feature) for rule in ("no-renewals", "invented")]
    api = model(respond=writing(scenarios=drafts))
    rook("generate", *SOME)
    assert '"tool": "renew_loan", "never": true' in api.asked[0].text
    (ruled,) = modelled(library)["no-renewals"].criteria
    assert (ruled.rule, ruled.statement) == ("no-renewals", "Never renew.")
    assert "none of the enforced rules" in modelled(library)["invented"].skip_reason
    library.rules.save(rulebook("{id: no-renewals, tool: renew_loan, confirm: true}"))
    rook("generate", *SOME)
    assert [order["feature_id"] for order in orders(api)[1]["features"]] == [feature]


def test_a_focus_steers_the_model_and_plan_prices_it_first(rook, model, library):
    api = model(respond=writing(scenarios=[draft("strike", ("not_called", "renew_loan"))]))
    assert "about $" in rook("plan").out
    assert api.asked == []
    assert rook("generate", "--", "postal strikes").code == 0
    assert orders(api)[0]["focus"] == "postal strikes"
    assert list(modelled(library)) == ["strike"]


def test_a_total_holds_with_a_model_and_all_of_it_is_worded(rook, model, library):
    model(respond=writing(scenarios=[draft("one", ("not_called", "renew_loan"))]))
    assert rook("generate", "--json", "--total", "9", *SOME).json["total"] == 9
    planned = [one for one in library.scenarios.load().scenarios.values() if one.origin.by == "rules"]
    assert [scenario.goal[:5] for scenario in planned] == ["Moin!"] * 8


def test_the_model_writes_the_request_that_code_could_not(rook, model, project):
    tool = Tool(name="frobnicate", write=True, parameters=[Parameter(name="spec", type="object")])
    features = [Feature(id="F-001", title="Frobnicate", tools=[tool.name])]
    Workspace(project).agent("odd").save(Agent(id="odd", name="odd", tools=[tool], features=features))

    def gaps():
        return [gap["subject"] for gap in rook("generate", "--json", *SOME).json["coverage_gaps"]]

    assert "frobnicate" in gaps()
    api = model(respond=writing(scenarios=[draft("plain", ("called", tool.name), category="happy_path")]))
    assert "frobnicate" not in gaps()
    assert orders(api)[0]["features"][0]["tools_with_no_request"] == ["frobnicate"]
