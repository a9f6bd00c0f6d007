"""What every published format's decoder does: read a response, and carry its conversation on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call, Via
from rook_tui.protocols.answer import Answer
from rook_tui.protocols.frames import Event
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.timeline import Timeline


@dataclass(slots=True)
class Request:
    """A JSON request with its placeholders filled in. Whatever is put into it is sent as it is."""

    method: str
    url: str
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    """Names are in lower case."""
    tolerated: tuple[int, ...] = ()
    """For a request that comes before the message: the error statuses that mean there was nothing to do."""


@dataclass(slots=True)
class TurnState:
    """The turn under way, and what its conversation has left so far."""

    sent: str | None = None
    """The user's message, which tells this turn from the earlier ones that a response may replay."""
    session: str = ""
    """A UUID that is the same for the whole conversation."""
    number: int = 0
    """How many turns came before."""
    approves: bool = False
    """Whether this message approves the calls that await approval. If not, it declines them."""
    memory: dict[str, Any] = field(default_factory=dict)
    """The decoder's own, for the whole conversation."""
    pending: list[Call] = field(default_factory=list)
    """The calls that earlier turns left with no result."""
    session_state: dict[str, Any] = field(default_factory=dict)
    """What the agent's session holds at the start."""
    request: Request | None = None
    """What was sent for this turn, if that was JSON over HTTP or a WebSocket."""


class Decoder(ABC):
    """Reads one turn's response. No input may make it raise: what it cannot read, it leaves out."""

    name: ClassVar[str]
    """As a profile's `protocol` names it."""
    title: ClassVar[str]
    """As a person would name it."""
    example_body: ClassVar[Any] = None
    """The request's body, with placeholders, for a profile that names the protocol and gives none."""
    send_as: ClassVar[str | None] = None
    """How a later turn joins the conversation, unless `continues` or the profile says otherwise."""
    relayed: ClassVar[bool] = False
    """Whether applications pass this format on inside or beside fields of their own, such as a session's id."""
    via: ClassVar[Via] = "trace"

    def __init__(self, turn: TurnState, *, streamed: bool) -> None:
        self.turn = turn
        self.timeline = Timeline(turn.pending, self.via)
        self.answer = Answer(shape=self.title, protocol=self.name, streamed=streamed)
        """Its reply, calls and events come from the timeline. The decoder sets the rest."""
        self.shows_calls = True
        """False where a call could have been made without showing in the response."""

    @classmethod
    @abstractmethod
    def recognises(cls, event: Event) -> bool:
        """Whether this event, or this whole response, can only be of this format."""

    @abstractmethod
    def read(self, event: Event) -> None:
        """Take one event of a stream, or a whole response as an event with no name."""

    def finish(self) -> None:
        """No more will come. A stream that has not said that it is over was cut."""
        self.answer.cut = self.answer.cut or (self.answer.streamed and not self.answer.ending)

    def reply(self) -> str:
        return "\n".join(self.timeline.messages)

    def follow_up(self) -> Request | None:
        """A read-only request for the rest, if the agent is still at work. This decoder reads its response too."""
        return None

    @classmethod
    def recognises_request(cls, url: str, body: Any) -> bool:
        """Whether a profile's request, placeholders and all, can only be of this format."""
        return False

    @classmethod
    def continues(cls, profile: Profile) -> bool:
        """Whether `prepare` carries this profile's conversations on, in place of an id or a history in the body."""
        return False

    @classmethod
    def _body_of(cls, profile: Profile) -> Any:
        """What the profile sends to its URL. If it names the protocol and gives no body, that is the example."""
        if not (profile.invoke and profile.invoke.url):
            return None
        return as_data(profile.invoke.body) or (cls.example_body if profile.protocol else None)

    @classmethod
    def prepare(cls, request: Request, turn: TurnState) -> list[Request]:
        """Change the request in place so that it joins its conversation. Returns any that must be sent before it."""
        return []

    def result(self) -> Answer:
        self.finish()
        answer = self.answer
        answer.events, answer.reply = self.timeline.finished(), self.reply()
        answer.calls = self.timeline.calls or ([] if self.shows_calls else None)
        self.turn.pending[:] = self.timeline.pending
        return answer
