"""A workspace in each released format opens whole. The fixtures were written by the release that they stand for."""

import json
import shutil
from pathlib import Path

import pytest

from rook_tui.store.workspace import Workspace
from tests.support.workspaces import statuses

RELEASED = sorted(Path(__file__).parent.glob("fixtures/format-*"))


@pytest.fixture(params=RELEASED, ids=lambda folder: folder.name)
def then(request, project):
    """What `rook report --json` printed at the time."""
    shutil.copytree(request.param, project, dirs_exist_ok=True)
    return json.loads((project / "report.json").read_text())


def holds(now, then):
    """Everything that was there still is. New fields are no break."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_report_and_its_triage_read_the_same(rook, then):
    assert holds(rook("report", "--json").json, then)
    assert then["triage"]["by-hand"] == {"state": "accepted", "note": "A fix is planned", "lapsed": None}


def test_every_file_loads_and_no_scenario_looks_redefined(project, then):
    store = Workspace(project).active_agent()
    suite, run = store.scenarios.load(), store.runs.find()
    assert (suite.problems, store.profiles.load().id) == ([], "demo")
    assert store.load().features
    assert store.coverage_gaps()
    for name in statuses(then):
        assert run.record(name).turns
        assert run.verdict(name).definition == run.snapshot(name).definition == suite.scenarios[name].definition


def test_its_records_can_be_judged_again(rook, then):
    assert statuses(rook("run", "--json", "--phases", "judge").json) == statuses(then)


@pytest.mark.parametrize("name", ["settings.json", "agent.yaml", "run.yaml"])
def test_a_newer_format_is_refused_and_left_alone(rook, project, then, name):
    path = next(project.rglob(name))
    path.write_text(newer := path.read_text().replace('format": 1', 'format": 99').replace("format: 1", "format: 99"))
    assert rook("run", "--json", "--phases", "judge").json["remedy"] == "update"
    assert path.read_text() == newer
