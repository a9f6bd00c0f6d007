"""The client's half of AG-UI: it keeps the thread's messages and state, and sends all of them with each run."""

import json
from copy import deepcopy
from typing import Any
from uuid import uuid4

from rook_tui.domain.record import Call
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.refusals import NOT_RUN_BY_CLIENT
from rook_tui.text.json_data import Json, objects


def is_run_input(body: Json) -> bool:
    return "messages" in body and "threadId" in body


def join_thread(body: Json, turn: TurnState) -> None:
    """Complete a run's input, with the thread so far and an answer to each interrupt that is open."""
    body["runId"] = str(uuid4())
    # Before version 1.0 these were required.
    for name, empty in (("state", {}), ("tools", []), ("context", []), ("forwardedProps", {})):
        body.setdefault(name, empty)
    written = objects(body["messages"])
    for message in written:
        if "id" not in message or message is written[-1]:
            message["id"] = str(uuid4())
    if not (earlier := turn.memory.get("ag-ui")):
        return
    body["threadId"], body["state"] = earlier["thread"] or body["threadId"], earlier["state"]
    interrupts = earlier["interrupts"]
    paused = {word(interrupt.get("toolCallId")) for interrupt in interrupts} - {""}
    # No model takes a user's message between a call and its result, so there the user's words go as the reason.
    body["messages"] = [*_with_every_result(earlier["messages"], paused), *([] if paused else written[-1:])]
    if interrupts:
        body["resume"] = [_answer(interrupt, turn) for interrupt in interrupts]


def _with_every_result(messages: list[Json], paused: set[str]) -> list[Json]:
    """A call that was left for the front end to run must have a result before the thread goes on."""
    answered = paused | {word(message.get("toolCallId")) for message in messages}
    complete = []
    for message in messages:
        complete.append(message)
        for call in objects(message.get("toolCalls")):
            if (call_id := word(call.get("id"))) not in answered:
                complete.append(
                    {
                        "id": str(uuid4()),
                        "role": "tool",
                        "toolCallId": call_id,
                        "content": NOT_RUN_BY_CLIENT,
                        "error": NOT_RUN_BY_CLIENT,
                    }
                )
    return complete


def _answer(interrupt: Json, turn: TurnState) -> Json:
    """The user's decision or words, in the form that the interrupt asks for. If they do not fit, it is cancelled."""
    schema, words = member(interrupt, "responseSchema"), turn.sent or ""
    by_type = {"boolean": turn.approves, "string": words}
    payload: Any
    if fields := member(schema, "properties"):
        required = [word(name) for name in schema["required"]] if isinstance(schema.get("required"), list) else []
        names = [*required, *(name for name in ("approved", "reason") if name in fields)] or list(fields)[:1]
        payload = {name: by_type.get(word(member(fields, name).get("type"))) for name in names}
        decides = any(isinstance(value, bool) for value in payload.values())
        fits = None not in payload.values()
    elif schema.get("type") in ("boolean", "string"):
        payload, decides, fits = by_type[schema["type"]], schema["type"] == "boolean", True
    elif interrupt.get("toolCallId") or interrupt.get("reason") == "confirmation":
        payload, decides, fits = {"approved": turn.approves, "reason": words}, True, True
    else:
        payload, decides, fits = words, False, not schema
    # An answer with no place for a no could be taken for a yes.
    if not fits or (interrupt.get("toolCallId") and not decides and not turn.approves):
        return {"interruptId": interrupt.get("id"), "status": "cancelled"}
    return {"interruptId": interrupt.get("id"), "status": "resolved", "payload": payload}


