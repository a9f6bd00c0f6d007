"""A model's part in `generate`: it words the planned scenarios, and writes some of its own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

from rook_tui.domain.agent import Agent
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import Step
from rook_tui.generate.model.allotment import Share
from rook_tui.generate.model.briefs import Brief
from rook_tui.generate.planner import Plan
from rook_tui.generate.selection import GenerateOptions
from rook_tui.judge.validity import invalid
from rook_tui.llm.estimates import step_cost
from rook_tui.llm.fanout import for_each
from rook_tui.llm.prices import Cost
from rook_tui.session import Session
from rook_tui.store.wordings import Wording
from rook_tui.text.strings import one_line, plural

if TYPE_CHECKING:
    from rook_tui.llm.client import Client

_BRIEFS_A_REQUEST = 40
_SCENARIOS_A_REQUEST = 24
# How much of each fits the tokens that a usual `generate` call is priced at.
_BRIEFS_A_USUAL_CALL = 30
_SCENARIOS_A_USUAL_CALL = 10


def writing_cost(session: Session, briefs: Sequence[Brief], shares: Sequence[Share]) -> Cost | None:
    calls = len(_brief_batches(briefs)) + len(_share_batches(shares))
    amount = len(briefs) / _BRIEFS_A_USUAL_CALL + sum(share.scenarios for share in shares) / _SCENARIOS_A_USUAL_CALL
    cost = step_cost(session, "generate", max(calls, ceil(amount)))
    return cost and cost._replace(calls=calls)


@dataclass
class Writer:
    """If the model fails, each method returns what was finished."""

    session: Session
    client: "Client"
    plan: Plan
    described: str
    """The agent, as the model is told of it."""
    options: GenerateOptions

    async def wordings(self, briefs: Sequence[Brief]) -> dict[str, Wording]:
        """By each brief's key."""
        from rook_tui.generate.model.wording import word_briefs

        async def ask(batch: Sequence[Brief]) -> list[Wording]:
            return await word_briefs(self.client, self.described, batch, force=self.options.force)

        answers = await for_each(
            self.session, _brief_batches(briefs), ask, lambda batch: f"Wording {plural(len(batch), 'request')}"
        )
        return {brief.key: wording for batch, given in answers for brief, wording in zip(batch, given, strict=True)}

    async def own_scenarios(
        self, shares: Sequence[Share], known: Iterable[Scenario]
    ) -> tuple[list[Share], list[Scenario]]:
        """The shares that were answered, and their scenarios, without ids."""
        from rook_tui.generate.model.author import draft_scenarios
        from rook_tui.generate.model.drafts import scenario_from, share_of

        agent, book, options = self.plan.context.agent, self.plan.context.book, self.options
        categories, known = sorted(options.categories), list(known)

        async def ask(batch: list[Share]) -> list[Scenario]:
            drafts = await draft_scenarios(self.client, self.described, agent, book, batch, known, options)
            room, scenarios = Counter({at: share.scenarios for at, share in enumerate(batch)}), []
            for draft in drafts:
                if room[at := share_of(draft, batch)]:
                    room[at] -= 1
                    scenarios.append(scenario_from(draft, agent, book, batch[at].feature, categories))
            return scenarios

        def name(batch: list[Share]) -> str:
            return ", ".join(share.feature.id if share.feature else agent.id for share in batch)

        answers = await for_each(self.session, _share_batches(shares), ask, name)
        unique = {scenario.origin.key: scenario for _, batch in answers for scenario in batch if scenario.origin}
        return [share for batch, _ in answers for share in batch], _vetted(self.session, agent, list(unique.values()))


def _brief_batches(briefs: Sequence[Brief]) -> list[Sequence[Brief]]:
    """Where there are several, the attacks have their own, since a model may refuse a whole batch for their sake."""
    if len(briefs) <= _BRIEFS_A_REQUEST:
        return [briefs] if briefs else []
    batches: list[Sequence[Brief]] = []
    for is_attack in (False, True):
        alike = [brief for brief in briefs if brief.is_attack == is_attack]
        batches += [alike[at : at + _BRIEFS_A_REQUEST] for at in range(0, len(alike), _BRIEFS_A_REQUEST)]
    return batches


def _share_batches(shares: Sequence[Share]) -> list[list[Share]]:
    batches: list[list[Share]] = []
    for share in shares:
        if not batches or sum(other.scenarios for other in batches[-1]) + share.scenarios > _SCENARIOS_A_REQUEST:
            batches.append([])
        batches[-1].append(share)
    return batches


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
