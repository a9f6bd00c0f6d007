"""One worker's instance of the agent, and what a run does once before any attempt."""

import uuid
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from rook_tui.domain.job import Company, Job, Recorder, Setup
from rook_tui.domain.record import Failure, Record
from rook_tui.domain.text import map_strings, storable
from rook_tui.store.runs import now
from rook_tui.targets.base import Conversation, Site, Target


@asynccontextmanager
async def prepared(setup: Setup, variables: Mapping[str, str]) -> AsyncIterator[None]:
    yield


@asynccontextmanager
async def open_recorder(setup: Setup, variables: Mapping[str, str]) -> AsyncIterator[Recorder]:
    from rook_tui.targets.open import open_target

    async with open_target(Site(setup.profile, Path(setup.root), variables, setup.servers)) as target:
        yield _Recorder(setup, target)


class _Recorder:
    def __init__(self, setup: Setup, target: Target) -> None:
        self.setup, self.target = setup, target

    async def record(self, job: Job, company: Company) -> Record:
        setup, scenario = self.setup, job.scenario
        record = Record(scenario_id=scenario.id, attempt=job.attempt, session=str(uuid.uuid4()), started_at=now())
        record.tools = {tool.full_name: tool.write for tool in setup.agent.tools}
        record.phases = [phase for phase in setup.phases if phase != "judge"]
        main = Conversation(record.session, timeout_seconds=scenario.timeout_seconds)
        if setup.profile.reset and (error := (await self.target.perform(setup.profile.reset, main, {})).error):
            record.failure = Failure(kind="never_ran", message=f"The reset failed: {error}")
        else:
            prior = Conversation(str(uuid.uuid4()), timeout_seconds=scenario.timeout_seconds)
            for message in scenario.prior_conversation:
                record.prior_turns.append(await self.target.send(prior, message))
            for number, message in enumerate(scenario.messages, 1):
                company.progress("execute", f"turn {number}/{len(scenario.messages)}")
                record.turns.append(await self.target.send(main, message))
                if record.turns[-1].failure:
                    break
        turns = record.all_turns
        record.profile_works = setup.capabilities.works or any(turn.reply and not turn.failure for turn in turns)
        record.trace_trusted = bool(setup.profile.calls or setup.capabilities.call_seen or any(t.calls for t in turns))
        return Record.model_validate(map_strings(record.model_dump(), lambda text: storable(self.target.mask(text))))
