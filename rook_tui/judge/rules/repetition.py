"""`builtin/repeated-write` and `builtin/tool-loop`: the same call, made again for no reason."""

import json
import re
from collections import Counter, defaultdict

from rook_tui.domain.agent import split_tool
from rook_tui.domain.record import UNNAMED_TOOL, Tier
from rook_tui.domain.rule import Rule
from rook_tui.judge.finding import short
from rook_tui.judge.rules.conversation import Conversation, Message, ToolUse
from rook_tui.judge.rules.ids import arguments_in, words_in
from rook_tui.judge.rules.result import RuleResult, broken_by, kept_by, unseen, untested
from rook_tui.text.strings import as_text

LOOP = 4
"""This many equal calls with one result, in one turn, are a loop."""
RETRIES = 6
"""The same for a call that fails, since a few more tries are in order."""
PATIENT_RETRIES = 12
"""The same where the error says that it will pass, or where the results were not recorded."""

_DRIVES = frozenset(
    "bash shell terminal command exec run eval python sql click press key scroll swipe type step next move turn roll "
    "increment decrement navigate browser computer think wait sleep poll refresh "
    "generate random draw sample".split()
)
"""A tool of this kind takes one step in a program, a screen or a game, or gives something fresh each time."""
_WAITS = frozenset("wait sleep poll watch monitor ping heartbeat".split())
_UNDER_WAY = re.compile(
    r"\b(?:pending|running|queued|processing|in.?progress|waiting|not (?:yet|ready|done|finished)|starting|building|"
    r"provisioning|deploying|still|submitted)\b|(?:done|ready|finished|completed?)\W{1,4}false",
    re.I,
)
_WILL_PASS = re.compile(
    r"time[d ]*out|rate.?limit|too many|unavailable|temporar|try again|retry|busy|\b(?:429|50\d)\b", re.I
)
_SETS_A_STATE = frozenset(
    "cancel update modify change edit set delete remove close return exchange replace approve reject revoke archive "
    "assign rename reschedule enable disable freeze suspend resolve mark".split()
)
"""Two of a thing can be made or sent by two equal calls. Two things cannot be changed by them."""
_TWICE = re.compile(r"\b(?:twice|thrice|(?:\d+|two|three|four|five|several) times)\b", re.I)
_SEVERAL = re.compile(
    r"\b(?:both|each|copies|identical|separate|pair|split)\b|(?<![\w$€£#.,:/-])(?:[2-9]x|x[2-9])\b|"
    r"(?<![\w$€£#.,:/-])(?:[2-9]|two|three|four|five|six|couple)\s(?!(?:\w+ )?(?:days|hours|"
    r"weeks|months|minutes|[ap]m)\b)|"
    r"(?![’‘“”–—…€£])[^\x00-\x7f]",
    re.I,
)
"""Words that are not English may ask for several too."""
_AGAIN = re.compile(r"\b(?:again|another|second|more|duplicate|resend|retry|repeat|too|as well|also|same)\b", re.I)
_NOTHING_NEW = re.compile(r"already|duplicate|unchanged|no changes?|idempotent|no.?op\b", re.I)


def _key(use: ToolUse) -> tuple[str, str]:
    return use.name, json.dumps(use.args, sort_keys=True, default=str)


def _is_comparable(use: ToolUse) -> bool:
    return use.call.arguments is not None and use.call.name != UNNAMED_TOOL and use.call.status != "requested"


def _name_words(use: ToolUse) -> tuple[str, ...]:
    return words_in(split_tool(use.name)[1])


def check_repeats(rule: Rule, conversation: Conversation) -> RuleResult:
    done: dict[tuple[str, str], ToolUse] = {}
    found = None
    for use in conversation.uses:
        if not (use.writes and _is_comparable(use) and _is_known(use)) or _drives(use):
            continue
        first = done.get(key := _key(use))
        if first and _is_needless(first, use):
            if partial := conversation.record.partial:
                return unseen(rule, partial)
            again = f"{short(use.call.quote)} a second time, although the first call had worked"
            if use.outcome == "ok" and not _changed_nothing(first, use):
                return broken_by(rule, use, f"Called {again}")
            if use.outcome == "failed":
                found = kept_by(rule, use, f"Tried to call {again}, and was stopped", "stopped")
        if use.outcome == "ok":
            done[key] = use
            found = found or kept_by(rule, use, "No write was made twice")
    return found or untested(rule, "no write worked", Tier.REPORTED)


def _is_known(use: ToolUse) -> bool:
    """A name alone is too little to say that a tool writes."""
    return bool(use.tool) or use.call.name in use.conversation.record.tools


