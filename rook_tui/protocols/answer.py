"""What a response holds, and reading its parts whatever shape they turn out to have."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from rook_tui.domain.record import Call, Tap, TimelineEvent, Usage

# The shapes that inference finds.
OWN_JSON = "JSON"
OWN_STREAM = "a stream of events"
MESSAGE_LIST = "a list of messages"
PLAIN_TEXT = "text"

AT_TOKEN_LIMIT = "The reply was cut at the model's token limit."


@dataclass(slots=True)
class Answer:
    reply: str = ""
    calls: list[Call] | None = None
    """None if the format would not have shown a call."""
    usage: Usage | None = None
    conversation_id: str | int | None = None
    conversation_key: str = ""
    """The name that the id came under."""
    shape: str = OWN_JSON
    """The format, as a person would name it."""
    paths: dict[str, str] = field(default_factory=dict)
    """Where `result`, `calls`, `usage` and `conversation` were found, in a format that does not fix that."""
    streamed: bool = False
    ending: str = ""
    """The event that said that the stream was over."""
    cut: bool = False
    error: str = ""
    """An error that the response reports, though its status or exit code may not."""
    error_kind: Literal["never_ran", "outcome_unknown", "declined", "crashed"] = "outcome_unknown"
    events: list[TimelineEvent] = field(default_factory=list)
    protocol: str | None = None
    tap: Tap | None = None
    """Set where Rook itself watched the calls, so that one within this reach could not have gone unseen."""
    notes: list[str] = field(default_factory=list)
    """What the response says about itself and decides nothing, such as that it was cut at a token limit."""
    mismatch: str = ""
    """Why the profile does not fit this response."""
    asked: list[Call] | None = None
    """As in `Turn`."""

    def add_asked(self, name: str, arguments: Any) -> None:
        self.asked = self.asked or []
        self.asked.append(Call(name=name, arguments=arguments, status="requested"))


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """`toolCalls`, `tool_calls` and `Tool-Calls` are all `toolcalls`."""
    return re.sub(r"[\W_]+", "", key.lower())


def pick(data: dict[str, Any], *keys: str) -> Any:
    """The value of the first of these plain keys that has one."""
    plain = {plain_key(key): value for key, value in data.items()}
    return next((plain[key] for key in keys if plain.get(key) is not None), None)


def step(key: str) -> str:
    """One member, as a JSONPath writes it."""
    if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII):
        return f".{key}"
    return "['" + key.replace("\\", "\\\\").replace("'", "\\'") + "']"


def member(data: Any, *keys: str) -> dict[str, Any]:
    """The object at the end of these keys, or an empty one."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def word(value: Any) -> str:
    """The value if it is a string, of any length, or else an empty one."""
    return value if isinstance(value, str) else ""


def text_of(content: Any) -> str:
    """A message's words, whether it is a string or a list of blocks. A model's thinking is not its reply."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(map(text_of, content))
    if not isinstance(content, dict) or content.get("thought") is True:
        return ""
    kind = word(content.get("type") or content.get("kind"))
    if re.search(r"tool|function|think|reason", kind):
        return ""
    return text_of(pick(content, "text", "refusal", "content", "parts", "value"))
