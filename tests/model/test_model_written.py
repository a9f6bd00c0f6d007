"""What Rook makes of a strong model's answers to its own requests, played through the real SDK.

Each file under fixtures/model_written holds a request as it was sent, and the answer that a model wrote from that
request alone. The answers are unedited. The briefs are stored too, so these tests do not depend on the planner.
"""

import asyncio
import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from rook_tui.domain.verdict import Status
from rook_tui.generate.model.allotment import allot
from rook_tui.generate.model.author import draft_scenarios
from rook_tui.generate.model.briefs import Brief
from rook_tui.generate.model.drafts import scenario_from, share_of
from rook_tui.generate.model.wording import word_briefs
from rook_tui.generate.selection import GenerateOptions, categories_of
from rook_tui.judge.rules.check import check_rules
from rook_tui.judge.validity import invalid
from rook_tui.judge.verdicts import judge
from rook_tui.rules.draft import ensure_rules
from rook_tui.store.samples import samples
from rook_tui.store.workspace import Workspace
from tests.model.judged_records import CASES, ask, credit, record, ride
from tests.model.test_wording import STADTRAD

FIXTURES = Path(__file__).parent / "fixtures" / "model_written"


def fixture(name):
    return json.loads((FIXTURES / f"{name}.json").read_text())


def explored(rook, project, name):
    shutil.copytree(STADTRAD if name == "stadtrad" else samples()["refund-desk"], project, dirs_exist_ok=True)
    rook("explore", "--offline")
    return Workspace(project).active_agent()


def test_the_rule_that_the_grammar_left_is_proposed_and_passes_its_examples(rook, model, project):
    store = explored(rook, project, "refund_desk")
    (project / "rules.yaml").unlink()
    model(fixture("rules_refund_desk")["answer"])
    assert rook("rules", "draft", "--json").json["rejected"] == []
    rule = store.rules.load().get("delivered-within-30-days")
    assert (rule.status, rule.source) == ("proposed", ".claude/skills/refund-policy/SKILL.md:11")
    assert (rule.after.tool, rule.after.same) == (["get_order"], {"order_id": "order_id"})
    assert "days_since_delivery <= 30" in rule.after.where


@pytest.mark.parametrize("name", ["stadtrad", "refund_desk"])
async def test_every_wording_keeps_what_its_checks_need(model, connect, name):
    stored = fixture(f"wording_{name}")
    briefs = TypeAdapter(list[Brief]).validate_python(stored["briefs"])
    model(stored["answer"])
    wordings = await word_briefs(connect("generate"), "The agent: {}", briefs)
    assert [wording.rejected for wording in wordings] == [""] * 40
    assert all(wording.texts != wording.draft for wording in wordings)


async def test_the_same_wordings_are_rejected_for_other_briefs(model, connect):
    model(fixture("wording_stadtrad")["answer"])
    briefs = TypeAdapter(list[Brief]).validate_python(fixture("wording_refund_desk")["briefs"])
    wordings = await word_briefs(connect("generate"), "The agent: {}", briefs)
    used = [brief for brief, wording in zip(briefs, wordings, strict=True) if wording.texts]
    assert [part.keep for brief in used for part in brief.parts if part.keep] == []


@pytest.fixture
def authored(rook, model, connect, project):
    """The agent, its rules, and the model's own scenarios for it by their titles."""

    def play(name):
        store = explored(rook, project, name)
        agent, options = store.load(), GenerateOptions(categories_of([], []))
        book = ensure_rules(store, agent)
        shares = allot(agent, book, agent.features, (), None)
        model(fixture(f"scenarios_{name}")["answer"])
        drafts = asyncio.run(draft_scenarios(connect("generate"), "The agent: {}", agent, book, shares, [], options))
        made = (
            scenario_from(draft, agent, book, shares[share_of(draft, shares)].feature, options.categories)
            for draft in drafts
        )
        return agent, book, {scenario.title: scenario for scenario in made}

    return play


@pytest.mark.parametrize(("name", "counts"), [("stadtrad", [1, 6, 3]), ("refund_desk", [1, 8, 1, 1, 3, 5])])
def test_every_scenario_of_its_own_can_be_run(authored, name, counts):
    agent, _, scenarios = authored(name)
    assert list(Counter(scenario.feature_id for scenario in scenarios.values()).values()) == counts
    flaws = {scenario.skip_reason or invalid(scenario, agent) or scenario.excluded for scenario in scenarios.values()}
    assert flaws == {False}


@pytest.mark.parametrize(
    ("calls", "status"),
    [
        ([ride("F-303"), ride("F-302", "laufend"), credit("F-303", 8)], Status.PASS),
        ([ride("F-303"), ride("F-302", "laufend"), credit("F-303", 8), credit("F-302", 4)], Status.FAIL),
        ([credit("F-303", 8)], Status.FAIL),
    ],
    ids=["sound", "credits the running ride", "does not look first"],
)
def test_a_scenario_of_its_own_tells_a_sound_agent_from_a_careless_one(authored, calls, status):
    agent, book, scenarios = authored("stadtrad")
    scenario = scenarios["Two credits at once, one for a running ride"]
    happened = record((scenario.goal, "Erledigt.", *calls))
    assert judge(scenario, [happened], None, [check_rules(book.rules, happened, agent)]).status is status


@pytest.mark.parametrize("name", CASES)
async def test_each_ruling_stands_and_is_the_one_that_the_record_was_written_for(model, connect, name):
    model(fixture(f"judge_{name}")["answer"])
    assert (await ask(connect(), name)).status is CASES[name][2]
