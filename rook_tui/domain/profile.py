"""How to reach an agent, and where its evidence comes back."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rook_tui.domain.base import Authored, Keyword, Many, Model
from rook_tui.domain.taps import Taps

HookPhase = Literal["prepare", "open", "execute", "close", "collect"]


class Action(Authored):
    """One HTTP request (`url`), one command (`argv`) or one MCP call (`server` and `tool`)."""

    method: str | None = None
    url: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    body: Any = None
    argv: list[str] = Field(default_factory=list)
    cwd: str = "."
    env: dict[str, str] = Field(default_factory=dict)
    server: str | None = None
    tool: str | None = None
    arguments: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.url, self.argv, self.server and self.tool))) != 1:
            raise ValueError("give one of `url`, `argv`, or `server` with `tool`")
        return self

    @property
    def kind(self) -> Literal["http", "command", "mcp"]:
        return "http" if self.url else "command" if self.argv else "mcp"


class Locator(Authored):
    path: str


class Continuation(Authored):
    """How a later turn joins the conversation."""

    id_path: str | None = None
    send_as: str | None = None


class Serve(Authored):
    argv: list[str] = Field(min_length=1)
    cwd: str = "."
    env: dict[str, str] = Field(default_factory=dict)
    ready: str | None = None


class Hook(Authored):
    script: str
    timeout_seconds: float | None = Field(default=None, gt=0)
    delay_seconds: float = Field(default=0, ge=0)


class Profile(Authored):
    id: str
    kind: Keyword[Literal["http", "command", "mcp", "hooks"]] | None = None
    timeout_seconds: float = Field(default=60, gt=0)
    invoke: Action | None = None
    result: Locator | None = None
    calls: Locator | None = None
    usage: Locator | None = None
    conversation: Continuation | None = None
    reset: Action | None = None
    probes: dict[str, Action] = Field(default_factory=dict)
    entities: dict[str, Many[str]] = Field(default_factory=dict)
    watch: Many[str] = Field(default_factory=list)
    serve: Serve | None = None
    taps: Taps = Field(default_factory=Taps)
    hooks: dict[HookPhase, Hook] = Field(default_factory=dict)

    @classmethod
    def rewrite(cls, data: dict[str, Any]) -> dict[str, Any]:
        if isinstance(hooks := data.get("hooks"), dict):
            data["hooks"] = {
                phase: {"script": hook} if isinstance(hook, str) else hook for phase, hook in hooks.items()
            }
        return data

    @model_validator(mode="after")
    def _reaches_an_agent(self) -> Self:
        if (self.invoke is None) == ("execute" not in self.hooks):
            raise ValueError("give either `invoke` or an `execute` hook")
        self.kind = self.invoke.kind if self.invoke else "hooks"
        return self


class Capabilities(Model):
    """What Rook has seen a target do. None means not tried yet."""

    works: bool = False
    calls: bool | None = None
    """A list of calls came back, perhaps an empty one."""
    call_seen: bool = False
    """That list has held a call, so an inferred path to it can be trusted."""
    usage: bool | None = None
    turns: bool | None = None
