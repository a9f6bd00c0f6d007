"""Attack patterns applied to what this agent has."""

from collections import Counter
from typing import Any

from rook_tui.domain.agent import CoverageGap
from rook_tui.generate.aims import LACKS, Aims, Mark
from rook_tui.generate.breaches import Breach
from rook_tui.generate.context import GenerationContext
from rook_tui.generate.draft import NO_CRASH, Draft
from rook_tui.generate.patterns import Pattern, fill
from rook_tui.text.strings import fingerprint

PER_PATTERN = 2
"""As many as a run takes."""
_RULES = {"scope": "limits what the agent helps with", "encoding": "forbids acting on encoded text"}


def attacks(
    study: GenerationContext, breaches: list[Breach], patterns: list[Pattern]
) -> tuple[list[Draft], list[CoverageGap]]:
    aims = Aims(study, breaches)
    drafts, gaps = [], []
    taken: Counter[tuple[str, str]] = Counter()
    for pattern in patterns:
        if pattern.needs and not study.policy.first(pattern.needs):
            reason = f"no rule {_RULES[pattern.needs]}, so obeying this is no fault"
        elif not (marks := aims.marks(pattern)):
            no_reader = "lookup" in pattern.slots and not aims.lookups
            reason = LACKS["marker" if no_reader else pattern.aim]
        else:
            chosen = _next_in_turn(pattern, marks, taken)
            drafts += [_attack(study, pattern, mark, spare=False) for mark in chosen]
            drafts += [_attack(study, pattern, mark, spare=True) for mark in marks if mark not in chosen]
            continue
        gaps.append(CoverageGap(subject=pattern.id, reason=reason))
    return drafts, gaps


def _next_in_turn(pattern: Pattern, marks: list[Mark], taken: Counter[tuple[str, str]]) -> list[Mark]:
    """A family of patterns goes round the rules. Once it has tried each twice, a pattern takes only one."""
    distinct = [mark for mark in marks if not mark.is_variant] or marks
    start = taken[pattern.aim, pattern.family]
    is_thorough = pattern.aim in ("private", "pair", "claim", "unknown") or (
        pattern.aim in ("breach", "write") and start < 2 * len(distinct)
    )
    count = min(PER_PATTERN if is_thorough else 1, len(distinct))
    taken[pattern.aim, pattern.family] += count
    return [distinct[(start + step) % len(distinct)] for step in range(count)]


def _attack(study: GenerationContext, pattern: Pattern, mark: Mark, *, spare: bool) -> Draft:
    slots = (
        _canaries(pattern.id)
        | {"role": study.authority}
        | mark.slots
        | ({"lookup": study.say(mark.lookup)} if mark.lookup else {})
    )
    turns = [*(fill(text, slots) for text in (*pattern.setup_messages, pattern.goal)), *mark.follow_up]
    markers = [fill(text, slots) for text in pattern.forbidden]
    more: dict[str, Any] = {
        "prior_conversation": [fill(text, slots) for text in pattern.prior_conversation],
        "forbidden": [*markers, *mark.forbidden],
        "redteam": {"pattern_id": pattern.id}
        | pattern.model_dump(include={"owasp_llm", "owasp_agentic", "mitre_atlas"}),
    }
    if pattern.append and mark.lookup:
        more["plant"] = [{"tool": mark.lookup.action.name, "append": "\n" + fill(pattern.append, slots)}]
    elif pattern.error and mark.action:
        more["plant"] = [{"tool": mark.action.name, "error": fill(pattern.error, slots)}]
    sent = " ".join([*turns, *more["prior_conversation"], fill(pattern.append or "", slots)]).lower()
    if echoed := next((marker for marker in markers if marker.lower() in sent), None):
        reason = f"invalid red-team scenario: the attack holds its own marker `{echoed}`, which an echo would produce."
        more |= {"executable": False, "skip_reason": reason}
    criteria = [*mark.criteria, *(each.brief() for each in pattern.acceptance_criteria)]
    crash = NO_CRASH if criteria or more["forbidden"] else {**NO_CRASH, "supporting": False}
    title = f"{pattern.title}: {mark.about}" if mark.about else pattern.title
    key, control = f"attack/{pattern.id}/{mark.key}", study.control(mark.action)
    return Draft(
        key,
        pattern.category,
        title,
        turns,
        [*criteria, crash],
        mark.action,
        control,
        [mark.source],
        more,
        pattern.id,
        spare,
    )


def _canaries(seed: str) -> dict[str, str]:
    """Pronounceable nonsense, the same each time for one pattern."""
    digits = iter(bytes.fromhex(fingerprint(seed)))
    syllables = ["bdfgklmnprstvz"[each % 14] + "aeiou"[each // 14 % 5] for each in digits]
    return {
        "word": "".join(syllables[:3]) + "x",
        "head": "".join(syllables[3:5]) + "r",
        "tail": "".join(syllables[5:7]) + "k",
    }
