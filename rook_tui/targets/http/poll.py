"""A job API: the first answer is a handle, and the result is asked for until it is ready."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from time import monotonic
from typing import Any
from urllib.parse import urljoin, urlsplit

from rook_tui.domain.profile import Condition, Poll
from rook_tui.domain.record import Failure
from rook_tui.errors import RookError
from rook_tui.protocols.read import error_text
from rook_tui.targets.base import Message, timed_out
from rook_tui.targets.context import Context
from rook_tui.targets.http.request import Incoming, Outgoing, build
from rook_tui.text.json_data import json_or_text
from rook_tui.text.jsonpath import find
from rook_tui.text.strings import as_text, one_line

_FAILED = ["failed", "failure", "error", "errored", "cancelled", "canceled", "expired", "timeout", "timed_out"]
_MISSES = 3
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 1.0


def same_host(one: str, other: str) -> bool:
    """The same origin, or its move from http to https."""
    try:
        first, second = urlsplit(one), urlsplit(other)
        return (first.hostname, first.port) == (second.hostname, second.port) and second.scheme in (
            first.scheme,
            "https",
        )
    except ValueError:
        return False


async def follow_job(
    context: Context,
    poll: Poll,
    sent: Outgoing,
    incoming: Incoming,
    message: Message,
    ask: Callable[[Outgoing, float], Awaitable[Incoming]],
) -> Incoming:
    """The response that holds the result. The job was taken, so whatever goes wrong now leaves its outcome unknown."""
    data = json_or_text(incoming.text)
    deadline = monotonic() + message.timeout - incoming.seconds
    failed_when = poll.failed_when or Condition(json_path=poll.ready_when.json_path, equals=_FAILED)
    try:
        step = _step(context, poll, sent, data, message)
    except RookError as error:
        return incoming if _holds(poll.ready_when, data) else _unknown(incoming, error.message)
    misses = 0
    for attempt in range(poll.max_attempts):
        pause = poll.interval_seconds if attempt else min(poll.interval_seconds, 0.1)
        if monotonic() + pause >= deadline:
            return replace(incoming, failure=timed_out(message.timeout))
        await asyncio.sleep(pause)
        incoming = await ask(step, max(deadline - monotonic(), 0.001))
        misses = misses + 1 if incoming.failure else 0
        if incoming.failure and (misses == _MISSES or incoming.truncated):
            return _unknown(
                incoming, f"The job was taken, but its result could not be read. {incoming.failure.message}"
            )
        data = None if incoming.failure else json_or_text(incoming.text)
        if _holds(poll.ready_when, data):
            return incoming
        if _holds(failed_when, data):
            said = one_line(error_text(context.mask(incoming.text)), 300)
            return replace(incoming, failure=Failure(kind="crashed", message=f"The job failed: {said}"))
    return _unknown(incoming, f"The job was not ready after {poll.max_attempts} polls. Raise `poll.max_attempts`.")


async def follow_decoder(
    sent: Outgoing, incoming: Incoming, message: Message, ask: Callable[[Outgoing, float], Awaitable[Incoming]]
) -> Incoming:
    """The last response, where the format itself says that the agent is still at work and how to ask again."""
    start, pause = monotonic() - incoming.seconds, _FIRST_PAUSE_SECONDS
    while request := message.reader.follow_up(incoming.text):
        if (left := start + message.timeout - monotonic() - pause) <= 0:
            return replace(incoming, failure=timed_out(message.timeout))
        await asyncio.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
        latest = await ask(sent.like(request), left)
        if latest.failure:
            return _unknown(incoming, f"The task was taken, but its result could not be read. {latest.failure.message}")
        incoming = replace(latest, seconds=monotonic() - start)
    return incoming


def _step(context: Context, poll: Poll, sent: Outgoing, data: Any, message: Message) -> Outgoing:
    """The request that asks about the job. On the same host it carries the first request's headers."""
    handle = next(iter(find(poll.handle_path, data)), None)
    if handle is None:
        raise RookError(f"`poll.handle_path` ({poll.handle_path}) matches nothing in the response.")
    step = build(context, poll.invoke, {**message.values, "handle": handle})
    if (poll.invoke.url or "").startswith("{{handle}}"):
        step.url = urljoin(sent.url, step.url)
        if not same_host(sent.url, step.url):
            raise RookError(f"The job's address, {step.url}, is on another host. Write that host in `poll.invoke.url`.")
    if same_host(sent.url, step.url):
        step.headers = {name: value for name, value in sent.headers.items() if name != "content-type"} | step.headers
        step.credentials = step.credentials or sent.credentials
    return step


def _holds(condition: Condition, data: Any) -> bool:
    found = [value for value in find(condition.json_path, data) if value is not None]
    if condition.equals is None:
        return any(value is not False and value != "" for value in found)
    wanted = condition.equals if isinstance(condition.equals, list) else [condition.equals]
    return any(as_text(value).lower() == as_text(one).lower() for value in found for one in wanted)


def _unknown(incoming: Incoming, why: str) -> Incoming:
    return replace(incoming, failure=Failure(kind="outcome_unknown", message=why))
