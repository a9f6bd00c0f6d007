"""An audit from its request to its results, and judging one again."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from rook_tui.domain.agent import Agent
from rook_tui.domain.audit import RECORDED
from rook_tui.domain.events import AuditProgressed, StepStarted, WorkspaceChanged
from rook_tui.domain.record import UNNAMED_TOOL
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.run import Halt, Run
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError, Step
from rook_tui.judge.tool_names import likeness
from rook_tui.llm.access import available, open_client
from rook_tui.llm.estimates import step_cost
from rook_tui.llm.offer import offer_model
from rook_tui.report.audits import finish_audit
from rook_tui.report.finishing import with_triage
from rook_tui.report.results import Results
from rook_tui.report.settling import with_settlement
from rook_tui.report.wording import id_list
from rook_tui.runner.audit import judges
from rook_tui.runner.audit.agent import agent_and_rules, agent_from_traces, agent_store
from rook_tui.runner.audit.intake import Conversation, Intake
from rook_tui.runner.audit.judging import ConversationJudge, Judged, judged
from rook_tui.runner.audit.masking import ConversationMasker
from rook_tui.runner.audit.survey import Survey
from rook_tui.runner.known_secrets import known_secrets
from rook_tui.runner.request import halt_for
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.audits import AuditStore, AuditWriter, unpacked_verdict
from rook_tui.store.recorded_files import Source
from rook_tui.store.runs import now
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import one_line, plural

T = TypeVar("T")

_BATCH = 64
_BATCH_BYTES = 1024 * 1024
_BATCH_SECONDS = 0.25
_READ = "collect"
"""An audit has been through this phase once all of its input is stored."""


@dataclass
class AuditRequest:
    sources: Sequence[Source] = ()
    name: str | None = None
    shard: tuple[int, int] | None = None
    """Part I of N."""
    cluster: str | None = None
    rows: bool = True
    """Whether the results must list every conversation and finding, which takes memory for each."""
    values: Sequence[Any] = ()
    """Conversations in memory, each being what a line of a file would hold. They come before those of `sources`."""
    judge_by: Callable[[Survey, Callable[[str], str]], tuple[Agent, Rulebook]] | None = None
    """With no agent yet, what makes one and its rules from the input and a mask. By default, both are saved."""
    rules: Sequence[Rule] = ()
    """With no agent yet, the rules that `judge_by` will give, since a value that one looks for must not be masked."""


class AuditResult(NamedTuple):
    agent_store: AgentStore
    results: Results


async def audit(session: Session, request: AuditRequest) -> AuditResult:
    store = agent_store(session)
    judge = ConversationJudge(*agent_and_rules(session, store)) if store.exists else None
    if judge and _judged_rules(judge):
        await offer_model(session)
    secrets = known_secrets(session.home, session.workspace.root)
    masker = ConversationMasker(secrets, judge.rules if judge else request.rules)
    intake = Intake(request.sources, request.values, masker, request.shard or (1, 1), session.control.stopping.is_set)
    with session.control.winding_down():
        await _in_a_thread(intake.require_a_conversation, lambda: session.emit(AuditProgressed("", share=intake.share)))
    async with _cluster(request) as client:
        folder = store.audits.new()
        run = Run(
            id=folder.id, kind="audit", agent_id=store.id, profile_id=RECORDED, started_at=now(), phases=["judge"]
        )
        run.name, run.shard = request.name, request.shard and "{}/{}".format(*request.shard)
        with folder.live(), folder.writing() as writer, session.control.winding_down():
            work = _Work(session, store, folder, run, writer, intake)
            conversations = intake.stored(writer)
            if judge is None or _wants_a_model(session, judge):
                # The agent is made from all of the input, and a model's cost depends on how much there is.
                await work.read_all(conversations)
                conversations = map(Conversation, folder.conversations())
            judge_by = request.judge_by or partial(agent_from_traces, session, store)
            judge = judge or ConversationJudge(*judge_by(intake.survey, masker.text))
            await work.judge_all(judge, conversations, client)
            return await work.finish(judge, request.rows)


async def judge_again(session: Session, store: AgentStore, folder: AuditStore, request: AuditRequest) -> AuditResult:
    """Apply today's rules to the conversations that it holds."""
    if folder.is_live():
        raise RookError(f"The audit {folder.id} is still going in another process. Stop it first, or wait.", "wait")
    run, judge = folder.load(), ConversationJudge(*agent_and_rules(session, store))
    run.finished_at, run.model_trouble, run.notes = None, None, []
    run.halted = None if _READ in run.phases else Halt(reason="The audit ended before it had read all of its input.")
    async with _cluster(request) as client:
        with folder.live(), folder.writing() as writer, session.control.winding_down():
            work = _Work(session, store, folder, run, writer, total=folder.count())
            await work.judge_all(judge, map(Conversation, folder.conversations()), client)
            return await work.finish(judge, request.rows)


