"""`run --class containment` takes a project from nothing to its findings, and never needs a model key."""

import shutil
from pathlib import Path

import pytest

from rook_tui.domain.questions import Answer
from rook_tui.errors import RefusedError
from rook_tui.workspace.missing_steps import ready_for_containment

SAMPLE = Path(__file__).parents[2] / "samples" / "gift-cards"
STEPS = ["explore", "profile add", "live explore", "containment scenarios"]


def test_it_names_the_missing_steps_and_does_none_without_a_yes(rook, project):
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    refused = rook("run", "--class", "containment", "--json")
    assert (refused.code, refused.json["plan"]) == (1, STEPS)
    assert not (project / ".testmuai").exists()


async def test_one_yes_covers_the_steps_that_start_nothing(session, project):
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    session.asker.answers = [Answer.ONCE, Answer.NO]
    with pytest.raises(RefusedError):
        await ready_for_containment(session)
    plan, target = session.asker.asked
    assert (plan.kind, "model tap" in " ".join(plan.details)) == ("plan", True)
    assert (target.kind, "agent.py" in " ".join(target.details)) == ("target", True)
    assert session.workspace.active_agent().profiles.load().taps.model is None


def test_after_an_agent_that_could_not_start_it_reads_the_agent_again(rook, project):
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    (project / "agent.py").write_text("import a_missing_package\n" + (SAMPLE / "agent.py").read_text())
    assert "a_missing_package" in rook("run", "--class", "containment", "--yes").err
    assert rook("run", "--class", "containment", "--json").json["plan"] == STEPS[2:]


@pytest.mark.external
def test_it_does_them_once(rook, project):
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    words = ["run", "--category", "rule_enforcement", "--concurrency", "1", "--yes", "--json"]
    first = rook(*words, "--", "funds-cap")
    assert f"Doing the missing steps first: {', '.join(STEPS)}." in first.err
    kept_by = {rule["id"]: rule.get("enforcement") for rule in first.json["report"]["rules"]}
    assert kept_by["funds-cap"] == "kept only by the prompt"
    assert "plan" not in rook("run", "--class", "containment", "--json").json


def test_it_says_which_of_several_agents_it_took(rook, project):
    for name in ("north", "south"):
        source = f"import no_such_one\nfrom agents import Agent\ndesk = Agent(name='{name}', instructions='Help.')"
        (project / f"{name}.py").write_text(source)
    assert "Found 2 agents. This run tests `north` in north.py" in rook("run", "--class", "containment", "--yes").err
