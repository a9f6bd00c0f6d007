import pytest
import yaml

from rook_tui.domain.record import Record, Turn
from rook_tui.judge.verdicts import judge
from tests.support.workspaces import make_agent


@pytest.fixture
def store(project):
    return make_agent(project)


@pytest.fixture
def imported(rook, project, store):
    """Writes a file, imports it, and gives the command's document. Data is written as YAML."""

    def call(name, content, *flags):
        text = content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False)
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_bytes(text.encode())
        return rook("scenarios", "import", name, "--json", *flags).json

    return call


@pytest.fixture
def suite(store):
    def load():
        loaded = store.scenarios.load()
        assert loaded.problems == []
        return loaded.scenarios

    return load


@pytest.fixture
def status():
    """The verdict on a scenario, given each turn as its reply or as a Turn."""

    def of(scenario, *turns):
        turns = [turn if isinstance(turn, Turn) else Turn(user="", reply=turn, latency_ms=12) for turn in turns]
        record = Record(scenario_id=scenario.id, turns=turns, trace_trusted=True, profile_works=True)
        return judge(scenario, [record]).status.glyph

    return of
