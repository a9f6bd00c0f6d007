"""A scripted Chat Completions server on loopback. It takes the same replies as `messages_api`."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.messages_api import Reply, say
from tests.support.servers import serving

KEY = "sk-dummy-key-for-tests"
_FINISH = {"end_turn": "stop", "max_tokens": "length", "tool_use": "tool_calls", "refusal": "content_filter"}
_USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}


def failure(status, message="Scripted failure.", code=None, retry_after=None):
    headers = {} if retry_after is None else {"retry-after": retry_after}
    return status, {"error": {"message": message, "type": "error", "param": None, "code": code}}, headers


@dataclass
class ChatApi:
    script: list
    respond: object = None
    refuses: tuple = ()
    """Keys of a request that it answers with a 400."""
    streams: bool = True
    url: str = ""
    requests: list = field(default_factory=list)

    def __call__(self, request):
        if request.method == "GET":
            return {"object": "list", "data": []}
        self.requests.append(request)
        body = request.json
        if unknown := next((key for key in self.refuses if key in body), None):
            return failure(400, f"Unrecognized request argument supplied: {unknown}")
        reply = self.script.pop(0) if self.script else self.respond
        reply = reply(body) if callable(reply) else reply
        reply = say(reply) if isinstance(reply, str | dict) else reply
        return self._send(reply, body) if isinstance(reply, Reply) else reply

    def _send(self, reply, body):
        text = "".join(block["text"] for block in reply.content if block["type"] == "text")
        calls = [
            {
                "id": block["id"],
                "type": "function",
                "function": {"name": block["name"], "arguments": json.dumps(block["input"])},
            }
            for block in reply.content
            if block["type"] == "tool_use"
        ]
        head, finish = {"id": "chatcmpl-1", "created": 1, "model": body["model"]}, _FINISH[reply.stop_reason]
        if not (self.streams and body.get("stream")):
            message = {"role": "assistant", "content": text or None, "tool_calls": calls or None}
            return {**head, "choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": _USAGE}
        deltas = [{"content": text[at : at + 40]} for at in range(0, len(text), 40)]
        for index, call in enumerate(calls):
            arguments = call["function"]["arguments"]
            deltas.append({"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]})
            deltas += [
                {"tool_calls": [{"index": index, "function": {"arguments": part}}]}
                for part in (arguments[:5], arguments[5:])
            ]
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        if not reply.cut:
            chunks += [
                {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
                {"choices": [], "usage": _USAGE},
            ]
        lines = [f"data: {json.dumps({**head, **chunk})}\n\n" for chunk in chunks] + (
            [] if reply.cut else ["data: [DONE]\n\n"]
        )
        return 200, "".join(lines), {"content-type": "text/event-stream"}


@contextmanager
def chat_api(*script, **options):
    api = ChatApi(list(script), **options)
    with serving(api) as server:
        api.url = f"{server.url}/v1"
        yield api
