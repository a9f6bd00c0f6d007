"""One way of calling something: a request, a command, an MCP call or a Python object."""

import json
import re
import shlex
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rook_tui.domain.base import Authored
from rook_tui.domain.later_keys import HasLaterKeys

ActionKind = Literal["http", "websocket", "command", "mcp", "python"]

URL_STARTS = ("http://", "https://", "${", "{{")
SOCKET_STARTS = ("ws://", "wss://")
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish"}


def _words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(lambda value: json.dumps(value) if isinstance(value, bool) else value)]
Argv = Annotated[list[str], BeforeValidator(_words)]


class Action(HasLaterKeys, Authored):
    """One request (`url`), command (`argv`), MCP call (`server` and `tool`) or call of a Python `object`."""

    later_keys = ("chat", "chat_prompt")

    method: str | None = None
    """The HTTP method. Left out, it is POST if there is something to send, and otherwise GET."""
    url: str | None = None
    """The address: `http`, `https`, `ws` or `wss`."""
    headers: dict[str, Text] = Field(default_factory=dict)
    """The request's headers."""
    body: Any = None
    """The request's body. Data is sent as JSON, and text as it is."""
    form: dict[str, Text | list[Text]] = Field(default_factory=dict)
    """The fields of a form, in place of `body`."""
    files: dict[str, str] = Field(default_factory=dict)
    """Form fields that carry a file: a path, or `{{attachment}}`."""
    multipart: bool = False
    """Send the form as multipart, though it has no file."""
    basic_auth: str | None = None
    """HTTP Basic credentials, as `user:${PASSWORD}`."""
    insecure: bool = False
    """Do not check the server's TLS certificate."""
    ca_file: str | None = None
    """A file of certificate authorities to trust."""
    client_cert: str | None = None
    """The file of a TLS client certificate."""
    client_key: str | None = None
    """The file of that certificate's key."""
    client_key_password: str | None = None
    """The password of that key."""
    proxy: str | None = None
    """A proxy's URL. Left out, `HTTPS_PROXY` and the like apply, except to loopback."""
    unix_socket: str | None = None
    """The path of a Unix socket to connect through."""
    quiet_seconds: float = Field(default=2, gt=0)
    """For a WebSocket that never says that a reply is over: how long a silence ends it."""
    argv: Argv = Field(default_factory=list)
    """The command and its arguments. No shell reads them."""
    chat: bool = Field(default=False, strict=True)
    """The command is a chat loop that reads a line at a time, so each message is typed as one line."""
    chat_prompt: str | None = None
    """What a chat loop prints when it asks for a line, such as `You:`. The reply is what comes between two of them."""
    cwd: str = "."
    """The folder to run in, from the workspace's root."""
    env: dict[str, Text] = Field(default_factory=dict)
    """More environment variables."""
    server: str | None = None
    """The name of an MCP server."""
    tool: str | None = None
    """The tool to call on that server."""
    arguments: dict[str, Any] = Field(default_factory=dict)
    """That tool's arguments."""

    object: str | None = None
    """A function, a framework's agent or a factory of one, as `module:name` or `path/file.py:name`. A call works too:
    `app.crew:Desk().crew()`. A file alone is a Streamlit page.
    """
    python: str | None = None
    """The interpreter, or its environment's folder. Left out, it is the nearest `.venv` or `venv`, or else the `python`
    on PATH.
    """
    context: str | None = None
    """The agent's dependencies: a factory, an instance, a call or a literal. Left out, a declared type is built with no
    arguments.
    """
    script: bool = False
    """Run the object's module as a program, its `__main__` block included, and stop before its first call of the agent.
    """

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.url, self.argv, self.server and self.tool, self.object))) != 1:
            raise ValueError("give one of `url`, `argv`, `object`, or `server` with `tool`")
        if self.url and not self.url.lower().startswith((*URL_STARTS, *SOCKET_STARTS)):
            raise ValueError("`url` must start with http:// or https://, or with ws:// or wss:// for a WebSocket")
        if self.body is not None and (self.form or self.files):
            raise ValueError("give `body` or `form`, not both")
        if "{{goal}}" in self._shell_script():
            raise ValueError(
                "`{{goal}}` inside a shell's script would be run as code. "
                """Pass it as an argument: [sh, -c, 'my-agent "$1"', sh, "{{goal}}"]"""
            )
        return self

    def _shell_script(self) -> str:
        names = [word.rpartition("/")[2] for word in self.argv]
        after = next((self.argv[at + 1 :] for at, name in enumerate(names) if name in _SHELLS), [])
        return next((after[at + 1] for at, word in enumerate(after[:-1]) if re.fullmatch(r"-[a-z]*c", word)), "")

    @property
    def kind(self) -> ActionKind:
        if self.url:
            return "websocket" if self.url.lower().startswith(SOCKET_STARTS) else "http"
        return "command" if self.argv else "python" if self.object else "mcp"

    @property
    def http_method(self) -> str:
        return (self.method or ("POST" if self.body is not None or self.form or self.files else "GET")).upper()

    @property
    def address(self) -> str:
        """What it reaches, in one line."""
        if self.url:
            return self.url if self.kind == "websocket" else f"{self.http_method} {self.url}"
        if self.object:
            return self.object
        return command_line(self.argv) if self.argv else f"{self.server}.{self.tool}"

    def mentions(self, *names: str) -> bool:
        """Whether it uses any of these `{{name}}`s."""
        return re.search(r"\{\{\s*(?:" + "|".join(names) + r")\s*\}\}", json.dumps(self.brief())) is not None


def command_line(argv: list[str]) -> str:
    return " ".join(word if re.fullmatch(r"\{\{\w+\}\}", word) else shlex.quote(word) for word in argv)
