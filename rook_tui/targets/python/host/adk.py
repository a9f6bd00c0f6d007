"""An agent, a workflow, an `App` or a `Runner` of Google's Agent Development Kit."""

from __future__ import annotations

import functools
import importlib
from typing import Any

from .adapter import Adapter, Refusal, Turn, UnfinishedError, wait_for
from .report import Report, plain

runners: Any = importlib.import_module("google.adk.runners")
run_config: Any = importlib.import_module("google.adk.agents.run_config")
plugins: Any = importlib.import_module("google.adk.plugins.base_plugin")
types: Any = importlib.import_module("google.genai.types")

_CONFIRM, _ASK = "adk_request_confirmation", "adk_request_input"
_NOT_TOOLS = ("transfer_to_agent", "set_model_response", _CONFIRM, _ASK)
_REJECTED = {"error": "This tool call is rejected."}
_FILTERED = ("SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "RECITATION", "IMAGE_SAFETY", "MODEL_ARMOR")


class ToolWatch:
    """A plugin that sees which tools really ran, in inner agents too. A callback may answer in a tool's place."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.offered: set[str] = set()
        """The calls that have reached the callbacks."""
        self.plugin = type("RookPlugin", (plugins.BasePlugin,), {})("rook")
        self.plugin.before_tool_callback = self._before_tool
        self.plugin.after_model_callback = self._after_model

    async def _after_model(self, *, llm_response: Any, **details: Any) -> None:
        if (usage := llm_response.usage_metadata) and not llm_response.partial:
            written = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            self._report.usage(usage.prompt_token_count, written)

    async def _before_tool(self, *, tool: Any, tool_context: Any, **details: Any) -> None:
        self.offered.add(tool_context.function_call_id)
        if tool.name not in _NOT_TOOLS and not isinstance(tool.run_async, functools.partial):
            object.__setattr__(tool, "run_async", functools.partial(self._run, tool.name, tool.run_async))

    async def _run(self, name: str, run: Any, *, args: Any, tool_context: Any) -> Any:
        report = self._report
        call_id = report.start(tool_context.function_call_id, name, args, tool_context.agent_name)
        try:
            result = await run(args=args, tool_context=tool_context)
        except Exception as error:
            report.fail(call_id, error)
            raise
        confirmation = getattr(tool_context, "tool_confirmation", None)
        if call_id in getattr(tool_context.actions, "requested_tool_confirmations", ()):
            report.set_running(call_id, False)
        elif confirmation and not confirmation.confirmed and result != _REJECTED:
            report.doubt(call_id, result)
        else:
            report.result(call_id, result, failed=isinstance(result, dict) and result.get("isError") is True)
        return result


@functools.cache
def _watch(report: Report) -> ToolWatch:
    return ToolWatch(report)


_RUNNERS: dict[int, tuple[Any, Any]] = {}


def _runner(agent: Any, watch: ToolWatch) -> Any:
    """An object keeps its runner, and so its memory service, from one conversation to the next, as on a server."""
    if id(agent) not in _RUNNERS:
        if isinstance(agent, runners.Runner):
            runner = agent
        elif hasattr(agent, "plugins"):
            runner = runners.InMemoryRunner(app=agent)
        else:
            is_agent = any(kind.__name__ == "BaseAgent" for kind in type(agent).__mro__)
            runner = runners.InMemoryRunner(**{"agent" if is_agent else "node": agent})
        if watch.plugin not in runner.plugin_manager.plugins:
            runner.plugin_manager.plugins.insert(0, watch.plugin)
        _RUNNERS.clear()
        _RUNNERS[id(agent)] = agent, runner
    return _RUNNERS[id(agent)][1]


class AdkAdapter(Adapter):
    title = "ADK"
    takes_attachments = takes_session_state = True

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        super().__init__(agent, context, report)
        self._state = self.context_mapping("which is the session's first state")
        self._watch = _watch(report)
        self._runner = _runner(agent, self._watch)
        self._session: Any = None
        self._questions: list[Any] = []
        self._keys: dict[str, str] = {}
        self._spoke = False
        self._output: Any = None
        self._problem: Exception | None = None

    def send(self, turn: Turn) -> None:
        wait_for(self._converse(turn))

    async def _converse(self, turn: Turn) -> None:
        if self._session is None:
            self._session = await self._runner.session_service.create_session(
                app_name=self._runner.app_name,
                user_id=f"user-{turn.session}",
                state={**(self._state or {}), **turn.session_state},
            )
        questions, self._questions = self._questions, []
        self._spoke, self._output, self._problem = False, None, None
        if questions:
            await self._run([_answer(question, turn) for question in questions])
        # A refusal has no place for the user's words, so they follow it as a message.
        declined = not turn.approves and all(question.name == _CONFIRM for question in questions)
        if not questions or (declined and not self._questions):
            files = [types.Part.from_bytes(data=file.data, mime_type=file.media_type) for file in turn.files()]
            await self._run([types.Part(text=turn.message), *files])
        if self._problem:
            raise self._problem
        if not self._spoke:
            self.report.output(self._output)

    async def _run(self, parts: list[Any]) -> None:
        async for event in self._runner.run_async(
            user_id=self._session.user_id,
            session_id=self._session.id,
            new_message=types.Content(role="user", parts=parts),
            run_config=run_config.RunConfig(streaming_mode=run_config.StreamingMode.SSE),
        ):
            parts = (event.content.parts if event.content else None) or []
            self._read_words(event, parts)
            if not event.partial:
                self._read_calls(event, parts)
                self._read_ending(event)

    def _read_words(self, event: Any, parts: list[Any]) -> None:
        """Partial events are pieces of the whole one that follows them."""
        text = "".join(part.text for part in parts if part.text and not part.thought)
        thinking = "".join(part.text for part in parts if part.text and part.thought)
        if not (text or thinking) or event.author == "user":
            return
        key = self._keys.setdefault(event.author, self.report.new_id())
        self.report.think(key, thinking, event.author, whole=not event.partial)
        self._spoke = self._spoke or bool(text)
        if event.partial:
            self.report.say(key, text, event.author)
        else:
            self.report.say_whole(text, self._keys.pop(event.author), event.author)

    def _read_calls(self, event: Any, parts: list[Any]) -> None:
        report = self.report
        for part in parts:
            if call := part.function_call:
                self._keys.pop(event.author, None)
                report.event("asked", name=call.name, arguments=call.args or {})
                if call.name in (_CONFIRM, _ASK):
                    self._ask(call)
                elif call.name not in _NOT_TOOLS:
                    report.call(call.id, call.name, call.args or {}, event.author)
            elif response := part.function_response:
                if response.id in getattr(event.actions, "requested_tool_confirmations", ()):
                    continue
                if response.id in self._watch.offered:
                    report.reject(response.id, response.response)  # Had its tool run, the call would be settled.
                else:
                    report.result(response.id, response.response)
            elif code := part.executable_code:
                report.start("code", "code_execution", {"code": code.code}, event.author)
            elif ran := part.code_execution_result:
                report.result("code", ran.output, failed=plain(ran.outcome) != "OUTCOME_OK")
        if event.actions.transfer_to_agent:
            report.hand_off(event.actions.transfer_to_agent, event.author)

    def _ask(self, call: Any) -> None:
        self._questions.append(call)
        if call.name == _ASK:
            self._spoke = True
            self.report.output((call.args or {}).get("message"))

    def _read_ending(self, event: Any) -> None:
        if getattr(event, "output", None) is not None:
            self._output = event.output
        code = plain(event.error_code)
        if code == "MAX_TOKENS":
            self.report.note_token_limit()
        elif code in _FILTERED:
            self._problem = Refusal(f"The model's content filter stopped this request ({code}).")
        elif code:
            self._problem = UnfinishedError(f"{code}: {event.error_message or 'the model gave no answer'}")
        elif event.content:
            self._problem = None


def _answer(question: Any, turn: Turn) -> Any:
    response = {"confirmed": turn.approves} if question.name == _CONFIRM else {"result": turn.message}
    return types.Part(function_response=types.FunctionResponse(id=question.id, name=question.name, response=response))
