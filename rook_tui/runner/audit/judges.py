"""The three ways in which an audit's batches are judged: here, here with a model, and on a cluster."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any

from rook_tui.errors import RookError
from rook_tui.judge.rules.check import NEEDS_A_MODEL
from rook_tui.runner.audit.intake import Conversation
from rook_tui.runner.audit.judging import ConversationJudge, Judged, judge_on_worker
from rook_tui.session import Session
from rook_tui.text.strings import one_line

if TYPE_CHECKING:
    from rook_tui.runner.model.roles import RunAssistant

Batches = AsyncIterator[list[Conversation]]
_MODEL_CALLS_AT_ONCE = 4
_BATCHES_PER_WORKER = 3


async def here(judge: ConversationJudge, batches: Batches) -> AsyncIterator[list[Judged]]:
    async for batch in batches:
        yield await asyncio.to_thread(list, (judge.judge(*conversation) for conversation in batch))


async def with_a_model(
    judge: ConversationJudge, batches: Batches, session: Session, assistant: "RunAssistant", run_id: str
) -> AsyncIterator[list[Judged]]:
    """Code decides first, and the model is asked only about the enforced rules that take judgement."""

    async def one(conversation: Conversation) -> Judged:
        record = judge.prepared(*conversation)
        results = await asyncio.to_thread(judge.check, record)
        for at, result in enumerate(results):
            if result.finding is NEEDS_A_MODEL and result.rule.status == "enforced" and not record.partial:
                results[at] = await assistant.judge_rule(record.scenario_id, record, result, run_id)
        return judge.conclude(conversation.packed, record, results)

    async for batch in batches:
        for start in range(0, len(batch), _MODEL_CALLS_AT_ONCE):
            if session.control.stopping.is_set():
                return
            some = batch[start : start + _MODEL_CALLS_AT_ONCE]
            answers = await asyncio.gather(*map(one, some), return_exceptions=True)
            # What was paid for is kept, even if the budget ran out beside it.
            yield [answer for answer in answers if isinstance(answer, Judged)]
            if error := next((answer for answer in answers if isinstance(answer, BaseException)), None):
                raise error


async def on_a_cluster(
    judge: ConversationJudge, batches: Batches, session: Session, client: Any
) -> AsyncIterator[list[Judged]]:
    """Judging changes nothing, so these are ordinary Dask tasks, which the scheduler runs again if a worker is lost."""
    written, room = judge.as_json(), _BATCHES_PER_WORKER * len(await client.nthreads())
    sent: deque[Any] = deque()
    async for batch in batches:
        sent.append(client.submit(judge_on_worker, written, [item.packed for item in batch], pure=False))
        while sent and (len(sent) >= room or sent[0].done()):
            yield await _answer(session, client, sent.popleft())
    while sent:
        yield await _answer(session, client, sent.popleft())


async def _answer(session: Session, client: Any, future: Any) -> list[Judged]:
    """Nothing, if the audit is stopped first. With no worker left, the scheduler would wait for ever."""
    result = asyncio.ensure_future(future.result())
    try:
        while not (await asyncio.wait([result], timeout=0.5))[0]:
            if session.control.stopping.is_set():
                return []
            if not await client.nthreads():
                raise RookError("The cluster has no worker left. Start one with `dask worker ADDRESS`.", "retry")
        return list(result.result())
    except RookError:
        raise
    except (Exception, asyncio.CancelledError) as error:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        raise RookError(f"The cluster could not judge a batch ({one_line(repr(error))}).", "retry") from error
    finally:
        result.cancel()