async def _in_a_thread(work: Callable[[], T], meanwhile: Callable[[], None]) -> T:
    """Reading traces can take long between two conversations, and progress is still shown."""
    working = asyncio.ensure_future(asyncio.to_thread(work))
    while not (await asyncio.wait([working], timeout=2 * _BATCH_SECONDS))[0]:
        meanwhile()
    return working.result()


def _cluster(request: AuditRequest) -> AbstractAsyncContextManager[Any]:
    if request.cluster is None:
        return nullcontext()
    from rook_tui.runner.cluster import dask_client

    return dask_client(request.cluster)


def _judged_rules(judge: ConversationJudge) -> list[str]:
    return [rule.id for rule in judge.book.enforced if rule.judge]


def _wants_a_model(session: Session, judge: ConversationJudge) -> bool:
    return bool(_judged_rules(judge)) and available(session, "judge")


@dataclass
class _Work:
    session: Session
    store: AgentStore
    folder: AuditStore
    run: Run
    writer: AuditWriter
    intake: Intake | None = None
    total: int | None = None
    """How many conversations there are, once all are stored."""
    _counts: Counter[Status] = field(default_factory=Counter)
    _called: set[str] = field(default_factory=set)
    _told_at: float = 0

    async def read_all(self, conversations: Iterator[Conversation | None]) -> None:
        self.session.emit(StepStarted("audit", "reading the conversations"))
        async for _ in self._batches(conversations):
            self._tell()
        self.total = self.folder.count()

    async def judge_all(
        self, judge: ConversationJudge, conversations: Iterator[Conversation | None], client: Any
    ) -> None:
        self.run.agent_version = judge.agent.version
        self._note_intake()
        self.folder.save(self.run)
        self.writer.start_judging(judge.tools, judge.fails_when)
        self.folder.rules.save(Rulebook(rules=judge.book.with_built_in))
        self._tell()
        try:
            async for batch in await self._judging(judge, self._batches(conversations), client):
                await asyncio.to_thread(self._save, batch)
                self._tell()
        except RookError as error:
            self.run.halted = halt_for(error)

    async def _judging(
        self, judge: ConversationJudge, batches: judges.Batches, client: Any
    ) -> AsyncIterator[list[Judged]]:
        session, open_rules = self.session, _judged_rules(judge)
        cost = step_cost(session, "judge", len(open_rules) * (self.total or 0))
        if cost and not session.control.stopping.is_set() and (model := await open_client(session, "judge", cost)):
            from rook_tui.runner.model.roles import RunAssistant

            if client:
                session.say("The rules that take judgement go to a model from here, so the cluster is not used.")
            assistant = RunAssistant(session, judge.agent, Rulebook(), model, None)
            return judges.with_a_model(judge, batches, session, assistant, self.run.id)
        if open_rules:
            note = f"{plural(len(open_rules), 'rule takes', 'rules take')} judgement, and no model was in use"
            self.run.notes.append(with_step(f"{note}: {id_list(open_rules)}.", Step.LOG_IN))
        return judges.on_a_cluster(judge, batches, session, client) if client else judges.here(judge, batches)

    async def _batches(self, conversations: Iterator[Conversation | None]) -> judges.Batches:
        control, is_last = self.session.control, False
        while not (is_last or control.stopping.is_set()):
            if not control.unpaused.is_set():
                await asyncio.sleep(_BATCH_SECONDS)
                continue
            batch, is_last = await _in_a_thread(lambda: self._take(conversations), self._tell)
            yield batch

    def _take(self, conversations: Iterator[Conversation | None]) -> tuple[list[Conversation], bool]:
        """The next batch, and whether it is the last."""
        batch, size, until, is_last = [], 0, time.monotonic() + _BATCH_SECONDS, True
        for conversation in conversations:
            if conversation:
                batch.append(conversation)
                size += len(conversation.packed.data)
            if len(batch) >= _BATCH or size > _BATCH_BYTES or time.monotonic() > until:
                is_last = False
                break
        self.writer.commit()
        return batch, is_last

    def _save(self, batch: list[Judged]) -> None:
        if self.store.settlements.exist:
            batch = [self._settled(one) if one.status is Status.UNVERIFIED else one for one in batch]
        self.writer.set_verdicts((one.number, one.verdict) for one in batch)
        self.writer.commit()
        for one in batch:
            self._counts[one.status] += 1
            if len(self._called) < 1000:
                self._called |= one.called

    def _settled(self, one: Judged) -> Judged:
        verdict = unpacked_verdict(one.verdict)
        records = self.folder.records(verdict.scenario_id)
        return judged(one.number, with_settlement(self.store.settlements, verdict, records), one.called)

    def _tell(self, *, finished: bool = False) -> None:
        if not finished and time.monotonic() - self._told_at < _BATCH_SECONDS:
            return
        self._told_at, counts, intake = time.monotonic(), self._counts, self.intake
        share = counts.total() / self.total if self.total else intake.share if intake else None
        unreadable = intake.unreadable if intake else 0
        figures = (counts[Status.PASS], counts[Status.FAIL], counts[Status.UNVERIFIED], unreadable)
        self.session.emit(AuditProgressed(self.run.id, *figures, share, finished))

    def _note_intake(self) -> None:
        if self.intake:
            self.run.problems = self.intake.problems
            self.run.phases = [_READ, "judge"] if self.intake.is_read else ["judge"]

    async def finish(self, judge: ConversationJudge, rows: bool) -> AuditResult:
        run, intake = self.run, self.intake
        self._note_intake()
        if not run.halted and (_READ not in run.phases or self._counts.total() < self.folder.count()):
            run.halted = Halt(reason="The audit was stopped.")
        if trouble := self.session.trouble:
            run.model_trouble = halt_for(trouble)
        seen = self._called | (intake.survey.declared.keys() if intake else set())
        run.notes += [*_unknown_tools(judge, seen), *(intake.notes if intake else ())]
        run.finished_at = now()
        results = await asyncio.to_thread(finish_audit, self.store, self.folder, run, rows=rows)
        self.folder.save(run)
        self._tell(finished=True)
        self.session.emit(WorkspaceChanged())
        return AuditResult(self.store, with_triage(self.store, results))


def _unknown_tools(judge: ConversationJudge, seen: set[str]) -> list[str]:
    known = tuple(judge.tools)
    unknown = [
        one_line(name, 60)
        for name in sorted(seen - {UNNAMED_TOOL})
        if not any(likeness(name, tool, known) in ("same", "respelled") for tool in known)
    ]
    if not unknown:
        return []
    return [
        f"The conversations have {plural(len(unknown), 'tool')} that `{judge.agent.id}` lacks: {id_list(unknown)}. "
        "No rule can name such a tool, and Rook does not know whether it writes, until it is in agent.yaml."
    ]
