"""What a Python program has in place of a terminal: a session with nobody to ask, and a thread to run it in."""

import asyncio
import contextvars
import logging
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

from rook_tui.domain.events import Event, Notice
from rook_tui.domain.questions import Answer, Question
from rook_tui.errors import NextStep, RookError, Step
from rook_tui.session import Control
from rook_tui.text.next_steps import with_step

T = TypeVar("T")

_LOG = logging.getLogger("rook_tui")
_ARGUMENTS = {
    Step.ALLOW_CALL: 'Allow it with `allow=["{0}"]`.',
    Step.PICK_AGENT: "Name one as `agent=`: {0}.",
    Step.WORK_OFFLINE: "`offline=True` uses no model.",
    Step.RETRY_OR_WORK_OFFLINE: "Try again later, or pass `offline=True`.",
    Step.UNSET_KEY: "Unset it, or pass `offline=True`, to use no model.",
    Step.LOWER_MIN_DECIDED: "The verdicts say what is missing.",
    Step.SHOW_WHAT_IS_MISSING: "The verdicts say what is missing.",
    Step.ENFORCE_RULES: "Pass rules that apply to these conversations as `rules=`.",
    **dict.fromkeys((Step.CHECK_TARGET, Step.TEST_PROFILE, Step.RESUME_RUN), "Fix that, and run it again."),
}


def worded(text: str, next_step: Step | NextStep | None, sentences: dict[Step, str] = _ARGUMENTS) -> str:
    """The text with its next step: as one of these sentences, or else as a command."""
    step = NextStep(next_step) if isinstance(next_step, Step) else next_step
    if step is None or step.step not in sentences:
        return with_step(text, step)
    sentence = sentences[step.step].format(*(subject.strip("'") for subject in step.subjects))
    return f"{text} {sentence}" if text[-1:].strip() else text + sentence


@contextmanager
def errors_with_their_fix() -> Iterator[None]:
    """A program sees only an exception's message, so the next step joins it."""
    try:
        yield
    except RookError as error:
        __tracebackhide__ = True
        message = worded(error.message, error.next_step)
        raise RookError(message, error.remedy, exit_code=error.exit_code, details=error.details) from None


class Nobody:
    """What is not allowed beforehand is refused."""

    interactive = False

    async def ask(self, question: Question) -> Answer:
        return Answer.NO

    async def read(self, prompt: str, *, secret: bool = False, multiline: bool = False) -> str | None:
        return None


class Notices:
    """Logs what the engine says, and keeps its warnings for the report."""

    def __init__(self) -> None:
        self.warnings: list[str] = []

    def __call__(self, event: Event) -> None:
        if isinstance(event, Notice):
            text = worded(event.text, event.next_step)
            _LOG.log({"warning": logging.WARNING, "debug": logging.DEBUG}.get(event.level, logging.INFO), "%s", text)
            if event.level == "warning" or event.next_step:
                self.warnings.append(text)

    def warn(self, doubts: list[str]) -> None:
        """Python prints a logged warning even where logging is not set up, so these do not rest on the report."""
        for doubt in doubts:
            self(Notice(doubt, "warning"))


class Background(Generic[T]):
    """Work on a loop and a thread of its own, so that it does not matter what the caller's thread is running."""

    def __init__(self, work: Callable[[Control], Coroutine[Any, Any, T]]) -> None:
        self.done: Future[T] = Future()
        self._control, self._loop = Control(), asyncio.new_event_loop()
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(self._run, work), name="rook", daemon=True).start()

    def _run(self, work: Callable[[Control], Coroutine[Any, Any, T]]) -> None:
        self.done.set_running_or_notify_cancel()
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                value = runner.run(self._control.carry_out(work(self._control)))
        except BaseException as error:
            while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
                error = error.exceptions[0]
            self.done.set_exception(error)
        else:
            self.done.set_result(value)

    def stop(self) -> None:
        with suppress(RuntimeError):  # Its loop has closed, so it is over.
            self._loop.call_soon_threadsafe(self._control.stop)

    def result(self) -> T:
        """Ctrl+C stops the work, and is raised once all that the work started has ended."""
        try:
            wait([self.done])
        except BaseException:
            self.stop()
            wait([self.done])
            raise
        return self.done.result()

    async def awaited(self) -> T:
        """The same for being cancelled."""
        done = asyncio.wrap_future(self.done)
        try:
            await asyncio.wait([done])
        except asyncio.CancelledError:
            self.stop()
            await asyncio.gather(done, return_exceptions=True)
            raise
        return done.result()
