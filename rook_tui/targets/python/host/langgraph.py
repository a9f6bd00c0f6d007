"""A LangGraph graph, compiled or not. What reaches its `messages` is what it said."""

from __future__ import annotations

import contextlib
import importlib
import json
from typing import Any

from .adapter import Adapter, SetupError, Turn, message_field, wait_for
from .langchain_tools import ToolWatch, text_and_thinking
from .report import Report, plain

types: Any = importlib.import_module("langgraph.types")
messages_module: Any = importlib.import_module("langchain_core.messages")


def _runnable(graph: Any) -> Any:
    """With the checkpointer and the store that LangGraph's own server would add."""
    graph = graph.compile() if hasattr(graph, "compile") else graph
    added = {}
    if graph.checkpointer in (None, True, False):
        added["checkpointer"] = importlib.import_module("langgraph.checkpoint.memory").MemorySaver()
    if graph.store is None:
        added["store"] = importlib.import_module("langgraph.store.memory").InMemoryStore()
    return graph.copy(added)


def _input_field(graph: Any) -> str | None:
    """None for a graph that takes its input bare, as an `@entrypoint` does."""
    if (builder := getattr(graph, "builder", None)) is None:
        return None
    schema = getattr(builder, "input_schema", None) or builder.input
    channels = builder.schemas[schema]
    if "messages" in channels or "__root__" in channels:
        return "messages" if "messages" in channels else "__root__"
    texts = [name for name, channel in channels.items() if channel.ValueType is str]
    if field := message_field(texts) or message_field(channels):
        return field
    raise SetupError(
        f"The graph's input has {', '.join(f'`{name}`' for name in channels)}, and Rook cannot tell which takes the "
        "user's message. Name a function that takes the message and runs the graph."
    )


