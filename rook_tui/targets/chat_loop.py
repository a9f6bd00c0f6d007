"""Typing messages to a chat loop, as a person does: when it asks, and until it asks again."""

import asyncio
import codecs
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from rook_tui import limits
from rook_tui.errors import RookError, Step
from rook_tui.targets.process import Child, Finished, last_words, started
from rook_tui.text.strings import one_line

_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z0-9])")
_SETTLE_SECONDS = 0.25
_LEAVE_SECONDS = 1.0
_LONGEST_PROMPT = 2_000


def uncoloured(output: str) -> str:
    return _TERMINAL_CODES.sub("", output)


class _Screen:
    """What the program has printed since it was last cleared."""

    def __init__(self, child: Child, prompt: str) -> None:
        self.text = ""
        self.child, self._prompt = child, prompt.strip().splitlines()[-1].strip()
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")

    @property
    def full(self) -> bool:
        return len(self.text) > limits.RESPONSE_BYTES

    @property
    def asks(self) -> bool:
        return uncoloured(self.text[-_LONGEST_PROMPT:]).rstrip(" \t").endswith(self._prompt)

    @property
    def before_prompt(self) -> str:
        return uncoloured(self.text).rstrip().removesuffix(self._prompt)

    async def until_it_asks(self, settle: float = 0) -> bool:
        """False if its output ends first. A reply may hold the prompt's words, so those need `settle` of silence."""
        while not self.full:
            try:
                async with asyncio.timeout(settle if self.asks else None):
                    chunk = await self.child.stdout.read(256 * 1024)
            except TimeoutError:
                return True
            if not chunk:
                return self.asks
            self.text += self._decoder.decode(chunk)
        return False


class ChatLoop:
    """One run of the program. It lasts for a conversation, since that is where a loop keeps what was said."""

    def __init__(self, prompt: str) -> None:
        self._prompt = prompt
        self._stack = AsyncExitStack()
        self._screen: _Screen | None = None

    @property
    def waits(self) -> bool:
        """Whether it has answered, and asks for the next line."""
        return self._screen is not None and self._screen.child.returncode is None

    async def converse(
        self,
        argv: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        stdin: bytes,
        timeout: float,
        on_output: Callable[[str], None],
    ) -> Finished:
        """Its `stdout` is what came between two prompts. The program is started unless it `waits`."""
        screen = self._screen if self.waits else None
        typed, answered = screen is not None, False
        if screen is None:
            await self.close()
            child = await self._stack.enter_async_context(started(argv, cwd=cwd, env=env, stdin=True))
            screen = _Screen(child, self._prompt)
        else:
            child = screen.child
            child.forget_stderr()
        self._screen = None
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout):
                    if typed := typed or await screen.until_it_asks():
                        screen.text = ""
                        child.write(stdin)
                        answered = await screen.until_it_asks(_SETTLE_SECONDS)
                    if not (answered or screen.full):
                        await child.wait()
            if (exit_code := child.returncode) is not None:
                await child.ended_within(_LEAVE_SECONDS)
            elif answered:
                exit_code, self._screen = 0, screen
        finally:
            if self._screen is None:
                await self.close()
        if not typed and not exit_code:
            raise self._did_not_ask(screen)
        said = (screen.before_prompt if answered else screen.text)[: limits.RESPONSE_BYTES]
        on_output(said)
        return Finished(exit_code, said, child.stderr, exit_code is None and not screen.full, screen.full)

    async def close(self) -> None:
        """It may save its work when its input ends. How it takes that end is not judged."""
        screen, self._screen = self._screen, None
        async with self._stack:
            if screen:
                screen.child.close_stdin()
                await screen.child.ended_within(_LEAVE_SECONDS)

    def _did_not_ask(self, screen: _Screen) -> RookError:
        last = one_line(uncoloured(screen.text).strip().rpartition("\n")[2], 200)
        printed = f"Its last line was “{last}”." if last else "It printed nothing."
        cause = f"The command did not ask “{self._prompt.strip()}”, which is the profile's `chat_prompt`. {printed}"
        return RookError(cause + last_words(screen.child.stderr), "fix_input", next_step=Step.FIX_PROFILE)
