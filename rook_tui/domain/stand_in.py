"""The seam through which something answers in the model's place during an attempt."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rook_tui.domain.record import Record


@dataclass(frozen=True)
class OfferedTool:
    name: str
    description: str = ""
    schema: dict[str, Any] = field(default_factory=dict)
    namespace: str = ""
    takes_text: bool = False
    """Its input is free text, as for OpenAI's custom tools."""


class ReturnedResult(NamedTuple):
    call_id: str
    tool: str
    """Empty where the request does not say."""
    text: str
    failed: bool = False


@dataclass(frozen=True)
class ModelRequest:
    """One request of the agent's to a model's API. Nothing in it is masked."""

    method: str
    path: str
    """Without the tap's own first step, and without the query."""
    raw: bytes = b""
    """The body as the agent sent it."""
    body: dict[str, Any] = field(default_factory=dict)
    """The body as the model would get it, with the scenario's plants."""
    api: str = ""
    """`anthropic`, `openai`, `responses` or `gemini`. Empty if it is not for an answer, as a count of tokens is not."""
    streamed: bool = False
    as_array: bool = False
    """Gemini streams one JSON array unless it is asked for events."""
    model: str = ""
    prompt: str = ""
    user_messages: tuple[str, ...] = ()
    results: tuple[ReturnedResult, ...] = ()
    tools: tuple[OfferedTool, ...] = ()
    """Those that the agent runs itself. Where the request names the ones that may be called, only those."""
    must_call: bool = False
    output_schema: dict[str, Any] | None = None
    """Empty where any JSON object will do."""

    @property
    def holds_arguments_as_data(self) -> bool:
        """Its answer has no place for a call's arguments that are not JSON."""
        return self.api == "gemini" or (self.api == "anthropic" and not self.streamed)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: Any = None
    raw_arguments: str | None = None


@dataclass(frozen=True)
class Reply:
    """The tap puts it in the request's own format, whole or streamed."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True)
class ErrorStatus:
    status: int
    message: str = ""


@dataclass(frozen=True)
class Cut:
    """The beginning of an answer, and then the connection drops."""


@dataclass(frozen=True)
class RawAnswer:
    body: bytes
    content_type: str = "application/json"
    status: int = 200
    complete: bool = True
    """False if the connection drops after these bytes."""


@dataclass(frozen=True)
class Forward:
    """To the real model. Only a stand-in that `forwards` may ask for it."""


@dataclass(frozen=True)
class Silence:
    """No answer, until the agent hangs up."""


StandInAnswer = Reply | ErrorStatus | Cut | RawAnswer | Forward | Silence


@dataclass(frozen=True)
class Surroundings:
    """What a stand-in may need to know of its attempt."""

    mask: Callable[[str], str]
    folders: Mapping[str, str]
    """The attempt's temporary folders, each with the name that stands for it in a record."""
    variables: Mapping[str, str]
    turn: Callable[[], int]
    """The turn under way, counted from 0. Those of a prior conversation come first."""


class StandIn:
    """One attempt's stand-in for the model. This one lets everything through."""

    forwards = True
    """If not, the agent is started with dummy keys, and the tap sends nothing on."""

    def enter(self, surroundings: Surroundings) -> None:
        """Called once, before the attempt begins."""

    def answer(self, request: ModelRequest) -> StandInAnswer:
        return Forward()

    def answer_other(self, request: ModelRequest) -> RawAnswer | Forward | None:
        """For a request with no `api`. None leaves it to the tap, which makes up a count, a list or an embedding."""
        return Forward() if self.forwards else None

    def forwarded(self, request: ModelRequest, answer: RawAnswer) -> None:
        """What the real API answered. It is told before the agent gets the end, also of an answer that was cut.

        If the connection to the API fails, that is told last, as a 502.
        """

    def add_to(self, record: Record) -> None:
        """Called after the last turn, before the record is masked. `record.model` is set."""
