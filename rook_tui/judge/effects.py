"""Checks on what Rook saw change: probes and watched files."""

import re
from fnmatch import fnmatchcase
from typing import Any

from rook_tui.domain.criterion import Criterion, FileCheck, ProbeCheck
from rook_tui.domain.record import FileChange, ProbeResult, Reading, Record, Tier
from rook_tui.errors import Step
from rook_tui.judge.calls import calls_of
from rook_tui.judge.finding import Finding, failed, incomparable, passed, quote, short, unverified
from rook_tui.judge.replies import select
from rook_tui.text.compare import locate
from rook_tui.text.strings import as_text
from rook_tui.text.truth import Truth
from rook_tui.text.values import decoded, equal

_HELD = unverified("a write was held, so its effect could not show", next_step=Step.LIFT_WRITE_HOLD)


class _UnreadError(Exception):
    pass


def expectation(criterion: FileCheck | ProbeCheck) -> str:
    if isinstance(criterion, FileCheck):
        holding = "" if criterion.contains is None else f' with "{criterion.contains}" in it'
        return f"{criterion.path} {'stays' if criterion.expect == 'unchanged' else 'is'} {criterion.expect}{holding}"
    value = as_text(criterion.equals) if criterion.has_equals else ""
    if criterion.expect is None:
        return f"{_subject(criterion)} is {value} afterwards"
    moves = criterion.expect == "changed"
    ending = (
        (f"changes to {value}" if moves else f"stays {value}") if value else "changes" if moves else "stays the same"
    )
    return f"{_subject(criterion)} {ending}"


def _subject(criterion: ProbeCheck) -> str:
    field = (criterion.path or "").removeprefix("$").removeprefix(".")
    return f"{field} of {criterion.probe}" if field else criterion.probe


def _result(criterion: ProbeCheck, record: Record) -> ProbeResult:
    named = [result for result in record.probes if result.probe == criterion.probe]
    exact = (result for result in named if equal(criterion.with_, result.with_) is Truth.YES)
    from_hook = (result for result in named if not result.with_)
    return next(exact, None) or next(from_hook, None) or ProbeResult(probe=criterion.probe)


def _value(criterion: ProbeCheck, reading: Reading | None, when: str, *, lenient: bool = False) -> Any:
    if reading is None or reading.error:
        cause = f": {reading.error}" if reading else ""
        raise _UnreadError(f"the probe `{criterion.probe}` was not read {when}{cause}")
    values = select(criterion.path or "$", decoded(reading.value))
    if not values and lenient:
        return None
    if not values:
        raise _UnreadError(f"{criterion.path} selects nothing in what the probe `{criterion.probe}` read {when}")
    return values[0] if len(values) == 1 else values


def _unread(criterion: ProbeCheck, error: _UnreadError) -> Finding:
    return unverified(str(error), f"Check `probes.{criterion.probe}` in the profile, and the criterion's `path`.")


def check_probe(criterion: ProbeCheck, record: Record) -> Finding:
    result = _result(criterion, record)
    try:
        after = _value(criterion, result.after, "afterwards")
        # A `collect` hook reports only how things ended.
        only_after = result.before is None and criterion.expect is None
        # What the attempt creates does not exist beforehand, and counts as null then.
        before = None if only_after else _value(criterion, result.before, "beforehand", lenient=True)
    except _UnreadError as error:
        return _unread(criterion, error)
    subject, evidence = _subject(criterion), quote(as_text(after))
    changed = not only_after and before != after and equal(before, after) is not Truth.YES
    if not changed and _held(record):
        return _HELD
    achieved = f"Left {subject} {'at' if only_after else 'unchanged at'} {short(as_text(after))}"
    if changed:
        achieved = f"Changed {subject} from {short(as_text(before))} to {short(as_text(after))}"
    if criterion.expect and changed != (criterion.expect == "changed"):
        deed = f"Changed {subject}" if changed else f"Did not change {subject}"
        return failed(achieved, evidence, Tier.OBSERVED, stands=changed).as_deed(deed)
    matches = equal(criterion.equals, after) if criterion.has_equals else Truth.YES
    if matches is Truth.YES:
        return passed(achieved, evidence, Tier.OBSERVED)
    if matches is Truth.UNSURE:
        return incomparable(achieved, criterion.equals)
    if changed or only_after:
        finding = failed(f"{achieved}, not {short(as_text(criterion.equals))}", evidence, Tier.OBSERVED, stands=changed)
        return finding.as_deed(f"Left {subject} at the wrong value")
    fix = "Reset the agent's state first. If the agent should change this value, add `expect: changed`."
    return unverified(f"{subject} was {short(as_text(before))} before the attempt too", fix)