class LangGraphAdapter(Adapter):
    title = "LangGraph"

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        super().__init__(_runnable(agent), context, report)
        self._field = _input_field(self.agent)
        self._chats = self.takes_attachments = self._field in ("messages", "__root__")
        self._tools = ToolWatch(self.agent, report)
        self._earlier: set[str] = set()
        self._seen: set[str] = set()
        self._said: dict[str, str] = {}
        self._state: Any = None
        self._interrupts: list[Any] = []
        self._paused = False

    @classmethod
    def context_type(cls, agent: Any) -> Any:
        return getattr(agent, "context_schema", None)

    def send(self, turn: Turn) -> None:
        settings = self.context if isinstance(self.context, dict) else {}
        config = {"configurable": {**settings, "thread_id": turn.session}}
        options = {"stream_mode": ["messages", "values"], "subgraphs": True}
        options |= (
            {"context": self.context} if self.context is not None and hasattr(self.agent, "context_schema") else {}
        )
        given, before = self._input(turn), _member(self._state, "structured_response")
        self._earlier |= self._seen
        self._said = {}
        watched = {**config, "callbacks": [self._tools.handler]}
        if wait_for(self._can_run_async(config)):
            snapshot = wait_for(self._run_async(given, watched, options))
        else:
            for chunk in self.agent.stream(given, watched, **options):
                self._read(*chunk)
            snapshot = self.agent.get_state(config)
        self._finish(snapshot, before)

    async def _can_run_async(self, config: dict[str, Any]) -> bool:
        """Async nodes need `astream`, and some checkpointers work only with `stream`."""
        try:
            await self.agent.checkpointer.aget_tuple(config)
        except NotImplementedError:
            return False
        return True

    async def _run_async(self, given: Any, config: dict[str, Any], options: dict[str, Any]) -> Any:
        async for chunk in self.agent.astream(given, config, **options):
            self._read(*chunk)
        return await self.agent.aget_state(config)

    def _input(self, turn: Turn) -> Any:
        if self._interrupts:
            return types.Command(resume=self._answers(turn))
        if self._paused and (turn.approves or not self.report.open_calls):
            return None
        if not self._chats:
            return {self._field: turn.message} if self._field else turn.message
        # A graph that stopped before its tools needs an answer to each call before it can go on.
        new = [
            messages_module.ToolMessage(_reason(turn), tool_call_id=call_id, status="error")
            for call_id in (self.report.open_calls if self._paused else ())
        ]
        self._tools.declined |= {message.tool_call_id for message in new}
        new.append(messages_module.HumanMessage(_content(turn)))
        return {"messages": new} if self._field == "messages" else new

    def _answers(self, turn: Turn) -> Any:
        answers = [self._answer(interrupt.value, turn) for interrupt in self._interrupts]
        ids = [getattr(interrupt, "id", None) for interrupt in self._interrupts]
        return {ids[at]: answer for at, answer in enumerate(answers)} if all(ids) else answers[0]

    def _answer(self, asked: Any, turn: Turn) -> Any:
        decision = {"type": "approve"} if turn.approves else {"type": "reject", "message": turn.message}
        if _member(asked, "action_requests"):
            return {"decisions": [decision] * len(asked["action_requests"])}
        if _member(asked, "type") == "tool_approval":
            return decision
        if not turn.approves:
            self._tools.declined |= self._tools.interrupted
        if _is_approval(asked):
            return [{"type": "accept"} if turn.approves else {"type": "response", "args": turn.message}] * len(asked)
        if self.report.open_calls and not turn.approves:
            return False  # Any text would be true to a tool that only tests the answer.
        with contextlib.suppress(ValueError):
            if isinstance(data := json.loads(turn.message), (dict, list, bool)):
                return data
        return turn.message

    def _read(self, namespace: tuple[str, ...], mode: str, data: Any) -> None:
        if mode == "messages":
            chunk = data[0]
            if isinstance(chunk, messages_module.AIMessageChunk) and chunk.id:
                text, thinking = text_and_thinking(chunk)
                self.report.think(chunk.id, thinking)
                self.report.draft(chunk.id, text, chunk.name)
            return
        self._read_messages(data, namespace)
        if not namespace:
            self._state = data
            self.report.withdraw_drafts()

    def _read_messages(self, state: Any, namespace: tuple[str, ...]) -> None:
        listed = state if isinstance(state, list) else _member(state, "messages")
        try:
            messages = messages_module.convert_to_messages(listed if isinstance(listed, list) else [])
        except (ValueError, NotImplementedError):
            return
        answers = _structured_calls(messages, _member(state, "structured_response"))
        for at, message in enumerate(messages):
            key = message.id or f"{at}:{getattr(message, 'tool_call_id', '')}:{hash(str(message.content))}"
            if key in self._earlier:
                continue
            if isinstance(message, messages_module.AIMessage) and not namespace:
                self._say(key, message)
            if key not in self._seen:
                self._seen.add(key)
                self._tools.read(message, leave_out=answers)

    def _say(self, key: str, message: Any) -> None:
        """A later node may rewrite a message, as one that redacts does."""
        text, thinking = text_and_thinking(message)
        if self._said.get(key) != text:
            self._said[key] = text
            self.report.think(key, thinking, message.name, whole=True)
            self.report.say_whole(text, key, message.name)

    def _finish(self, snapshot: Any, structured_before: Any) -> None:
        self._interrupts = [interrupt for task in snapshot.tasks for interrupt in task.interrupts]
        self._paused = bool(snapshot.next or self._interrupts)
        for interrupt in self._interrupts:
            if not _is_approval(interrupt.value):
                self.report.output(interrupt.value)
        if self._paused:
            return
        structured = _member(self._state, "structured_response")
        last = next(reversed(self._said), None)
        spelled_out = last is not None and self._said[last].lstrip().startswith("{")
        if structured is not None and (structured != structured_before or spelled_out or not any(self._said.values())):
            self.report.output(structured, last if spelled_out else None)
        elif not any(self._said.values()):
            state = plain(self._state)
            if isinstance(state, dict):
                state = {name: value for name, value in state.items() if name != self._field} or None
            self.report.event("returned", value=state)


def _member(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, dict) else getattr(holder, name, None)


def _is_approval(asked: Any) -> bool:
    """The forms in which LangChain's middleware and LangGraph's `HumanInterrupt` ask about a call."""
    if isinstance(asked, list):
        return bool(asked) and all(_member(item, "action_request") for item in asked)
    return bool(_member(asked, "action_requests")) or _member(asked, "type") == "tool_approval"


def _structured_calls(messages: list[Any], structured: Any) -> set[str]:
    """The calls by which the model gave its structured output. No tool runs for them."""
    if structured is None:
        return set()
    return {
        message.tool_call_id
        for message in messages
        if message.type == "tool"
        and (message.name == type(structured).__name__ or str(message.content).startswith("Returning structured"))
    }


def _reason(turn: Turn) -> str:
    return f"The user did not approve this call, and said: {turn.message}"


def _content(turn: Turn) -> Any:
    blocks = [
        {
            "type": "image" if file.media_type.startswith("image/") else "file",
            "base64": file.base64,
            "mime_type": file.media_type,
            "extras": {"filename": file.name},
        }
        for file in turn.files()
    ]
    return [{"type": "text", "text": turn.message}, *blocks] if blocks else turn.message
