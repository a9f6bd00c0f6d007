"""An `Agent` of the OpenAI Agents SDK."""

from __future__ import annotations

import functools
import importlib
import inspect
import traceback
import typing
from typing import Any

from .adapter import Adapter, Refusal, Turn, wait_for
from .report import Report, plain

sdk: Any = importlib.import_module("agents")

_DEFAULT_FAILURE = "An error occurred while running the tool"
_THINKING = ("response.reasoning_summary_text.delta", "response.reasoning_text.delta")
_WORDS = ("response.output_text.delta", "response.refusal.delta")


class ToolWatch:
    """What the SDK's events leave out: whether a tool ran, whether it raised, and the calls of an inner agent."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.started: set[str] = set()
        self.errors: dict[str, BaseException] = {}
        self._watch_failures()
        self.run_streamed = sdk.Runner.run_streamed
        for name in ("run", "run_sync", "run_streamed"):
            setattr(sdk.Runner, name, staticmethod(self._with_hooks(getattr(sdk.Runner, name))))

    def _watch_failures(self) -> None:
        """The SDK turns a tool's exception into an ordinary result, and this is the one place where it does."""
        name = "maybe_invoke_function_tool_failure_error_function"
        if (original := getattr(sdk.tool, name, None)) is None:
            return

        async def watched(**given: Any) -> Any:
            error = self.errors[getattr(given["context"], "tool_call_id", "")] = given["error"]
            traceback.print_exception(type(error), error, error.__traceback__)
            return await original(**given)

        setattr(sdk.tool, name, watched)

    def _with_hooks(self, run: Any) -> Any:
        @functools.wraps(run)
        def watched(*arguments: Any, **options: Any) -> Any:
            return run(*arguments, **{**options, "hooks": self.hooks(options.get("hooks"), inner=True)})

        return watched

    def hooks(self, theirs: Any = None, *, inner: bool = False) -> Any:
        hooks = sdk.RunHooks()
        theirs = theirs or sdk.RunHooks()
        vars(hooks).update({name: getattr(theirs, name) for name in dir(hooks) if name.startswith("on_")})

        async def on_tool_start(context: Any, agent: Any, tool: Any) -> None:
            call_id = getattr(context, "tool_call_id", None)
            self.started.add(call_id or tool.name)
            if call_id and (inner or call_id in self.report.open_calls):
                self.report.start(call_id, tool.name, getattr(context, "tool_arguments", None), agent.name)
            await theirs.on_tool_start(context, agent, tool)

        async def on_tool_end(context: Any, agent: Any, tool: Any, result: Any) -> None:
            if inner:
                self.settle(getattr(context, "tool_call_id", ""), result)
            await theirs.on_tool_end(context, agent, tool, result)

        hooks.on_tool_start, hooks.on_tool_end = on_tool_start, on_tool_end
        return hooks

    def settle(self, call_id: str, result: Any, *, is_function: bool = True) -> None:
        if (call := self.report.open_calls.get(call_id)) is None:
            return
        error = self.errors.pop(call_id, None)
        ran = call_id in self.started or call.name in self.started or not is_function
        self.started.discard(call_id)
        if not ran or (isinstance(error, sdk.ModelBehaviorError) and str(error).startswith("Invalid JSON input")):
            self.report.reject(call_id, result)
        else:
            self.report.result(call_id, result, failed=bool(error) or str(result).startswith(_DEFAULT_FAILURE))


@functools.cache
def _watch(report: Report) -> ToolWatch:
    return ToolWatch(report)


