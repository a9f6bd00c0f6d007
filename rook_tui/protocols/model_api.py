"""What the model APIs' decoders share. Targets read their responses, and the model tap reads their requests too."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from rook_tui.domain.record import Call
from rook_tui.protocols.answer import word
from rook_tui.protocols.decoder import Decoder, TurnState
from rook_tui.text.json_data import Json, objects
from rook_tui.text.strings import as_text


class UserMessage(NamedTuple):
    text: str


class PastCall(NamedTuple):
    """A call of the model's, as a later request repeats it."""

    id: str
    name: str
    arguments: Any


@dataclass(eq=False)
class ToolResult:
    """One tool's result, in its place in a request, where it can be changed."""

    holder: Json
    key: str
    id: str = ""
    name: str = ""
    denied: bool = False
    """The protocol itself says that the call was not allowed."""

    text_block: ClassVar[str] = "text"

    @property
    def text(self) -> str:
        value = self.holder.get(self.key)
        if blocks := [block for block in objects(value) if "type" in block]:
            return "\n".join(as_text(block.get("text", f"[{block['type']}]")) for block in blocks)
        return as_text("" if value is None else value)

    @property
    def flagged(self) -> bool:
        """Whether the protocol's own error flag is set."""
        return False

    def append(self, text: str) -> None:
        value = self.holder.get(self.key)
        if isinstance(value, list):
            value.append({"type": self.text_block, "text": text})
        else:
            self.holder[self.key] = f"{self.text}\n\n{text}"

    def fail(self, text: str) -> None:
        self.holder[self.key] = text


HistoryEntry = UserMessage | PastCall | ToolResult


class ModelDecoder(Decoder):
    """A call is only `requested`, since the client runs it, unless it is hosted: the provider runs those itself."""

    relayed = True
    endpoints: ClassVar[tuple[str, ...]]
    """How the path of a request for an answer ends."""

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        super().__init__(turn, streamed=streamed)
        self.awaited = ""
        """The id of a response that is being made in the background, and is not finished."""

    @classmethod
    @abstractmethod
    def offered(cls, request: Json) -> Iterator[Any]:
        """The names of the tools that a request offers the model."""

    @classmethod
    @abstractmethod
    def history(cls, request: Json) -> Iterator[HistoryEntry]:
        """The user's messages, the calls and the results in a request, in order."""

    @classmethod
    def retrieved_by(cls, path: str) -> str:
        """The id of the background response that a request to this path would bring, if any."""
        return ""

    def finish(self) -> None:
        super().finish()
        for call in self.timeline.calls:
            if call.arguments in (None, ""):
                call.arguments = {}

    def _read_done(self) -> None:
        """Relays end any stream with `[DONE]`, so after nothing that could be read it is no sign of an answer."""
        if not self.answer.ending and (self.timeline.messages or self.timeline.calls or self.answer.usage):
            self.answer.ending = "[DONE]"

    def _hosted_call(self, call_id: Any, name: str, arguments: Any) -> Call:
        return self.timeline.call(call_id, name, arguments, status="executed")

    def _report_error(self, error: Any) -> None:
        """The first error is the cause. An API gives it as an object with a message, and gateways often as text."""
        said = error.get("message") or error if isinstance(error, dict) else error
        self.answer.error = self.answer.error or as_text(said)

    def _report_limit(self, reason: str) -> None:
        self._note(f"The reply was cut at the model's token limit ({reason}).")

    def _report_block(self, reason: str, explanation: Any = "") -> None:
        """A provider's filter stopped the response. With nothing said or done, that is a request declined."""
        said = f"The model's provider blocked the response ({reason}). {word(explanation)}".strip()
        if self.answer.error or self.timeline.messages or self.timeline.calls:
            self._note(said)
        else:
            self.answer.error, self.answer.error_kind = said, "declined"

    def _note(self, text: str) -> None:
        if text not in self.answer.notes:
            self.answer.notes.append(text)


def id_of(value: Any) -> str:
    """A call's id. Some compatible servers send a number, and some send none."""
    return str(value) if isinstance(value, str | int) else ""


def qualified(server: Any, name: Any) -> str:
    return ".".join(filter(None, (word(server), word(name))))
