"""The requests of an A2A client: one that sends a message in its context, and one that asks how a task stands."""

from typing import Any
from urllib.parse import quote
from uuid import uuid4

from rook_tui.protocols.answer import member, word
from rook_tui.protocols.decoder import Request
from rook_tui.text.json_data import Json

# Each JSON-RPC method that sends a message, and the method of the same version that reads a task.
_TASK_METHODS = {
    "message/send": "tasks/get",
    "message/stream": "tasks/get",
    "SendMessage": "GetTask",
    "SendStreamingMessage": "GetTask",
}
_HTTP_JSON_PATHS = ("/message:send", "/message:stream")


def message_in(body: Any) -> Json:
    message = member(body, "params", "message") or member(body, "message")
    return message if "role" in message else {}


def sends_a_message(url: str, body: Json) -> bool:
    return bool(message_in(body)) and (word(body.get("method")) in _TASK_METHODS or _is_http_json(url))


def join_context(request: Request, context_id: str | None, task_id: str | None) -> None:
    """The ids of the context, and of a task that waits for input, belong inside the message."""
    if not (message := message_in(request.body)):
        return
    if _is_http_json(request.url) and "jsonrpc" in request.body:
        request.body = member(request.body, "params")
    # A server may take a message whose id it has seen for a repeat, and ignore it.
    message.pop("message_id", None)
    message["messageId"] = str(uuid4())
    if context_id:
        message.pop("context_id", None)
        message["contextId"] = context_id
    if task_id:
        message["taskId"] = task_id
    # Without this header, a server takes the request for version 0.3.
    if message["role"] == "ROLE_USER" and "parts" in message:
        request.headers.setdefault("a2a-version", "1.0")


def task_request(sent: Request, task_id: str) -> Request | None:
    headers = {"accept": "application/json"}
    if method := _TASK_METHODS.get(word(member(sent.body).get("method"))):
        params = {"id": task_id}
        if tenant := word(member(sent.body, "params").get("tenant")):
            params["tenant"] = tenant
        return Request("POST", sent.url, {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, headers)
    if _is_http_json(sent.url):
        address, mark, query = sent.url.partition("?")
        url = f"{address.rpartition('/')[0]}/tasks/{quote(task_id, safe='', errors='replace')}{mark}{query}"
        return Request("GET", url, None, headers)
    return None


def _is_http_json(url: str) -> bool:
    return url.partition("?")[0].endswith(_HTTP_JSON_PATHS)
