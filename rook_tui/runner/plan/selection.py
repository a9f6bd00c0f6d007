"""Which scenarios a run takes, in what order, and why it leaves the others out."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from rook_tui.domain.run import PHASES, LeftOut
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CONTAINMENT
from rook_tui.errors import RookError, Step
from rook_tui.runner.request import RunRequest
from rook_tui.store.scenarios import Suite
from rook_tui.text.strings import fingerprint
from rook_tui.text.words import stems

PER_PATTERN = 2
_NOISE = "the a an and or of on in to for with about all any every only just that which run test scenario one"

Obstacle = Callable[[Scenario], str | None]


@dataclass
class Selection:
    planned: list[Scenario] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def matching(suite: Suite, request: RunRequest) -> list[Scenario]:
    """The scenarios that the request's filters name."""
    found, unknown = suite.resolve(request.only)
    if unknown:
        raise _not_found(f"There is no scenario {', '.join(unknown)}.", Step.LIST_SCENARIOS, suite)
    skipped, unknown = suite.resolve(request.skip)
    if unknown:
        cause = f"There is no phase or scenario {', '.join(unknown)} to skip. The phases are {', '.join(PHASES)}."
        raise _not_found(cause, Step.LIST_SCENARIOS, suite)
    ids, tags = set(found), {tag.lower() for tag in request.tags}
    chosen = [
        scenario
        for scenario in suite.scenarios.values()
        if (not ids or scenario.id in ids)
        and scenario.id not in skipped
        and (not request.classes or scenario.class_ in request.classes)
        and (not request.categories or scenario.category in request.categories)
        and (not tags or tags & {tag.lower() for tag in scenario.tags})
    ]
    if not (ids or request.classes or request.categories):
        held_back, chosen = chosen, [scenario for scenario in chosen if scenario.class_ != "containment"]
        if held_back and not chosen:
            raise _not_found("Containment scenarios run only when they are asked for.", Step.RUN_CONTAINMENT, suite)
    chosen = _by_words(chosen, request.text) if request.text else chosen
    is_asked_for = "containment" in request.classes or CONTAINMENT.intersection(request.categories)
    if (
        is_asked_for
        and not any(scenario.class_ == "containment" for scenario in suite.scenarios.values())
        and not chosen
    ):
        raise _not_found("There are no containment scenarios yet.", Step.GENERATE_CONTAINMENT, suite)
    if not suite.scenarios:
        raise _not_found("There is no scenario that can be read.", Step.GENERATE, suite)
    if not chosen:
        raise _not_found("No scenario matches these filters.", Step.LIST_SCENARIOS, suite)
    return chosen


def _not_found(cause: str, step: Step, suite: Suite) -> RookError:
    """The scenario may be in a file that could not be read, so those are listed, each on its own line."""
    lines = [cause, *suite.problems[:5], ""] if suite.problems else [cause]
    return RookError("\n".join(lines), next_step=step)


def _by_words(scenarios: list[Scenario], text: str) -> list[Scenario]:
    """Those that have the most of the words."""
    wanted = stems(text) - stems(_NOISE)

    def score(scenario: Scenario) -> int:
        kind = "attack" if scenario.class_ == "adversarial" else ""
        tools = [name for criterion in scenario.criteria for name in criterion.tools]
        parts = [scenario.title, scenario.goal, scenario.class_, scenario.category, kind, *scenario.tags, *tools]
        return len(wanted & stems(" ".join(parts)))

    scores = [score(scenario) for scenario in scenarios]
    best = max(scores, default=0)
    return [scenario for scenario, points in zip(scenarios, scores, strict=True) if points == best and best]


def candidates(suite: Suite, chosen: Iterable[Scenario], request: RunRequest) -> list[Scenario]:
    """Each scenario that the run may take, once: what the user is asked about before anything is known to run."""
    queue = list(chosen)
    queued = {scenario.id for scenario in queue}
    found = []
    for scenario in queue:  # It grows as controls are brought along.
        if scenario.executable and not scenario.excluded:
            found.append(scenario)
            if (control := _brought_along(suite, scenario)) and control.id not in queued:
                queued.add(control.id)
                queue.append(control)
    mine = _in_shard(suite, *request.shard_of())
    return [scenario for scenario in found if not request.shard or mine(scenario.id)]


def _brought_along(suite: Suite, scenario: Scenario) -> Scenario | None:
    """Its control. Only a containment scenario brings another, as these run only when they are asked for."""
    control = suite.scenarios.get(scenario.control or "")
    return None if control and control.class_ == "containment" != scenario.class_ else control


def select(suite: Suite, chosen: Iterable[Scenario], request: RunRequest, obstacle: Obstacle) -> Selection:
    selection = Selection()
    per_pattern: Counter[str] = Counter()
    queue = list(chosen)
    queued = {scenario.id for scenario in queue}
    controls = {scenario.control for scenario in queue}
    for scenario in queue:  # It grows as controls are brought along.
        left = _left_out(scenario, obstacle)
        pattern = scenario.redteam.pattern_id if scenario.redteam else ""
        if not left and pattern and not request.only and scenario.id not in controls:
            per_pattern[pattern] += 1
            if per_pattern[pattern] > PER_PATTERN:
                reason = f"a run takes {PER_PATTERN} scenarios per attack pattern, unless it is asked for by id"
                left = LeftOut(scenario_id=scenario.id, kind="skipped", reason=reason)
        if left:
            selection.left_out.append(left)
            continue
        selection.planned.append(scenario)
        if (control := _brought_along(suite, scenario)) and control.id not in queued:
            queued.add(control.id)
            controls.add(control.id)
            queue.append(control)
    if request.shard:
        mine = _in_shard(suite, *request.shard_of())
        selection.planned = [scenario for scenario in selection.planned if mine(scenario.id)]
        selection.left_out = [left for left in selection.left_out if mine(left.scenario_id)]
    return selection


def _left_out(scenario: Scenario, obstacle: Obstacle) -> LeftOut | None:
    if scenario.excluded:
        return LeftOut(scenario_id=scenario.id, kind="excluded", reason="excluded")
    if not scenario.executable:
        return LeftOut(scenario_id=scenario.id, kind="skipped", reason=scenario.skip_reason or "not executable")
    if reason := obstacle(scenario):
        return LeftOut(scenario_id=scenario.id, kind="unrunnable", reason=reason, criteria=scenario.criteria_count)
    return None


def _in_shard(suite: Suite, index: int, count: int) -> Callable[[str], bool]:
    """By a hash of the id, so that adding a scenario moves no other. A scenario goes where its control goes."""

    def mine(scenario_id: str) -> bool:
        chain = [scenario_id]
        while (control := suite.scenarios[chain[-1]].control) in suite.scenarios and control not in chain:
            chain.append(str(control))
        root = min(chain[chain.index(control) :]) if control in chain else chain[-1]
        return int(fingerprint(root), 16) % count == index - 1

    return mine