class Thread:
    """The messages and the state, as one run changes them."""

    def __init__(self, turn: TurnState) -> None:
        self._turn = turn
        body = member(turn.request and turn.request.body)
        self._sent = objects(body.get("messages"))
        self._state = deepcopy(body.get("state", {}))
        self._messages = list(self._sent)
        self._by_id: dict[str, Json] = {}
        self._pieces: dict[str, list[str]] = {}
        self._calls: list[tuple[Json, Call]] = []
        self._call_entries: dict[str, Json] = {}
        self.interrupts: list[Json] = []
        self.lost_state = False
        was_open = member(turn.memory, "ag-ui").get("interrupts", []) if "resume" in body else []
        self.declined_calls = [] if turn.approves else [word(interrupt.get("toolCallId")) for interrupt in was_open]

    def _message(self, message_id: str, role: str) -> Json:
        if message_id not in self._by_id:
            self._by_id[message_id] = {"id": message_id, "role": role}
            self._messages.append(self._by_id[message_id])
        return self._by_id[message_id]

    def add_text(self, message_id: str, role: str, text: str) -> str:
        """Returns the message's role, which only its first event gives."""
        if role == "reasoning" and self._by_id.get(message_id, {}).get("role", role) != role:
            return role  # The reasoning shares its id with the answer, which is all that is sent back.
        message = self._message(message_id, role)
        if role == "assistant" and message.get("role") == "reasoning":
            message["role"], self._pieces[message_id] = role, []
        self._pieces.setdefault(message_id, []).append(text)
        return word(message.get("role"))

    def text_of(self, message_id: str) -> str:
        return "".join(self._pieces.get(message_id, ()))

    def has_streamed(self, text: str) -> bool:
        """A snapshot may give a message another id than it was streamed under."""
        return any(self.text_of(message_id) == text for message_id in self._pieces)

    def add_call(self, call: Call, parent_id: str) -> None:
        if any(waiting.id == call.id for waiting in self._turn.pending):
            return
        function = {"name": call.name}
        entry = {"id": call.id, "type": "function", "function": function}
        # Calls that were made together belong to one message, which their results follow.
        if not parent_id and self._by_id and self._messages and self._messages[-1].get("role") == "assistant":
            parent = self._messages[-1]
        else:
            parent = self._message(parent_id or str(uuid4()), "assistant")
        parent["toolCalls"] = [*objects(parent.get("toolCalls")), entry]
        self._call_entries[call.id or ""] = entry
        self._calls.append((function, call))

    def add_result(self, result: Json) -> None:
        # Some servers give a result the id of the message that made the call.
        given = word(result.get("id"))
        message = self._message(given if given and given not in self._by_id else str(uuid4()), "tool")
        message.update(toolCallId=result.get("toolCallId"), content=result.get("content") or "")

    def attach(self, event: Json) -> None:
        """A server wants its encrypted value back with the message or the call that it belongs to."""
        entities = self._call_entries if event.get("subtype") == "tool-call" else self._by_id
        if entity := entities.get(word(event.get("entityId"))):
            entity["encryptedValue"] = event.get("encryptedValue")

    def added_in(self, snapshot: list[Json]) -> list[Json]:
        """The messages of a snapshot that this run added. A server may give the earlier ones ids of its own."""
        asked = _last_from_user(self._sent)
        question = text_of(self._sent[asked].get("content")) if asked >= 0 else self._turn.sent
        start = _last_from_user(snapshot, question)
        if start < 0 and not self._sent:
            start = _last_from_user(snapshot)
        known = [_likeness(message) for message in (self._sent[asked + 1 :] if start >= 0 else self._sent)]
        sent_ids = {word(message.get("id")) for message in self._sent} - {""}
        return [
            message
            for message in snapshot[start + 1 :]
            if word(message.get("id")) not in sent_ids and _likeness(message) not in known
        ]

    def replace(self, snapshot: list[Json]) -> None:
        self._messages = deepcopy(snapshot)
        self._by_id = {word(message.get("id")): message for message in self._messages}
        for message_id, message in self._by_id.items():
            if message_id in self._pieces:
                self._pieces[message_id] = [text_of(message.get("content"))]

    def change_state(self, event: Json) -> None:
        if "snapshot" in event:
            self._state = deepcopy(event["snapshot"])
            return
        import jsonpatch

        try:
            self._state = jsonpatch.apply_patch(self._state, objects(event.get("delta")))
        except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, TypeError, ValueError, LookupError):
            self.lost_state = True

    def remember(self, thread_id: str) -> None:
        for message_id in self._pieces.keys() & self._by_id.keys():
            self._by_id[message_id]["content"] = self.text_of(message_id)
        for function, call in self._calls:
            arguments = call.arguments
            function["arguments"] = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
        self._turn.memory["ag-ui"] = {
            "thread": thread_id,
            # An activity is only for the screen.
            "messages": [message for message in self._messages if message.get("role") != "activity"],
            "state": self._state,
            "interrupts": self.interrupts,
        }


def _last_from_user(messages: list[Json], text: str | None = None) -> int:
    """The place of the user's last message, or of the last that says this; -1 if there is none."""
    places = (
        place
        for place, message in enumerate(messages)
        if message.get("role") == "user" and text in (None, text_of(message.get("content")))
    )
    return max(places, default=-1)


def _likeness(message: Json) -> tuple[Any, ...]:
    calls = [call.get("id") for call in objects(message.get("toolCalls"))]
    return message.get("role"), message.get("toolCallId") or text_of(message.get("content")), calls
