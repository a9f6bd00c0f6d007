"""How to reach an agent, and where its evidence comes back."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from rook_tui.domain.action import URL_STARTS, Action, ActionKind, Argv, Text
from rook_tui.domain.base import Authored, BadKeyError, Keyword, Many, Model, keyword, valid_json_path
from rook_tui.domain.later_keys import HasLaterKeys
from rook_tui.domain.taps import Taps
from rook_tui.domain.user import User
from rook_tui.text.strings import as_text

HookPhase = Literal["prepare", "open", "execute", "close", "collect"]
ProtocolName = Literal[
    "openai", "responses", "anthropic", "gemini", "langgraph", "ai-sdk", "ag-ui", "a2a", "adk", "dify", "claude-code"
]

_SEND_AS = re.compile(r"history|cookie|(?:body|arguments|header|query|env|flag)\.\S+")
_SEND_AS_SPELLINGS = {"messages": "history", "cookies": "cookie", "resume": "flag.--resume"}
_RATE = re.compile(r"(\d+(?:\.\d+)?)\s*(?:/|per)\s*(\d+(?:\.\d+)?)?\s*([a-z]+)")
_UNIT_SECONDS = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3600, "hrs": 3600, "days": 86_400}


def _json_path(path: str) -> str:
    path = path.strip()
    return valid_json_path(path if path.startswith("$") else f"$.{path.removeprefix('.')}")


def seconds_between(rate: str) -> float:
    """How far apart messages must be at a rate such as `30/min`, `2 per second` or `100/15 minutes`."""
    written = _RATE.fullmatch(rate.strip().lower())
    unit = written and next((name for name in _UNIT_SECONDS if name.startswith(written[3])), None)
    if not (written and unit and float(written[1]) and float(written[2] or 1)):
        raise ValueError("`rate` is a number of messages for a span of time, such as 30/min, 2/s or 500/hour")
    return _UNIT_SECONDS[unit] * float(written[2] or 1) / float(written[1])


def _a_rate(rate: str) -> str:
    seconds_between(rate)
    return rate


def _protocol_name(value: object) -> object:
    """`AG_UI` and `agui` are both `ag-ui`."""
    letters = re.sub(r"[\W_]+", "", str(value).lower())
    return next((name for name in get_args(ProtocolName) if name.replace("-", "") == letters), value)


JsonPath = Annotated[str, AfterValidator(_json_path)]


class Locator(Authored):
    """Where something is in a response."""

    path: JsonPath
    """A JSONPath into the response, or into each event of a stream."""


class Continuation(Authored):
    """How a later turn joins the conversation."""

    id_path: JsonPath | None = None
    """Where the response holds the conversation's id."""
    send_as: str | None = None
    """How a later turn carries the id or the messages so far."""

    @model_validator(mode="after")
    def _a_known_way(self) -> Self:
        if self.send_as is None:
            return self
        way, dot, name = self.send_as.strip().partition(".")
        if way.startswith("-"):
            self.send_as = f"flag.{self.send_as.strip()}"
        else:
            way = {"headers": "header", "argv": "flag"}.get(way.lower(), way.lower())
            self.send_as = _SEND_AS_SPELLINGS.get(way + dot + name, way + dot + name)
        if not _SEND_AS.fullmatch(self.send_as):
            raise ValueError(
                f"`send_as` is `{self.send_as}`. Use body.NAME, header.NAME, query.NAME, arguments.NAME, env.NAME, "
                "flag.--NAME, history or cookie"
            )
        return self


class Condition(Authored):
    """Holds when the path has that value (or one of a list of values); without `equals`, when it has any."""

    json_path: JsonPath
    """A JSONPath into the poll's response."""
    equals: Any = None
    """The value, or a list of values, that it must have. Left out, any value will do."""


class Poll(Authored):
    """How to wait for a job that the first request only starts."""

    handle_path: JsonPath
    """Where the first response holds the job's id or link, which becomes `{{handle}}`."""
    invoke: Action
    """The request that asks after the job."""
    ready_when: Condition
    """How to tell that the job is done."""
    failed_when: Condition | None = None
    """How to tell that the job has failed. Left out, a status such as `failed` or `cancelled` says so."""
    interval_seconds: float = Field(default=1, ge=0)
    """The pause between polls."""
    max_attempts: int = Field(default=60, ge=1)
    """The most polls for one job."""


