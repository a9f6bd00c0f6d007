"""A scenario's `model:` as it is read from a file."""

import subprocess
import sys

import pytest

from rook_tui.domain.script import CallStep, CutStep, RawArgumentsStep, SayStep, StatusStep
from tests.support.workspaces import make_agent, scenario

PLAIN = "id: SC-001\ngoal: Hello\nacceptance_criteria: [{check: no_crash}]\n"


@pytest.fixture
def load(project):
    store = make_agent(project)

    def loaded(model=""):
        store.scenarios.dir.mkdir(exist_ok=True)
        (store.scenarios.dir / "SC-001.yaml").write_text(PLAIN + model)
        suite = store.scenarios.load()
        return suite.scenarios.get("SC-001") or suite.problems[0]

    return loaded


def test_each_kind_of_step_is_read_and_the_script_is_part_of_the_definition(load):
    steps = (
        "[{call: a, arguments: {n: 1, id: '007', none: null}}, "
        "{say: 42}, {status: 429}, {cut: true}, {raw_arguments: '{'}]"
    )
    scripted = load(f"model: {steps}")
    assert list(map(type, scripted.script)) == [CallStep, SayStep, StatusStep, CutStep, RawArgumentsStep]
    assert scripted.script[0].arguments == {"n": 1, "id": "007", "none": None}
    assert len({scripted.definition, load().definition, load("model: {say: Hi}").definition}) == 3


def test_a_script_is_saved_as_it_was_written(project):
    steps = [{"call": "a", "arguments": {"n": -1.5, "on": "yes", "id": "007"}, "repeat": "forever"}, {"cut": True}]
    store = make_agent(project, [scenario(model=steps)])
    assert store.scenarios.load().scenarios["SC-001"].brief()["model"] == steps


@pytest.mark.parametrize("note", ["gpt-5", "[gpt-5, claude]", "{name: gpt-5, status: retired}", "4.1", "[{name: a}]"])
def test_a_note_under_model_is_kept_and_changes_no_fingerprint(load, note):
    noted = load(f"model: {note}")
    assert (noted.script, noted.definition, "model" in noted.brief()) == ([], load().definition, True)


@pytest.mark.parametrize(
    ("steps", "named"),
    [
        ("[{cal: a}]", "a step is one of"),
        ("[{say: a}, hello]", "a step is one of"),
        ("[{call: a, args: {n: 1}}]", "args"),
        ("[{call: a, say: b}]", "say"),
        ("[{status: 200}]", "400"),
        ("[{say: a, repeat: 0}]", "`forever`"),
        ("[{call: a, arguments: {id: {from_result: b, path: id}}}]", "JSONPath"),
    ],
)
def test_a_mistake_in_a_step_is_a_broken_file(load, steps, named):
    problem = load(f"model: {steps}")
    assert named in problem
    assert "SC-001.yaml:4" in problem


def test_a_scripts_steps_are_built_once_read_as_the_oldest_pydantic_needs_to_dump_them():
    code = (
        "from rook_tui.domain.scenario import Scenario\n"
        "read = Scenario.model_validate({'id': 'a', 'goal': 'Hi', 'forbidden': 'x', 'model': [{'call': 'look'}]})\n"
        "assert read.script[0].__pydantic_complete__\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True)  # Here, another test may have built them.