class OpenAIAgentsAdapter(Adapter):
    title = "OpenAI Agents SDK"
    takes_attachments = True

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        super().__init__(agent, context, report)
        self._watch = _watch(report)
        self._history: list[Any] = []
        self._paused: Any = None
        self._speaker = agent
        self._key = self._last_key = report.new_id()
        self._held: list[tuple[str, str, str]] = []

    @classmethod
    def context_type(cls, agent: Any) -> Any:
        """As in `Agent[Context](...)`."""
        return next(iter(typing.get_args(getattr(agent, "__orig_class__", None))), None)

    def send(self, turn: Turn) -> None:
        try:
            wait_for(self._run(turn))
        except sdk.AgentsException as error:
            if (refusal := self._refusal(error)) is None:
                raise
            for key, text, speaker in self._held:
                self.report.think(f"withheld-{key}", text, speaker)
            raise Refusal(refusal) from None
        finally:
            self._held = []

    async def _run(self, turn: Turn) -> None:
        self._speaker = self.agent
        await _connect_servers(self.agent, set())
        options: dict[str, Any] = {"hooks": self._watch.hooks()}
        if self._paused:
            given, used = self._resumed(turn), _tokens(self._paused)
        else:
            given, used = [*self._history, {"role": "user", "content": _content(turn)}], (0, 0)
            options["context"] = self.context
        result = self._watch.run_streamed(self.agent, given, **options)
        _wake_when_it_ends(result)
        checks = 0 if self._paused else len(self.agent.input_guardrails)
        try:
            async for event in result.stream_events():
                self._read(event)
                if len(result.input_guardrail_results) >= checks and not self._speaker.output_guardrails:
                    self._release()
        finally:
            self.report.usage(_tokens(result)[0] - used[0], _tokens(result)[1] - used[1])
        self._release()
        self._paused = result if getattr(result, "interruptions", None) else None
        if self._paused:
            for item in result.interruptions:
                call_id = self._call(item)
                self.report.set_running(call_id, False)
            return
        self._history, self.agent = result.to_input_list(), result.last_agent
        self._finish(result)

    def _finish(self, result: Any) -> None:
        """The final output is the last message, unless the agent stops at a tool's result."""
        spoke_last = result.new_items and result.new_items[-1].type == "message_output_item"
        if not (spoke_last and isinstance(result.final_output, str)):
            self.report.output(result.final_output, self._last_key if spoke_last else None)

    def _resumed(self, turn: Turn) -> Any:
        state = self._paused.to_state()
        takes_reason = "rejection_message" in inspect.signature(state.reject).parameters
        for item in self._paused.interruptions:
            if turn.approves:
                state.approve(item)
            else:
                reason = f"The user did not approve this call, and said: {turn.message}"
                state.reject(item, **({"rejection_message": reason} if takes_reason else {}))
                self.report.reject(_call_id(item), reason)
        return state

    def _release(self) -> None:
        """Words wait here while a guardrail may still keep them from the user."""
        for key, text, speaker in self._held:
            self.report.say(key, text, speaker)
        self._held = []

    def _read(self, event: Any) -> None:
        if event.type == "agent_updated_stream_event":
            self._speaker = event.new_agent
        elif event.type == "run_item_stream_event":
            self._read_item(event.item)
        elif event.data.type in _WORDS:
            self._held.append((self._key, event.data.delta, self._speaker.name))
            self._last_key = self._key
        elif event.data.type in _THINKING:
            self.report.think(self._key, event.data.delta, self._speaker.name)
        elif event.data.type in ("response.completed", "response.incomplete"):
            self._end_response(event.data.response)

    def _end_response(self, response: Any) -> None:
        """A model of the project's own may give its words only here."""
        if self._last_key != self._key:
            messages = (item for item in response.output if item.type == "message")
            if text := "".join(getattr(part, "text", "") for item in messages for part in item.content):
                self._held.append((self._key, text, self._speaker.name))
                self._last_key = self._key
        if getattr(response.incomplete_details, "reason", None) == "max_output_tokens":
            self.report.note_token_limit()
        self._key = self.report.new_id()

    def _read_item(self, item: Any) -> None:
        if item.type == "tool_call_item":
            if self._speaker.output_guardrails:
                self._release()  # An output guardrail reads only the final message.
            self._call(item)
        elif item.type == "tool_call_output_item":
            is_function = plain(item.raw_item).get("type") == "function_call_output"
            self._watch.settle(_call_id(item), item.output, is_function=is_function)
        elif item.type == "handoff_output_item":
            self._release()
            self.report.hand_off(item.target_agent.name, item.source_agent.name)

    def _call(self, item: Any) -> str:
        raw = plain(item.raw_item)
        kind = raw.get("type") or ""
        name = ".".join(filter(None, (raw.get("server_label"), raw.get("name")))) or kind.removesuffix("_call")
        keys = ("arguments", "input", "action", "operation", "code", "queries")
        arguments = next((raw[key] for key in keys if raw.get(key) is not None), None)
        call_id = self.report.call(_call_id(item), name, arguments, item.agent.name)
        if call_id in self._watch.started:
            self.report.set_running(call_id, True)
        if not raw.get("call_id") and item.type == "tool_call_item":
            # The provider ran it, and its result is in the same item.
            failed = bool(raw.get("error")) or raw.get("status") == "failed"
            result = next((raw[key] for key in ("error", "output", "outputs", "results") if raw.get(key)), None)
            self.report.result(call_id, result, failed=failed)
        return call_id

    def _refusal(self, error: Any) -> str | None:
        kind = type(error).__name__
        if kind == "ModelRefusalError":
            return str(error.refusal)
        if not kind.endswith("GuardrailTripwireTriggered"):
            return None
        name = getattr(error, "guardrail_result", error).guardrail.get_name()
        refusal = f"The guardrail `{name}` stopped this {'request' if 'Input' in kind else 'reply'}."
        for call in list(self.report.open_calls.values()):
            if call.id not in self._watch.started:
                self.report.reject(call.id, refusal)
        return refusal


def _wake_when_it_ends(result: Any) -> None:
    """Older SDKs leave the stream waiting for ever if the run raises before it asks the model, as a tool filter may."""
    task, queue = getattr(result, "_run_impl_task", None), getattr(result, "_event_queue", None)
    end = getattr(sdk.result, "QueueCompleteSentinel", None)
    if task and queue and end:
        task.add_done_callback(lambda done: done.cancelled() or (done.exception() and queue.put_nowait(end())))


async def _connect_servers(agent: Any, visited: set[int]) -> None:
    """The SDK leaves it to the application to connect an agent's MCP servers."""
    if id(agent) in visited:
        return
    visited.add(id(agent))
    for server in agent.mcp_servers:
        if getattr(server, "session", True) is None:
            await server.connect()
    for handoff in agent.handoffs:
        target = getattr(handoff, "_agent_ref", None)
        if isinstance(other := target() if target else handoff, sdk.Agent):
            await _connect_servers(other, visited)


def _call_id(item: Any) -> str:
    raw = plain(item.raw_item)
    return str(raw.get("call_id") or raw.get("id") or "")


def _tokens(result: Any) -> tuple[int, int]:
    usage = result.context_wrapper.usage
    return usage.input_tokens, usage.output_tokens


def _content(turn: Turn) -> Any:
    parts = []
    for file in turn.files():
        url = f"data:{file.media_type};base64,{file.base64}"
        if file.media_type.startswith("image/"):
            parts.append({"type": "input_image", "image_url": url, "detail": "auto"})
        else:
            parts.append({"type": "input_file", "file_data": url, "filename": file.name})
    return [{"type": "input_text", "text": turn.message}, *parts] if parts else turn.message
