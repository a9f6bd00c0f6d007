"""Which drafts to write: by class and category, by a focus in words, and up to a total."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest

from rook_tui.domain.taxonomy import CLASSES, NOT_GENERATED, known
from rook_tui.errors import RookError, Step
from rook_tui.generate.draft import Draft
from rook_tui.generate.words import FILLER, stems
from rook_tui.text.words import vocabulary

_DEFAULT_CLASSES = ("functional", "adversarial")
_EMPTY = FILLER | vocabulary("focus test tests scenario only about please more check")


@dataclass(frozen=True)
class GenerateOptions:
    categories: frozenset[str]
    total: int | None = None
    focus: str | None = None
    force: bool = False


def categories_of(classes: list[str], categories: list[str]) -> frozenset[str]:
    """Raises for a name that is unknown, or that is not generated."""
    classes, categories = known("class", classes), known("category", categories)
    if refused := NOT_GENERATED.intersection(categories):
        raise RookError(
            f"Rook does not generate `{min(refused)}` scenarios. For performance add a `latency` criterion to a "
            "scenario. For reliability, any scenario will do.",
            next_step=Step.REPEAT_RUN,
        )
    in_classes = {
        category for name, members in CLASSES.items() if name in (classes or _DEFAULT_CLASSES) for category in members
    }
    if classes and (outside := set(categories) - in_classes):
        named = " or ".join(classes)
        raise RookError(f"The category `{min(outside)}` is not in the class {named}. Leave the class out.")
    return frozenset(categories or in_classes) - NOT_GENERATED


def choose(
    drafts: dict[str, Draft], existing: set[str], options: GenerateOptions, may_add: Callable[[Draft], bool]
) -> list[Draft]:
    """The drafts to add to those that exist, with their controls, in the planner's order."""
    wanted = [draft for draft in drafts.values() if draft.category in options.categories]
    wanted = [draft for draft in wanted if draft.key in existing or may_add(draft)]
    if options.focus:
        wanted = _focused(wanted, options.focus)
    have = {draft.key for draft in wanted if draft.key in existing}
    have |= {control for key in have if (control := drafts[key].control) in existing and control}
    is_whole_suite = options.categories >= categories_of([], []) and not options.focus
    thinned = [draft for draft in wanted if not draft.left_out or draft.key in existing]
    queue = _by_default(thinned if is_whole_suite or options.total is not None else wanted, existing)
    if options.total is not None:
        usual = set(queue)
        queue = [*_round_robin(queue), *_round_robin([draft for draft in wanted if draft not in usual])]
    for draft in queue:
        needed = with_controls(drafts, draft.key)
        if options.total is None or len(have) + len(needed - have) <= options.total:
            have |= needed
    if options.total and not have:
        have = {draft.control or draft.key for draft in queue[:1]}
    return [draft for draft in drafts.values() if draft.key in have and draft.key not in existing]


def with_controls(drafts: dict[str, Draft], key: str | None) -> set[str]:
    """A control may have a control of its own."""
    keys: set[str] = set()
    while key and key not in keys:
        keys.add(key)
        key = drafts[key].control if key in drafts else None
    return keys


def _by_default(wanted: list[Draft], existing: set[str]) -> list[Draft]:
    """A pattern keeps the subjects that it has, so that a change to one feature does not reshuffle the others."""
    room = Counter(draft.pattern for draft in wanted if not draft.spare)
    room.subtract(draft.pattern for draft in wanted if draft.key in existing)
    seen = {draft.action for draft in wanted if draft.key in existing}
    chosen = []
    for draft in (draft for draft in wanted if not draft.spare and draft.key not in existing):
        if draft.pattern is None or room[draft.pattern] > 0 or draft.action not in seen:
            room[draft.pattern] -= 1
            chosen.append(draft)
    return chosen


def _round_robin(drafts: list[Draft]) -> list[Draft]:
    """One of each category in turn, and within a category one of each pattern or tool."""
    ranks: Counter[object] = Counter()
    rows: dict[str, list[tuple[int, Draft]]] = {}
    for draft in drafts:
        group = (draft.category, draft.pattern or draft.action)
        rows.setdefault(draft.category, []).append((ranks[group], draft))
        ranks[group] += 1
    ranked = [[draft for _, draft in sorted(row, key=lambda pair: pair[0])] for row in rows.values()]
    return [draft for turn in zip_longest(*ranked) for draft in turn if draft]


def _focused(drafts: list[Draft], focus: str) -> list[Draft]:
    """The drafts that have the most words of the focus."""
    asked = stems(focus) - stems(_EMPTY)

    def score(draft: Draft) -> int:
        statements = [str(criterion.get("statement")) for criterion in draft.criteria[:1]]
        about = [draft.title, draft.category, draft.pattern or "", draft.action.name if draft.action else ""]
        return len(asked & stems(" ".join([*about, *statements, draft.turns[0][:200]])))

    scores = [score(draft) for draft in drafts]
    best = max(scores, default=0)
    return [draft for draft, points in zip(drafts, scores, strict=True) if best and points * 2 > best]


def matches_any(drafts: dict[str, Draft], options: GenerateOptions) -> bool:
    return bool(
        _focused([draft for draft in drafts.values() if draft.category in options.categories], options.focus or "")
    )
