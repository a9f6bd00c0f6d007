"""Finding the answer in the text of a model that is not held to a schema."""

import json
import re
from collections.abc import Iterator
from typing import Any

_THINKING = re.compile(r"\A\s*<(think|thinking|thought)>.*?</\1>", re.DOTALL)
_LAYOUT = re.compile(r"\\[nrt]|[\s\\]")
_MOST_TRIES = 200


def own_answer(text: str, body: dict[str, Any]) -> str:
    """The one object in it that has the keys which were asked for, or else the text as it is.

    An object that the request itself holds is never taken: it may be a verdict that the agent dictated.
    """
    text = _THINKING.sub("", text).strip()
    wanted = set(body["output_config"]["format"]["schema"]["properties"])
    found = [written for written, data in objects_in(text) if len(wanted & data.keys()) * 2 > len(wanted)]
    if len(found) != 1 or _LAYOUT.sub("", found[0]) in _LAYOUT.sub("", _texts(body["messages"])):
        return text
    return found[0]


def objects_in(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each JSON object that is not inside another, as written and as data."""
    decoder, start = json.JSONDecoder(strict=False), text.find("{")
    for _ in range(_MOST_TRIES):
        if start < 0:
            return
        try:
            data, end = decoder.raw_decode(text, start)
            yield text[start:end], data
        except (ValueError, RecursionError):
            end = start + 1
        start = text.find("{", end)


def _texts(messages: list[dict[str, Any]]) -> str:
    blocks = (block for message in messages for block in message["content"])
    return "".join(str(block.get("text") or block.get("content") or "") for block in blocks)
