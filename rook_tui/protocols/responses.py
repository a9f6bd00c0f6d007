"""OpenAI's Responses API."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import quote, unquote

from rook_tui.domain.record import Call, Usage
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.decoder import Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.model_api import (
    HistoryEntry,
    ModelDecoder,
    PastCall,
    ToolResult,
    UserMessage,
    id_of,
    qualified,
)
from rook_tui.protocols.usage import total, usage_from
from rook_tui.text.json_data import Json, objects

_OWN_EVENT = re.compile(r"response\.(?:output_item|output_text|content_part|refusal|reasoning\w*|\w+_call\w*)\.")
_ENDS = ("response.completed", "response.incomplete", "response.failed", "response.cancelled", "response.done")
_AT_WORK = ("queued", "in_progress")
_ITEM_OF_DELTA = {
    "response.output_text.delta": "message",
    "response.refusal.delta": "message",
    "response.reasoning_text.delta": "reasoning",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.reasoning.delta": "reasoning",
    "response.function_call_arguments.delta": "function_call",
    "response.custom_tool_call_input.delta": "custom_tool_call",
    "response.mcp_call_arguments.delta": "mcp_call",
}
_APPROVAL = "mcp_approval_request"
_ARGUMENTS = ("arguments", "input", "action", "actions", "operation", "code", "queries", "revised_prompt")
_RESULTS = ("output", "outputs", "results", "result", "tools", "error")


class _Result(ToolResult):
    text_block = "input_text"

    @property
    def flagged(self) -> bool:
        return self.holder.get("status") == "failed"


@dataclass(eq=False)
class _Item:
    """One item of the output. A stream gives it up to three times: in pieces, when it is done, and at the end."""

    call_id: str = ""
    call: Call | None = None
    done: bool = False


class ResponsesDecoder(ModelDecoder):
    """Gateways do not keep an item's id from one event to the next, so items are known by their places."""

    name = "responses"
    title = "OpenAI Responses"
    example_body: ClassVar[Any] = {"input": "{{goal}}"}
    send_as = "history"
    endpoints = ("/responses",)

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self._by_place: dict[tuple[str, str], _Item] = {}
        self._by_kind: dict[str, list[_Item]] = defaultdict(list)
        self._response: Json = {}
        self._earlier_usage: Usage | None = None
        self._approvals: list[Json] = []
        for call_id in turn.memory.get("declined", ()):
            if call := self.timeline.unanswered(call_id):
                self.timeline.settle(call, None, status="rejected")

    @classmethod
    def recognises(cls, event: Event) -> bool:
        data = member(event.data)
        if (kind := word(data.get("type"))).startswith("response."):
            return bool(_OWN_EVENT.match(kind) or {"object", "output", "status"} & member(data, "response").keys())
        output = data.get("output")
        return isinstance(output, list) and (
            data.get("object") in ("response", "response.compaction")
            or any(item.get("type") == "function_call" or item.get("role") == "assistant" for item in objects(output))
        )

    def read(self, event: Event) -> None:
        data = member(event.data)
        kind = word(data.get("type"))
        if kind in _ITEM_OF_DELTA:
            self._read_delta(_ITEM_OF_DELTA[kind], data)
        elif kind in ("response.output_item.added", "response.output_item.done"):
            item, done = member(data, "item"), kind.endswith("done")
            self._read_item(self._item_at(_kind(item), data, new=not done), item, done=done)
        elif kind == "response.reasoning_summary_part.added" and data.get("summary_index"):
            self.timeline.think("\n\n", self._item_at("reasoning", data))
        elif kind in _ENDS:
            self._read_response({"status": kind.removeprefix("response."), **member(data, "response")})
            self.answer.ending, self.awaited = kind, ""
        elif kind in ("response.created", "response.queued", "response.in_progress"):
            self._begin(member(data, "response"))
        elif isinstance(data.get("output"), list):
            self._read_response(data)
            at_work = data.get("status") in _AT_WORK
            self.answer.ending, self.awaited = ("", word(data.get("id"))) if at_work else ("response", "")
        elif kind in ("error", "response.error") or data.get("error"):
            self._report_error(data.get("error") or data)
        elif event.data == "[DONE]":
            self._read_done()

    def _begin(self, response: Json) -> None:
        if self.answer.ending:
            # A server that relays a whole tool loop sends several responses in one stream.
            self.answer.ending, self._earlier_usage, self._response = "", self.answer.usage, {}
            self._by_place.clear()
            self._by_kind.clear()
        if response.get("background"):
            self.awaited = word(response.get("id"))

    def _item_at(self, kind: str, event: Json, *, new: bool = False) -> _Item:
        place = id_of(event.get("output_index")) or id_of(event.get("item_id") or member(event, "item").get("id"))
        known = None if new else self._by_place.get((kind, place)) or self._by_place.get((kind, ""))
        if not (new or place) and self._by_kind[kind]:
            known = self._by_kind[kind][-1]
        if known is None or known.done:
            known = self._new_item(kind)
        self._by_place[kind, place] = known
        return known

    def _new_item(self, kind: str) -> _Item:
        self._by_kind[kind].append(known := _Item())
        return known

    def _read_delta(self, kind: str, event: Json) -> None:
        known, piece = self._item_at(kind, event), word(event.get("delta"))
        if kind == "message":
            self.timeline.say(piece, known)
        elif kind == "reasoning":
            self.timeline.think(piece, known)
        elif known.call:
            self.timeline.add_arguments(known.call, piece)

    def _read_response(self, response: Json) -> None:
        self._response = response
        self.answer.usage = total([self._earlier_usage, usage_from(member(response, "usage"))])
        streamed: dict[tuple[str, str], deque[_Item]] = defaultdict(deque)
        for kind, items in self._by_kind.items():
            for known in items:
                streamed[kind, known.call_id].append(known)
        for item in objects(response.get("output")):
            same = streamed[_kind(item), id_of(item.get("call_id"))]
            known = same.popleft() if same else self._new_item(_kind(item))
            self._read_item(known, item, done=response.get("status") not in _AT_WORK)

    def _read_item(self, known: _Item, item: Json, *, done: bool) -> None:
        kind, known.call_id = _kind(item), id_of(item.get("call_id"))
        if kind == "message":
            if item.get("role", "assistant") == "assistant" and (text := text_of(item.get("content"))):
                self.timeline.say(text, known, replace=True)
        elif kind == "reasoning":
            parts = (*objects(item.get("content")), *objects(item.get("summary")))
            if text := "\n\n".join(filter(None, (word(part.get("text")) for part in parts))):
                self.timeline.think(text, known, replace=True)
        elif kind.endswith("_output"):
            if done and not known.done:
                self._read_output(item)
        elif is_call(item):
            self._read_call(known, item, done=done)
        known.done = known.done or done

    def _read_call(self, known: _Item, item: Json, *, done: bool) -> None:
        call_id, name, arguments = call_in(item)
        if known.call is None:
            approved = id_of(item.get("approval_request_id"))
            known.call = self.timeline.unanswered(approved) if approved else None
            known.call = known.call or self.timeline.call(call_id, name)
        if arguments is not None:
            self.timeline.update(known.call, arguments=arguments)
        if is_hosted(item):
            self.timeline.update(known.call, status="executed")
            if done and "call_id" not in item:
                self._settle(known.call, item)
        elif done and not known.done and _kind(item) == _APPROVAL:
            self._approvals.append(item)

    def _read_output(self, item: Json) -> None:
        call_id = id_of(item.get("call_id"))
        name = None if call_id else _kind(item).removesuffix("_output").removesuffix("_call")
        if call := self.timeline.call_for_result(call_id, name):
            self._settle(call, item)

    def _settle(self, call: Call, item: Json) -> None:
        self.timeline.settle(call, result_in(item), failed=has_failed(item))

    def follow_up(self) -> Request | None:
        if not self.awaited or self.answer.streamed or (sent := self.turn.request) is None:
            return None
        address, mark, query = sent.url.partition("?")
        if not address.rstrip("/").endswith(self.endpoints):
            return None
        return Request("GET", f"{address.rstrip('/')}/{quote(self.awaited, safe='', errors='replace')}{mark}{query}")

    def finish(self) -> None:
        super().finish()
        self.turn.memory["approvals"] = self._approvals
        status, reason = self._response.get("status"), word(member(self._response, "incomplete_details").get("reason"))
        if self._response.get("error"):
            self._report_error(self._response["error"])
        elif status == "incomplete" and reason in ("max_output_tokens", "max_tokens"):
            self._report_limit(reason)
        elif status == "incomplete" and reason == "content_filter":
            self._report_block(reason)
        elif status in ("failed", "cancelled", "incomplete", *_AT_WORK):
            self._report_error(f"The response's status is `{status}`" + (f" ({reason})." if reason else "."))

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        """Answer the last response's requests for approval, just before the user's message."""
        body, asked = member(request.body), turn.memory.get("approvals", [])
        turn.memory["declined"] = []
        if not asked or not isinstance(given := body.get("input"), str | list):
            return []
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        verdict = {"approve": True} if turn.approves else {"approve": False, "reason": turn.sent}
        answers = [
            {"type": "mcp_approval_response", "approval_request_id": item.get("id"), **verdict} for item in asked
        ]
        server_has_them = body.get("previous_response_id") or body.get("conversation")
        body["input"] = [*items[:-1], *([] if server_has_them else asked), *answers, *items[-1:]]
        if not turn.approves:
            turn.memory["declined"] = [item["id"] for item in asked if item.get("id")]
        return []

    @classmethod
    def retrieved_by(cls, path: str) -> str:
        found = re.search(r"/responses/([^/]+)(?:/cancel)?$", path)
        return unquote(found[1]) if found else ""

    @classmethod
    def offered(cls, request: Json) -> Iterator[Any]:
        """An input item, such as the result of a search for tools, may offer more. A namespace holds several."""
        for holder in (request, *objects(request.get("input"))):
            for tool in objects(holder.get("tools")) if holder.get("type") != "mcp_list_tools" else ():
                yield from (function.get("name") for function in objects(tool.get("tools")) or [tool])

    @classmethod
    def history(cls, request: Json) -> Iterator[HistoryEntry]:
        for item in objects(request.get("input")):
            kind = _kind(item)
            if item.get("role") == "user":
                yield UserMessage(text_of(item.get("content")))
            elif kind.endswith("_call_output") or (kind, item.get("execution")) == ("tool_search_output", "client"):
                yield _Result(item, "output", id_of(item.get("call_id") or item.get("id")))
            elif kind == "mcp_approval_response" and item.get("approve") is False:
                yield _Result(item, "reason", id_of(item.get("approval_request_id")), denied=True)
            elif is_call(item):
                yield call_in(item)


