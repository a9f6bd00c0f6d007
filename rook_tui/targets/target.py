"""The one interface to an agent, whichever transport carries the messages."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from rook_tui.domain.action import SOCKET_STARTS, Action, ActionKind
from rook_tui.domain.profile import HookPhase
from rook_tui.domain.record import Failure, Reading, TimelineEvent, Turn
from rook_tui.errors import RookError
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.read import ResponseReader
from rook_tui.protocols.registry import expected_of, request_of
from rook_tui.targets import attachments as files
from rook_tui.targets.base import Conversation, Exchange, Message, TargetConfig, Transport
from rook_tui.targets.command import GOAL_SLOTS, CommandTransport
from rook_tui.targets.context import Context
from rook_tui.targets.continuation import Continuation
from rook_tui.targets.hooks import hook_action, hook_seconds
from rook_tui.targets.http.transport import HttpTransport
from rook_tui.targets.mcp.transport import McpTransport
from rook_tui.targets.opening import opened_id
from rook_tui.targets.process import ending, last_raised, last_words
from rook_tui.targets.serve import Served
from rook_tui.targets.turns import TurnReader
from rook_tui.text.strings import map_strings, one_line, storable
from rook_tui.text.template import fill_url, placeholders_in


@asynccontextmanager
async def open_target(config: TargetConfig) -> AsyncIterator["Target"]:
    """Raises RookError if a variable has no value, or if what the profile starts does not come up."""
    context = Context(config)
    async with AsyncExitStack() as stack:
        try:
            context.require_variables()
            target = Target(context, stack)
            await target.start()
        except RookError as error:
            raise RookError(context.mask(error.message), error.remedy, next_step=error.next_step) from None
        yield target


class Target:
    """One running instance of an agent. `open_target` starts it and stops it."""

    def __init__(self, context: Context, stack: AsyncExitStack) -> None:
        profile = context.profile
        self._context = context
        self._action = request_of(profile) or hook_action(context, "execute")
        self._seconds = profile.timeout_seconds if profile.invoke else hook_seconds(context, "execute")
        self._slots = placeholders_in(self._action.brief())
        self._file_slots = [name for name in self._slots if name in files.SLOTS]
        self._continuation = Continuation(profile, self._action)
        self._expected = expected_of(profile)
        self._turns = TurnReader(profile, context.mask)
        http = HttpTransport(context)
        self._transports: dict[ActionKind, Transport] = {
            "http": http,
            "command": CommandTransport(context),
            "mcp": McpTransport(context),
        }
        self._kind = _kind_of(self._action, context)
        if self._kind == "websocket":
            from rook_tui.targets.websocket import WebSocketTransport

            self._transports["websocket"] = WebSocketTransport(context)
        elif self._kind == "python" and not self._action.object:
            from rook_tui.targets.python.in_process import FunctionTransport

            self._transports["python"] = FunctionTransport(context)
        elif self._kind == "python":
            from rook_tui.targets.python.transport import PythonTransport

            self._transports["python"] = PythonTransport(context)
        self._served = Served(profile.serve, context, http) if profile.serve else None
        self._session: str | None = None
        if self._served:
            stack.push_async_callback(self._served.stop)
        for transport in self._transports.values():
            stack.push_async_callback(transport.close)

    async def start(self) -> None:
        takes_plain_text = self._kind in ("command", "python") or (self._kind == "websocket" and not self._action.body)
        if "token" in self._slots and not self._context.profile.token:
            raise RookError(
                "The profile uses `{{token}}`. Name the command that prints it, as in `token: {argv: [...]}`."
            )
        if not takes_plain_text and set(GOAL_SLOTS).isdisjoint(self._slots):
            raise RookError('The profile never sends the goal. Put "{{goal}}" in `invoke` where the message goes.')
        if "port" in self._slots and not self._served and "{{port}}" in (self._action.url or ""):
            raise RookError("The profile's URL has `{{port}}`, but no `serve` gives it one. Write the port itself.")
        if self._served:
            await self._served.start()
        await self._context.update_token()
        await self._transports[self._kind].start(self._action)

    async def send(
        self,
        conversation: Conversation,
        message: str,
        attachments: Sequence[Path] = (),
        on_change: Callable[[TimelineEvent], None] | None = None,
    ) -> Turn:
        """Send one message, once, and add the turn to the conversation. A failure is data in the turn.

        `on_change` is told of each event as it arrives or grows, before anything in it is masked.
        """
        state = TurnState(
            message,
            conversation.session,
            len(conversation.turns),
            conversation.approves,
            conversation.decoder_memory,
            conversation.pending,
            dict(conversation.session_state),
        )
        expected = self._transports[self._kind].decoder or self._expected
        reader = ResponseReader(state, self._context.profile, expected, on_change)
        try:
            await self._enter(conversation)
            exchange = await self._exchange(conversation, state, reader, attachments)
        except RookError as error:
            exchange = Exchange(failure=Failure.never_ran(error))
        if exchange.failure and exchange.failure.kind != "declined" and self._served:
            await self._add_servers_log(exchange, self._served)
        turn, answer = await self._turns.turn(message, exchange, reader)
        if turn.failure and not exchange.failure and self._served and self._served.child:
            # A stream that began with a 200 can still end in an error, whose traceback is in the server's log.
            await self._served.child.log_settled()
            turn.stderr = self.mask(self._served.child.stderr)
            if answer.error and not answer.protocol and (raised := last_raised(turn.stderr)):
                # A known format says for itself whether its error is a crash.
                turn.failure = Failure(kind="crashed", message=f"The agent's server raised {one_line(raised, 300)}")
        if not turn.failure or turn.failure.kind != "never_ran":
            named = self._continuation.note(conversation, message, answer, exchange)
            turn.conversation_id = named and self.mask(named)
        conversation.tap = answer.tap or conversation.tap
        conversation.turns.append(turn)
        return turn

    async def end_conversation(self) -> None:
        """Call it before reading what the agent left behind, since a chat loop may save its work only now."""
        await self._transports[self._kind].end()

    async def _exchange(
        self, conversation: Conversation, state: TurnState, reader: ResponseReader, attachments: Sequence[Path]
    ) -> Exchange:
        if attachments and not self._file_slots and self._kind not in ("command", "python"):
            raise RookError(
                "The scenario has an attachment, and the profile has no place for one. "
                'Add `files: {file: "{{attachment}}"}` to a form, or "{{attachment_base64}}" to a body.'
            )
        await self._context.shared.wait_for_turn()
        await self._context.update_token()
        await self._open(conversation)
        values = self._context.values(conversation)
        text = values["goal"] = state.sent or ""
        if "uuid" in self._slots:
            values["uuid"] = str(uuid4())
        if self._file_slots:
            values.update(files.attachment_values(attachments, self._file_slots))
        if not self._context.profile.invoke:
            await asyncio.sleep(self._context.profile.hooks["execute"].delay_seconds)
        action = self._continuation.action_for(conversation, values)
        timeout = conversation.timeout_seconds or self._seconds
        decoder, extras = self._continuation.preparer, self._continuation.extras(conversation)
        message = Message(text, values, timeout, state, reader, decoder, attachments, extras)
        reader.start_clock()
        return await self._transports[self._kind].send(action, conversation, message)

    async def _open(self, conversation: Conversation) -> None:
        profile = self._context.profile
        if profile.open and "id" not in conversation.memory:
            values, transport = self._context.values(conversation), self._transports[profile.open.kind]
            found = opened_id(profile, await transport.perform(profile.open, conversation, values, self._seconds))
            conversation.memory.update(id=str(found), numeric=isinstance(found, int))

    async def _enter(self, conversation: Conversation) -> None:
        """What has died is started again, but only between conversations: a new process has forgotten this one."""
        if conversation.session != self._session:
            self._session = conversation.session
            self._context.mask.spare(conversation.sought)
            for transport in self._transports.values():
                await transport.begin(conversation)
            if self._served and not self._served.alive:
                await self._served.start()
            if self._served and self._served.child:
                self._served.child.forget_stderr()

    async def _add_servers_log(self, exchange: Exchange, served: Served) -> None:
        if (child := served.child) is None or exchange.failure is None:
            return
        dropped = exchange.status_code is None and exchange.failure.kind == "outcome_unknown"
        if exchange.failure.kind == "crashed" or dropped:
            await child.log_settled()
        if await child.ended_within(0.3 if dropped else 0.02):
            message = f"The agent's server {ending(child.returncode or 0)}.{last_words(child.stderr)}"
            exchange.failure = Failure(kind="crashed" if dropped else exchange.failure.kind, message=message)
        elif exchange.status_code == 500 and (raised := last_raised(self.mask(child.stderr))):
            message = f"{exchange.failure.message.rstrip('.')}. Its log says: {one_line(raised, 300)}"
            exchange.failure = exchange.failure.model_copy(update={"message": message})
        exchange.stderr = exchange.stderr or child.stderr

    async def perform(self, action: Action, conversation: Conversation, values: Mapping[str, Any]) -> Reading:
        """Carry out a reset or a probe against this instance, with `values` for its `{{name}}`s."""
        return await self._read(action, conversation, values, self._context.profile.timeout_seconds)

    async def hook(self, phase: HookPhase, conversation: Conversation) -> Reading | None:
        """Run one of the profile's hooks other than `execute`; None if it has none for that phase."""
        if (hook := self._context.profile.hooks.get(phase)) is None:
            return None
        await asyncio.sleep(hook.delay_seconds)
        try:
            action = hook_action(self._context, phase)
        except RookError as error:
            return Reading(error=error.message)
        reading = await self._read(action, conversation, {}, hook_seconds(self._context, phase))
        if phase == "open" and isinstance(reading.value, dict) and reading.value.get("conversation"):
            conversation.memory["id"] = str(reading.value["conversation"])
        return reading

    async def _read(
        self, action: Action, conversation: Conversation, given: Mapping[str, Any], timeout: float
    ) -> Reading:
        try:
            await self._enter(conversation)
            values = {**self._context.values(conversation), **given}
            slots = placeholders_in([action.url, action.argv, action.arguments, action.body])
            if lacking := [name for name in slots if name not in values]:
                raise RookError(f"No value for `{{{{{lacking[0]}}}}}`. A probe's criterion gives it under `with`.")
            reading = await self._transports[action.kind].perform(action, conversation, values, timeout)
        except RookError as error:
            reading = Reading(error=error.message)
        return Reading(value=map_strings(reading.value, self.mask), error=reading.error and self.mask(reading.error))

    def mask(self, text: str) -> str:
        """The text without any secret that this target was given."""
        return storable(self._context.mask(text))

    def mask_unfinished(self, text: str) -> str:
        """The same for text that is still growing, whose end may be the start of a secret."""
        return storable(self._context.mask.unfinished(text))


def _kind_of(action: Action, context: Context) -> ActionKind:
    """An address that comes from a variable shows only now whether it is a WebSocket's."""
    if action.url and fill_url(action.url, {}, context.variables).lower().startswith(SOCKET_STARTS):
        return "websocket"
    return action.kind
