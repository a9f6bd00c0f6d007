"""Shared by the tests of the four model APIs' decoders."""

import json

from rook_tui.protocols.read import read_answer


def whole(data):
    return read_answer(json.dumps(data), content_type="application/json")


def sse_text(events):
    return "".join(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n" for event in events)


def stream(*events):
    return read_answer(sse_text(events), content_type="text/event-stream")


def story(answer):
    """Each event's kind and words, or a call with its status and result."""
    return [
        (call.quote, "failed" if call.failed else call.status, call.result)
        if (call := event.call)
        else (event.kind, event.text)
        for event in answer.events
    ]


def tokens(answer):
    return answer.usage.input_tokens, answer.usage.output_tokens, answer.usage.total_tokens
