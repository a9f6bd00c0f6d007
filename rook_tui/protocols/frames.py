"""Splitting text into JSON, server-sent events or JSON lines. Only CR and LF end a line: U+2028 does not."""

import re
from typing import Any, NamedTuple

from rook_tui.text.json_data import json_or_text, parse_json

_LINE_END = re.compile(r"\r\n|\r|\n")
_SSE_START = re.compile(
    r"\ufeff?\s*(?:(?:event|id|retry)?:[^\r\n]*[\r\n]+)*data:(?: ?[\[{]|[^\r\n]*[\r\n]+(?:[\r\n]|data:))"
)


class Event(NamedTuple):
    name: str
    data: Any
    """JSON data, or the text if it is not JSON."""

    @property
    def broken(self) -> bool:
        """It began as a JSON object and is not one."""
        return isinstance(self.data, str) and re.match(r'\s*\[?\{\s*(?:"|$)', self.data) is not None


def is_sse(text: str) -> bool:
    return _SSE_START.match(text[:65536]) is not None


def events(text: str) -> list[Event]:
    """The events of either kind of stream."""
    return sse_events(text) if is_sse(text) else line_events(text)


def sse_events(text: str) -> list[Event]:
    """The last event counts even without its blank line."""
    found: list[Event] = []
    name, lines = "", list[str]()
    for line in (*_LINE_END.split(text.removeprefix("\ufeff")), ""):
        field, _, value = line.partition(":")
        if not line:
            found += _event(name, lines)
            name, lines = "", []
        elif field == "event":
            name = value.strip()
        elif field == "data":
            lines.append(value.removeprefix(" "))
    return found


def _event(name: str, lines: list[str]) -> list[Event]:
    if not lines:
        return [Event(name, "")] if name else []
    data = parse_json(text := "\n".join(lines))
    if isinstance(data, dict | list):
        return [Event(name, data)]
    # Some servers leave out the blank line between events.
    if len(lines) > 1 and isinstance(parse_json(lines[0]), dict):
        return [Event(name, json_or_text(line)) for line in lines]
    return [Event(name, data if isinstance(data, str) else text)]


def line_events(text: str) -> list[Event]:
    """A line that is not a JSON object, such as a log's, stays text."""
    lines = (line.strip(" \t\x1e\ufeff") for line in _LINE_END.split(text))
    return [Event("", json_or_text(line) if line[0] == "{" else line) for line in lines if line]
