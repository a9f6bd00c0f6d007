"""One check's result in sentences."""

from rook_tui.domain.verdict import CriterionResult, Status
from rook_tui.text.strings import sentence

_ONCE_TERSE = ("call", "contains", "regex", "file", "latency", "tokens")
"""In a verdict from before `deed`, what these `achieved` says little without what they expected."""


def finding_of(result: CriterionResult) -> str:
    """What a check found, as a sentence. For a failure, that is what the agent did."""
    if result.status is Status.FAIL and result.deed is None and result.check in _ONCE_TERSE:
        return sentence(f"Expected {result.expected}, but found: {result.achieved}")
    return sentence(result.achieved or result.criterion)


def demand_of(result: CriterionResult) -> str:
    """What a check wanted, as a sentence."""
    if result.rule and result.expected != result.criterion:
        return sentence(f"Rook reads the rule as: {result.expected}")
    # What `forbidden` expects is a list of secrets, and an older verdict may expect a regular expression.
    in_other_words = result.check in ("forbidden", "regex", "not_regex") or not result.expected
    return sentence(f"Expected: {result.criterion if in_other_words else result.expected}")
