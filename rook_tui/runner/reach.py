"""Everything that a profile reaches, starts or sends, in words.

The lines come from walking the profile. A field is shown unless `QUIET` lists it, so a new one is shown by default.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from rook_tui.domain.action import Action, command_line
from rook_tui.domain.agent import McpServer
from rook_tui.domain.base import Model
from rook_tui.domain.profile import Hook, Poll, Profile, Serve, TokenCommand
from rook_tui.domain.taps import PROVIDERS, ModelTap, Taps
from rook_tui.errors import RookError
from rook_tui.text.secret_shapes import is_secret_variable
from rook_tui.text.secrets import Masker
from rook_tui.text.strings import as_text, clip, printable
from rook_tui.text.template import fill_text, placeholders_in, unset_variables, variables_in, with_purpose

QUIET: dict[type[BaseModel], str] = {
    Profile: "id kind protocol timeout_seconds concurrency rate result calls usage stream_end conversation entities "
    "user shared_state hook_env env",
    Action: "headers body form multipart basic_auth client_key_password quiet_seconds arguments script "
    "chat chat_prompt",
    Poll: "handle_path ready_when failed_when interval_seconds max_attempts",
    Serve: "timeout_seconds",
    Hook: "timeout_seconds delay_seconds",
    Taps: "mcp",
    ModelTap: "port " + " ".join(PROVIDERS),
    McpServer: "name headers transport source",
}
"""Fields that name no address, program or file, or that get a line of their own. Their variables are still named."""
_SUBJECT_FIELDS = {"method", "url", "argv", "object", "server", "tool", "script", "command", "args"}
_VERBS = {
    "invoke": "Calls",
    "open": "Opens each conversation with",
    "poll": "Polls",
    "serve": "Starts",
    "token": "Gets a token from",
    "reset": "Resets with",
    "probes": "Probes with",
    "hooks": "Runs the hook",
    "watch": "Reads the files under",
}
_PHRASES = {
    "proxy": "through the proxy {}",
    "unix_socket": "through the socket {}",
    "insecure": "with no check of its certificate",
    "ca_file": "trusting {}",
    "client_cert": "showing the certificate {}",
    "client_key": "signing with {}",
    "files": "sending the file {}",
    "cwd": "in {}",
    "env": "setting {}",
    "python": "run by {}",
    "context": "with the context {}",
    "ready": "waiting for {}",
}
_ORIGIN = re.compile(r"\w+://[^/?#\s]*|\$\{[^}]*\}[^/?#\s]*")
_SHOWN_PATH = 60
_ROUTES_SHOWN = 3


class _Entry(NamedTuple):
    verb: str
    subject: str
    clauses: tuple[str, ...] = ()
    origin: str = ""
    """For a request: its scheme, host and port."""


class Reach:
    def __init__(self, root: Path, variables: Mapping[str, str]) -> None:
        self._root, self._variables = root, variables
        self._mask = Masker()
        self._mask.add_environment(variables)

    def lines(self, profile: Profile, servers: Sequence[McpServer], *, plays_model: bool = False) -> list[str]:
        """Hosts and commands are never cut short, as the end of one can be all that matters."""
        entries = [entry for name, value in _shown_fields(profile) for entry in self._entries(name, value)]
        entries.sort(key=lambda entry: entry.verb != _VERBS["invoke"])
        entries += [self._part(f"Uses the MCP server `{server.name}`:", server) for server in servers]
        entries += self._declared_variables(profile) + self._model_upstreams(profile, plays_model)
        groups: dict[_Entry, list[str]] = {}
        for entry in dict.fromkeys(entries):
            groups.setdefault(entry._replace(subject=""), []).append(entry.subject)
        return [printable(" ".join(_line(group, subjects).split())) for group, subjects in groups.items()]

    def _entries(self, field: str, value: Any) -> Iterator[_Entry]:
        verb = _VERBS.get(field, f"Uses `{field}`:")
        if isinstance(value, Action | Serve | TokenCommand | Hook):
            yield self._part(verb, value)
        elif isinstance(value, BaseModel):
            for name, inner in _shown_fields(value):
                yield from self._entries(field if isinstance(inner, BaseModel) else f"{field}.{name}", inner)
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from self._entries(field, item)
        else:
            yield _Entry(verb, as_text(value))

    def _part(self, verb: str, part: Action | Serve | TokenCommand | Hook | McpServer) -> _Entry:
        """One request or program: what it is, how it is reached, and what it is given."""
        origin = ""
        if isinstance(part, Action | McpServer) and part.url:
            origin, path = self._address(part.url)
            method = f"{part.http_method} " if isinstance(part, Action) and part.kind == "http" else ""
            subject = method + origin + path
        elif isinstance(part, McpServer):
            subject = command_line([part.command or "", *part.args])
        elif isinstance(part, Action):
            subject = part.address
        else:
            subject = part.script if isinstance(part, Hook) else command_line(part.argv)
        fields = [(name, value) for name, value in _shown_fields(part) if name not in _SUBJECT_FIELDS]
        clauses = [
            _PHRASES.get(name, f"with `{name}` {{}}").format(shown)
            for name, value in fields
            if (shown := self._value(name, value))
        ]
        if given := [name for name in _given(part) if name not in " ".join([origin or subject, *clauses])]:
            clauses.append(f"{'sending' if origin else 'giving it'} {', '.join(given)}")
        return _Entry(verb, subject, tuple(clauses), origin)

    def _value(self, field: str, value: Any) -> str:
        if field == "files":
            return ", ".join(path for path in value.values() if path != "{{attachment}}")
        if field == "env":
            return " ".join(self._setting(name, text) for name, text in value.items())
        return "".join(self._address(value)) if field in ("proxy", "ready") else as_text(value)

    def _setting(self, name: str, value: str) -> str:
        if re.fullmatch(r"\w+://\S+", value):
            return f"{name}={''.join(self._address(value))}"
        return name if is_secret_variable(name) and not variables_in(value) else f"{name}={value}"

    def _address(self, url: str) -> tuple[str, str]:
        """The origin, with the value of any variable in it, and the path. A password and a query are left out."""
        found = _ORIGIN.match(url)
        origin, rest = (found[0], url[found.end() :]) if found else (url, "")
        path = clip(rest.partition("?")[0], _SHOWN_PATH)
        if variables_in(origin) and not unset_variables(origin, self._variables):
            filled = fill_text(origin if unset_variables(url, self._variables) else url, {}, self._variables)
            real = _ORIGIN.match(filled)
            return f"{_without_login(origin)} ({self._mask(_without_login(real[0] if real else filled))})", path
        return _without_login(origin), path

    def _declared_variables(self, profile: Profile) -> list[_Entry]:
        settings = (pair for phase in profile.hooks for pair in profile.hook_variables(phase).items())
        return [
            *(_Entry("Gives the hooks", self._setting(name, value)) for name, value in settings),
            *(_Entry("Needs", with_purpose(name, purpose)) for name, purpose, _ in profile.needed_variables),
        ]

    def _model_upstreams(self, profile: Profile, plays_model: bool) -> list[_Entry]:
        if (tap := profile.taps.model) is None:
            return []
        from rook_tui.observe.model_tap.upstreams import upstreams

        urls = [url for provider in PROVIDERS if (url := getattr(tap, provider))]
        # What goes wrong here is reported when the run starts, before anything is sent.
        with suppress(RookError):
            variables = self._variables
            if profile.invoke and profile.invoke.object:
                from rook_tui.targets.python.project import Project

                variables = {**Project.find(profile.invoke, self._root, variables).variables(), **variables}
            urls = list(upstreams(profile, variables, self._root).values())
        clauses = (f"using {', '.join(given)}",) if (given := _given(tap)) else ()
        verb = "Forwards the agent's model requests and keys to"
        if plays_model:  # The answer also holds for later runs through this profile.
            verb = "Answers in the model's place. Only a run with the real model forwards requests and keys, to"
        return [_Entry(verb, self._mask(self._address(url)[0]), clauses) for url in urls]


def _shown_fields(model: BaseModel) -> Iterator[tuple[str, Any]]:
    quiet = {name for kind, names in QUIET.items() if isinstance(model, kind) for name in names.split()}
    for name, field in type(model).model_fields.items():
        value = getattr(model, name)
        if name not in quiet and value != field.get_default(call_default_factory=True):
            yield name, value


def _given(part: Model) -> list[str]:
    """The variables that it uses, in whichever field, and the profile's token."""
    data = {name: value for name, value in part.brief().items() if name not in (part.model_extra or ())}
    return [f"${{{name}}}" for name in variables_in(data)] + (["{{token}}"] if "token" in placeholders_in(data) else [])


def _without_login(origin: str) -> str:
    return re.sub(r"(?<=://).*@", "", origin)


def _line(group: _Entry, subjects: list[str]) -> str:
    if group.origin and len(subjects) > _ROUTES_SHOWN:
        methods = dict.fromkeys(subject.partition(" ")[0] for subject in subjects)
        subjects = [f"{len(subjects)} routes ({', '.join(methods)}) of {group.origin}"]
    return ", ".join([f"{group.verb} {subjects[0]}", *subjects[1:], *group.clauses])
