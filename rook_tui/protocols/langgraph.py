"""A run on the LangGraph server: the state that `runs/wait` returns, or `runs/stream` in any of its stream modes."""

from typing import Any, ClassVar

from rook_tui.domain.profile import Profile
from rook_tui.protocols.answer import AT_TOKEN_LIMIT, member, text_of, word
from rook_tui.protocols.decoder import Decoder, Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.infer import infer
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.langgraph_messages import Messages, messages_in, role_of
from rook_tui.protocols.langgraph_threads import (
    DECLINED,
    RUN_URL,
    actions_in,
    has_thread,
    input_messages,
    is_run,
    join_conversation,
    thread_of,
)
from rook_tui.protocols.streams import InferredStream
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text

_INTERRUPT, _ERROR = "__interrupt__", "__error__"
_MESSAGE_MODES = ("messages", "messages/partial", "messages/complete")
_LANGCHAIN_TYPES = ("ai", "tool", "human", "AIMessageChunk")
_STOPPED_FROM_OUTSIDE = ("CancelledError", "UserInterrupt", "UserRollback")
_NO_THREAD = "The run paused, and one with no thread cannot be resumed. Use a URL with /threads/{{session}}/runs/."


class LangGraphDecoder(Decoder):
    name = "langgraph"
    title = "LangGraph"
    example_body: ClassVar[Any] = {
        "assistant_id": "agent",
        "input": {"messages": [{"role": "user", "content": "{{goal}}"}]},
    }

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        thread = self._thread = thread_of(turn)
        self._asked = thread.asked if thread.resumed else turn.sent
        # A message with no id is known only by its words, which a new run may well say again.
        earlier = {key for key in thread.seen if thread.resumed or isinstance(key, str)}
        declines = thread.resumed and any(actions_in(interrupt.get("value")) for interrupt in thread.interrupts)
        self._messages = Messages(self.timeline, self._asked, earlier, turn.sent if declines else None)
        self._state: Any = None
        self._has_whole_state = self._began = False
        self._interrupts: dict[str, Json] = {}
        self._custom: list[Event] = []
        self._from_state = ""

    @classmethod
    def recognises(cls, event: Event) -> bool:
        mode, data = event.name.partition("|")[0], member(event.data)
        if mode == "metadata":
            return "run_id" in data and "attempt" in data
        if mode in _MESSAGE_MODES:
            return any(message.get("type") in _LANGCHAIN_TYPES for message in objects(event.data)[:1])
        if mode == "updates":
            return any(key == _INTERRUPT or "messages" in member(update) for key, update in data.items())
        if mode == "values":
            return bool(data)
        return not mode and (_ERROR in data or _INTERRUPT in data or _is_langchain_list(data.get("messages")))

    def read(self, event: Event) -> None:
        mode, _, subgraph = event.name.partition("|")
        data = event.data
        if mode == "end":
            self.answer.ending = mode
        elif mode == "custom":
            self._custom.append(Event("", data))
        elif mode == "error":
            self._fail(data)
        elif not isinstance(data, dict | list):
            self.answer.cut = self.answer.cut or bool(mode and (not data or data[:1] in "{["))
        elif mode not in ("", "metadata") or (not self.answer.streamed and member(data).keys() != {"detail"}):
            self._begin()
            self._messages.unfinished = False
            self._read_mode(mode or "values", data, root=not subgraph)

    def _begin(self) -> None:
        """The server took the request, and with it the refusal of any call that this turn left behind."""
        for dropped in () if self._began else self._thread.dropped:
            call = self.timeline.unanswered(dropped.id) if dropped.id else None
            call = call or self.timeline.call(None, dropped.name, dropped.arguments)
            self.timeline.settle(call, DECLINED, status="rejected")
        self._began = True

    def _read_mode(self, mode: str, data: Any, *, root: bool) -> None:
        if mode == "values":
            self._read_state(data, root=root)
        elif mode == "updates":
            self._read_updates(member(data), root=root)
        elif mode == "messages":
            for chunk in messages_in(objects(data)[:1]):
                self._messages.read_piece(chunk, mode)
        elif mode == "messages/partial":
            for message in messages_in(data):
                self._messages.read_partial(message)
        elif mode == "messages/complete":
            self._messages.read_list(data)
        elif mode == "events":
            self._read_callback(member(data))
        elif mode == "debug":
            kind = "checkpoints" if member(data).get("type") == "checkpoint" else "tasks"
            self._read_mode(kind, member(data, "payload"), root=root)
        elif mode == "tasks":
            self._read_update(member(data).get("result"), root=root)
            self._read_interrupts(member(data).get("interrupts"))
        # A run's first checkpoint is the thread as it was before the user's message.
        elif mode == "checkpoints" and member(data, "metadata").get("source") != "input":
            self._read_state(member(data, "values"), root=root)

    def _read_state(self, state: Any, *, root: bool) -> None:
        fields = member(state)
        if _ERROR in fields:
            self._fail(fields[_ERROR])
            return
        for messages in _message_lists(state):
            self._messages.read_list(messages, whole_thread=root)
        self._read_interrupts(fields.get(_INTERRUPT))
        if root and fields.keys() != {_INTERRUPT}:
            self._state, self._has_whole_state = state, True

    def _read_updates(self, by_node: Json, *, root: bool) -> None:
        for node, update in by_node.items():
            if not node.startswith("__"):
                self._read_update(update, root=root)
        self._read_interrupts(by_node.get(_INTERRUPT))

    def _read_update(self, update: Any, *, root: bool) -> None:
        """A node that writes more than once, as one with several tools does, has a list of updates."""
        for fields in objects(update if isinstance(update, list) else [update]):
            for messages in _message_lists(fields):
                self._messages.read_list(messages)
            if root and not self._has_whole_state:
                self._state = {**member(self._state), **fields}

    def _read_callback(self, event: Json) -> None:
        """The `events` mode, which is LangChain's `astream_events`."""
        kind, data = event.get("event"), member(event, "data")
        output = data.get("output")
        if kind == "on_chat_model_stream":
            for chunk in messages_in(member(data, "chunk")):
                self._messages.read_piece(chunk, "events")
        elif kind == "on_chat_model_end" or (kind == "on_tool_end" and "tool_call_id" in member(output)):
            self._messages.read_list(output)
        elif kind == "on_tool_end" and "update" not in member(output) and (name := word(event.get("name"))):
            # A node called the tool itself, so no message tells of it.
            self.timeline.settle(self.timeline.call(event.get("run_id"), name, data.get("input")), output)
        elif kind == "on_chain_end" and event.get("parent_ids") == []:
            self._read_state(output, root=True)
        elif kind == "on_chain_end":
            self._read_update(output, root=False)

    def _read_interrupts(self, interrupts: Any) -> None:
        """A subgraph's interrupt comes again from each graph above it."""
        for interrupt in objects(interrupts):
            value = interrupt.get("value")
            if (key := word(interrupt.get("id")) or as_text(value)) in self._interrupts:
                continue
            self._interrupts[key] = interrupt
            if value is not None and not actions_in(value):
                self.timeline.say(as_text(value), ("interrupt", key))

    def _fail(self, error: Any) -> None:
        kind, message = word(member(error).get("error")), word(member(error).get("message"))
        self.answer.error = ": ".join(filter(None, (kind, message))) or as_text(error) or "The run failed."
        self.answer.error_kind = "outcome_unknown" if kind in _STOPPED_FROM_OUTSIDE else "crashed"

    def finish(self) -> None:
        """The server sends no last event, so a stream is known to be cut only inside an event or a message."""
        answer = self.answer
        answer.cut = answer.cut or (self._messages.unfinished and not answer.error)
        if answer.streamed and not (self._began or self._custom or answer.error or answer.ending):
            answer.cut = True
            answer.notes.append("The stream showed nothing of the run. Try `values` in `stream_mode`.")
        answer.usage = self._messages.usage
        self.shows_calls = self._messages.any_new
        if self._messages.at_token_limit:
            answer.notes.append(AT_TOKEN_LIMIT)
        if self._interrupts:
            self._add_calls_to_approve()
            if self.turn.request and not has_thread(self.turn.request):
                answer.notes.append(_NO_THREAD)
        elif not answer.error:
            self._read_own_fields()
        if self._began or self._custom or answer.error:
            self._remember()

    def _add_calls_to_approve(self) -> None:
        """A paused subgraph's messages have not reached its parent, so only the interrupt has its calls."""
        shown = [(call.name, as_data(call.arguments)) for call in self.timeline.calls if call.status == "requested"]
        asked = (action for interrupt in self._interrupts.values() for action in actions_in(interrupt.get("value")))
        for action in asked:
            name, arguments = word(action.get("name")), action.get("args", action.get("arguments"))
            if (name, arguments) in shown:
                shown.remove((name, arguments))
            elif name:
                self.timeline.call(action.get("tool_call_id"), name, arguments)

    def _read_own_fields(self) -> None:
        """A graph's state, and what it writes to the `custom` mode, are of its author's making, and so are inferred."""
        answer, state = self.answer, self._state
        if isinstance(state, dict):
            state = {key: value for key, value in state.items() if key == "messages" or not _is_langchain_list(value)}
        if member(state).keys() - {"messages"} or (state and not isinstance(state, dict)):
            found = infer(state, self.turn.sent)
            path = found.paths.get("result")
            if path and not (self._messages.any_new and path == "$"):
                self._from_state = found.reply
            elif member(state).get("structured_response") is not None and not self.timeline.messages:
                self._from_state = as_text(state["structured_response"])
            if not self._messages.any_new:
                answer.error = found.error
            if "calls" in found.paths and not self.timeline.calls:
                self.shows_calls = True
                for call in found.calls or ():
                    self.timeline.add(call)
            answer.usage = answer.usage or (found.usage if "usage" in found.paths else None)
            answer.conversation_id, answer.conversation_key = found.conversation_id, found.conversation_key
        if self._custom and not (self._from_state or self.timeline.messages):
            stream = InferredStream(self.turn.sent)
            for event in self._custom:
                stream.read(event)
            self._from_state = stream.answer().reply

    def _remember(self) -> None:
        thread, given = self._thread, input_messages(self.turn.request)
        stopped_cleanly = not (self.answer.error or self.answer.cut)
        thread.seen, thread.asked = self._messages.seen, self._asked
        thread.interrupts = list(self._interrupts.values())
        thread.waiting = [call for call in self.timeline.calls if call.status == "requested" and stopped_cleanly]
        thread.profile_messages = thread.profile_messages or len(given)
        if has_thread(self.turn.request):
            return
        kept = messages_in(member(self._state).get("messages")) if self._has_whole_state else []
        if any(role_of(message) == "human" and text_of(message.get("content")) == self._asked for message in kept):
            thread.history = kept
        else:
            thread.history = [*given, {"role": "assistant", "content": self.reply()}] if self.reply() else given

    def reply(self) -> str:
        return self._from_state or "\n".join(self.timeline.closing_messages)

    @classmethod
    def recognises_request(cls, url: str, body: Any) -> bool:
        return RUN_URL.search(url) is not None and ("/threads/" in url or "assistant_id" in member(body))

    @classmethod
    def continues(cls, profile: Profile) -> bool:
        action = profile.invoke
        if action is None or not action.url:
            return False
        body = cls.example_body if action.body is None else action.body
        return is_run(action.url, body) and ("/threads/" in action.url or "messages" in member(body, "input"))

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        if is_run(request.url, request.body):
            join_conversation(request, turn)
        return []


def _is_langchain_list(value: Any) -> bool:
    return any(message.get("type") in _LANGCHAIN_TYPES and "additional_kwargs" in message for message in objects(value))


def _message_lists(state: Any) -> list[Any]:
    """Most graphs keep their messages under `messages`. A few have a key of their own, or no state besides."""
    if "messages" in member(state):
        return [state["messages"]]
    return [value for value in (state, *member(state).values()) if _is_langchain_list(value)]