def _kind(item: Json) -> str:
    return word(item.get("type")) or "message"


def is_call(item: Json) -> bool:
    return _kind(item).endswith("_call") or _kind(item) in (_APPROVAL, "program")


def is_hosted(item: Json) -> bool:
    """A call that the client must answer has a `call_id` to answer it by."""
    if _kind(item) in ("function_call", "custom_tool_call", _APPROVAL):
        return False
    in_container = word(member(item, "environment").get("type")).startswith("container")
    return not item.get("call_id") or item.get("execution") == "server" or in_container or _kind(item) == "program"


def call_in(item: Json) -> PastCall:
    name = qualified(item.get("server_label"), item.get("name") or _kind(item).removesuffix("_call"))
    keys = ("revised_prompt",) if _kind(item) == "image_generation_call" else _ARGUMENTS
    arguments = next((item[key] for key in keys if item.get(key)), None)
    return PastCall(id_of(item.get("call_id") or item.get("id")), name, arguments)


def has_failed(item: Json) -> bool:
    return item.get("status") == "failed" or bool(item.get("error"))


def result_in(item: Json) -> Any:
    result = next((item[key] for key in _RESULTS if item.get(key) is not None), None)
    if _kind(item) == "image_generation_call" and item.get("result"):
        result = "[image]"
    elif isinstance(result, list) and all(member(part).get("type") == "input_text" for part in result):
        result = text_of(result) or result
    return result
