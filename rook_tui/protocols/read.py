"""Reading one turn's response as it arrives: by its format's decoder, or by inference if it has none."""

import re
from collections.abc import Callable
from time import perf_counter
from typing import Any

from rook_tui import limits
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import TimelineEvent
from rook_tui.protocols.answer import PLAIN_TEXT, Answer, pick
from rook_tui.protocols.decoder import Decoder, Request, TurnState
from rook_tui.protocols.frames import Event, JsonLinesParser, SseParser, is_sse, line_events
from rook_tui.protocols.infer import error_in, infer
from rook_tui.protocols.paths import follow_paths, is_named
from rook_tui.protocols.registry import DECODERS, recognised
from rook_tui.protocols.streams import InferredStream, add_envelope
from rook_tui.protocols.timeline import Timeline, thinking_apart, without_thinking
from rook_tui.text.json_data import NOT_JSON, json_or_text, objects, parse_json
from rook_tui.text.strings import as_text

_SSE_FIELD = re.compile(r"\ufeff?\s*(?:data|event|id|retry)?:")
# The AI SDK's older stream puts a one-character type before each line's JSON, and servers mislabel it as events.
_JSON_LINE = re.compile(r"""\ufeff?\s*(?:[{\[]|[0-9a-k]:["{\[])""")
_LONGEST_FOLLOWED = limits.MIB
_ENOUGH_TO_TELL = len("\ufeffretry:")


def read_answer(
    text: str, profile: Profile | None = None, *, sent: str | None = None, content_type: str = ""
) -> Answer:
    """Read a response that has all arrived."""
    expected = DECODERS[profile.protocol] if profile and profile.protocol else None
    return ResponseReader(TurnState(sent), profile, expected).finish(text, content_type)


