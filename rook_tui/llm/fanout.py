"""Several questions to one model, a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from rook_tui.errors import RookError
from rook_tui.llm.access import report
from rook_tui.llm.errors import UnusableError
from rook_tui.session import Session

T = TypeVar("T")
R = TypeVar("R")

_AT_ONCE = 3


async def for_each(
    session: Session, items: Sequence[T], ask: Callable[[T], Awaitable[R]], name: Callable[[T], str]
) -> list[tuple[T, R]]:
    """Those that got an answer, in order. The first goes alone, so that the rest read its prompt from the cache."""
    slots = asyncio.Semaphore(_AT_ONCE)

    async def one(item: T) -> tuple[T, R] | None:
        try:
            async with slots:
                return item, await ask(item)
        except UnusableError as error:
            session.say(f"{name(item)}: {error.message}", "warning")
        except RookError as error:
            report(session, error)
        return None

    first = [await one(item) for item in items[:1]]
    async with asyncio.TaskGroup() as group:
        rest = [group.create_task(one(item)) for item in items[1:]]
    return [answer for answer in (*first, *(task.result() for task in rest)) if answer]