class Serve(Authored):
    """How to start the agent's server. Each worker gets an instance on a free port."""

    argv: Argv = Field(min_length=1)
    """The command that starts the server."""
    cwd: str = "."
    """The folder to run in, from the workspace's root."""
    env: dict[str, Text] = Field(default_factory=dict)
    """More environment variables."""
    ready: str | None = None
    """A URL or a path that answers with a status below 500 once the server is up. Left out, Rook waits until the port
    accepts.
    """
    timeout_seconds: float = Field(default=60, gt=0)
    """How long the server may take to start."""

    @model_validator(mode="after")
    def _ready_is_an_address(self) -> Self:
        if self.ready and self.ready.startswith("/"):
            self.ready = "http://127.0.0.1:{{port}}" + self.ready
        if self.ready and not self.ready.lower().startswith(URL_STARTS):
            raise ValueError("`ready` is a URL or a path that answers once the agent is up, such as /healthz")
        return self


class TokenCommand(Authored):
    """A command that prints the value of `{{token}}`."""

    argv: Argv = Field(min_length=1)
    """The command. It prints the token on one line."""
    cwd: str = "."
    """The folder to run in, from the workspace's root."""
    env: dict[str, Text] = Field(default_factory=dict)
    """More environment variables."""


class Hook(Authored):
    """A script of the user's that runs at one phase of a run."""

    script: str
    """The script's path, from the workspace's root or from the agent's folder."""
    timeout_seconds: float | None = Field(default=None, gt=0)
    """How long it may take. Left out, it is the phase's default."""
    delay_seconds: float = Field(default=0, ge=0)
    """How long to wait before it runs."""


class NeededVariable(NamedTuple):
    """An entry of a profile's `env`."""

    name: str
    purpose: str = ""
    required: bool = True


def _needed(entry: Any) -> Iterator[NeededVariable]:
    keys = entry if isinstance(entry, dict) else {"variable": entry}
    name = keys.get("variable") or keys.get("name")
    if isinstance(name, str) and name.isidentifier() and name.isascii() and keys.get("value") is None:
        required = keys.get("required") is not False and keys.get("optional") is not True
        yield NeededVariable(name, str(keys.get("purpose") or keys.get("description") or ""), required)


def _settings(written: Any) -> dict[str, str]:
    """From a mapping, or from a list of `NAME=value` or of `{variable, value}`."""
    if isinstance(written, dict):
        return {name: as_text(value) for name, value in written.items() if isinstance(value, str | int | float)}
    found: dict[str, str] = {}
    for entry in written if isinstance(written, list) else ():
        if isinstance(entry, dict) and (name := entry.get("variable") or entry.get("name")):
            found |= _settings({str(name): entry.get("value")})
        elif isinstance(entry, str) and "=" in entry:
            name, _, value = entry.partition("=")
            found[name] = value
    return found


