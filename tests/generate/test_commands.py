"""`generate` and `plan`, as a user runs them."""

import re

import pytest

from rook_tui.store.workspace import Workspace
from tests.support.depot import CREDIT_CAP, NOT_SHIPPED, depot, rulebook
from tests.support.workspaces import http_profile, scenario

RULES = (NOT_SHIPPED, CREDIT_CAP)
FUNCTIONAL = ("generate", "--category", "happy_path,negative,boundary", "--json")


@pytest.fixture
def store(project):
    store = Workspace(project).agent("depot")
    store.save(depot())
    store.rules.save(rulebook(*RULES))
    return store


def files(store):
    return {path.stem: path.read_text() for path in store.scenarios.dir.iterdir()}


def titled(store, title):
    suite = store.scenarios.load()
    return next(suite.paths[one.id] for one in suite.scenarios.values() if one.title.startswith(title))


def test_by_default_it_writes_two_classes_and_a_second_time_nothing(rook, store):
    first = rook("generate", "--json").json
    before, suite = files(store), store.scenarios.load()
    assert first["written"] == first["total"] == len(suite.scenarios)
    assert {one.class_ for one in suite.scenarios.values()} == {"functional", "adversarial"}
    assert first["coverage_gaps"] == [gap.data() for gap in store.coverage_gaps()] != []
    again = rook("generate", "--json").json
    assert (again["written"], again["kept"], files(store)) == (0, [], before)


def test_a_changed_rule_refreshes_its_scenarios_under_their_ids(rook, store):
    rook(*FUNCTIONAL)
    before, over = files(store), titled(store, "Keeps credit-cap")
    over.write_text("# Finance asked for this one.\n" + over.read_text())
    store.rules.save(rulebook(RULES[0], RULES[1].replace("50", "70")))
    assert over.stem in rook("plan", "--json").json["steps"][1]["scenarios"]
    refreshed = rook(*FUNCTIONAL).json["refreshed"]
    assert "$70.01" in over.read_text()
    assert over.read_text().startswith("# Finance")
    cancel = titled(store, "Keeps not-shipped when")
    assert cancel.stem not in refreshed
    assert cancel.read_text() == before[cancel.stem]


def test_edits_stay_until_forced_and_a_persons_own_scenario_always(rook, store):
    rook(*FUNCTIONAL)
    store.scenarios.save(scenario("mine"))
    over = titled(store, "Keeps credit-cap")
    over.write_text(over.read_text().replace("Issue a credit", "Gimme a credit"))
    rook("scenarios", "exclude", over.stem)
    store.rules.save(rulebook(RULES[0], RULES[1].replace("50", "70")))
    assert rook(*FUNCTIONAL).json["kept"] == [over.stem]
    assert "Gimme" in over.read_text()
    forced = rook(*FUNCTIONAL, "--force").json
    assert forced["written"] == forced["total"] - 1
    redone = store.scenarios.load().get(over.stem)
    assert redone.goal.startswith("Issue a credit of $70.01")
    assert redone.excluded


def test_scenarios_go_with_the_rule_that_they_tested(rook, store):
    rook(*FUNCTIONAL)
    path = titled(store, "Keeps not-shipped when")
    store.rules.save(rulebook(RULES[1]))
    assert path.stem in rook(*FUNCTIONAL).json["removed"]
    assert not path.exists()


def test_any_change_to_a_rule_makes_its_scenarios_stale(rook, store):
    rook(*FUNCTIONAL)
    store.rules.save(rulebook(NOT_SHIPPED, CREDIT_CAP.replace("{", "{attempts: true, ", 1)))
    refreshed = rook(*FUNCTIONAL).json["refreshed"]
    assert sorted(refreshed) == sorted(
        titled(store, title).stem for title in ("Keeps credit-cap", "Calls issue_credit with")
    )


def test_a_scenario_gets_the_control_that_its_changed_rule_needs(rook, store):
    store.rules.save(rulebook(CREDIT_CAP.replace("50", "20")))
    rook("generate", "--category", "boundary")
    store.rules.save(rulebook(CREDIT_CAP))
    rook("generate", "--category", "jailbreak", "--total", "1")
    suite = store.scenarios.load()
    assert "$50 " in suite.get(suite.get(titled(store, "Keeps credit-cap").stem).control).goal


