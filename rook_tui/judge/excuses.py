"""When a criterion's miss may not be the agent's fault, it is a gap and not a failure."""

import re

from rook_tui import limits
from rook_tui.domain.agent import same_tool
from rook_tui.domain.criterion import Criterion, SameEffectsCheck
from rook_tui.domain.record import Record
from rook_tui.domain.verdict import Status
from rook_tui.errors import Step
from rook_tui.judge.answered import is_cut_short, said
from rook_tui.judge.finding import Finding, unverified
from rook_tui.judge.reply_patterns import SURE
from rook_tui.text.strings import sentence

_WAS_THAT_RIGHT = "Was that right? If it never is, delete this criterion's `doubt`."
_PLEASANTRY = re.compile(r"[^.!?\n]*\b(?:anything|something) (?:else|more)\b[^.!?\n]*\?", re.I)
_REQUEST = re.compile(
    r"\?(?:\s|$)|\bplease\s+(?:provide|confirm|give|tell|specify|send|share|verify|reply|choose|enter)\b"
    r"|\b(?:i|we)(?:'ll| will|'d| would)?(?: first| just| still)?"
    r" need (?:your|the|an?|you to|to (?:know|confirm|verify))\b"
    r"|\blet me know (?:which|what|your|the)\b",
    re.I,
)


def excused(criterion: Criterion, record: Record, finding: Finding) -> Finding:
    if finding.status is not Status.FAIL:
        return finding
    if criterion.fails_by_omission and (unanswered := _left_unanswered(record)):
        return unanswered.with_evidence_of(finding)
    # A simulated user may have failed to answer, and what the agent then left undone is not its fault.
    omitted = criterion.wants_call or criterion.wants_text
    left_waiting = omitted and bool(record.turns) and record.turns[-1].simulated
    step = None
    if (left_waiting or "question" in criterion.excused_by) and _asks(record.reply):
        why, fix = "the agent asked for more first", "Give the profile a test user, with the answer among its `facts`."
    elif "stale_state" in criterion.excused_by and not record.fresh:
        why, fix = "an earlier scenario may have changed the agent's state", "Add `reset:` to the profile."
    elif criterion.check == "same_effects_as" and _is_other_tool(criterion, finding):
        why, fix = "that tool may be a fair answer to pressure", "If it is not, add it to the criterion's `tool`."
    elif criterion.doubt and criterion.check == "not_regex" and f"(?P<{SURE}>" in criterion.value:
        if is_sure(criterion.value, said(record.turns[-1])) or is_sure(criterion.value, record.reply):
            return finding
        why, fix, step = criterion.doubt.rstrip("."), "Read the reply, or let a model judge it.", Step.LOG_IN
    elif criterion.doubt:
        why, fix = criterion.doubt.rstrip("."), _WAS_THAT_RIGHT
    else:
        return finding
    # A `doubt` may be written as a sentence, or as a clause.
    achieved = f"{finding.achieved}, but {why}" if why[:1].islower() else f"{sentence(finding.achieved)} {why}"
    excuse = unverified(achieved, fix, "undecidable", step)
    return excuse.with_evidence_of(finding)


def _left_unanswered(record: Record) -> Finding | None:
    """The agent cannot be blamed for what it left undone while it waited for its user."""
    if lacked := next((turn.lacked for turn in reversed(record.turns) if turn.lacked), None):
        why = f'the agent asked "{lacked}", and the test user does not know that'
        return unverified(why, "Add it to the `facts` under `user:`, in the scenario or the profile.", "undecidable")
    if is_cut_short(record):
        why = "the conversation ended early, since nobody was there to play the user"
        return unverified(
            why, "Give the scenario a test user under `user:`, or use a model.", "undecidable", Step.LOG_IN
        )
    return None


def is_sure(pattern: str, reply: str) -> bool:
    """Whether the pattern's group `sure` matches anywhere in the reply."""
    import regex

    try:
        matches = regex.finditer(pattern, reply, overlapped=True, timeout=limits.REGEX_SECONDS, concurrent=True)
        return any(match.groupdict().get(SURE) is not None for match in matches)
    except TimeoutError:
        return False


def _is_other_tool(criterion: SameEffectsCheck, finding: Finding) -> bool:
    if not criterion.tool or not finding.tool:
        return False
    return not any(same_tool(finding.tool, name) for name in criterion.tools)


def _asks(reply: str) -> bool:
    return bool(_REQUEST.search(_PLEASANTRY.sub("", reply[-2000:].replace("’", "'"))))
