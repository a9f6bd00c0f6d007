"""A model's answer as it is kept, and as it is sent again.

It stays in the provider's own format, so that thinking, hosted tools, stop reasons and usage all replay. A stream cuts
its texts anywhere, in the middle of an id or a secret too, so the pieces of each text are joined.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from copy import deepcopy
from time import time
from typing import Any, NamedTuple

from rook_tui.domain.recording import ModelAnswer, StreamEvent
from rook_tui.domain.stand_in import ModelRequest, RawAnswer
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.answering.encoding import EVENT_STREAM, WRITERS
from rook_tui.protocols.answering.writer import halves
from rook_tui.protocols.decoder import TurnState
from rook_tui.protocols.frames import Event, SseSplitter
from rook_tui.protocols.model_api import ModelDecoder
from rook_tui.runner.replay.fresh import FreshValues
from rook_tui.text.json_data import NOT_JSON, Json, objects, parse_json
from rook_tui.text.strings import map_strings

_ID_KEYS = frozenset({"id", "call_id", "item_id", "tool_use_id", "responseId", "previous_response_id"})
_MODELS_OWN = frozenset({"input", "args", "arguments"})
_ECHOED: Json = {"instructions": None, "tools": [], "metadata": {}, "user": None, "safety_identifier": None}
"""What the Responses API repeats from the request, each with its default."""
_CHAT_TEXTS = ("content", "refusal", "reasoning", "reasoning_content")
_THE_REQUESTS_FAULT = (400, 404, 413, 422)


class _Piece(NamedTuple):
    text: Hashable
    """Which text it is a piece of."""
    holder: Json
    key: str


def kept(request: ModelRequest, raw: RawAnswer) -> ModelAnswer:
    answer = ModelAnswer(status=raw.status, complete=raw.complete)
    text = raw.body.decode(errors="replace")
    if EVENT_STREAM in raw.content_type:
        splitter = SseSplitter()
        frames = splitter.feed(text) + (splitter.close() if raw.complete else [])
        events = (event for frame in frames for event in frame.events() if event.name != "ping")
        answer.events = _joined([StreamEvent(event=event.name, payload=event.data) for event in events])
    elif (body := parse_json(text)) is NOT_JSON or (not request.api and "embed" in request.path.lower()):
        answer.text = text if body is NOT_JSON else json.dumps(body, separators=(",", ":"))
    elif request.streamed and isinstance(body, list):
        answer.body = [event.payload for event in _joined([StreamEvent(payload=chunk) for chunk in body])]
    else:
        answer.body = body
    for response in _responses(answer):
        for name in _ECHOED:
            response.pop(name, None)
    return answer


def masked(answer: ModelAnswer, mask: Callable[[str], str]) -> ModelAnswer:
    """A secret may also lie in pieces: in a field that only one provider streams, or token by token in `logprobs`."""
    clean = ModelAnswer.model_validate(map_strings(answer.brief(), mask))
    if clean != answer:
        for holder in _holders(_documents(clean)):
            if holder.get("logprobs"):
                holder["logprobs"] = [] if isinstance(holder["logprobs"], list) else None
    fields: defaultdict[Hashable, list[_Piece]] = defaultdict(list)
    for piece in _strings(_documents(clean)):
        fields[piece.text].append(piece)
    for pieces in (pieces for pieces in fields.values() if len(pieces) > 1):
        whole = "".join(piece.holder[piece.key] for piece in pieces)
        if (hidden := mask(whole)) != whole:
            for piece in pieces:
                piece.holder[piece.key], hidden = hidden, ""
    return clean


def mask_numbers(answer: ModelAnswer, mask: Callable[[int], int | str]) -> None:
    """Those in the arguments of its calls, where the API gives arguments as data and not as text."""

    def changed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: changed(item) for key, item in value.items()}
        if isinstance(value, list):
            return [changed(item) for item in value]
        return mask(value) if type(value) is int else value

    for holder in _holders(_documents(answer)):
        holder.update({key: changed(holder[key]) for key in _MODELS_OWN & holder.keys()})


def _strings(value: Any, path: tuple[str, ...] = ()) -> Iterator[_Piece]:
    """Each as a piece of the text that all the strings at its path make up."""
    for item in value if isinstance(value, list) else ():
        yield from _strings(item, path)
    for key, item in member(value).items():
        yield from [_Piece((*path, key), value, key)] if isinstance(item, str) else _strings(item, (*path, key))


def outage_in(request: ModelRequest, answer: ModelAnswer) -> str | None:
    """How the provider failed, as a clause. An answer that the agent did not wait for is no failure."""
    if answer.status >= 300 and answer.status not in _THE_REQUESTS_FAULT:
        return f"the model's API gave no answer (status {answer.status})"
    if answer.status >= 300 or not (request.api and answer.complete):
        return None
    decoder = _decoded(request, answer)
    read = decoder.result()
    if answer.text is not None or (read.error and read.error_kind != "declined"):
        return "the model's API answered with an error"
    return "the model's answer was cut off" if read.cut and not (read.error or decoder.awaited) else None


def output_tokens(request: ModelRequest, answer: ModelAnswer) -> int:
    """As the provider counted them. A stream need not say, and a token is then taken to be four characters."""
    usage = _decoded(request, answer).result().usage
    return (usage and usage.output_tokens) or sum(map(len, set(words_in(answer)))) // 4


def _decoded(request: ModelRequest, answer: ModelAnswer) -> ModelDecoder:
    decoder = WRITERS[request.api].decoder(TurnState(), streamed=answer.events is not None)
    for event in answer.events if answer.events is not None else [StreamEvent(payload=answer.body)]:
        decoder.read(Event(event.event, deepcopy(event.payload)))
    return decoder


def with_fresh_values(answer: ModelAnswer, fresh: FreshValues) -> ModelAnswer:
    answer = answer.model_copy(deep=True)
    for holder in _holders(_documents(answer)):
        for key, value in holder.items():
            if key in _ID_KEYS and value and isinstance(value, str):
                holder[key] = fresh.minted(value)
            elif key in ("created", "created_at") and isinstance(value, int | float):
                holder[key] = int(time())
            elif key in _MODELS_OWN or isinstance(value, str):
                holder[key] = fresh.put_into(value, key)
    return answer


def as_sent(answer: ModelAnswer, request: ModelRequest) -> RawAnswer:
    for response in _responses(answer):
        response.update({name: request.body.get(name, default) for name, default in _ECHOED.items()})
    if answer.events is None:
        text = json.dumps(answer.body) if answer.text is None else answer.text
        return RawAnswer(text.encode(), status=answer.status, complete=answer.complete)
    frames = []
    for number, event in enumerate(part for whole in answer.events for part in _in_pieces(whole)):
        data = (
            event.payload | {"sequence_number": number} if "sequence_number" in member(event.payload) else event.payload
        )
        lines = (data if isinstance(data, str) else json.dumps(data)).split("\n")
        heading = f"event: {event.event}\n" if event.event else ""
        frames.append(heading + "".join(f"data: {line}\n" for line in lines) + "\n")
    return RawAnswer("".join(frames).encode(), EVENT_STREAM, answer.status, answer.complete)


def calls_in(answer: ModelAnswer) -> dict[str, str]:
    """The tool of each call that has an id."""
    named = (
        (word(holder.get("call_id") or holder.get("id")), word((member(holder, "function") or holder).get("name")))
        for holder in _holders(_documents(answer))
    )
    return {call_id: name for call_id, name in named if call_id and name}


def words_in(answer: ModelAnswer) -> Iterator[str]:
    """What the model itself wrote: its texts and its arguments."""
    for holder in _holders(_documents(answer)):
        for key, value in holder.items():
            if key in (*_MODELS_OWN, *_CHAT_TEXTS, "text", "partial_json") and not isinstance(value, list):
                yield value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def response_id(answer: ModelAnswer) -> str:
    return next((word(response.get("id")) for response in _responses(answer)), "")


def _documents(answer: ModelAnswer) -> list[Any]:
    return [answer.body, *(event.payload for event in answer.events or ())]


def _responses(answer: ModelAnswer) -> list[Json]:
    found = (member(document, "response") or member(document) for document in _documents(answer))
    return [response for response in found if response.get("object") == "response"]


def _holders(value: Any) -> Iterator[Json]:
    """Every object of the protocol's own. Those inside a call's arguments are the model's."""
    if isinstance(value, dict):
        yield value
        value = [item for key, item in value.items() if key not in _MODELS_OWN]
    for item in value if isinstance(value, list) else ():
        yield from _holders(item)


