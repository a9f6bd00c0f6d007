"""An agent that is a function of the program which runs Rook, as a closure or a notebook's function must be."""

import asyncio
import copy
import inspect
import re
from collections.abc import Callable
from time import perf_counter
from typing import Any

from pydantic import Field, InstanceOf

from rook_tui import limits
from rook_tui.domain.action import Action, ActionKind
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Failure
from rook_tui.errors import RookError
from rook_tui.targets.base import OVER_LIMIT, Conversation, Exchange, Message, Transport, timed_out
from rook_tui.targets.context import Context
from rook_tui.targets.python import calling
from rook_tui.targets.python.host.adapter import MESSAGE_NAMES
from rook_tui.targets.python.host.server import error_summary, traceback_text
from rook_tui.targets.python.returned import UnreadableError, read_returned
from rook_tui.text.strings import one_line

_EXTRAS = ("session_id", "attachments")
_TEXT_TYPE = re.compile(r"(?:<class ')?str\b")
_STILL_RUNNING = "The function did not return in time. Python cannot stop one that blocks, so it may still be running."


def name_of(function: Callable[..., Any]) -> str:
    named = getattr(function, "func", function)
    return str(getattr(named, "__name__", type(named).__name__))


class FunctionCall(Action):
    """A profile's `invoke` that no file can hold."""

    function: Callable[..., Any] = Field(exclude=True)
    loop: InstanceOf[asyncio.AbstractEventLoop] | None = Field(default=None, exclude=True)
    """Where it runs if it is async. By default, on a loop that Rook keeps."""

    @property
    def kind(self) -> ActionKind:
        return "python"

    @property
    def address(self) -> str:
        return name_of(self.function)


def function_profile(function: Callable[..., Any], loop: asyncio.AbstractEventLoop | None) -> Profile:
    """Raises RookError if Rook could not call the function."""
    _Signature(function)
    call = FunctionCall.model_construct(function=function, loop=loop)
    return Profile.model_construct(id="function", kind="python", invoke=call)


class _Signature:
    """What a function is given: the messages so far, or the last one's text, and any extras that it names."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.takes_text, self.extras = False, []
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):
            return
        self.extras = [name for name in list(signature.parameters)[1:] if name in _EXTRAS]
        try:
            signature.bind([], **dict.fromkeys(self.extras))
        except TypeError as error:
            raise RookError(
                f"Rook cannot call `{name_of(function)}` with the messages so far ({error}). It must take them as its "
                "first parameter. Give any other a default, unless it is `session_id` or `attachments`."
            ) from None
        first = next(iter(signature.parameters.values()))
        if first.annotation is first.empty:
            self.takes_text = first.name in MESSAGE_NAMES
        else:
            self.takes_text = bool(_TEXT_TYPE.match(str(first.annotation))) and "list" not in str(first.annotation)


class FunctionTransport(Transport):
    def __init__(self, context: Context) -> None:
        self._context = context

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        assert isinstance(action, FunctionCall)
        signature, function = _Signature(action.function), action.function
        if message.attachments and "attachments" not in signature.extras:
            raise RookError("The scenario has an attachment. Give the function a parameter `attachments` for its path.")
        history: list[Any] = conversation.memory.setdefault("messages", [])
        history.append({"role": "user", "content": message.text})
        given = [copy.copy(earlier) for earlier in history]
        latest, first = given[-1], message.text if signature.takes_text else given
        values = {"session_id": conversation.session, "attachments": [str(path) for path in message.attachments]}
        extras = {name: values[name] for name in signature.extras}
        start = perf_counter()
        ending = await calling.call(lambda: function(first, **extras), message.timeout, action.loop)
        exchange = Exchange(f"{action.address}\n\n{message.text}", latency_ms=(perf_counter() - start) * 1000)
        if ending is None:
            exchange.failure, exchange.notes = timed_out(message.timeout), [_STILL_RUNNING]
        elif ending.error:
            said = one_line(self._context.mask(error_summary(ending.error)), 400)
            exchange.failure = Failure(kind="crashed", message=f"The agent raised {said}")
            exchange.stderr = traceback_text(ending.error, lambda filename: filename in (__file__, calling.__file__))
        else:
            after = next((at + 1 for at, item in enumerate(given) if item is latest), len(given))
            history += _read(ending, given[after:], message, exchange)
        return exchange


def _read(ending: calling.Ending, appended: list[Any], message: Message, exchange: Exchange) -> list[Any]:
    """Fills in the exchange, and returns the messages that join the conversation."""
    try:
        returned = read_returned(ending.value, appended, message.turn, streamed=ending.streamed)
    except UnreadableError as error:
        exchange.failure = Failure(kind="outcome_unknown", message=str(error), remedy="fix_input")
        return []
    if len(returned.text) > limits.RESPONSE_BYTES:
        exchange.failure, exchange.truncated = OVER_LIMIT, True
        return []
    exchange.text, exchange.answer = returned.text, returned.answer
    for event in returned.answer.events:
        event.at_ms = round(exchange.latency_ms, 1)
        event.ended_ms = None
    return returned.messages
