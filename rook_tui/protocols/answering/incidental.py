"""Made-up answers to what an agent asks of a model's API beside answers: counts, lists, embeddings and the like."""

import io
import math
import re
import struct
import wave
from base64 import b64encode
from random import Random
from secrets import token_hex
from typing import Any

from rook_tui.domain.stand_in import ModelRequest, RawAnswer
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.answering.writer import tokens_in
from rook_tui.protocols.gemini import field_of
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text

_MODEL = "rook"
_ONE_MODEL = re.compile(r"/models/([^:]+)$")
_CONVERSATION = re.compile(r"/conversations(?:/(?P<id>[^/]+))?(?P<items>/items)?$")
_MOST_DIMENSIONS = 8192
_DIMENSIONS = {"text-embedding-3-large": 3072, "gemini-embedding-001": 3072, "text-embedding-004": 768}
_ONE_PIXEL_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="
_SILENT_MP3_FRAME = b"\xff\xfb\x90\x64".ljust(417, b"\0")
_SAMPLES_A_SECOND = 24_000


def silence(request: ModelRequest) -> RawAnswer | None:
    """The answer to a request for speech. It is MP3 unless plain samples are asked for."""
    if not request.path.endswith("/audio/speech"):
        return None
    form, samples = word(request.body.get("response_format")), bytes(_SAMPLES_A_SECOND // 5)
    if form == "pcm":
        return RawAnswer(samples, "audio/pcm")
    if form != "wav":
        return RawAnswer(_SILENT_MP3_FRAME * 4, "audio/mpeg")
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, _SAMPLES_A_SECOND, 0, "NONE", ""))
        sound.writeframes(samples)
    return RawAnswer(file.getvalue(), "audio/wav")


def incidental_answer(request: ModelRequest) -> Json | None:
    """None for a request that Rook cannot answer. Where providers share a path, the answer has the fields of each."""
    path, body = request.path, request.body
    if path.endswith(("/count_tokens", "/input_tokens")):
        return {"object": "response.input_tokens", "input_tokens": tokens_in(request.raw)}
    if path.endswith(":countTokens"):
        return {"totalTokens": tokens_in(request.raw)}
    if path.endswith("/models"):
        return _page([_model(_MODEL)]) | {"models": [_model(_MODEL)]}
    if request.method == "GET" and (named := _ONE_MODEL.search(path)):
        return _model(named[1])
    if path.endswith("/moderations"):
        harmless = {"flagged": False, "categories": {}, "category_scores": {}, "category_applied_input_types": {}}
        return {"id": f"modr-{token_hex(12)}", "model": _MODEL, "results": [harmless] * len(_inputs(body))}
    if path.endswith("/images/generations"):
        return {"created": 0, "data": [{"b64_json": _ONE_PIXEL_PNG, "url": f"data:image/png;base64,{_ONE_PIXEL_PNG}"}]}
    if found := _CONVERSATION.search(path):
        made: Json = {
            "id": found["id"] or f"conv_{token_hex(12)}",
            "object": "conversation",
            "created_at": 0,
            "metadata": {},
        }
        return _page([]) if found["items"] else made
    return _embeddings(request)


def _model(name: str) -> Json:
    return {
        "id": name,
        "object": "model",
        "type": "model",
        "name": f"models/{name}",
        "display_name": name,
        "lifecycle": "active",
        "owned_by": _MODEL,
        "created": 0,
        "created_at": "1970-01-01T00:00:00Z",
        "supportedGenerationMethods": ["generateContent", "countTokens"],
    }


def _page(items: list[Json]) -> Json:
    first, last = (items[0]["id"], items[-1]["id"]) if items else (None, None)
    return {"object": "list", "data": items, "has_more": False, "first_id": first, "last_id": last}


def _inputs(body: Json) -> list[Any]:
    """A list of numbers is one input, given as tokens."""
    given = body.get("input")
    return given if isinstance(given, list) and not all(isinstance(item, int) for item in given) else [given]


def _embeddings(request: ModelRequest) -> Json | None:
    path, body = request.path, request.body
    if path.endswith("/embeddings"):
        model, tokens = word(body.get("model")), tokens_in(request.raw)
        vectors: list[Any] = [_vector(item, model, body.get("dimensions")) for item in _inputs(body)]
        if body.get("encoding_format") == "base64":
            vectors = [b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode() for vector in vectors]
        data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return {"object": "list", "model": model, "data": data, "usage": usage}
    model, _, method = path.rpartition("/")[2].rpartition(":")
    if method not in ("embedContent", "batchEmbedContents"):
        return None
    made = [
        {"values": _vector(member(asked, "content"), model, field_of(asked, "outputDimensionality"))}
        for asked in objects(body.get("requests")) or [body]
    ]
    return {"embedding": made[0]} if method == "embedContent" else {"embeddings": made}


def _vector(content: Any, model: str, asked: Any) -> list[float]:
    """Of length one, and the same for the same content. It means nothing."""
    size = asked if isinstance(asked, int) and 0 < asked <= _MOST_DIMENSIONS else _DIMENSIONS.get(model, 1536)
    draw = Random(as_text(content).encode(errors="replace"))
    values = [draw.gauss() for _ in range(size)]
    length = math.hypot(*values)
    return [value / length for value in values]
