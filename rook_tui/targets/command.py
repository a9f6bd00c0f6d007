"""An agent that is a program: one process for each turn, or a chat loop for each conversation. No shell is used."""

import os
import re
from pathlib import PurePath
from time import perf_counter
from typing import Any

from rook_tui.domain.action import Action, command_line
from rook_tui.domain.record import Failure, Reading
from rook_tui.errors import RookError
from rook_tui.targets.base import OVER_LIMIT, Conversation, Exchange, Message, Transport, extras_for, timed_out
from rook_tui.targets.chat_loop import ChatLoop, uncoloured
from rook_tui.targets.context import Context
from rook_tui.targets.process import Finished, ending, last_words, run
from rook_tui.targets.redirect import redirecting
from rook_tui.text.json_data import json_or_text
from rook_tui.text.template import fill_text

GOAL_SLOTS = ("goal", "messages")
_LONGEST_ARGUMENT = 30_000
# How Python's `input` and Node's `readline` end a program that asks for a line after the last one.
_OUT_OF_LINES = re.compile(r"(?m)^(?:EOFError: EOF when reading a line|Error.*: readline was closed)$")
_AWAIT_NEVER_SETTLED = 13
_STARTED_AGAIN = "The chat loop ended during the conversation and was started again, so it may have forgotten it."


def is_claude(argv: list[str]) -> bool:
    return PurePath(argv[0]).name == "claude"


def typed(action: Action, text: str) -> str:
    """What goes to the command's stdin."""
    if action.mentions(*GOAL_SLOTS):
        return ""
    return " ".join(text.splitlines()) + "\n" if action.chat or action.chat_prompt else text


class CommandTransport(Transport):
    def __init__(self, context: Context) -> None:
        self._context = context
        self._loop: ChatLoop | None = None

    async def begin(self, conversation: Conversation) -> None:
        await self.close()

    async def end(self) -> None:
        await self.close()

    async def close(self) -> None:
        if self._loop:
            await self._loop.close()

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        action = _with_extras(action, message)
        argv, cwd, env = self._context.command(action, message.values, conversation)
        flags = [word for pair in extras_for(message, "flag") for word in pair]
        cut = action.argv.index("--") if "--" in action.argv else len(argv)
        argv[cut:cut] = flags
        env["ROOK_TURN"] = str(len(conversation.turns) + 1)
        env["ROOK_ATTACHMENTS"] = os.pathsep.join(map(str, message.attachments))
        env.update(extras_for(message, "env"))
        shown = {**message.values, "python": "python"}
        words = [fill_text(word.replace("${", "$${"), shown, {}) for word in action.argv]
        request = "$ " + command_line([*words[:cut], *flags, *words[cut:]])
        stdin = typed(action, message.text)
        start = perf_counter()
        if stdin and (prompt := (action.chat_prompt or "").strip()):
            self._loop = self._loop or ChatLoop(prompt)
        if self._loop and self._loop.waits and message.attachments:
            raise RookError("A chat loop is told of attachments as it starts, so only a first message can have one.")
        has_ended = self._loop is not None and not self._loop.waits and bool(conversation.turns)
        finished = await (self._loop.converse if self._loop else run)(
            argv,
            cwd=cwd,
            env=redirecting(env),
            stdin=stdin.encode("utf-8", "surrogatepass"),
            timeout=message.timeout,
            on_output=lambda text: message.reader.feed(uncoloured(text)),
        )
        return Exchange(
            request=f"{request}\n\n{stdin}" if stdin else request,
            text=uncoloured(finished.stdout),
            exit_code=finished.exit_code,
            stderr=finished.stderr,
            truncated=finished.truncated,
            notes=[_STARTED_AGAIN] if has_ended else [],
            remembers=bool(self._loop and self._loop.waits),
            latency_ms=(perf_counter() - start) * 1000,
            failure=None if stdin and _waits_for_more(action, finished) else failure_of(finished, message.timeout),
        )

    async def perform(
        self, action: Action, conversation: Conversation, values: dict[str, Any], timeout: float
    ) -> Reading:
        argv, cwd, env = self._context.command(action, values, conversation)
        finished = await run(argv, cwd=cwd, env=env, timeout=timeout)
        if failure := failure_of(finished, timeout):
            return Reading(error=failure.message)
        return Reading(value=json_or_text(finished.stdout.strip()) if finished.stdout.strip() else None)


def _waits_for_more(action: Action, finished: Finished) -> bool:
    """A chat loop has taken the message and asks for the next. At a terminal it would wait, so this is no crash."""
    if action.chat and not action.chat_prompt and finished.exit_code == _AWAIT_NEVER_SETTLED:
        return "unsettled top-level await" in finished.stderr
    return finished.exit_code == 1 and not finished.truncated and bool(_OUT_OF_LINES.search(finished.stderr))


def _with_extras(action: Action, message: Message) -> Action:
    """Claude Code takes its prompt on stdin too, and refuses `--session-id` beside `--resume`."""
    argv = list(action.argv)
    if not is_claude(argv):
        return action
    awkward = message.text.startswith("-") or "\0" in message.text or len(message.text) > _LONGEST_ARGUMENT
    if awkward and "{{goal}}" in argv:
        argv.remove("{{goal}}")
    if "flag.--resume" in message.extras and "--session-id" in argv:
        at = argv.index("--session-id")
        del argv[at : at + 2]
    return action.model_copy(update={"argv": argv})


def failure_of(finished: Finished, timeout: float) -> Failure | None:
    if finished.truncated:
        return OVER_LIMIT
    if finished.exit_code is None:
        return timed_out(timeout)
    if finished.exit_code == 0:
        return None
    return Failure(kind="crashed", message=f"The command {ending(finished.exit_code)}.{last_words(finished.stderr)}")