class ResponseReader:
    """A transport that streams calls `begin`, then `feed`. Every turn ends with `finish`."""

    def __init__(
        self,
        turn: TurnState,
        profile: Profile | None = None,
        expected: type[Decoder] | None = None,
        on_change: Callable[[TimelineEvent], None] | None = None,
    ) -> None:
        self._turn, self._profile, self._expected, self._on_change = turn, profile, expected, on_change
        self._started = perf_counter()
        self._document: tuple[str | None, Any] = (None, NOT_JSON)
        self._recognised: tuple[Any, type[Decoder] | None] = (NOT_JSON, None)
        self._reset("")

    def _reset(self, content_type: str) -> None:
        self._content_type = content_type
        self._parser: SseParser | JsonLinesParser | None = None
        self._unparsed, self._length = "", 0
        self._events: list[Event] = []
        self._times: list[float] = []
        self._decoder: Decoder | None = None
        self._inferred: InferredStream | None = None
        self._plain: Timeline | None = None
        self._fed = self._followed_up = False

    def start_clock(self) -> None:
        """The message goes out now."""
        self._started = perf_counter()

    def begin(self, content_type: str = "") -> None:
        self._reset(content_type)

    def feed(self, text: str) -> None:
        """More of a body or of stdout. One JSON document cannot be read before its end, so that waits for `finish`."""
        self._length += len(text)
        if self._length > _LONGEST_FOLLOWED and not (self._decoder or self._inferred):
            self._reset("application/json")  # It has shown no sign of being a stream, so it is read at its end.
        if not _is_one_document(self._content_type):
            self._parse(text)

    def _parse(self, text: str) -> None:
        if self._parser is None:
            self._fed, self._unparsed = True, self._unparsed + text
            if len(self._unparsed.lstrip()) < _ENOUGH_TO_TELL:
                return
            text = self._choose_parser()
        self._take(self._parser.feed(text) if self._parser else [])
        if self._plain and not self._decoder:
            self._plain.now_ms = self._elapsed_ms()
            self._plain.say(text)
        self._announce()

    @property
    def ended(self) -> bool:
        """Whether the stream has said that it is over, for a transport that stays open afterwards."""
        if self._decoder:
            return bool(self._decoder.answer.ending or self._decoder.answer.error)
        if last := self._profile and self._profile.stream_end:
            return bool(
                (self._inferred and self._inferred.failed) or (self._events and is_named(self._events[-1], last))
            )
        return bool(self._inferred and self._inferred.ended)

    @property
    def awaits_end(self) -> bool:
        """Whether the stream is of a kind that says when it is over, and has not said so yet."""
        named = self._profile and self._profile.stream_end
        return not self.ended and bool(self._decoder or named or (self._inferred and self._inferred.awaits_end))

    @property
    def could_be_whole(self) -> bool:
        """Whether a silence now may mean that the reply is over."""
        return not self.awaits_end and bool(self._inferred and self._inferred.has_answered)

    def follow_up(self, text: str) -> Request | None:
        """What to ask next, if this response says that the agent is still at work."""
        if self._followed_up and self._decoder:
            self._decoder.timeline.now_ms = self._elapsed_ms()
            self._decoder.read(Event("", json_or_text(text)))
        elif not self._decoder and isinstance(data := self._parsed(text), dict) and (kind := self._kind_of(data)):
            self._start_decoder(kind, streamed=False).read(Event("", data))
        request = self._decoder.follow_up() if self._decoder else None
        self._followed_up = self._followed_up or request is not None
        self._announce()
        return request

    def finish(self, text: str, content_type: str = "") -> Answer:
        """`text` is the whole response, whether or not it was fed."""
        self._on_change = None
        answer, documents = self._read(text, content_type)
        if self._expected and answer.protocol and text.strip() and not _found_anything(answer):
            named, self._expected = self._profile and self._profile.protocol, None
            self._reset(content_type)
            answer, documents = self._read(text, content_type)
            if named and answer.protocol != named:
                answer.mismatch = f"The profile says `protocol: {named}`, but the response is {answer.shape}."
        if self._profile and text.strip():
            follow_paths(self._profile, documents, answer, text)
        _complete_events(answer, self._elapsed_ms())
        return answer

    def _read(self, text: str, content_type: str) -> tuple[Answer, list[Any]]:
        """The answer, and the JSON documents that a profile's paths apply to."""
        data = self._parsed(text)
        if self._decoder and (self._followed_up or not self._decoder.answer.streamed):
            return self._decoder.result() if not self._decoder.relayed else self._relayed(data, self._decoder), [data]
        if data is not NOT_JSON and not _is_lone_event(data, content_type):
            return self._whole(data), [data]
        if not self._fed and ("{" in text or "event-stream" in content_type or is_sse(text) or self._expected):
            self._reset(content_type)
            self._parse(text)
        if self._fed:
            rest = "" if self._parser else self._choose_parser()
            self._take([*self._parser.feed(rest), *self._parser.close()] if self._parser else [])
        documents = [event.data for event in self._events]
        if self._decoder:
            return self._streamed(self._decoder), documents
        if events := self._stream_events(text, data, content_type):
            answer = self._inferred_from(events).answer()
            answer.cut = answer.cut or _lost_an_event(events)
            add_envelope(events, answer)
            return answer, [event.data for event in events]
        if (data := _closing_object(text)) is not NOT_JSON:
            answer = self._whole(data)
            if answer.paths.get("result", "$") != "$":
                return answer, [data]
        answer = Answer(text.strip(), shape=PLAIN_TEXT, cut="json" in content_type and Event("", text).broken)
        if "html" in content_type and re.match(r"\s*<(?:!doctype|html)", text, re.IGNORECASE):
            answer.mismatch = "The response is a web page, not an agent's answer: perhaps a login page."
        return answer, []

    def _whole(self, data: Any) -> Answer:
        if kind := self._kind_of(data):
            decoder = self._start_decoder(kind, streamed=False)
            decoder.read(Event("", data))
            return self._relayed(data, decoder) if kind.relayed else decoder.result()
        return infer(data, self._turn.sent, self._decode_relayed)

    def _relayed(self, data: Any, decoder: Decoder) -> Answer:
        """Inference adds what the application put beside the model's response."""
        answer = decoder.result()
        return infer(data, self._turn.sent, lambda _: answer) if isinstance(data, dict) else answer

    def _decode_relayed(self, data: Any) -> Answer | None:
        if (kind := self._kind_of(data)) is None or not kind.relayed:
            return None
        decoder = self._start_decoder(kind, streamed=False)
        decoder.read(Event("", data))
        return decoder.result()

    def _streamed(self, decoder: Decoder) -> Answer:
        answer = decoder.result()
        answer.cut = answer.cut or _lost_an_event(self._events)
        if decoder.relayed:
            add_envelope(self._events, answer)
        return answer

    def _parsed(self, text: str) -> Any:
        if self._document[0] is not text:
            self._document = text, parse_json(text)
        return self._document[1]

    def _kind_of(self, data: Any) -> type[Decoder] | None:
        if self._recognised[0] is not data:
            self._recognised = data, recognised(Event("", data))
        return self._expected or self._recognised[1]

    def _choose_parser(self) -> str:
        """Returns the text that waited for the choice."""
        text, self._unparsed = self._unparsed, ""
        opens_as_json = _JSON_LINE.match(text) is not None
        declared = "event-stream" in self._content_type
        self._parser = SseParser() if _SSE_FIELD.match(text) or (declared and not opens_as_json) else JsonLinesParser()
        if declared or isinstance(self._parser, SseParser) or _is_json_lines(self._content_type):
            self._inferred = InferredStream(self._turn.sent)
        elif not opens_as_json and self._on_change:
            self._plain = Timeline()
        return text

    def _take(self, events: list[Event]) -> None:
        now = self._elapsed_ms()
        for event in events:
            self._events.append(event)
            self._times.append(now)
            if self._decoder:
                self._decoder.timeline.now_ms = now
                self._decoder.read(event)
            elif kind := self._expected or recognised(event):
                decoder = self._start_decoder(kind, streamed=True)
                for arrived_ms, earlier in zip(self._times, self._events, strict=True):
                    decoder.timeline.now_ms = arrived_ms
                    decoder.read(earlier)
            elif self._inferred:
                self._inferred.timeline.now_ms = now
                self._inferred.read(event)

    def _start_decoder(self, kind: type[Decoder], *, streamed: bool) -> Decoder:
        self._decoder = kind(self._turn, streamed=streamed)
        self._decoder.timeline.now_ms = self._elapsed_ms()
        return self._decoder

    def _stream_events(self, text: str, data: Any, content_type: str) -> list[Event]:
        """The events, if this is a stream and not text that looks a little like one."""
        if data is not NOT_JSON:
            return [Event("", item) for item in objects(data) or [data]]
        if "event-stream" in content_type or is_sse(text):
            return self._events or line_events(text)
        if not self._fed:
            return []
        events = self._events if isinstance(self._parser, JsonLinesParser) else line_events(text)
        items = [event.data for event in events if isinstance(event.data, dict)]
        # Prose may quote a line of JSON, and a stream may have a log's lines in it.
        mostly = len(items) > 1 and len(items) * 2 > len(events)
        cut_short = len(items) == 1 and len(events) == 2 and events[-1].broken
        return events if mostly or cut_short else []

    def _inferred_from(self, events: list[Event]) -> InferredStream:
        if self._inferred and events is self._events:
            return self._inferred
        inferred = InferredStream(self._turn.sent)
        times = self._times if events is self._events else [self._elapsed_ms()] * len(events)
        for arrived_ms, event in zip(times, events, strict=True):
            inferred.timeline.now_ms = arrived_ms
            inferred.read(event)
        return inferred

    def _announce(self) -> None:
        source = self._decoder or self._inferred
        if self._on_change and (timeline := source.timeline if source else self._plain):
            for event in timeline.take_changed():
                self._on_change(event)

    def _elapsed_ms(self) -> float:
        return round((perf_counter() - self._started) * 1000, 1)


