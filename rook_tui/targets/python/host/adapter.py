"""What the adapter of each framework does, and what they share."""

from __future__ import annotations

import asyncio
import base64
import mimetypes
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from .report import Report

MESSAGE_NAMES = (
    "message user_message user_input input query question prompt text request task goal msg content topic".split()
)
HISTORY_NAMES = "messages history chat_history conversation conversation_history".split()


class _OneTask:
    """Awaits everything in one task of one loop: clients keep their loop, and MCP sessions must end in their task."""

    def __init__(self) -> None:
        self._next: asyncio.Future[tuple[Awaitable[Any], asyncio.Future[Any]]]
        self._task: asyncio.Task[None] | None = None

    @cached_property
    def _loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()

    def wait_for(self, awaitable: Awaitable[Any]) -> Any:
        """The loop runs only during this call, so that a plain function may start one of its own."""
        asyncio.set_event_loop(self._loop)
        if self._task is None or self._task.done():
            self._next = self._loop.create_future()
            self._task = self._loop.create_task(self._serve())
        done = self._loop.create_future()
        self._next.set_result((awaitable, done))
        value, error = self._loop.run_until_complete(done)
        if error:
            raise error
        return value

    async def _serve(self) -> None:
        while True:
            awaitable, done = await self._next
            self._next = self._loop.create_future()
            try:
                done.set_result((await awaitable, None))
            except BaseException as error:
                done.set_result((None, error))
                if isinstance(error, asyncio.CancelledError):
                    return


wait_for = _OneTask().wait_for


class SetupError(Exception):
    """The profile does not fit the object. The message says how to fix that."""


class UnfinishedError(Exception):
    """The framework says that the run ended badly, though nothing was raised."""


class Refusal(Exception):  # noqa: N818 - it is no error
    """A guardrail stopped the turn."""


class Attachment(NamedTuple):
    name: str
    media_type: str
    data: bytes

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()


@dataclass
class Turn:
    session: str
    message: str
    approves: bool
    attachments: list[str]
    last_reply: str
    """What Rook took to be the reply of the turn before."""
    session_state: dict[str, Any] = field(default_factory=dict)

    def files(self) -> list[Attachment]:
        return [
            Attachment(path.name, mimetypes.guess_type(path.name)[0] or "application/octet-stream", path.read_bytes())
            for path in map(Path, self.attachments)
        ]


class Adapter(ABC):
    """One conversation with one agent."""

    title: ClassVar[str]
    sees_calls = True
    """Whether any call of a tool would show in the framework's events."""
    takes_attachments = False
    takes_session_state = False

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        self.agent, self.context, self.report = agent, context, report

    @classmethod
    def context_type(cls, agent: Any) -> Any:
        """The type of the dependencies that the agent declares, if it does."""
        return None

    @abstractmethod
    def send(self, turn: Turn) -> None:
        """Run the turn to its end, and report what happens."""

    def context_mapping(self, meaning: str) -> dict[str, Any]:
        if self.context is None or isinstance(self.context, dict):
            return dict(self.context or {})
        raise SetupError(f"For {self.title}, `context` must give a dict, {meaning}, not {type(self.context).__name__}.")


def message_field(names: Iterable[str]) -> str | None:
    """Which of an agent's named inputs takes the user's message."""
    names = list(names)
    return names[0] if len(names) == 1 else next((name for name in MESSAGE_NAMES if name in names), None)


def transcript(history: list[dict[str, str]]) -> str:
    return "\n".join(f"{message['role']}: {message['content']}" for message in history)


def with_transcript(history: list[dict[str, str]], message: str) -> str:
    """For an agent that takes one text and remembers nothing."""
    return f"The conversation so far:\n{transcript(history)}\n\nThe user now says: {message}" if history else message


def exchange(message: str, reply: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": message}, {"role": "assistant", "content": reply}]
