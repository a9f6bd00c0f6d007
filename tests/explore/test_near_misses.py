"""Source that looks like a common case and means something else."""

import pytest

from rook_tui.explore.discover import discover
from rook_tui.explore.effects import writes
from rook_tui.explore.tree import scan
from rook_tui.rules.schema import schema_rules
from rook_tui.text.expressions import holds
from rook_tui.text.truth import Truth


@pytest.mark.parametrize(
    ("name", "description", "expected"),
    [
        ("run_query", "Run a read-only SQL query.", False),
        ("execute_sql", "Executes SQL. Read-only.", False),
        ("run_query", "Run SQL. This is not read-only.", True),
        ("lock_file", "Makes a file read-only.", True),
        ("delete_file", "Delete a file, unless it is read only.", True),
    ],
)
def test_read_only_counts_where_it_is_said_of_the_tool(name, description, expected):
    assert writes(name, description) is expected


def test_an_exclusive_bound_allows_a_value_just_inside_it(tmp_path):
    (tmp_path / "agent.py").write_text(
        "from agents import Agent, function_tool\n"
        "from pydantic import Field\n"
        "@function_tool\n"
        "def set_rate(rate: float = Field(gt=0, lt=1)): ...\n"
        "agent = Agent(name='rates', instructions='Set rates.', tools=[set_rate])\n"
    )
    (agent,) = discover(scan(tmp_path, tmp_path))
    (rule,) = schema_rules(agent)
    allowed = [rate for rate in (0, 0.005, 0.995, 1) if holds(rule.require, {"args": {"rate": rate}}) is Truth.YES]
    assert allowed == [0.005, 0.995]


@pytest.mark.parametrize(("more", "expected"), [("", True), ("        'rate': 2,\n", False)])
def test_a_stub_that_only_acknowledges_is_a_write_however_it_is_laid_out(more, expected):
    body = f"def compensate(amount):\n    return {{\n        'status': 'ok',\n{more}    }}"
    assert writes("compensate", "Compensate the traveller.", body) is expected
