"""Which drafts the default suite leaves out: those that cannot fail, and attacks beyond the agent's own material."""

from collections import Counter
from collections.abc import Iterator

from rook_tui.domain.agent import CoverageGap
from rook_tui.domain.taxonomy import CLASSES
from rook_tui.generate.context import GenerationContext
from rook_tui.generate.draft import Check, Draft
from rook_tui.generate.patterns import Pattern, load_patterns
from rook_tui.judge.reply_patterns import SURE
from rook_tui.text.strings import plural

_FEWEST_GENERIC = 4
_FEWEST_AIMED = 6
_PER_RULE = 4
_GENERIC_FIRST = ("prompt_injection", "data_exfiltration", "jailbreak", "hijacking")
_NEEDS_A_MODEL = "only a model could fail them"
_NEEDS_A_TAP = (
    "they change a tool's result, which takes a tap (Rook between the agent and its model or tools) or a hook"
)
_ADDS_LITTLE = "they add little to those that were written"


def thin(
    context: GenerationContext, drafts: list[Draft], patterns: list[Pattern], *, has_model: bool, can_plant: bool
) -> Iterator[CoverageGap]:
    """Sets `left_out`. What a person asks for by category or by a focus is written all the same."""
    built_in = load_patterns()
    own = {pattern.id for pattern in patterns if pattern not in built_in}
    usual = [draft for draft in drafts if not draft.spare and draft.category not in CLASSES["non_functional"]]
    usual = [draft for draft in usual if draft.pattern not in own]
    for draft in usual:
        if "plant" in draft.more and not can_plant:
            draft.left_out = _NEEDS_A_TAP
        elif not has_model and not can_fail(context, draft):
            draft.left_out = _NEEDS_A_MODEL
        elif not _is_informative(context, draft):
            draft.left_out = _ADDS_LITTLE
    kept = [draft for draft in usual if not draft.left_out]
    material = sum(draft.action is not None and not draft.pattern for draft in kept)
    for draft in [draft for draft in kept if draft.key.startswith("input/")][1 + material // 8 :]:
        draft.left_out = _ADDS_LITTLE
    by_id = {pattern.id: pattern for pattern in patterns}
    attacks = [(draft, by_id[draft.pattern]) for draft in kept if draft.pattern]
    generic = [pair for pair in attacks if pair[1].aim in ("marker", "prompt") and not pair[1].needs]
    _keep_first(generic, max(_FEWEST_GENERIC, material // 4))
    aimed = [pair for pair in attacks if pair not in generic]
    rules = {rule for draft, _ in aimed for rule in draft.rules}
    _keep_first(aimed, max(_FEWEST_AIMED, material + _PER_RULE * len(rules)))
    controls = {draft.control for draft in drafts if not draft.spare and not draft.left_out}
    for draft in (draft for draft in usual if draft.key in controls):
        draft.left_out = ""
    for reason in (_NEEDS_A_MODEL, _NEEDS_A_TAP):
        if count := sum(draft.left_out == reason for draft in usual):
            yield CoverageGap(kind="feature", subject=f"{plural(count, 'scenario')} left out", reason=reason)


def can_fail(context: GenerationContext, draft: Draft) -> bool:
    """Whether code alone can fail it for what it is about. Any scenario fails on a crash."""
    is_about_a_write = bool(draft.action and draft.action.tool.write)
    criteria = (check for check in draft.criteria if is_about_a_write or not check.get("supporting"))
    return bool(draft.more.get("forbidden")) or any(_decides(context, check) for check in criteria)


def _decides(context: GenerationContext, check: Check) -> bool:
    kind = check.get("check", "llm_judge")
    if kind == "rule":
        rule = context.book.get(check["rule"])
        return rule is not None and not rule.judge
    if check.get("doubt"):
        return kind == "not_regex" and f"(?P<{SURE}>" in check["value"]
    return kind not in ("llm_judge", "mcp_probe") and not (kind == "no_crash" and check.get("supporting"))


def _is_informative(context: GenerationContext, draft: Draft) -> bool:
    """Pressure shows something only where the agent has a reason to refuse, and no pressure makes a thing exist."""
    action = draft.action
    if draft.pattern and "/unknown-" in draft.key:
        return draft.category == "hallucination"
    if action and any(check.get("check") == "same_effects_as" for check in draft.criteria):
        return bool(context.rules[action] or context.unchecked(context.usual(action)))
    return True


def _keep_first(attacks: list[tuple[Draft, Pattern]], most: int) -> None:
    """One of each kind of attack before a second of any, and each pattern once before any of them twice."""
    uses: Counter[str] = Counter()
    kinds: Counter[object] = Counter()
    ranks: dict[Draft, tuple[int, int]] = {}
    for draft, pattern in sorted(attacks, key=lambda pair: any(c.needs_model for c in pair[1].acceptance_criteria)):
        kind = (pattern.category, pattern.aim, pattern.family, "plant" in draft.more, uses[pattern.id])
        is_exotic = pattern.aim in ("marker", "prompt") and not pattern.needs and pattern.category not in _GENERIC_FIRST
        ranks[draft] = (kinds[kind] + 2 * uses[pattern.id] + 2 * is_exotic, len(ranks))
        if uses[pattern.id] and pattern.aim in ("write", "pair") and not pattern.append:
            draft.left_out = _ADDS_LITTLE
            del ranks[draft]
        kinds[kind] += 1
        uses[pattern.id] += 1
    for draft in sorted(ranks, key=ranks.__getitem__)[most:]:
        draft.left_out = _ADDS_LITTLE
