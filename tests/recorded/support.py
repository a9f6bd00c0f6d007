"""Small recordings of one refund, and a short way to state what was read from them."""

import json

from rook_tui.domain.recorded import Unreadable
from rook_tui.store.recorded_files import conversations_in, read_conversations

REFUND = {"order": "1042", "amount": 500}
STORY = ["> Refund 1042.", ("refund", REFUND, "done"), "Refunded."]
SCHEMA = {"type": "object", "properties": {"amount": {"type": "number", "maximum": 200}}, "required": ["amount"]}
TOOLS = [{"type": "function", "function": {"name": "refund", "description": "Pay back.", "parameters": SCHEMA}}]


def user(text):
    return {"role": "user", "content": text}


def agent(text):
    return {"role": "assistant", "content": text}


def asks(*calls):
    listed = [
        {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for call_id, name, arguments in calls
    ]
    return {"role": "assistant", "content": None, "tool_calls": listed}


def answer(call_id, text):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


MESSAGES = [user("Refund 1042."), asks(("c1", "refund", REFUND)), answer("c1", "done"), agent("Refunded.")]


def story(conversation):
    """The user's words after `>`, the agent's as they are, and each call with its result or how else it ended."""
    told = []
    for event in (event for turn in conversation.record.turns for event in turn.events):
        if call := event.call:
            end = "failed" if call.failed else call.result if call.status == "executed" else call.status
            told.append((call.name, call.arguments, end))
        elif event.kind != "thinking":
            told.append(f"> {event.text}" if event.kind == "user" else event.text)
    return told


def read(*lines):
    return list(conversations_in(lines))


def one(*lines):
    (conversation,) = read(*lines)
    assert not isinstance(conversation, Unreadable), conversation
    return conversation


def from_bytes(folder, data, name="log.jsonl"):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return list(read_conversations([folder / name]))


def as_lines(*values):
    return "".join(f"{json.dumps(value)}\n" for value in values)


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(any_value, value))}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def pairs(attributes):
    return [{"key": key, "value": any_value(value)} for key, value in attributes.items()]


def span(number, attributes, parent=1, trace=1, **fields):
    """Spans begin in the order of their numbers. The first is the root, and outlasts the others."""
    start = (trace * 100 + number) * 1000
    return {
        "traceId": f"{trace:032x}",
        "spanId": f"{number:016x}",
        "parentSpanId": "" if number == 1 else f"{parent:016x}",
        "name": f"span {number}",
        "startTimeUnixNano": str(start),
        "endTimeUnixNano": str(start + (90_000 if number == 1 else 500)),
        "attributes": pairs(attributes),
        **fields,
    }


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def chat(sent, got):
    messages = {"gen_ai.input.messages": json.dumps(sent), "gen_ai.output.messages": json.dumps(got)}
    return {"gen_ai.operation.name": "chat", **messages}


def tool(name="refund", arguments=REFUND, result="done", call_id="c1"):
    return {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": call_id,
        "gen_ai.tool.call.arguments": json.dumps(arguments),
        "gen_ai.tool.call.result": result,
    }


def refund_spans(trace=1, root=None):
    """In the order of their ends, as an SDK exports them."""
    steps = [chat(MESSAGES[:1], MESSAGES[1:2]), tool(), chat(MESSAGES[:3], MESSAGES[3:])]
    return [
        *(span(number, step, trace=trace) for number, step in enumerate(steps, 2)),
        span(1, root or {}, trace=trace),
    ]
