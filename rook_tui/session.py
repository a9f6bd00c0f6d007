"""What every use case is given: where it works, how it reports, and whom it asks."""

import asyncio
import shlex
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rook_tui.domain.events import Level, Listener, Notice
from rook_tui.domain.options import Options
from rook_tui.domain.questions import Answer, Asker, Question
from rook_tui.errors import NextStep, RefusedError, RookError, Step
from rook_tui.store.home import Home
from rook_tui.store.runs import now
from rook_tui.store.workspace import Workspace
from rook_tui.text.strings import fingerprint

if TYPE_CHECKING:
    from rook_tui.domain.profile import Capabilities

T = TypeVar("T")


class Control:
    """A front end's hold on one running command."""

    def __init__(self) -> None:
        self.stopping = asyncio.Event()
        self.unpaused = asyncio.Event()
        self.unpaused.set()
        self.winds_down = False

    def stop(self) -> None:
        self.stopping.set()

    async def carry_out(self, work: Coroutine[Any, Any, T]) -> T:
        """Do the work until it is stopped. Raises RookError if the stop came where it could not wind down."""
        working, stopped = asyncio.create_task(work), asyncio.create_task(self.stopping.wait())
        try:
            await asyncio.wait((working, stopped), return_when=asyncio.FIRST_COMPLETED)
        finally:
            # Being cancelled, as when the app quits, is one more way to be stopped: children are still reaped.
            stopped.cancel()
            if not working.done():
                self.stop()
                if not self.winds_down:
                    working.cancel()
                await asyncio.wait((working,))
        if working.cancelled():
            raise RookError("Stopped.", "retry")
        return working.result()

    def pause(self) -> None:
        """Attempts under way finish; no new one starts."""
        self.unpaused.clear()

    def resume(self) -> None:
        self.unpaused.set()

    @contextmanager
    def winding_down(self) -> Iterator[None]:
        """Within this, the use case answers `stopping` itself. Elsewhere a stop cancels it."""
        before, self.winds_down = self.winds_down, True
        try:
            yield
        finally:
            self.winds_down = before or self.stopping.is_set()


@dataclass
class Session:
    """One command's surroundings."""

    workspace: Workspace
    home: Home
    emit: Listener
    asker: Asker
    options: Options = field(default_factory=Options)
    control: Control = field(default_factory=Control)
    cwd: Path = field(default_factory=Path.cwd)
    """What paths in a command are relative to."""
    granted: set[str] = field(default_factory=set)
    """The keys of questions already answered with yes during this command."""
    follows_conversations: bool = True
    """Whether `emit` is told of each token and call as it arrives, which costs a masking of each."""
    trouble: RookError | None = None
    """A model failed. What needs no model goes on, and the command ends with this error."""
    capabilities: "Capabilities | None" = None
    """If set, it is all that is known of the target, and what more is seen is not kept in the user's home."""
    given_checks: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """The `python` checks that a program handed over as functions, by the names that its scenarios give them."""
    _asking: asyncio.Lock = field(default_factory=asyncio.Lock)

    def say(self, text: str, level: Level = "info", next_step: Step | NextStep | None = None) -> None:
        self.emit(Notice(text, level, next_step))

    def permitted(self, question: Question) -> bool:
        """Whether a flag or an earlier answer already says yes."""
        if self.options.yes and question.kind != "tool" and not question.by_name:
            return True
        if question.shape and any(_allows(rule, question) for rule in self.options.allow):
            return True
        if not question.key:
            return False
        keys = (self._key(question.kind, key) for key in (question.key, question.former_key) if key)
        return question.key in self.granted or not self.home.read("grants").keys().isdisjoint(keys)

    async def permit(self, question: Question) -> bool:
        """Ask unless the answer is known. With nobody there, the answer is no."""
        async with self._asking:
            if self.permitted(question):
                return True
            answer = await self.asker.ask(question) if self.asker.interactive else Answer.NO
            if answer is Answer.NO:
                return False
            if question.key:
                self.granted.add(question.key)
                if answer is Answer.ALWAYS:
                    self.remember(question)
            return True

    async def require(self, question: Question) -> None:
        if await self.permit(question):
            return
        if self.asker.interactive:
            raise RefusedError(f"Declined: {question.title} Rook stopped there.")
        step = (
            Step.ALLOW_CALL.on(shlex.quote(question.shape))
            if question.kind == "tool" or question.by_name
            else Step.ANSWER_YES
        )
        asked = "\n  ".join((question.title, *question.details))
        raise RefusedError(f"There is no terminal to ask: {asked}\n", step)

    def remember(self, question: Question) -> None:
        with self.home.edit("grants") as grants:
            key = self._key(question.kind, question.key)
            grants[key] = {"workspace": str(self.workspace.root), "kind": question.kind, "at": now()}

    def _key(self, kind: str, key: str) -> str:
        """A grant holds in one workspace, so a fresh clone asks again."""
        return fingerprint([str(self.workspace.root), kind, key])


def _allows(rule: str, question: Question) -> bool:
    if question.by_name and rule.partition(":")[0] != question.shape.partition(":")[0]:
        return False
    return rule == question.shape or fnmatchcase(question.shape, rule)
