"""A scripted Messages API on loopback, for the real SDK and for real agent harnesses.

    with messages_api(use("lookup", id="7"), say("Done.")) as api:     # replies in order
        ...                                                            # api.url, api.key, api.env, api.asked
    with messages_api(respond=lambda asked: say(asked.last_text), strict=False) as api:
        ...

A reply is a `Reply`, an `error(...)`, `HTML`, a string (text) or a dict (JSON text). It is streamed on request.
A strict server answers 400 to what the hosted API would reject, and fails the test when the block ends.
"""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

from tests.support.messages_rules import blocks_of, faults
from tests.support.servers import serving

KEY = "sk-ant-dummy-key-for-tests"
HTML = (200, "<html><body>Sign in to the network</body></html>", {"content-type": "text/html"})
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_ids = count(1)


@dataclass
class Reply:
    content: list
    stop_reason: str = "end_turn"
    usage: dict | None = None
    """By default, a token for every four bytes."""
    cut: bool = False
    """The stream ends after the last delta, with no stop reason."""
    overloaded: bool = False
    """The stream ends in an `error` event."""


def say(text, stop_reason="end_turn", **more):
    return Reply([{"type": "text", "text": text if isinstance(text, str) else json.dumps(text)}], stop_reason, **more)


def use(tool, arguments=None, /, **more):
    block = {"type": "tool_use", "id": f"toolu_{next(_ids):06}", "name": tool, "input": {**(arguments or {}), **more}}
    return Reply([block], "tool_use")


def refuse():
    return Reply([], "refusal")


def error(status, message="Scripted failure.", *, retry_after=None):
    body = {"type": "error", "error": {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}}
    return status, body, {} if retry_after is None else {"retry-after": retry_after}


def text_of(content):
    """The text in a system prompt, a message or a tool result."""
    parts = (block.get("text") or text_of(block.get("content") or "") for block in blocks_of(content) if content)
    return "\n".join(filter(None, parts))


@dataclass
class Asked:
    """One request for a message."""

    body: dict
    headers: object

    @property
    def system(self):
        return text_of(self.body.get("system") or "")

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def text(self):
        """All that the messages hold."""
        return "\n".join(text_of(message["content"]) for message in self.messages)

    @property
    def last_text(self):
        return text_of(self.messages[-1]["content"])

    @property
    def tools(self):
        return [tool.get("name") for tool in self.body.get("tools") or []]

    @property
    def results(self):
        """Every `tool_result` block so far, in order. `text_of(block["content"])` reads one."""
        blocks = (block for message in self.messages for block in blocks_of(message["content"]))
        return [block for block in blocks if block.get("type") == "tool_result"]


@dataclass
class MessagesApi:
    script: list
    respond: object
    strict: bool
    key: str
    url: str = ""
    asked: list = field(default_factory=list)
    problems: list = field(default_factory=list)
    tokens: list = field(default_factory=list)
    """The usage of each reply: what the caller would be billed for."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def env(self):
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": self.key}

    def __call__(self, request):
        path = request.path.split("?")[0]
        given = request.headers.get("x-api-key") or request.headers.get("authorization", "").removeprefix("Bearer ")
        if self.strict and given != self.key:
            return error(401, "invalid API key")
        if request.method == "GET" and path.endswith("/v1/models"):
            return {"data": [], "has_more": False, "first_id": None, "last_id": None}
        if path.endswith("/v1/messages/count_tokens"):
            return {"input_tokens": len(request.body) // 4}
        if request.method != "POST" or not path.endswith("/v1/messages"):
            return error(404, f"Nothing at {path}.")
        asked = Asked(request.json, request.headers)
        if self.strict and (found := list(faults(asked.body, request.headers))):
            self.problems += found
            return error(400, found[0])
        reply = self._next(asked)
        reply = say(reply) if isinstance(reply, str | dict) else reply
        return self._send(reply, asked, len(request.body)) if isinstance(reply, Reply) else reply

    def _next(self, asked):
        with self._lock:
            self.asked.append(asked)
            reply = self.script.pop(0) if self.script else self.respond
        if reply is None and self.strict:
            self.problems.append(f"No reply is scripted for: {asked.last_text[:200]}")
            return error(400, "The script has ended.")
        try:
            return reply(asked) if callable(reply) else reply or "Done."
        except Exception as failure:
            self.problems.append(f"The responder raised {failure!r}")
            return error(400, "The responder failed.")

    def _send(self, reply, asked, size):
        output = min(len(json.dumps(reply.content)) // 4, asked.body.get("max_tokens") or 1)
        usage = reply.usage or {"input_tokens": size // 4, "output_tokens": output}
        self.tokens.append(usage)
        message = {"id": f"msg_{next(_ids):06}", "type": "message", "role": "assistant", "model": asked.body["model"]}
        message |= {"content": reply.content, "stop_reason": reply.stop_reason, "stop_sequence": None, "usage": usage}
        if not asked.body.get("stream"):
            return message
        lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _events(message, reply))
        return 200, "".join(lines), {"content-type": "text/event-stream"}


def _events(message, reply):
    usage = message["usage"]
    start = {**message, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 1}}
    yield {"type": "message_start", "message": start}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        empty, deltas = _in_pieces(block)
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        if not reply.cut:
            yield {"type": "content_block_stop", "index": index}
    if reply.overloaded:
        yield error(529, "Overloaded")[1]
    elif not reply.cut:
        delta = {"stop_reason": reply.stop_reason, "stop_sequence": None}
        yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": usage["output_tokens"]}}
        yield {"type": "message_stop"}


def _in_pieces(block):
    def pieces(kind, key, text):
        step = max(16, len(text) // 4)
        return [{"type": kind, key: text[at : at + step]} for at in range(0, len(text), step)]

    if block["type"] == "tool_use":
        return {**block, "input": {}}, pieces("input_json_delta", "partial_json", json.dumps(block["input"]))
    if block["type"] == "thinking":
        signed = {"type": "signature_delta", "signature": block["signature"]}
        empty = {**block, "thinking": "", "signature": ""}
        return empty, [*pieces("thinking_delta", "thinking", block["thinking"]), signed]
    return {**block, "text": ""}, pieces("text_delta", "text", block["text"])


@contextmanager
def messages_api(*script, respond=None, strict=True, key=KEY):
    """Answers with `script` in order, then with `respond`. Either may hold functions of an `Asked`.

    With `strict=False` any key and any request is taken, and "Done." follows the script.
    """
    api = MessagesApi(list(script), respond, strict, key)
    with serving(api) as server:
        api.url = server.url
        yield api
    assert not api.problems, api.problems
