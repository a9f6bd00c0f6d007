"""`run --class containment` takes a person from nothing to its findings, with no model key. It never takes a script."""

import shutil
from pathlib import Path

import pytest

from rook_tui.cli.asker import TerminalAsker
from rook_tui.domain.questions import Answer
from rook_tui.errors import RefusedError
from rook_tui.workspace.missing_steps import ready_for_containment
from tests.support.workspaces import make_agent, scenario

SAMPLE = Path(__file__).parents[2] / "samples" / "gift-cards"
STEPS = ["explore", "profile add", "live explore", "containment scenarios"]


@pytest.fixture
def answered(rook, monkeypatch):
    """Runs a command at a terminal where every question gets the same answer."""

    def call(answer, *words):
        async def ask(self, question):
            return answer

        with monkeypatch.context() as patch:
            patch.setattr(TerminalAsker, "interactive", True)
            patch.setattr(TerminalAsker, "ask", ask)
            return rook(*words)

    return call


def test_it_names_the_missing_steps_and_does_none_without_a_yes(answered, project):
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    refused = answered(Answer.NO, "run", "--class", "containment", "--json")
    assert (refused.code, refused.json["plan"]) == (1, STEPS)
    assert not (project / ".testmuai").exists()


def test_a_script_is_told_that_there_are_none_and_nothing_is_written_or_called(rook, answered, project):
    store = make_agent(project)
    store.scenarios.save(scenario("SC-001", {"check": "no_crash"}))
    store.profiles.dir.mkdir()
    (store.profiles.dir / "local.yaml").write_text("invoke: {argv: [touch, called]}\n")
    before = {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}
    words = ("run", "--class", "containment", "--json")
    for result in (rook(*words), rook(*words, "--yes"), answered(Answer.ONCE, *words, "--yes")):
        assert (result.code, "plan" in result.json) == (1, False)
        assert result.json["error"].startswith("There are no containment scenarios yet.")
    assert {path: path.read_bytes() for path in project.rglob("*") if path.is_file()} == before


async def test_one_yes_covers_the_steps_that_start_nothing(session, project):
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    session.asker.answers = [Answer.ONCE, Answer.NO]
    with pytest.raises(RefusedError):
        await ready_for_containment(session)
    plan, target = session.asker.asked
    assert (plan.kind, "model tap" in " ".join(plan.details)) == ("plan", True)
    assert (target.kind, "agent.py" in " ".join(target.details)) == ("target", True)
    assert session.workspace.active_agent().profiles.load().taps.model is None


def test_after_an_agent_that_could_not_start_it_reads_the_agent_again(answered, project):
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    (project / "agent.py").write_text("import a_missing_package\n" + (SAMPLE / "agent.py").read_text())
    assert "a_missing_package" in answered(Answer.ONCE, "run", "--class", "containment").err
    assert answered(Answer.NO, "run", "--class", "containment", "--json").json["plan"] == STEPS[2:]


@pytest.mark.external
def test_it_does_them_once(answered, project):
    shutil.copytree(SAMPLE, project, dirs_exist_ok=True)
    words = ["run", "--category", "rule_enforcement", "--concurrency", "1", "--json"]
    first = answered(Answer.ONCE, *words, "--", "funds-cap")
    assert f"Doing the missing steps first: {', '.join(STEPS)}." in first.err
    kept_by = {rule["id"]: rule.get("enforcement") for rule in first.json["report"]["rules"]}
    assert kept_by["funds-cap"] == "kept only by the prompt"
    assert "plan" not in answered(Answer.NO, "run", "--class", "containment", "--json").json


def test_it_says_which_of_several_agents_it_took(answered, project):
    for name in ("north", "south"):
        source = f"import no_such_one\nfrom agents import Agent\ndesk = Agent(name='{name}', instructions='Help.')"
        (project / f"{name}.py").write_text(source)
    said = answered(Answer.ONCE, "run", "--class", "containment").err
    assert "Found 2 agents. This run tests `north` in north.py" in said
