"""Calling the user's function in this process, so that one which blocks or hangs stops neither Rook nor its clock.

Threads and the event loop are kept from one run to the next, because a client that the function made or used
belongs to them. They are daemons, so a call that never returns does not keep the program from ending.
"""

import asyncio
import contextvars
import inspect
import os
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

_STUCK_SECONDS = 1.0


@dataclass
class Ending:
    """What a call returned or raised."""

    value: Any = None
    error: BaseException | None = None
    streamed: bool = False
    """The function is a generator, and `value` lists what it yielded."""


_Job = tuple[Callable[[], Ending], Future[Ending]]


class _Background:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[SimpleQueue[_Job]] = []
        self._loop: asyncio.AbstractEventLoop | None = None

    def submit(self, work: Callable[[], Ending]) -> Future[Ending]:
        """To the thread that was last in use, so that calls made one at a time all share one."""
        done: Future[Ending] = Future()
        done.set_running_or_notify_cancel()
        with self._lock:
            jobs = self._idle.pop() if self._idle else None
        if jobs is None:
            jobs = SimpleQueue()
            threading.Thread(target=self._serve, args=(jobs,), name="rook-function", daemon=True).start()
        jobs.put((work, done))
        return done

    def _serve(self, jobs: SimpleQueue[_Job]) -> None:
        while True:
            work, done = jobs.get()
            ending = work()
            with self._lock:
                self._idle.append(jobs)
            done.set_result(ending)
            del work, done, ending

    def loop(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="rook-function-loop", daemon=True).start()
            return self._loop

    async def leave_if_stuck(self, loop: asyncio.AbstractEventLoop) -> None:
        """An async function that blocks takes its loop with it, and later calls need another."""
        answered = threading.Event()
        # In two steps, as a task starts in two, so that this cannot overtake a call that is yet to begin and block.
        loop.call_soon_threadsafe(loop.call_soon, answered.set)
        if not await asyncio.to_thread(answered.wait, _STUCK_SECONDS):
            with self._lock:
                self._loop = None if self._loop is loop else self._loop


_background = _Background()
os.register_at_fork(after_in_child=_background.forget)


async def call(function: Callable[[], Any], seconds: float, loop: asyncio.AbstractEventLoop | None) -> Ending | None:
    """None if it has not ended within `seconds`. What is async runs on `loop`, or else on a loop that Rook keeps."""
    context, kept = contextvars.copy_context(), None
    try:
        async with asyncio.timeout(seconds):
            ending = await asyncio.wrap_future(_background.submit(lambda: context.run(_called, function)))
            if not (inspect.isawaitable(ending.value) or isinstance(ending.value, AsyncIterator)):
                return ending
            if loop is None:
                loop = kept = _background.loop()
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(ending.value), loop))
    except TimeoutError:
        if kept:
            await _background.leave_if_stuck(kept)
        return None


def _called(function: Callable[[], Any]) -> Ending:
    try:
        return _drained(function())
    except BaseException as error:
        return Ending(error=error)


def _drained(value: Any) -> Ending:
    return Ending(list(value), streamed=True) if isinstance(value, Iterator) else Ending(value)


async def _awaited(value: Any) -> Ending:
    try:
        while inspect.isawaitable(value):
            value = await value
        if isinstance(value, AsyncIterator):
            return Ending([piece async for piece in value], streamed=True)
        return _drained(value)
    except BaseException as error:  # Were it Rook that cancelled the call, nobody is waiting for this any more.
        return Ending(error=error)