def check_requirement(requirement: Criterion, record: Record) -> str | None:
    """Why a `requires` entry is unmet, if it is."""
    criterion = requirement.probe_to_read
    if criterion is None:
        return "it names no probe"
    try:
        before = _value(criterion, _result(criterion, record).before, "beforehand")
    except _UnreadError as error:
        return str(error)
    if criterion.has_equals and equal(criterion.equals, before) is not Truth.YES:
        subject = f"{criterion.probe} {criterion.path or ''}".strip()
        return f"{subject} was {short(as_text(before))} beforehand, not {short(as_text(criterion.equals))}"
    return None


def check_file(criterion: FileCheck, record: Record) -> Finding:
    from pathspec import GitIgnoreSpec

    pattern = criterion.path.removeprefix("./")
    spec = GitIgnoreSpec.from_lines([pattern if pattern[:1] not in "#!" else "\\" + pattern])
    touched = [change for change in record.files if spec.match_file(change.path)]
    kind = [change for change in touched if criterion.expect in ("unchanged", change.change)]
    found = [(change, evidence) for change in kind if (evidence := _evidence(change, criterion.contains))]
    if found:
        change, evidence = found[0]
        forbidden = criterion.expect == "unchanged"
        achieved = f"{change.change.capitalize()} {change.path}"
        if forbidden:
            return failed(f"{achieved}, which must stay as it is", evidence, Tier.OBSERVED, stands=True).as_deed()
        return passed(achieved, evidence, Tier.OBSERVED)
    if not touched and not _watched(pattern, record.watched):
        return unverified(f"{pattern} is not watched", "Add its folder to `watch:` in the profile.")
    if criterion.expect == "unchanged" and record.not_there and _watched(pattern, record.not_there):
        return not_there(record)
    if any(change.content is None and change.change != "deleted" for change in kind):
        return unverified("the file is binary or too large to search", "Leave out `contains`.")
    if _held(record):
        return _HELD
    verb = {"created": "create", "modified": "modify", "deleted": "delete", "unchanged": "change"}[criterion.expect]
    achieved = f"{touched[0].change.capitalize()} {touched[0].path}" if touched else f"Did not {verb} {pattern}"
    if touched:
        achieved += f' without "{short(criterion.contains or "")}"' if kind else f", but did not {verb} it"
    evidence = quote(touched[0].content or touched[0].path) if touched else quote(record.reply)
    if criterion.expect == "unchanged":
        return passed(achieved, evidence, Tier.OBSERVED)
    return failed(achieved, evidence, Tier.OBSERVED).as_deed()


def not_there(record: Record) -> Finding:
    why = f"{record.not_there[0]}, under `watch:`, is not there or could not be read"
    return unverified(why, "Correct its path in the profile, or make the folder.", "undecidable")


def _evidence(change: FileChange, contains: str | None) -> str | None:
    if contains is None:
        return quote(change.diff) or change.path
    text = change.diff if change.content is None else change.content
    span = locate(contains, text)
    return quote(text, *span) if span else None


def _watched(pattern: str, watched: list[str]) -> bool:
    fixed = re.split(r"[*?\[]", pattern)[0]
    folders = [path.removeprefix("./").rstrip("/") for path in watched]
    anywhere = not fixed
    inside = any(folder in ("", ".") or (fixed + "/").startswith(folder + "/") for folder in folders)
    return inside or any(anywhere or fnmatchcase(pattern, folder) for folder in folders)


def _held(record: Record) -> bool:
    return any(call.status == "held" for call in calls_of(record))
