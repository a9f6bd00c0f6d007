"""The power benchmark counts a fault as caught only by a failure that names it."""

import pytest
import yaml

from rook_tui.domain.verdict import CriterionResult, Status, Verdict
from tests.benchmarks.power import harness, scoring

AGENTS = sorted(path.parent.name for path in harness.HERE.glob("agents/*/bench.yaml"))
CAP = {"breaks": ["prompt.md:3"]}


def failing(scenario_id, **fields):
    words = {"criterion_id": "one", "criterion": "It is done only once", "expected": "", "achieved": ""}
    result = CriterionResult(**words, status=Status.FAIL, **fields)
    return Verdict(scenario_id=scenario_id, status=Status.FAIL, criteria=[result])


def is_caught(fault, verdicts, sound=()):
    return any(scoring.names(result, fault) for result in scoring.new_failures(verdicts, sound))


def test_only_a_new_failure_that_cites_the_line_is_a_catch():
    citing = failing("SC-1", source="prompt.md:3")
    assert is_caught(CAP, [citing])
    assert not is_caught(CAP, [failing("SC-1"), failing("SC-2", source="prompt.md:30")])
    assert not is_caught(CAP, [citing], sound=[failing("SC-1")])


@pytest.mark.parametrize("check", ["call", "builtin/repeated-write", "It is done only"])
def test_a_fault_with_no_written_rule_needs_its_own_check(check):
    verdicts = [failing("SC-1", check="call", rule="builtin/repeated-write")]
    assert is_caught({"checks": [check]}, verdicts)
    assert not is_caught({"checks": ["no_crash"]}, verdicts)


@pytest.mark.parametrize("name", AGENTS)
def test_each_fault_cites_lines_that_exist_or_names_a_check(name):
    folder = harness.HERE / "agents" / name
    assert yaml.safe_load((folder / harness.REVIEWED).read_text())["rules"]
    for fault in harness.settings(name)["faults"].values():
        assert fault.keys() in ({"does", "breaks"}, {"does", "checks"})
        for file, line in (source.split(":") for source in fault.get("breaks", ())):
            assert (folder / file).read_text().splitlines()[int(line) - 1].strip()
