"""A2A 0.3 and 1.0, over JSON-RPC or HTTP+JSON: a message, a task, or a stream of a task's updates.

Version 0.3 marks each object with a `kind`. Version 1.0 wraps it in a member of that name, and writes roles and states
as `ROLE_AGENT` and `TASK_STATE_WORKING`, as 0.3 already did over HTTP+JSON.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from rook_tui.domain.profile import Profile
from rook_tui.protocols import a2a_requests
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.decoder import Decoder, Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.json_values import as_data
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text

_WRAPPERS = ("task", "message", "statusUpdate", "artifactUpdate")
_AT_WORK = ("submitted", "working")
_WAITING = ("input-required", "auth-required")
_BAD_ENDS = {
    "failed": "The task failed.",
    "rejected": "The agent rejected the task.",
    "canceled": "The task was cancelled.",
    "cancelled": "The task was cancelled.",
    "auth-required": "The task needs more credentials.",
}
_METHOD_NOT_FOUND, _INTERNAL_ERROR = -32601, -32603
# Invalid parameters, and a content type that the agent does not take.
_DECLINING_CODES = (-32602, -32005)
# Not JSON, not a request, no such method, no such task, no such operation, a missing extension, another version.
_REFUSING_CODES = (-32700, -32600, _METHOD_NOT_FOUND, -32001, -32004, -32008, -32009)


@dataclass(slots=True)
class _Content:
    """A message or an artifact, which a server may send again, extend or rewrite."""

    parts: list[Json] = field(default_factory=list)
    said: list[str] = field(default_factory=list)
    """Its words from this turn."""
    key: object = field(default_factory=object)


class A2aDecoder(Decoder):
    name = "a2a"
    title = "A2A"
    example_body: ClassVar[Any] = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "SendMessage",
        "params": {"message": {"role": "ROLE_USER", "parts": [{"text": "{{goal}}"}]}},
    }

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self.shows_calls = False
        self._task_id = self._state = ""
        self._status: _Content | None = None
        self._contents = {name: _Content(list(parts)) for name, parts in turn.memory.get("a2a.parts", {}).items()}

    @classmethod
    def recognises(cls, event: Event) -> bool:
        item = _unwrapped(event.data)
        if word(member(item, "status").get("state")).startswith("TASK_STATE_"):
            return True
        if item.get("role") == "ROLE_AGENT" or (item.get("kind") == "message" and item.get("role") == "agent"):
            return "messageId" in item
        if "artifactId" in member(item, "artifact"):
            return "taskId" in item
        return (
            item.get("kind") in ("task", "status-update") and "contextId" in item and "state" in member(item, "status")
        )

    @classmethod
    def recognises_request(cls, url: str, body: Any) -> bool:
        return a2a_requests.sends_a_message(url, member(as_data(body)))

    @classmethod
    def continues(cls, profile: Profile) -> bool:
        return bool(a2a_requests.message_in(cls._body_of(profile)))

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        a2a_requests.join_context(request, turn.memory.get("a2a.context"), turn.memory.get("a2a.task"))
        return []

    def read(self, event: Event) -> None:
        data = member(event.data)
        if data.get("error") and ("jsonrpc" in data or self.answer.streamed):
            self._read_error(member(data, "error") or {"message": as_text(data["error"])})
            return
        item = _unwrapped(data)
        if context := word(item.get("contextId")):
            self.answer.conversation_id, self.answer.conversation_key = context, "contextId"
        if "state" in member(item, "status"):
            self._read_task(item)
        elif artifact := member(item, "artifact"):
            self._task_id = word(item.get("taskId")) or self._task_id
            self._read_artifact(artifact, append=item.get("append") is True)
        elif _is_from_agent(item):
            self._read_message(item)
            if not self._task_id:
                self.answer.ending = "message"

    def _read_error(self, error: Json) -> None:
        answer, code = self.answer, error.get("code")
        answer.error = word(error.get("message")) or f"JSON-RPC error {as_text(code)}"
        if code == _INTERNAL_ERROR:
            answer.error_kind = "crashed"
        elif not self._task_id and code in _DECLINING_CODES:
            answer.error_kind = "declined"
        elif not self._task_id and code in _REFUSING_CODES:
            answer.error_kind = "never_ran"
        if code == _METHOD_NOT_FOUND and not self._task_id:
            answer.error += (
                ". The `method` in the profile's body is `message/send` for A2A 0.3, and `SendMessage` for 1.0."
            )

    def _read_task(self, task: Json) -> None:
        """Take a whole task, or an update of its status."""
        self._task_id = word(task.get("taskId") or task.get("id")) or self._task_id
        history = objects(task.get("history"))
        asked = max((place for place, message in enumerate(history) if not _is_from_agent(message)), default=-1)
        for message in history[asked + 1 :]:
            self._read_message(message)
        for artifact in objects(task.get("artifacts")):
            self._read_artifact(artifact, append=False)
        message = member(task, "status", "message")
        self._status = self._read_message(message) if _is_from_agent(message) else None
        self._state = word(task["status"]["state"]).removeprefix("TASK_STATE_").lower().replace("_", "-")
        self.answer.ending = self._state if self._state in ("completed", *_WAITING, *_BAD_ENDS) else ""

    def _read_message(self, message: Json) -> _Content:
        parts = objects(message.get("parts") or message.get("content"))
        return self._read_parts(f"message {word(message.get('messageId')) or as_text(parts)}", parts, append=False)

    def _read_artifact(self, artifact: Json, *, append: bool) -> None:
        self._read_parts(f"artifact {word(artifact.get('artifactId'))}", objects(artifact.get("parts")), append=append)

    def _read_parts(self, name: str, parts: list[Json], *, append: bool) -> _Content:
        content = self._contents.setdefault(name, _Content())
        new = parts if append else parts[len(content.parts) :]
        if not append and parts[: len(content.parts)] != content.parts:
            new = [part for part in parts if not (_call_kind(part) and part in content.parts)]
            if "".join(map(_words, parts)).startswith("".join(map(_words, content.parts))):
                self.timeline.say("", content.key, replace=True)
                self.timeline.think("", content.key, replace=True)
            else:
                content.key = object()  # Words that are taken back were said all the same.
            content.parts, content.said = list(parts), []
        else:
            content.parts += new
        for part in new:
            # An artifact's parts may be the pieces of a stream. A message's parts are paragraphs.
            self._read_part(part, content, "\n" if content.said and name.startswith("message") else "")
        return content

    def _read_part(self, part: Json, content: _Content, separator: str) -> None:
        kind, data = _call_kind(part), member(_data(part))
        name = word(data.get("name"))
        if kind == "function_call" and name:
            self.timeline.call(word(data.get("id")), name, data.get("args"))
        elif kind == "function_response" and name:
            call_id = word(data.get("id"))
            call = self.timeline.unanswered(call_id, name) or self.timeline.call(call_id, name)
            self.timeline.settle(call, data.get("response"), failed=bool(member(data, "response").get("error")))
        elif member(part, "metadata").get("adk_thought") is True:
            self.timeline.think(_words(part), content.key)
        elif words := _words(part):
            content.said.append(separator + words)
            self.timeline.say(separator + words, content.key)

    def follow_up(self) -> Request | None:
        if self._state not in _AT_WORK or self.answer.error or not (self._task_id and self.turn.request):
            return None
        return a2a_requests.task_request(self.turn.request, self._task_id)

    def _artifacts(self) -> list[_Content]:
        return [content for name, content in self._contents.items() if name.startswith("artifact") and content.said]

    def reply(self) -> str:
        """What the task produced, without the reports of its progress."""
        closing = [self._status] if self._status and self.answer.ending else []
        texts = dict.fromkeys("".join(content.said) for content in (*self._artifacts(), *closing))
        return "\n".join(filter(None, texts)) or "\n".join(self.timeline.closing_messages)

    def finish(self) -> None:
        answer = self.answer
        answer.cut = not answer.ending and bool(answer.streamed or self._task_id)
        if answer.ending and self._status and not self.timeline.messages:
            # The task stands as the last turn left it, so what it asked then is still its answer.
            for part in self._status.parts:
                if not _call_kind(part):
                    self._read_part(part, self._status, "\n" if self._status.said else "")
        if self._state in _BAD_ENDS and not answer.error:
            answer.error = f"{_BAD_ENDS[self._state]} {''.join(self._status.said) if self._status else ''}".strip()
            if self._state in ("failed", "rejected"):
                answer.error_kind = "crashed" if self._state == "failed" else "declined"
        # Many servers give their last message again as the task's artifact.
        messages = {"".join(content.said) for name, content in self._contents.items() if name.startswith("message")}
        for artifact in self._artifacts():
            if "".join(artifact.said) in messages:
                self.timeline.say("", artifact.key, replace=True)
        if answer.conversation_id:
            self.turn.memory["a2a.context"] = answer.conversation_id
        if answer.ending or self._task_id:
            # A task that has ended takes no more messages. One that waits is sent back with all that it had before.
            waits = self._state in _WAITING
            self.turn.memory["a2a.task"] = self._task_id if waits else None
            self.turn.memory["a2a.parts"] = {name: content.parts for name, content in self._contents.items() if waits}


def _unwrapped(data: Any) -> Json:
    item = member(data, "result") if "jsonrpc" in member(data) else member(data)
    return next((member(item, name) for name in _WRAPPERS if len(item) == 1 and name in item), item)


def _is_from_agent(message: Json) -> bool:
    return message.get("role") in ("agent", "ROLE_AGENT")


def _call_kind(part: Json) -> str:
    """A2A has no part for a tool call. ADK's servers send calls and results as data, and say so in its metadata."""
    kind = member(part, "metadata").get("adk_type")
    return kind if kind in ("function_call", "function_response") else ""


def _data(part: Json) -> Any:
    """Version 0.3 wraps data once more over HTTP+JSON."""
    data = part.get("data")
    return member(data)["data"] if "kind" not in part and member(data).keys() == {"data"} else data


def _words(part: Json) -> str:
    """A part as text: its own, its data as JSON, or its file's address or name."""
    if "text" in part:
        return word(part["text"])
    if part.get("data") is not None:
        return as_text(_data(part))
    file = member(part, "file") or part
    return next(filter(None, (word(file.get(key)) for key in ("url", "uri", "fileWithUri", "filename", "name"))), "")