def _is_json_lines(content_type: str) -> bool:
    return "ndjson" in content_type or "jsonl" in content_type or "json-seq" in content_type


def _is_one_document(content_type: str) -> bool:
    return "json" in content_type and not _is_json_lines(content_type)


def _is_lone_event(data: Any, content_type: str) -> bool:
    """JSON that is a stream all the same: one that has a single line."""
    marks = {"done", "type", "event", "delta", "token", "choices", "candidates"}
    return isinstance(data, dict) and _is_json_lines(content_type) and bool(marks & data.keys())


def _lost_an_event(events: list[Event]) -> bool:
    """A call or a sentence may have been in an event that cannot be read. In a stream of bare text, a brace is text."""
    of_objects = any(isinstance(event.data, dict) for event in events)
    return any(event.broken for event in (events if of_objects else events[-1:]))


def _found_anything(answer: Answer) -> bool:
    return bool(answer.events or answer.reply or answer.error or answer.ending or answer.usage or answer.notes)


def _complete_events(answer: Answer, now_ms: float) -> None:
    """Put on the timeline what a path or inference found, and take `<think>` sections out of what was said."""
    events = answer.events
    if [id(event.call) for event in events if event.call] != [id(call) for call in answer.calls or ()]:
        calls = [TimelineEvent(kind="call", at_ms=now_ms, call=call) for call in answer.calls or ()]
        events = [*calls, *(event for event in events if not event.call)]
    said = "".join("".join(event.text.split()) for event in events if event.kind == "agent")
    if (reply := "".join(answer.reply.split()) if said else answer.reply) not in said:
        if said and reply.startswith(said):
            events = [event for event in events if event.kind != "agent"]
        events = [*events, TimelineEvent(kind="agent", at_ms=now_ms, text=answer.reply)]
    answer.events = [part for event in events for part in thinking_apart(event)]
    answer.reply = without_thinking(answer.reply)


def _closing_object(text: str) -> Any:
    """The JSON object that a program printed last, after its log."""
    start = text.rfind("\n{")
    return parse_json(text[start:]) if start >= 0 and text.rstrip().endswith("}") else NOT_JSON


def error_text(text: str) -> str:
    """What an error's body says, without the JSON or HTML around it."""
    data = parse_json(text)
    if isinstance(data, dict):
        return error_in(data) or as_text(pick(data, "detail", "message", "title") or "") or text.strip()
    if title := re.search(r"<title>([^<]*)</title>", text[:4096], re.IGNORECASE):
        return title[1].strip()
    return text.strip()
