"""Scripted Chat Completions and Responses endpoints on loopback: one call of `lookup`, then its result as the reply."""

import json

from tests.support.servers import serving

ARGUMENTS = '{"topic": "tides"}'


def sse(events):
    text = "".join(f"data: {event if isinstance(event, str) else json.dumps(event)}\r\n\r\n" for event in events)
    return 200, text, {"content-type": "text/event-stream"}


def chat(body):
    results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    call = {"id": "call_1", "type": "function", "function": {"name": "lookup", "arguments": ARGUMENTS}}
    message = {"role": "assistant", **({"content": str(results[-1])} if results else {"tool_calls": [call]})}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    about = {"id": "chat_1", "created": 1, "model": body["model"], "object": "chat.completion"}
    end = {"index": 0, "finish_reason": "stop" if results else "tool_calls"}
    if not body.get("stream"):
        return {**about, "choices": [{**end, "message": message}], "usage": usage}
    about["object"] = "chat.completion.chunk"
    first = {**call, "index": 0, "function": {"name": "lookup", "arguments": ARGUMENTS[:7]}}
    rest = {"index": 0, "function": {"arguments": ARGUMENTS[7:]}}
    deltas = [message] if results else [{"role": "assistant", "tool_calls": [first]}, {"tool_calls": [rest]}]
    choices = [*({"index": 0, "delta": delta} for delta in deltas), {**end, "delta": {}}]
    return sse(
        [*({**about, "choices": [each]} for each in choices), {**about, "choices": [], "usage": usage}, "[DONE]"]
    )


def responses(body):
    results = [item["output"] for item in body["input"] if item.get("type") == "function_call_output"]
    item = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "lookup", "arguments": ARGUMENTS}
    if results:
        part = {"type": "output_text", "text": str(results[-1]), "annotations": []}
        item = {"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}
    item["status"] = "completed"
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    about = {"id": "resp_1", "object": "response", "created_at": 1, "model": body["model"], "tools": []}
    about |= {"tool_choice": "auto", "parallel_tool_calls": True}
    whole = {**about, "status": "completed", "output": [item], "usage": usage}
    if not body.get("stream"):
        return whole
    place = {"item_id": item["id"], "output_index": 0}
    delta = {"type": "response.function_call_arguments.delta", "delta": ARGUMENTS, **place}
    empty = {**item, "content": []} if results else {**item, "arguments": ""}
    if results:
        delta = {
            "type": "response.output_text.delta",
            "delta": part["text"],
            "content_index": 0,
            "logprobs": [],
            **place,
        }
    events = [
        {"type": "response.created", "response": {**about, "status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": empty},
        delta,
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]
    return sse({**event, "sequence_number": number} for number, event in enumerate(events))


def openai_api():
    return serving(lambda request: (chat if "/chat/completions" in request.path else responses)(request.json))


def background_api():
    """A response is queued at first, and finished when it is asked for."""
    bodies = []

    def respond(request):
        if request.method == "GET":
            return responses({**bodies[-1], "stream": "stream=true" in request.path})
        bodies.append(request.json)
        return {**responses(request.json), "status": "queued", "background": True, "output": [], "usage": None}

    return serving(respond)
