"""From an action and its values to one request, and what came back for it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

from rook_tui import __version__
from rook_tui.domain.action import Action
from rook_tui.domain.record import Failure
from rook_tui.errors import RookError
from rook_tui.protocols.decoder import Request
from rook_tui.targets.attachments import media_type, read_attachment
from rook_tui.targets.base import Message, extras_for, put
from rook_tui.targets.context import Context
from rook_tui.text.strings import as_text, clip, map_strings
from rook_tui.text.template import fill, fill_text, fill_url

FORM = "application/x-www-form-urlencoded"
_DEFAULTS = {"accept": "*/*", "user-agent": f"rook/{__version__}"}
_COMPUTED = ("content-length", "transfer-encoding", "accept-encoding")
_SHOWN_BODY = 64 * 1024


@dataclass(slots=True)
class Outgoing:
    method: str
    url: str
    headers: dict[str, str]
    """Names are in lower case."""
    content: bytes = b""
    parts: list[tuple[str, tuple[str | None, bytes, str | None]]] = field(default_factory=list)
    """A multipart form: each field's name, then its file name, content and type."""
    credentials: tuple[bytes, bytes] | None = None
    """The user and password for Basic authentication."""

    data: Any = None
    """A JSON body, which takes the place of `content`."""

    token: str | None = None
    """The value of `{{token}}` that it was built with."""

    def with_token(self, token: str) -> "Outgoing":
        """The same request, with a newer token wherever it has the old one."""
        old = self.token or token

        def swap(text: str) -> str:
            return text.replace(old, token).replace(quote(old, safe=""), quote(token, safe=""))

        def swap_bytes(data: bytes) -> bytes:
            return swap(data.decode("latin-1")).encode("latin-1")

        url, headers, data = map_strings([self.url, self.headers, self.data], swap)
        parts = [(name, (file, value if file else swap_bytes(value), kind)) for name, (file, value, kind) in self.parts]
        credentials = self.credentials and (swap_bytes(self.credentials[0]), swap_bytes(self.credentials[1]))
        return Outgoing(self.method, url, headers, swap_bytes(self.content), parts, credentials, data, token)

    @property
    def body(self) -> bytes:
        if self.data is None:
            return self.content
        try:
            return json.dumps(self.data, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            return json.dumps(self.data).encode()

    def like(self, request: Request) -> "Outgoing":
        """A decoder's request, with this one's credentials and, where it gives no other, its headers."""
        headers = {**self.headers, **request.headers}
        return replace(self, method=request.method, url=request.url, headers=headers, data=request.body)

    def describe(self) -> str:
        lines = [f"{self.method} {self.url}"]
        lines += [f"{name}: {value}" for name, value in self.headers.items() if _DEFAULTS.get(name) != value]
        if self.credentials:
            lines.append("authorization: Basic ***")
        fields = (
            f"{name}=@{file} ({len(data):,} bytes)" if file else f"{name}={data.decode(errors='replace')}"
            for name, (file, data, _) in self.parts
        )
        body = "\n".join(fields) or clip(self.body.decode(errors="replace"), _SHOWN_BODY)
        return "\n".join([*lines, "", body] if body else lines)


@dataclass(slots=True)
class Incoming:
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    text: str = ""
    seconds: float = 0
    truncated: bool = False
    failure: Failure | None = None
    """Why there is no whole response."""


def build(context: Context, action: Action, values: Mapping[str, Any], message: Message | None = None) -> Outgoing:
    variables = context.variables
    headers = dict(_DEFAULTS)
    for name, written in action.headers.items():
        if name.lower() not in _COMPUTED:
            headers[name.lower()] = fill_text(written.replace("\xa0", " "), values, variables).strip()
    out = Outgoing(
        action.http_method, fill_url(action.url or "", values, variables), headers, token=values.get("token")
    )
    if action.basic_auth:
        user, _, password = fill_text(action.basic_auth, values, variables).partition(":")
        out.credentials = (_bytes(user), _bytes(password))
    added: list[tuple[str, str]] = []
    if message and message.extras:
        added = extras_for(message, "body", "arguments")
        headers.update((name.lower(), value) for name, value in extras_for(message, "header"))
        for name, value in extras_for(message, "query"):
            out.url = _with_query(out.url, name, value)
    if (form := form_of(action)) is not None:
        _add_form(out, {**fill(form, values, variables), **dict(added)}, action.multipart or bool(action.files))
        for name, written in action.files.items():
            given = message.attachments if message else ()
            _add_files(out, name, given if written == "{{attachment}}" else [context.path(written, values)])
    elif action.body is not None:
        _add_body(out, action.body, values, variables, added)
    return out


def prepare(out: Outgoing, message: Message) -> tuple[Outgoing, list[Request]]:
    """The request as its format needs it for this turn, and any that must be sent before it."""
    if out.data is None:
        return out, []
    request = message.turn.request = Request(out.method, out.url, out.data, dict(out.headers))
    if message.decoder is None:
        return out, []
    before = message.decoder.prepare(request, message.turn)
    return out.like(request), before


def form_of(action: Action) -> dict[str, Any] | None:
    """The fields, if the request is a form, whichever way the profile says so."""
    if action.form or action.files:
        return action.form
    if not action.headers or FORM not in content_type(action):
        return None
    if isinstance(action.body, str) and "=" in action.body:
        return dict(parse_qsl(action.body, keep_blank_values=True))
    return action.body if isinstance(action.body, dict) else None


def content_type(action: Action) -> str:
    return next((value.lower() for name, value in action.headers.items() if name.lower() == "content-type"), "")


def _add_body(
    out: Outgoing, body: Any, values: Mapping[str, Any], variables: Mapping[str, str], added: list[tuple[str, str]]
) -> None:
    if isinstance(body, str):
        kind = out.headers.get("content-type", "")
        if "json" not in kind and (kind or not re.match(r'\s*\{\s*"', body)):
            out.content = _bytes(fill_text(body, values, variables, escape if "xml" in kind else str))
            out.headers.setdefault("content-type", "text/plain; charset=utf-8")
            return
        try:
            body = json.loads(body)
        except ValueError as error:
            raise RookError(
                f'The profile\'s `body` is not JSON ({error}). Write it like {{input: "{{{{goal}}}}"}}.'
            ) from error
    data = fill(body, values, variables)
    for name, value in added if isinstance(data, dict) else ():
        put(data, name, value)
    out.data = data
    out.headers.setdefault("content-type", "application/json")


def _add_form(out: Outgoing, fields: dict[str, Any], multipart: bool) -> None:
    repeated = ((name, value if isinstance(value, list) else [value]) for name, value in fields.items())
    pairs = [(name, _bytes(as_text(item))) for name, items in repeated for item in items]
    if multipart:
        out.headers.pop("content-type", None)
        out.parts = [(name, (None, value, None)) for name, value in pairs]
    else:
        out.headers.setdefault("content-type", FORM)
        out.content = urlencode(pairs).encode()


def _add_files(out: Outgoing, name: str, paths: Sequence[Path]) -> None:
    out.parts += [(name, (path.name, read_attachment(path), media_type(path))) for path in paths]


def _with_query(url: str, name: str, value: str) -> str:
    base, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and pair.partition("=")[0] != name]
    return f"{base}?{'&'.join([*kept, urlencode({name: value})])}"


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
