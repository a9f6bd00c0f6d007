"""From a request's bytes to what it asks for, and from a stand-in's answer to bytes."""

import json
from dataclasses import replace
from http import HTTPStatus

from rook_tui.domain.stand_in import Cut, ErrorStatus, ModelRequest, RawAnswer, Reply
from rook_tui.protocols.answering.anthropic import AnthropicWriter
from rook_tui.protocols.answering.gemini import GeminiWriter
from rook_tui.protocols.answering.openai import OpenAiWriter
from rook_tui.protocols.answering.responses import ResponsesWriter
from rook_tui.protocols.answering.writer import NamedEvent, Writer

EVENT_STREAM = "text/event-stream"
WRITERS: dict[str, type[Writer]] = {
    writer.decoder.name: writer for writer in (AnthropicWriter, OpenAiWriter, ResponsesWriter, GeminiWriter)
}
_UNFINISHED = Reply("One moment, I am still")
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def read_request(request: ModelRequest, api: str) -> ModelRequest:
    return WRITERS[api].read(request)


def encoded(request: ModelRequest, answer: Reply | ErrorStatus | Cut) -> RawAnswer:
    """In the request's own format. Only a reply has to know which that is."""
    writer = WRITERS.get(request.api, OpenAiWriter)
    if isinstance(answer, ErrorStatus):
        message = answer.message or f"{_PHRASES.get(answer.status, 'Error')}. Rook answered in the model's place."
        return as_json(writer.error(answer.status, message), answer.status)
    writing = writer(request, _UNFINISHED if isinstance(answer, Cut) else answer)
    if request.streamed and not request.as_array:
        events = list(writing.events())
        sent = events[: (len(events) + 1) // 2] if isinstance(answer, Cut) else events
        return RawAnswer("".join(map(_frame, sent)).encode(), EVENT_STREAM, complete=sent == events)
    whole = as_json([data for _, data in writing.events()] if request.streamed else writing.whole())
    return replace(whole, body=whole.body[: len(whole.body) // 2], complete=False) if isinstance(answer, Cut) else whole


def as_json(document: object, status: int = 200) -> RawAnswer:
    return RawAnswer(json.dumps(document).encode(), status=status)


def _frame(event: NamedEvent) -> str:
    name, data = event
    heading = f"event: {name}\n" if name else ""
    return f"{heading}data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
