"""A list of assertions as checks: all of which must hold, or, with a threshold, enough of them by weight."""

from itertools import compress, product
from typing import Any

from rook_tui import limits
from rook_tui.importing.cases import Assertion, NoCounterpartError
from rook_tui.importing.promptfoo.assertions import Scope, carried, number_in
from rook_tui.importing.promptfoo.checks import all_of
from rook_tui.importing.promptfoo.references import is_file
from rook_tui.text.json_data import Json, as_object
from rook_tui.text.strings import as_text

_STRICTER = "each of the test's assertions must hold, where promptfoo's threshold lets some of them fail"
_ALL_OR_NOTHING = "it counts as 1 or 0 towards the threshold, where promptfoo takes its score"
_MAY_THROW = "where its `transform` throws, only this assertion fails, and in promptfoo the whole test does"
_ROUNDED = "a score that equals the threshold passes, where promptfoo's sum of the weights falls just short of it"
_MOST_WEIGHTS_TRIED = 10
_NO_WEIGHT = "its weight or its threshold is 0, so it decides nothing"


def scored(written: Any, threshold: Any, scope: Scope, depth: int = 0) -> tuple[list[Assertion], list[Json]]:
    """Each assertion, with those of a set among them, and the checks that they come to."""
    threshold = number_in(threshold)
    assertions: list[Assertion] = []
    parts: list[tuple[list[Json], float]] = []
    for entry in written if isinstance(written, list) else [written] if written else []:
        inner, checks = _entry(entry, scope, depth)
        weight = number_in(entry.get("weight")) if isinstance(entry, dict) else None
        # A set that fails takes its test with it, whatever its weight, unless the test has a threshold.
        is_void = weight == 0 and (threshold is not None or as_object(entry).get("type") != "assert-set")
        if is_void or (threshold is not None and threshold <= 0):
            assertions += [Assertion(each.kind, each.text, why_not=_NO_WEIGHT) for each in inner]
        elif checks:
            assertions += inner
            if threshold is not None:
                _name_difference(inner, _difference_in_a_sum(entry, checks, scope))
            parts.append((checks, weight or 1))
    everything, total = [check for checks, _ in parts for check in checks], sum(weight for _, weight in parts)
    if threshold is not None and assertions and threshold > 0:
        if threshold > 1 or not parts or min(weight for _, weight in parts) < 0:
            why = "no score can reach it" if threshold > 1 or not parts else "a weight is below 0"
            unread = Assertion.not_carried("threshold", as_text(threshold), why)
            return [*assertions, unread], everything + unread.checks
        if _rounds_below([weight for _, weight in parts], threshold):
            _name_difference(assertions, _ROUNDED)
    if threshold is None or all(total - weight < threshold * total for _, weight in parts):
        return assertions, everything
    if any(check["check"] == "llm_judge" for check in everything):  # A model is not asked about a member of a group.
        for assertion in assertions:
            assertion.difference = "" if assertion.why_not else _STRICTER
        return assertions, everything
    members = [all_of(checks) | ({} if weight == 1 else {"weight": weight}) for checks, weight in parts]
    return assertions, [{"check": "some_of", "min_score": threshold, "members": members}]


def _name_difference(assertions: list[Assertion], difference: str) -> None:
    for assertion in (each for each in assertions if not each.why_not):
        assertion.difference = assertion.difference or difference


def _difference_in_a_sum(entry: Any, checks: list[Json], scope: Scope) -> str:
    kind, value = as_object(entry).get("type"), as_text(as_object(entry).get("value"))
    is_graded = any(check["check"] in ("llm_judge", "word_overlap") for check in checks)
    if is_graded or kind == "assert-set" or (kind in ("javascript", "python") and "score" in value):
        return _ALL_OR_NOTHING
    is_transformed = scope.transform or as_object(entry).get("transform")
    return _MAY_THROW if is_transformed and "is_json" in as_text(checks) else ""


def _rounds_below(weights: list[float], threshold: float) -> bool:
    """As 0.7 + 0.1 does below 0.8."""
    if len(weights) > _MOST_WEIGHTS_TRIED:
        return any(weight % 1 for weight in weights)
    scores = (sum(compress(weights, held)) / sum(weights) for held in product((0, 1), repeat=len(weights)))
    return any(0 < threshold - score < 1e-9 for score in scores)


def _entry(entry: Any, scope: Scope, depth: int) -> tuple[list[Assertion], list[Json]]:
    try:
        if depth > limits.NESTING // 10:
            raise NoCounterpartError("it is nested too deeply")
        if is_file(entry) or isinstance(entry, list):
            loaded = scope.folder.loaded(entry)
            return scored(scope.folder.resolved(loaded, loaded), None, scope, depth + 1)
        if not isinstance(entry, dict):
            raise NoCounterpartError("it has no `type`")
    except NoCounterpartError as error:
        assertion = Assertion.not_carried("assertion", as_text(entry), str(error))
        return [assertion], assertion.checks
    if entry.get("type") == "assert-set":
        return scored(entry.get("assert"), entry.get("threshold"), scope, depth + 1)
    assertion = carried(entry, scope)
    return [assertion], assertion.checks
