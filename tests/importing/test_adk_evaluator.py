"""Rook's verdicts on an imported set are those of ADK's own evaluator, on a real ADK app with a scripted model."""

import pytest

from tests.benchmarks.imports.adk import compare
from tests.benchmarks.imports.adk_cases import SETS
from tests.benchmarks.imports.agreement import AGREES

pytestmark = [pytest.mark.external, pytest.mark.timeout(600)]

CHOSEN = {
    "exact": "handoff handoff-late handoff-by-a-tool handoff-with-a-call text-for-number guardrail agent-as-tool",
    "in-order": "extra-between handoffs-swapped inner-call-expected awaits-confirmation",
    "any-order": "swapped handoff-once-for-twice handoff-to-a-namesake",
    "most-turns": "one-of-two two-of-three",
    "words-80": "four-of-five short-plurals false-stems hindi thai last-agent first-agent nothing-after-a-call",
}


def test_the_verdicts_agree_through_the_object_and_through_the_server(tmp_path):
    sets = {name: (SETS[name][0], {key: SETS[name][1][key] for key in keys.split()}) for name, keys in CHOSEN.items()}
    theirs, kinds = compare(tmp_path.resolve(), sets)
    assert (len(theirs), sum(theirs.values())) == (24, 13)
    assert list(kinds.values()) == [{AGREES: list(theirs)}] * 2