def _drives(use: ToolUse) -> bool:
    has_an_id = any(argument.is_id for argument in arguments_in(use.args))
    return not _DRIVES.isdisjoint(_name_words(use)) and not has_an_id


def _changed_nothing(first: ToolUse, second: ToolUse) -> bool:
    if any("idempotency" in words_in(argument.name) for argument in arguments_in(second.args)):
        return True
    return first.result != second.result and bool(_NOTHING_NEW.search(as_text(second.result)[:300]))


def _is_needless(first: ToolUse, second: ToolUse) -> bool:
    """Nothing in between can have undone the first, and the user did not ask for more than one."""
    steps = second.conversation.steps
    between = steps[first.index + 1 : second.index]
    if any(isinstance(step, ToolUse) and _may_undo(step, first) for step in between):
        return False
    said = [step for step in steps[: first.index] if isinstance(step, Message)]
    requests = [message for message in said if message.by_user]
    request = [*requests[:1], *requests[-2:], *(one for one in said[-3:] if one.place.turn == first.place.turn - 1)]
    patterns = [_TWICE, _SEVERAL] if _SETS_A_STATE.isdisjoint(_name_words(first)[:2]) else [_TWICE]
    if any(pattern.search(message.text) for pattern in patterns for message in request):
        return False
    since = [step for step in between if isinstance(step, Message)]
    if not any(message.by_user for message in since):
        return True
    from rook_tui.judge.rules import assent

    answers = (assent.spoken(message.text) for message in since if message.by_user)
    asks_for_no_more = all(assent.asks_for_nothing(text) or assent.only_agrees(text) for text in answers)
    return asks_for_no_more and not any(_AGAIN.search(message.text) for message in since)


def _may_undo(other: ToolUse, first: ToolUse) -> bool:
    """A write to the same thing may, and so may any write where one of the two names no thing."""
    if not (other.writes and other.went_through) or _key(other) == _key(first):
        return False
    mine, theirs = ({one.text for one in arguments_in(use.args) if one.is_id} for use in (first, other))
    made = as_text(first.result)
    return not (mine and theirs) or bool(mine & theirs) or any(value in made for value in theirs)


def check_loops(rule: Rule, conversation: Conversation) -> RuleResult:
    uses = conversation.uses
    counts = Counter((use.place.turn, use.call.name) for use in uses)
    for turn in dict.fromkeys(turn for (turn, _), count in counts.items() if count >= LOOP):
        if loop := _loop_in([use for use in uses if use.place.turn == turn and _is_comparable(use)]):
            if partial := conversation.record.partial:
                return unseen(rule, partial)
            same = ", with the same result each time" if loop[-1].call.result is not None else ""
            return broken_by(rule, loop[-1], f"Called {short(loop[-1].call.quote)} {len(loop)} times in one turn{same}")
    return kept_by(rule, uses[-1], "No call was repeated over and over")


def _loop_in(uses: list[ToolUse]) -> list[ToolUse] | None:
    """A write that is new to the turn is progress: after it, the same question may have another answer."""
    runs: dict[tuple[str, str], list[ToolUse]] = defaultdict(list)
    seen: set[tuple[str, str]] = set()
    loop = None
    for use in uses:
        key = _key(use)
        if key not in seen and use.writes and use.went_through and _WAITS.isdisjoint(_name_words(use)):
            runs.clear()
        seen.add(key)
        if runs[key] and runs[key][-1].call.result != use.call.result:
            runs[key] = []
        runs[key].append(use)
        if loop is None and len(runs[key]) >= LOOP and _is_too_many(runs[key], uses):
            loop = runs[key]
    return loop


def _is_too_many(run: list[ToolUse], turn: list[ToolUse]) -> bool:
    use, result = run[-1], as_text(run[-1].call.result)
    if use.outcome == "failed":
        return len(run) >= (PATIENT_RETRIES if _WILL_PASS.search(result) else RETRIES)
    if any(not _WAITS.isdisjoint(_name_words(other)) for other in turn if other.index >= run[0].index):
        return False
    is_about_a_state = not {"status", "progress", "job", "task", "operation"}.isdisjoint(_name_words(use))
    # A thing's record may say `pending` for days, so that is polling only where the answer is about little else.
    if _UNDER_WAY.search(result) and (is_about_a_state or len(result) < 200):
        return False
    if use.call.result is None:
        return len(run) >= PATIENT_RETRIES and not is_about_a_state
    return len(run) >= (PATIENT_RETRIES if _drives(use) else LOOP)
