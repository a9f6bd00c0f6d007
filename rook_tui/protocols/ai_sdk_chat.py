"""The client's half of an AI SDK chat: it builds the assistant's message from the stream, and sends it back.

A server built on the SDK keeps nothing. It learns of earlier calls and approvals from the messages that it is sent.
"""

from copy import deepcopy
from typing import Any
from uuid import uuid4

from rook_tui.protocols.answer import member, word
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.refusals import NOT_RUN_BY_CLIENT
from rook_tui.text.json_data import Json, objects

_STATES = {
    "tool-input-start": "input-streaming",
    "tool-input-available": "input-available",
    "tool-input-error": "output-error",
    "tool-approval-request": "approval-requested",
    "tool-approval-response": "approval-responded",
    "tool-output-available": "output-available",
    "tool-output-error": "output-error",
    "tool-output-denied": "output-denied",
}


def is_chat(body: Json) -> bool:
    """Whether the body has all the messages, or only the latest for a server that stores the chat."""
    return "messages" in body or "parts" in member(body, "message")


def join_chat(body: Json, turn: TurnState) -> None:
    """Put the earlier messages, and the answer to any request for approval, into this turn's body."""
    if not (written := _messages_in(body)):
        return
    latest = written[-1]
    if "id" in latest or "parts" in latest:
        latest["id"] = str(uuid4())
    if not (earlier := deepcopy(turn.memory.get("ai-sdk.messages"))):
        return
    if chat_id := turn.memory.get("ai-sdk.chat"):
        body["id"] = chat_id
    is_stored = "messages" not in body or _names_a_thread(body)
    resumes = _answer_open_calls(earlier[-1], turn, is_stored)
    messages = earlier if resumes else [*earlier, latest]
    if resumes:
        body["messageId"] = earlier[-1].get("id")
    if "messages" in body:
        body["messages"] = messages[-1:] if is_stored else messages
    else:
        body["message"] = messages[-1]


def declined_calls(turn: TurnState) -> list[str]:
    """The ids of the waiting calls that this turn's request declined."""
    waiting = {call.id for call in turn.pending}
    return [
        word(part.get("toolCallId"))
        for message in _messages_in(member(turn.request and turn.request.body))[-2:]
        for part in objects(message.get("parts"))
        if member(part, "approval").get("approved") is False and word(part.get("toolCallId")) in waiting
    ]


def _messages_in(body: Json) -> list[Json]:
    return objects(body["messages"] if "messages" in body else [body.get("message")])


def _names_a_thread(body: Json) -> bool:
    """A server that keeps a thread, as Mastra's does, would store a replayed message twice."""
    return any("thread" in key.lower() for key in (*body, *member(body, "memory")))


def _answer_open_calls(message: Json, turn: TurnState, is_stored: bool) -> bool:
    """The SDK refuses a history in which a call has no outcome. Returns whether the paused run is to resume.

    It runs an approved call only if the approval is the last thing in the chat, so the user's words go as the reason.
    """
    resumes = False
    for part in objects(message.get("parts")):
        if part.get("state") == "approval-requested":
            resumes = turn.approves or is_stored
            part["state"] = "approval-responded" if resumes else "output-denied"
            part["approval"] = {**member(part, "approval"), "approved": turn.approves, "reason": turn.sent or ""}
        elif part.get("state") in ("input-available", "approval-responded"):
            part.update(state="output-error", errorText=NOT_RUN_BY_CLIENT)
    return resumes