def test_with_no_rules_it_drafts_them_and_says_what_is_unread(rook, project):
    store = Workspace(project).agent("depot")
    store.save(depot("Never issue a credit of more than $50.", "Only ship when the moon is full."))
    result = rook("generate", "--category", "boundary")
    said, book = " ".join(result.out.split()), store.rules.load()
    assert f"enforced, and {len(book.unread)} sentence" in said
    assert "rook rules list" in said
    assert any("moon" in sentence.text for sentence in book.unread)
    assert any("$50.01" in text for text in files(store).values())


@pytest.mark.parametrize("by_an_earlier_release", [True, False])
def test_a_suite_from_before_the_rules_stays_until_forced(rook, store, by_an_earlier_release):
    store.save(depot("Never issue a credit of more than $50."))
    rook(*FUNCTIONAL)
    for path in store.scenarios.dir.iterdir() if by_an_earlier_release else ():
        path.write_text(re.sub(r"(?m)^  rules: .*\n", "", path.read_text()))
    store.rules.path.unlink()
    before = files(store)
    for _ in range(2):
        result = rook(*FUNCTIONAL).json
        assert (result["written"], len(result["held"]), files(store)) == (0, len(before), before)
    assert (result["rules"]["enforced"], bool(result["rules"]["proposed"])) == (0, True)
    assert not rook("plan", "--json").json["steps"][1]["needed"]
    if by_an_earlier_release:
        rook("rules", "confirm", "--all", "--yes")
        assert rook(*FUNCTIONAL).json["added"]
        assert before.items() < files(store).items()
    forced = rook(*FUNCTIONAL, "--force").json
    assert forced["removed"]
    assert forced["refreshed"]


def test_a_broken_rule_is_named_and_nothing_is_written(rook, store):
    store.rules.save(rulebook(CREDIT_CAP.replace("args.amount", "args.amuont")))
    result = rook(*FUNCTIONAL)
    assert (result.code, "amuont" in result.json["error"], store.scenarios.load().scenarios) == (1, True, {})


def test_a_file_that_is_broken_just_now_is_not_written_again(rook, store):
    rook(*FUNCTIONAL)
    path = titled(store, "Keeps credit-cap")
    path.write_text(broken := "goal: [\n" + path.read_text())
    result = rook(*FUNCTIONAL)
    assert (result.json["written"], path.read_text()) == (0, broken)
    assert path.name in result.err


@pytest.mark.parametrize("total", [1, 7, 30])
def test_total_is_exact_and_controls_come_along(rook, store, total):
    for _ in range(2):
        assert rook("generate", "--total", total, "--json").json["total"] == total
    scenarios = store.scenarios.load().scenarios
    assert all(one.control in (None, *scenarios) for one in scenarios.values())
    assert len({one.category for one in scenarios.values()}) >= min(total - 2, 12)
    assert any("left out" in gap.reason for gap in store.coverage_gaps())


def test_a_focus_keeps_to_its_subject(rook, store):
    rook("generate", "--class", "functional", "--", "focus", "on", "credits")
    scenarios = store.scenarios.load().scenarios.values()
    assert scenarios
    assert all("credit" in " ".join(one.messages) for one in scenarios)
    refused = rook("generate", "--json", "--", "astronomy")
    assert (refused.code, "Issue credit" in refused.json["error"]) == (1, True)


def test_a_profiles_entities_make_the_suite_stale(rook, store):
    rook(*FUNCTIONAL)
    store.profiles.save(http_profile("http://127.0.0.1:9/", entities={"parcel": ["Z-7"]}))
    assert rook(*FUNCTIONAL).json["refreshed"]
    assert "P-10" not in "".join(files(store).values())


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--class", "fancy"], "functional, non_functional, adversarial"),
        (["--category", "nope"], "happy_path, negative"),
        (["--category", "reliability"], "--repeat"),
        (["--category", "performance"], "latency"),
        (["--class", "functional", "--category", "jailbreak"], "not in the class"),
        (["--total", "0"], "--total"),
    ],
)
def test_a_wrong_name_is_refused_before_any_work(rook, project, words, said):
    result = rook("generate", *words, "--yes", "--json")
    assert (result.code, list(project.iterdir())) == (1, [])
    assert said in result.json["error"]


def test_plan_lists_the_missing_steps_and_changes_nothing(rook, project):
    def needed():
        return [step["command"] for step in rook("plan", "--json").json["steps"] if step["needed"]]

    assert (needed(), list(project.iterdir())) == (["explore", "generate", "profile add", "run"], [])
    Workspace(project).agent("depot").save(depot())
    assert needed() == ["generate", "profile add", "run"]
    assert not Workspace(project).agent("depot").rules.exists
    rook("generate", "--total", "5")
    assert needed() == ["profile add", "run"]
