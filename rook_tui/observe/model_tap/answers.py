"""Sending the agent an answer that no upstream gave."""

from collections import OrderedDict

from rook_tui.domain.stand_in import ModelRequest, RawAnswer
from rook_tui.observe.loopback import Exchange
from rook_tui.observe.model_tap.dialogue import ModelAnswer
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.answering.encoding import EVENT_STREAM, as_json
from rook_tui.protocols.answering.incidental import incidental_answer, silence
from rook_tui.protocols.frames import Event, sse_events
from rook_tui.protocols.responses import ResponsesDecoder
from rook_tui.text.json_data import Json, parse_json

_RESPONSES_KEPT = 64


class Answerer:
    def __init__(self) -> None:
        self._responses: OrderedDict[str, Json] = OrderedDict()
        """The latest answers in the Responses API, which a client may fetch again by their ids."""

    def incidental(self, request: ModelRequest) -> RawAnswer | None:
        if speech := silence(request):
            return speech
        document = self._responses.get(ResponsesDecoder.retrieved_by(request.path)) or incidental_answer(request)
        return None if document is None else as_json(document)

    async def send(self, exchange: Exchange, answer: RawAnswer, reader: ModelAnswer | None) -> None:
        """Its calls are recorded first, since the agent acts on them at once."""
        for event in _events(answer) if answer.status < 300 and answer.complete else ():
            self._keep(member(event.data, "response") or member(event.data))
            if reader:
                reader.read(event)
        if reader:
            reader.close()
        headers = [(b"content-type", answer.content_type.encode())]
        if answer.status >= 400:
            # The SDKs would otherwise wait for seconds before they try again.
            headers.append((b"retry-after-ms", b"1"))
        await exchange.begin(answer.status, headers)
        await exchange.write(answer.body)
        if answer.complete:
            await exchange.end()

    def _keep(self, response: Json) -> None:
        if response.get("object") == "response":
            self._responses[word(response.get("id"))] = response
            if len(self._responses) > _RESPONSES_KEPT:
                self._responses.popitem(last=False)


def _events(answer: RawAnswer) -> list[Event]:
    if EVENT_STREAM not in answer.content_type:
        return [Event("", parse_json(answer.body))]
    return sse_events(answer.body.decode(errors="replace"))
