"""AG-UI: the events of one run, from `RUN_STARTED` to `RUN_FINISHED` or `RUN_ERROR`."""

from typing import Any, ClassVar

from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call
from rook_tui.protocols import ag_ui_thread
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.decoder import Decoder, Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.usage import usage_from
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text

# For each type of event that tells this format from others, a field that it must have.
_TELLING_FIELDS = {
    "RUN_STARTED": "threadId",
    "RUN_FINISHED": "threadId",
    "RUN_ERROR": "message",
    "TEXT_MESSAGE_START": "messageId",
    "TEXT_MESSAGE_CONTENT": "messageId",
    "TEXT_MESSAGE_CHUNK": "messageId",
    "TOOL_CALL_START": "toolCallName",
    "TOOL_CALL_CHUNK": "toolCallName",
    "MESSAGES_SNAPSHOT": "messages",
}
# Before version 0.1.11, reasoning was called thinking.
_REASONING = ("REASONING_MESSAGE_", "THINKING_TEXT_MESSAGE_")


class AgUiDecoder(Decoder):
    name = "ag-ui"
    title = "AG-UI"
    example_body: ClassVar[Any] = {"threadId": "{{session}}", "messages": [{"role": "user", "content": "{{goal}}"}]}

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self._thread = ag_ui_thread.Thread(turn)
        self._begun = False
        self._calls: dict[str, Call] = {}
        self._calls_by_result: dict[str, Call] = {}
        self._declined: list[Call] = []
        self._latest_ids: dict[str, str] = {}
        self._subagents: dict[str, str] = {}

    @classmethod
    def recognises(cls, event: Event) -> bool:
        data = member(event.data)
        return _TELLING_FIELDS.get(word(data.get("type"))) in data

    @classmethod
    def recognises_request(cls, url: str, body: Any) -> bool:
        return {"threadId", "runId", "messages"} <= member(as_data(body)).keys()

    @classmethod
    def continues(cls, profile: Profile) -> bool:
        return ag_ui_thread.is_run_input(member(cls._body_of(profile)))

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        if ag_ui_thread.is_run_input(body := member(request.body)):
            ag_ui_thread.join_thread(body, turn)
            if request.headers.get("accept", "*/*") == "*/*":
                request.headers["accept"] = "text/event-stream"
        return []

    def read(self, event: Event) -> None:
        data = member(event.data)
        kind = word(data.get("type"))
        if not self._begun and self.recognises(event):
            self._begun = True
            self._declined = [call for call_id in self._thread.declined_calls if (call := self._call(call_id))]
        if kind.startswith(("TEXT_MESSAGE_", *_REASONING)):
            self._read_words(kind, data)
        elif kind == "TOOL_CALL_RESULT":
            self._read_result({**data, "id": data.get("messageId")})
        elif kind.startswith("TOOL_CALL_"):
            self._read_call(kind, data)
        elif kind == "MESSAGES_SNAPSHOT":
            self._read_snapshot(objects(data.get("messages")))
        elif kind == "REASONING_ENCRYPTED_VALUE":
            self._thread.attach(data)
            self._read_outcome(word(data.get("entityId")), data.get("encryptedValue"))
        elif kind.startswith("STATE_"):
            self._thread.change_state(data)
        elif kind.startswith("SUBAGENT_"):
            self._read_subagent(kind, data)
        elif kind.startswith("RUN_"):
            self._read_run(kind, data)

    def _id_in(self, data: Json, field: str, sort: str) -> str:
        """A chunk with no id continues the one before it."""
        self._latest_ids[sort] = word(data.get(field)) or self._latest_ids.get(sort) or sort
        return self._latest_ids[sort]

    def _speaker(self, data: Json) -> str | None:
        return self._subagents.get(word(data.get("subagentRunId")))

    def _read_words(self, kind: str, data: Json) -> None:
        role = "reasoning" if kind.startswith(_REASONING) else "assistant"
        message_id, text = self._id_in(data, "messageId", role), word(data.get("delta"))
        if role == "assistant":
            role = word(data.get("role")) or role
        role = self._thread.add_text(message_id, role, text)
        if role == "assistant":
            self.timeline.say(text, message_id, speaker=self._speaker(data))
        elif role == "reasoning":
            self.timeline.think(text, message_id, speaker=self._speaker(data))

    def _call(self, call_id: str) -> Call | None:
        """This turn's latest call with the id, or one that an earlier turn left waiting."""
        if call_id and call_id not in self._calls and (waiting := self.timeline.unanswered(call_id)):
            self._calls[call_id] = waiting
        return self._calls.get(call_id)

    def _read_call(self, kind: str, data: Json) -> None:
        call_id, name = self._id_in(data, "toolCallId", "call"), word(data.get("toolCallName"))
        call = self.timeline.unanswered(call_id)
        if name and (call is None or kind == "TOOL_CALL_START"):
            call = call or self.timeline.call(call_id, name, speaker=self._speaker(data))
            # A run that resumes may send a waiting call again from its start.
            self.timeline.update(call, arguments=None)
            self._thread.add_call(call, word(data.get("parentMessageId")))
        if call:
            self._calls[call_id] = call
            self.timeline.add_arguments(call, word(data.get("delta")))

    def _read_result(self, message: Json) -> None:
        """Take a tool's message, from its own event or from a snapshot."""
        call_id = word(message.get("toolCallId"))
        if (call := self._call(call_id) or self.timeline.call_for_result(call_id)) is None:
            return
        content, error = message.get("content"), message.get("error")
        result = (text_of(content) or content) if isinstance(content, list) else content
        if error:
            self.timeline.settle(call, result or error, failed=True)
        elif self.timeline.unanswered(call.id) is call:
            # The result of a declined call may be the refusal put into words, or show that the tool ran all the same.
            declined = any(call is other for other in self._declined)
            self.timeline.settle(call, result, status="requested" if declined else "executed")
        self._thread.add_result(message)
        self._calls_by_result[word(message.get("id"))] = call
        self._read_outcome(word(message.get("id")), message.get("encryptedValue"))

    def _read_outcome(self, message_id: str, attached: Any) -> None:
        """A result's event has no error flag, so Pydantic AI attaches one to its message, as plain JSON."""
        claim = member(as_data(attached), "pydantic_ai")
        if (call := self._calls_by_result.get(message_id)) is None:
            return
        match claim.get("outcome"), member(claim, "retry").get("cause"):
            case ("failed", _) | ("retried", "model_retry" | None):
                self.timeline.update(call, status="executed", failed=True)
            case "denied" | "retried" | "skipped", _:
                self.timeline.update(call, status="rejected", failed=False)
            case "interrupted", _:
                self.timeline.update(call, status="requested", failed=False)

    def _read_snapshot(self, messages: list[Json]) -> None:
        """A snapshot has the whole thread. What this run added is read, unless it was streamed already."""
        for message in self._thread.added_in(messages):
            role = message.get("role")
            if role == "tool":
                self._read_result(message)
            elif role in ("assistant", "reasoning"):
                self._read_whole_message(message)
        self._thread.replace(messages)

    def _read_whole_message(self, message: Json) -> None:
        message_id, text = word(message.get("id")), text_of(message.get("content"))
        if text and not self._thread.has_streamed(text):
            add = self.timeline.say if message["role"] == "assistant" else self.timeline.think
            # Words that a snapshot takes back were said all the same.
            grew = message_id and text.startswith(self._thread.text_of(message_id))
            add(text, message_id if grew else (message_id, text), speaker=self._speaker(message), replace=True)
        for asked in objects(message.get("toolCalls")):
            call_id, function = word(asked.get("id")), member(asked, "function")
            if call := self._call(call_id):
                if function.get("arguments"):
                    self.timeline.update(call, arguments=function["arguments"])
            elif name := word(function.get("name")):
                self._calls[call_id] = self.timeline.call(call_id, name, function.get("arguments"))

    def _read_subagent(self, kind: str, data: Json) -> None:
        if kind == "SUBAGENT_STARTED" and (name := word(data.get("name"))):
            self._subagents[word(data.get("subagentRunId"))] = name
            self.timeline.hand_off(name, speaker=self._subagents.get(word(data.get("parentSubagentRunId"))))
        elif kind == "SUBAGENT_ERROR":
            self.answer.notes.append(f"The subagent {self._speaker(data) or '?'} failed: {word(data.get('message'))}")

    def _read_run(self, kind: str, data: Json) -> None:
        answer, outcome = self.answer, member(data, "outcome")
        answer.usage = usage_from(data.get("usage")) or answer.usage
        if thread_id := word(data.get("threadId")):
            answer.conversation_id, answer.conversation_key = thread_id, "threadId"
        answer.ending = kind if kind in ("RUN_FINISHED", "RUN_ERROR") else ""
        if kind == "RUN_ERROR":
            answer.error, answer.error_kind = word(data.get("message")) or "The run failed.", "crashed"
        elif outcome.get("type") == "cancelled":
            answer.error = "The run was cancelled before its end."
        elif outcome.get("type") == "interrupt":
            self._thread.interrupts = objects(outcome.get("interrupts"))
            for interrupt in self._thread.interrupts:
                self.timeline.say(word(interrupt.get("message")), object())
        elif data.get("result") is not None and not self.timeline.messages:
            self.timeline.say(as_text(data["result"]), object())

    def finish(self) -> None:
        super().finish()
        for call in self._declined:
            if self.timeline.unanswered(call.id) is call and self.answer.ending == "RUN_FINISHED":
                self.timeline.settle(call, None, status="rejected")
        if self._begun:
            self.timeline.finished()  # This completes the calls' arguments, which the thread sends back.
            self._thread.remember(word(self.answer.conversation_id))
        if self._thread.lost_state:
            self.answer.notes.append(
                "A `STATE_DELTA` did not fit the state, so later turns are sent the state without it."
            )
