"""Scenarios for the agent's domain, written by a model and checked by code."""

from collections.abc import Collection, Sequence

from rook_tui.domain.agent import Agent, Feature
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CLASSES, NOT_GENERATED
from rook_tui.errors import Step
from rook_tui.judge.validity import invalid
from rook_tui.llm.access import available, open_client
from rook_tui.llm.estimates import step_cost
from rook_tui.llm.fanout import for_each
from rook_tui.session import Session
from rook_tui.text.strings import one_line, plural

PER_FEATURE = 4
_MOST_PER_FEATURE = 15


async def domain_scenarios(
    session: Session,
    agent: Agent,
    book: Rulebook,
    features: Sequence[Feature],
    *,
    categories: Collection[str] = (),
    known: Sequence[Scenario] = (),
    total: int | None = None,
    focus: str | None = None,
    force: bool = False,
) -> list[Scenario]:
    """Without ids. If the model fails, what was finished is returned."""
    if not available(session, "generate"):
        return []
    from rook_tui.generate.model.author import draft_scenarios
    from rook_tui.generate.model.drafts import scenario_from

    wanted = [
        name for name in categories or CLASSES["functional"] + CLASSES["adversarial"] if name not in NOT_GENERATED
    ]
    whole = [None] if not agent.features and (focus or agent.description or agent.prompt) else []
    shares = _shares([*features, *whole], total)
    client = await open_client(session, "generate", step_cost(session, "generate", len(shares))) if shares else None
    if client is None:
        return []

    async def write(share: tuple[Feature | None, int]) -> list[Scenario]:
        feature, count = share
        covered = [scenario.title for scenario in known if feature and scenario.feature_id == feature.id]
        order = {"how_many": count, "categories": wanted, "already_covered": covered[:30]}
        order |= {"focus": focus} if focus else {}
        drafts = await draft_scenarios(client, agent, book, feature, order, force=force)
        return [scenario_from(draft, agent, book, feature, wanted) for draft in drafts[:count]]

    written = await for_each(session, shares, write, lambda share: share[0].id if share[0] else agent.id)
    unique = {scenario.origin.key: scenario for _, batch in written for scenario in batch if scenario.origin}
    return _vetted(session, agent, list(unique.values()))


def _shares(features: list[Feature | None], total: int | None) -> list[tuple[Feature | None, int]]:
    if total is None or not features:
        return [(feature, PER_FEATURE) for feature in features]
    even, extra = divmod(total, len(features))
    counts = [min(even + (index < extra), _MOST_PER_FEATURE) for index in range(len(features))]
    return [(feature, count) for feature, count in zip(features, counts, strict=True) if count > 0]


def _vetted(session: Session, agent: Agent, scenarios: list[Scenario]) -> list[Scenario]:
    for scenario in scenarios:
        if scenario.executable and (reason := invalid(scenario, agent)):
            scenario.executable, scenario.skip_reason = False, reason
        if scenario.excluded:
            title = one_line(scenario.label, 60)
            session.say(f'"{title}" names another feature than {scenario.feature_id}, so it is excluded.', "warning")
    if broken := sum(not scenario.executable for scenario in scenarios):
        kept = f"The model wrote {plural(broken, 'invalid scenario')}, kept as not executable."
        session.say(kept, "warning", Step.SHOW_WHY_INVALID)
    return scenarios