def _joined(events: list[StreamEvent]) -> list[StreamEvent]:
    first: dict[Hashable, _Piece] = {}
    left = []
    for event in events:
        member(event.payload).pop("obfuscation", None)
        pieces, is_only_pieces = _pieces(member(event.payload))
        moved = 0
        for piece in pieces:
            if (start := first.setdefault(piece.text, piece)) is not piece:
                start.holder[start.key] += piece.holder[piece.key]
                piece.holder[piece.key] = ""
                moved += 1
        if not (is_only_pieces and pieces and moved == len(pieces)):
            left.append(event)
        if "candidates" in member(event.payload) and not is_only_pieces:
            first.clear()  # Gemini's text after a call is another text.
    return left


def _in_pieces(event: StreamEvent) -> Iterator[StreamEvent]:
    """An agent that keeps only the last piece of a text must not get away with it in a replay."""
    pieces, is_only_pieces = _pieces(member(event.payload))
    if not is_only_pieces or len(pieces) != 1:
        yield event
        return
    _, holder, key = pieces[0]
    for half in halves(holder[key]):
        holder[key] = half
        yield event.model_copy(deep=True)


def _pieces(data: Json) -> tuple[list[_Piece], bool]:
    """The pieces of text in one event, and whether it says nothing else."""
    kind, is_only_pieces = word(data.get("type")), True
    found: list[_Piece] = []
    if kind == "content_block_delta":
        keys = ("text", "partial_json", "thinking")
        found = [_Piece((str(data.get("index")), key), member(data, "delta"), key) for key in keys]
    elif kind.startswith("response.") and kind.endswith(".delta") and "audio.delta" not in kind:
        place = [data.get(key) for key in ("output_index", "content_index", "summary_index")]
        found = [_Piece((kind, str(place)), data, "delta")]
    for choice in objects(data.get("choices")):
        delta, number = member(choice, "delta"), str(choice.get("index"))
        found += [_Piece((number, key), delta, key) for key in _CHAT_TEXTS]
        calls = [*objects(delta.get("tool_calls")), {"function": delta.get("function_call")}]
        for call in calls:
            holder = member(call, "function") or member(call, "custom")
            # Some servers send each call whole, all with one index.
            if not (call.get("id") and parse_json(word(holder.get("arguments"))) is not NOT_JSON):
                found += [_Piece((number, str(call.get("index")), key), holder, key) for key in ("arguments", "input")]
            is_only_pieces &= not (call.get("id") or holder.get("name"))
        others = delta.keys() - {*_CHAT_TEXTS, "role", "tool_calls", "function_call"}
        is_only_pieces &= not (choice.get("finish_reason") or data.get("usage") or any(delta[key] for key in others))
    for candidate in objects(data.get("candidates")):
        for part in objects(member(candidate, "content").get("parts")):
            found.append(_Piece((str(candidate.get("index", 0)), bool(part.get("thought"))), part, "text"))
            is_only_pieces &= part.keys() <= {"text", "thought"}
        is_only_pieces &= candidate.keys() <= {"content", "index", "safetyRatings"}
    return [piece for piece in found if word(piece.holder.get(piece.key))], is_only_pieces
