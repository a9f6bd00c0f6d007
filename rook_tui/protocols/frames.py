"""Splitting text into server-sent events or JSON lines, whole or as it arrives.

Each parser has `feed(text)`, which returns what that text completes, and `close()`, which returns the rest. The result
is the same, and takes linear time, wherever the text is cut. Only CR and LF end a line: U+2028 does not.
"""

import io
import re
from typing import Any, NamedTuple

from rook_tui.text.json_data import json_or_text, parse_json

_SSE_START = re.compile(
    r"\ufeff?\s*(?:(?:event|id|retry)?:[^\r\n]*[\r\n]+)*data:(?: ?[\[{]|[^\r\n]*[\r\n]+(?:[\r\n]|data:))"
)
_BROKEN_OBJECT = re.compile(r'\s*(?:\[?\{\s*(?:"|$)|[^\w\s]{1,3}\w+"\s*:.*\}\s*$)')


class Event(NamedTuple):
    name: str
    data: Any
    """JSON data, or the text if it is not JSON."""

    @property
    def broken(self) -> bool:
        """It began as a JSON object, or with the first key of one, and is not one."""
        return isinstance(self.data, str) and _BROKEN_OBJECT.match(self.data) is not None


class Frame(NamedTuple):
    """The lines of an SSE stream up to a blank one. A comment or a keep-alive is a frame with no events."""

    text: str
    """Exactly as it came, with its line ends."""
    name: str
    data: list[str]
    """The value of each `data:` line."""

    def events(self) -> list[Event]:
        if not self.data:
            return [Event(self.name, "")] if self.name else []
        data = parse_json(joined := "\n".join(self.data))
        if isinstance(data, dict | list):
            return [Event(self.name, data)]
        # Some servers leave out the blank line between events.
        if len(self.data) > 1 and isinstance(parse_json(self.data[0]), dict):
            return [Event(self.name, json_or_text(line)) for line in self.data]
        return [Event(self.name, data if isinstance(data, str) else joined)]

    def with_data(self, line: str) -> str:
        """The frame's text with this one line of data in place of its own. Its other fields stay."""
        fields = re.findall(r"[^\r\n]+", self.text.removeprefix("\ufeff"))
        return "\n".join([*(field for field in fields if field.partition(":")[0] != "data"), f"data: {line}", "\n"])


class _LineSplitter:
    """Gives lines with their ends, so that joined they are the text.

    A CR at the end of a chunk may be half of a CRLF, so its line waits for the next chunk. It does not wait in a stream
    whose last line ended with a lone CR. If an LF then follows after all, it is put at the start of the next line.
    """

    def __init__(self) -> None:
        self._unfinished: list[str] = []
        self._waiting_cr = ""
        self._after_lone_cr = False

    def feed(self, text: str) -> list[str]:
        text, self._waiting_cr = self._waiting_cr + text, ""
        if self._after_lone_cr and not self._unfinished and text.startswith("\n"):
            self._unfinished, self._after_lone_cr, text = ["\n"], False, text[1:]
        lines = io.StringIO(text, newline="").readlines()
        rest = lines.pop() if lines and not text.endswith("\n") else ""
        if lines:
            self._after_lone_cr = lines[-1].endswith("\r")
        if rest.endswith("\r") and self._after_lone_cr:
            lines, rest = [*lines, rest], ""
        elif rest.endswith("\r"):
            self._waiting_cr, rest = "\r", rest[:-1]
        if lines:
            lines[0], self._unfinished = "".join([*self._unfinished, lines[0]]), []
        if rest:
            self._unfinished.append(rest)
        return lines

    def close(self) -> list[str]:
        rest = "".join(self._unfinished) + self._waiting_cr
        self._unfinished, self._waiting_cr, self._after_lone_cr = [], "", False
        return [rest] if rest else []


class SseSplitter:
    """Gives frames, for a proxy that must pass on every byte. Joined, their texts are the stream."""

    def __init__(self) -> None:
        self._splitter = _LineSplitter()
        self._at_start = True
        self._lines: list[str] = []
        self._name = ""
        self._data: list[str] = []

    def feed(self, text: str) -> list[Frame]:
        return self._frames(self._splitter.feed(text))

    def close(self) -> list[Frame]:
        """The last frame counts even without its blank line."""
        frames = self._frames(self._splitter.close())
        return [*frames, self._end_frame()] if self._lines else frames

    def _frames(self, lines: list[str]) -> list[Frame]:
        frames = []
        for line in lines:
            self._lines.append(line)
            content = line.strip("\r\n")
            if self._at_start:
                content, self._at_start = content.removeprefix("\ufeff"), False
            field, _, value = content.partition(":")
            if not content:
                frames.append(self._end_frame())
            elif field == "data":
                self._data.append(value.removeprefix(" "))
            elif field == "event":
                self._name = value.strip()
        return frames

    def _end_frame(self) -> Frame:
        frame = Frame("".join(self._lines), self._name, self._data)
        self._lines, self._name, self._data = [], "", []
        return frame


class SseParser:
    """Gives the events of an SSE stream, each as soon as its blank line has come."""

    def __init__(self) -> None:
        self._splitter = SseSplitter()

    def feed(self, text: str) -> list[Event]:
        return [event for frame in self._splitter.feed(text) for event in frame.events()]

    def close(self) -> list[Event]:
        return [event for frame in self._splitter.close() for event in frame.events()]


class JsonLinesParser:
    """Gives an event for each line. A line that is not a JSON object, such as a log's, stays text."""

    def __init__(self) -> None:
        self._splitter = _LineSplitter()

    def feed(self, text: str) -> list[Event]:
        return self._events(self._splitter.feed(text))

    def close(self) -> list[Event]:
        return self._events(self._splitter.close())

    @staticmethod
    def _events(lines: list[str]) -> list[Event]:
        contents = (line.strip(" \t\r\n\x1e\ufeff") for line in lines)
        return [Event("", json_or_text(content) if content[0] == "{" else content) for content in contents if content]


def is_sse(text: str) -> bool:
    return _SSE_START.match(text[:65536]) is not None


def sse_events(text: str) -> list[Event]:
    parser = SseParser()
    return parser.feed(text) + parser.close()


def line_events(text: str) -> list[Event]:
    parser = JsonLinesParser()
    return parser.feed(text) + parser.close()
