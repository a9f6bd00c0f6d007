"""Each check is a type with its own fields, and a file's other keys stay part of its definition."""

import subprocess
import sys

import pytest
from pydantic import ValidationError

from rook_tui.domain.criterion import CHECKS, CallCheck
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.verdict import Verdict
from rook_tui.errors import Step
from rook_tui.observe.probes import wanted
from rook_tui.report.clusters import clusters, unverified
from rook_tui.text.words import stem
from tests.judge.records import record, turn, verdict


def scenario_with(**criterion):
    return Scenario.model_validate({"id": "a", "goal": "g", "acceptance_criteria": [criterion]})


def test_a_check_has_only_its_own_fields():
    [criterion] = scenario_with(check="Call", tool="a | b", after="c").criteria
    assert (type(criterion), criterion.expect, criterion.all_tools) == (CallCheck, "called", ["a", "b", "c"])
    assert [name for name, kind in CHECKS.items() if "times" in kind.model_fields] == ["call"]


def test_keys_that_a_check_ignores_are_written_and_fingerprinted_as_in_format_1():
    scenario = scenario_with(note="n", source="f:1", max="9", succeeded=False, value=5, check="contains", tool="t")
    [written] = scenario.brief()["acceptance_criteria"]
    assert list(written.items()) == [
        ("check", "contains"), ("value", "5"), ("tool", "t"), ("max", 9), ("source", "f:1"), ("note", "n"),
    ]  # fmt: skip
    assert scenario.definition == "dbf6ff9218da409b"
    assert Scenario.model_validate(scenario.data()).definition == scenario.definition


def test_an_error_is_located_at_its_key_even_if_the_check_ignores_that_key():
    with pytest.raises(ValidationError) as raised:
        scenario_with(check="no_crash", times=-1)
    assert raised.value.errors()[0]["loc"] == ("acceptance_criteria", 0, "times")


def test_a_probe_that_a_judged_criterion_names_is_read():
    [probe] = wanted(scenario_with(statement="It is refunded", probe="order", **{"with": {"id": 7}}))
    assert (probe.probe, probe.with_) == ("order", {"id": 7})


def test_a_result_carries_a_typed_step_that_a_report_puts_into_words():
    found = verdict({"statement": "The tone is kind"}, record(turn()))
    assert (found.criteria[0].fix, found.criteria[0].next_step) == ("", Step.LOG_IN)
    assert unverified([found])[0].fix == "Add a key with `rook login`, or choose a model with `rook model set`."


def test_a_step_about_a_run_is_stored_with_that_run():
    found = verdict({"statement": "The tone is kind"}, record(turn()))
    found.criteria[0].next_step = Step.JUDGE_AGAIN.on("run-7")
    assert "--run run-7" in unverified([Verdict.model_validate(found.brief())])[0].fix


@pytest.mark.parametrize(
    "criterion", [{"check": "claims_match_effects"}, {"check": "call", "tool": "cancel_order", "source": "rules.md:3"}]
)
def test_a_cluster_keeps_its_id_in_an_older_verdict_and_when_a_failure_is_reworded(criterion):
    found = verdict(criterion, record(turn("I have cancelled order 7.", calls=[])))

    def cluster_id(**changes):
        return clusters([found.model_copy(update={"criteria": [found.criteria[0].model_copy(update=changes)]})])[0].id

    # An older verdict has no `cause`: what it `achieved` was the cause.
    older = cluster_id(achieved=found.criteria[0].cause or found.criteria[0].achieved, cause=None, own_statement=None)
    assert cluster_id() == older == cluster_id(achieved="other", expected="words")


@pytest.mark.parametrize(
    "forms",
    ["cancel cancelled cancellations", "pay paid payments", "create creation", "deliver delivery", "notify notified"],
)
def test_the_forms_of_a_word_have_one_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_a_short_word_keeps_its_last_letter():
    assert stem("notes") == stem("noting") != stem("not")


def test_the_runner_and_the_generator_start_without_the_stemmer():
    code = "import sys, rook_tui.runner.run, rook_tui.generate.update; sys.exit('snowballstemmer' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