class Profile(HasLaterKeys, Authored):
    vital = ("watch", "probes", "reset", "taps", "protocol", "concurrency", "conversation")
    later_keys = ("open",)

    id: str
    """The profile's name."""
    kind: Keyword[ActionKind | Literal["hooks"]] | None = None
    """How the agent is reached. Rook works this out from `invoke`."""
    protocol: Annotated[ProtocolName, BeforeValidator(_protocol_name)] | None = None
    """The published format that the agent speaks. Left out, it is recognised."""
    timeout_seconds: float = Field(default=60, gt=0)
    """How long one turn may take, with all its polls."""
    concurrency: int | None = Field(default=None, ge=1)
    """At most this many scenarios at once, whatever a run asks for."""
    rate: Annotated[str, AfterValidator(_a_rate)] | None = None
    """At most this many messages from all of a run's workers together, evenly spaced: `2/s`, `30/min`, `100/15
    minutes`.
    """
    token: TokenCommand | None = None
    """A command that prints the value of `{{token}}`. It runs once for a run, and again after a 401."""
    serve: Serve | None = None
    """How Rook starts the agent's server."""
    open: Action | None = None
    """A request, a command or an MCP call that makes each conversation. The id in its answer is `{{conversation}}`."""
    invoke: Action | None = None
    """How one message is sent. It is required, unless there is an `execute` hook."""
    poll: Poll | None = None
    """How to wait for a job that `invoke` only starts."""
    result: Locator | None = None
    """Where the response holds the reply. Left out, it is inferred."""
    calls: Locator | None = None
    """Where the response lists the tool calls. Left out, it is inferred."""
    usage: Locator | None = None
    """Where the response counts its tokens. Left out, it is inferred."""
    stream_end: str | None = None
    """The name of a stream's last event. A stream that lacks it was cut."""
    conversation: Continuation | None = None
    """How a later turn joins the conversation. Left out, it is inferred."""
    user: User | None = None
    """The test user of the scenarios that have none of their own."""
    reset: Action | None = None
    """A request, a command or an MCP call that restores the agent's state before each attempt."""
    probes: dict[str, Action] = Field(default_factory=dict)
    """Requests, commands or MCP calls that read the agent's state, each under a name."""
    entities: dict[str, Many[str]] = Field(default_factory=dict)
    """Ids that exist on this target, by kind, for generated scenarios to name: `{order: ["1042"]}`."""
    watch: Many[str] = Field(default_factory=list)
    """Files, folders and globs to compare before and after each attempt."""
    shared_state: bool | None = None
    """Whether instances of the agent share what probes, `reset` and `watch` reach. Left out, Rook goes by how each is
    written.
    """
    taps: Taps = Field(default_factory=Taps)
    """Where Rook stands between the agent and its tools or its model, to see calls for itself."""
    hooks: dict[HookPhase, Hook] = Field(default_factory=dict)
    """Scripts of your own, by the phase at which each runs."""
    hook_env: Any = None
    """More environment variables for the hooks, as `NAME: value`. Those under a phase's name are for that hook."""
    env: Any = None
    """The variables that must have a value before anything runs, as a list of `{variable, purpose}`."""

    @classmethod
    def rewrite(cls, data: dict[str, Any]) -> dict[str, Any]:
        if isinstance(hooks := data.get("hooks"), dict):
            data["hooks"] = {
                keyword(phase): {"script": hook} if isinstance(hook, str) else hook
                for phase, hook in hooks.items()
                if hook is not None
            }
        if not isinstance(data.get("user", {}), dict | User):
            del data["user"]  # Before profiles had a test user, this key could be a person's note.
        for key, field in (("result", "path"), ("calls", "path"), ("usage", "path"), ("conversation", "send_as")):
            if isinstance(data.get(key), str):
                data[key] = {field: data[key]}
        if isinstance(result := data.get("result"), dict) and "from" in result and not result.get("path"):
            if not (data.get("hooks") or result["from"] in (None, "stdout", "body", "response")):
                raise BadKeyError("result", "Rook reads the reply from stdout or a response, and not from elsewhere")
            del data["result"]  # With no path, the reply is found in the output as usual.
        return data

    @field_validator("open")
    @classmethod
    def _can_open(cls, action: Action | None) -> Action | None:
        if action and action.kind in ("websocket", "python"):
            raise ValueError("it must be an HTTP request, a command or an MCP call")
        return action

    @model_validator(mode="after")
    def _reaches_an_agent(self) -> Self:
        if (self.invoke is None) == ("execute" not in self.hooks):
            raise ValueError("give either `invoke` or an `execute` hook")
        self.kind = self.invoke.kind if self.invoke else "hooks"
        if any(action.kind in ("websocket", "python") for action in (self.reset, *self.probes.values()) if action):
            raise ValueError("a reset or a probe is an HTTP request, a command or an MCP call")
        if self.poll and {self.kind, self.poll.invoke.kind} != {"http"}:
            raise ValueError("`poll` is for HTTP: both `invoke` and `poll.invoke` need a `url`")
        return self

    @property
    def address(self) -> str:
        return self.invoke.address if self.invoke else self.hooks["execute"].script

    @property
    def actions(self) -> list[Action]:
        given = (self.invoke, self.poll.invoke if self.poll else None, self.open, self.reset, *self.probes.values())
        return [action for action in given if action]

    @property
    def needed_variables(self) -> list[NeededVariable]:
        env, hook_env = (entries if isinstance(entries, list) else [] for entries in (self.env, self.hook_env))
        # Any other entry of `env` may be a person's note, as in `env: [staging]`.
        declared = [entry for entry in env if isinstance(entry, dict) and "variable" in entry]
        return [variable for entry in (*declared, *hook_env) for variable in _needed(entry)]

    @property
    def needs(self) -> list[str]:
        """The needed variables as `${VAR}`s, for whatever looks through a profile for those."""
        return [f"${{{name}{'' if required else ':-'}}}" for name, _, required in self.needed_variables]

    def hook_variables(self, phase: str) -> dict[str, str]:
        of_phase = self.hook_env.get(phase) if isinstance(self.hook_env, dict) else None
        return _settings(self.hook_env) | _settings(of_phase)

    @property
    def fixed_port(self) -> bool:
        """Rook starts the agent but cannot choose its port, so only one instance can run."""
        return bool(self.serve and self.invoke and not self.invoke.mentions("port"))


class Capabilities(Model):
    """What Rook has seen a target do. None means not tried yet."""

    works: bool = False
    calls: bool | None = None
    """A list of calls came back, perhaps an empty one."""
    call_seen: bool = False
    """That list has held a call, so an inferred path to it can be trusted."""
    usage: bool | None = None
    turns: bool | None = None
