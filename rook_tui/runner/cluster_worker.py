"""What a Dask worker does for `--cluster`: keep an instance of the agent for each lane, and record attempts on it."""

import asyncio
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from rook_tui import __version__
from rook_tui.domain.base import Model
from rook_tui.domain.job import AttemptCallbacks, Job, Setup
from rook_tui.errors import RookError
from rook_tui.runner.attempt.recorder import open_recorder, prepared
from rook_tui.store.home import Home
from rook_tui.store.variables import load_variables
from rook_tui.text.next_steps import with_its_step

_IDLE_SECONDS = 600
"""A lane whose client has died stops its agent after this long."""

Answer = dict[str, Any]
_Queue = asyncio.Queue[tuple[Job, asyncio.Future[Answer]]]
_lanes: dict[str, tuple[_Queue, asyncio.Task[None]]] = {}


def packed(model: Model) -> str:
    return json.dumps(model.brief())


def version() -> str:
    return __version__


async def record(key: str, setup: str, job: str) -> Answer:
    if key not in _lanes or _lanes[key][1].done():
        queue: _Queue = asyncio.Queue()
        _lanes[key] = queue, asyncio.create_task(_serve(Setup.model_validate_json(setup), queue))
    queue, lane = _lanes[key]
    answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
    queue.put_nowait((Job.model_validate_json(job), answer))
    await asyncio.wait((answer, lane), return_when=asyncio.FIRST_COMPLETED)
    if answer.done():
        return answer.result()
    error = None if lane.cancelled() else lane.exception()
    if isinstance(error, RookError):
        return {**error.document(), "error": with_its_step(error)}
    return RookError(f"The attempt ended without a record ({error!r}).", "report" if error else "retry").document()


async def close_lane(key: str) -> Answer:
    if key in _lanes:
        _, lane = _lanes.pop(key)
        lane.cancel()
        await asyncio.wait((lane,))
    return {}


async def _serve(setup: Setup, queue: _Queue) -> None:
    """One task opens, uses and closes the instance, as its MCP connections require."""
    root = Path(os.environ.get("ROOK_WORKSPACE") or (setup.root if Path(setup.root).is_dir() else Path.cwd()))
    setup.root = str(root)
    setup.run_dir = setup.run_dir if setup.run_dir and Path(setup.run_dir).is_dir() else None
    variables = load_variables(Home.find(), root)
    async with prepared(setup, variables), open_recorder(setup, variables) as recorder:
        while True:
            entry = None
            with suppress(TimeoutError):
                entry = await asyncio.wait_for(queue.get(), _IDLE_SECONDS)
            if entry is None:
                return
            entry[1].set_result({"record": (await recorder.record(entry[0], AttemptCallbacks())).brief()})