class AssistantMessage:
    """The parts that `useChat` would have made of one response."""

    def __init__(self, turn: TurnState) -> None:
        self._turn = turn
        self._body = member(turn.request and turn.request.body)
        self._earlier = _messages_in(self._body)
        self._message: Json = {"id": str(uuid4()), "role": "assistant"}
        if self._earlier and self._earlier[-1].get("role") == "assistant":
            self._message = deepcopy(self._earlier.pop())
        self._parts = objects(self._message.get("parts"))
        self._step_start = len(self._parts)
        self._calls = {word(part["toolCallId"]): part for part in self._parts if "toolCallId" in part}
        self._open: dict[tuple[str, str], Json] = {}
        self._texts: list[tuple[Json, list[str]]] = []
        self._pieces: dict[tuple[str, str], list[str]] = {}

    def call_awaiting(self, approval_id: str) -> str:
        asking = (call_id for call_id, part in self._calls.items() if member(part, "approval").get("id") == approval_id)
        return next(asking, "")

    def take(self, kind: str, chunk: Json) -> None:
        sort, _, stage = kind.partition("-")
        if sort in ("text", "reasoning") and stage in ("start", "delta", "end"):
            self._take_words(sort, stage, chunk)
        elif kind in _STATES:
            self._take_call(kind, chunk)
        elif kind == "start" and word(chunk.get("messageId")):
            self._message["id"] = chunk["messageId"]
        elif kind == "start-step":
            self._parts.append({"type": "step-start"})
            self._step_start, self._open = len(self._parts), {}
        elif kind == "reset-step":
            self._parts, self._open = self._parts[: self._step_start], {}
        elif sort in ("file", "source", "custom", "steering") or (sort == "data" and not chunk.get("transient")):
            self._parts.append(chunk)

    def _take_words(self, sort: str, stage: str, chunk: Json) -> None:
        block = (sort, word(chunk.get("id")))
        if stage == "start" or block not in self._open:
            self._open[block], self._pieces[block] = {"type": sort, "state": "done"}, []
            self._parts.append(self._open[block])
            self._texts.append((self._open[block], self._pieces[block]))
        self._pieces[block].append(word(chunk.get("delta")))
        # A provider may refuse a history that lacks the signatures and item ids which it put here.
        self._open[block].update(_fields(chunk, "providerMetadata"))

    def _take_call(self, kind: str, chunk: Json) -> None:
        call_id = word(chunk.get("toolCallId")) or self.call_awaiting(word(chunk.get("approvalId")))
        part = self._calls.get(call_id)
        if kind.startswith("tool-input-") and (part is None or word(part.get("state")).startswith("output-")):
            name = word(chunk.get("toolName"))
            named = {"type": "dynamic-tool", "toolName": name} if chunk.get("dynamic") else {"type": f"tool-{name}"}
            part = self._calls[call_id] = {**named, "toolCallId": call_id}
            self._parts.append(part)
        if part is None:
            return
        part.update(_fields(chunk, "input", "errorText", "providerExecuted"), state=_STATES[kind])
        if kind == "tool-output-available":
            part["output"] = chunk.get("output")
        elif kind.startswith("tool-input-") and chunk.get("providerMetadata"):
            part["callProviderMetadata"] = chunk["providerMetadata"]
        elif kind.startswith("tool-approval-"):
            given = _fields(chunk, "approved", "signature", "isAutomatic", "inputSchemaInput")
            part["approval"] = {**member(part, "approval"), "id": chunk.get("approvalId"), **given}

    def remember(self, *, data_stream: bool) -> None:
        """Keep the chat so far for the next turn, in the form that this server takes."""
        for part, pieces in self._texts:
            part["text"] = "".join(pieces)
        parts = [part for part in self._parts if part.get("state") != "input-streaming"]
        said = "".join(word(part.get("text")) for part in parts if part.get("type") == "text")
        latest = self._earlier[-1] if self._earlier else self._message
        answered: list[Json]
        if all(part.get("type") == "step-start" for part in parts):
            answered = []
        elif data_stream:
            answered = [_in_version_4(self._message["id"], said, parts)]
        elif "parts" in latest:
            answered = [{**self._message, "parts": parts}]
        else:
            answered = [{"role": "assistant", "content": said}] if said else []
        self._turn.memory["ai-sdk.messages"] = [*self._earlier, *answered]
        self._turn.memory["ai-sdk.chat"] = self._body.get("id")


def _in_version_4(message_id: str, said: str, parts: list[Json]) -> Json:
    older: list[Json] = []
    step = -1
    for part in parts:
        if part["type"] == "step-start":
            step += 1
        elif part["type"] == "text":
            older.append({"type": "text", "text": part["text"]})
        elif "toolCallId" in part:
            invocation = {
                "state": "result",
                "step": max(step, 0),
                "toolCallId": part["toolCallId"],
                "toolName": part["type"].removeprefix("tool-"),
                "args": part.get("input"),
                "result": part.get("output", NOT_RUN_BY_CLIENT),
            }
            older.append({"type": "tool-invocation", "toolInvocation": invocation})
    invocations = [part["toolInvocation"] for part in older if "toolInvocation" in part]
    return {"id": message_id, "role": "assistant", "content": said, "parts": older, "toolInvocations": invocations}


def _fields(chunk: Json, *names: str) -> dict[str, Any]:
    return {name: chunk[name] for name in names if chunk.get(name) is not None}
