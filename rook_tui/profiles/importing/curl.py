"""From a curl, as a browser, Postman or an API's docs give it, to an HTTP action."""

import re
from email.parser import Parser
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.profiles.importing.curl_flags import options
from rook_tui.profiles.importing.draft import Draft
from rook_tui.profiles.importing.words import Piece, split
from rook_tui.store.files import read_text
from rook_tui.targets.http.request import FORM
from rook_tui.text.json_data import parse_json
from rook_tui.text.strings import one_line

_STARTS_CURL = re.compile(r"(?im)^\ufeff?\s*(?:[$%>] +|PS[^>\n]*> +)?(?:\w+=\S* +)*(?:\S*/)?curl(?:\.exe)?\s")
_DROPPED = ("content-length", "accept-encoding", "connection", "transfer-encoding", "expect")
# HTTP reads repeated lines as one list with commas, but these fields hold one value and not a list.
_SINGLE = ("authorization", "content-type", "host", "origin", "proxy-authorization", "referer", "user-agent")
_HEADERS = {"user-agent": "User-Agent", "referer": "Referer"}
_PATHS = {"cacert": "ca_file", "cert": "client_cert", "key": "client_key", "unix-socket": "unix_socket"}


def is_curl(text: str) -> bool:
    return _STARTS_CURL.search(text.replace("\r", "\n")) is not None and not re.search(
        r"(?im)^(?:invoke|hooks)\s*:", text
    )


def from_curl(text: str, cwd: Path) -> Draft:
    exported: dict[str, str] = {}
    curls: list[Piece] = []
    for piece in split(text):
        words = piece.words[1:] if piece.words[0] == "export" else piece.words
        while words and (assigned := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", words[0], re.DOTALL)):
            exported[assigned[1]], words = assigned[2], words[1:]
        if words and re.fullmatch(r"(?i)(?:.*/)?curl(?:\.exe)?", words[0]):
            curls.append(Piece(words[1:], piece.stdin))
    if len(curls) != 1:
        raise RookError(f"That holds {len(curls)} curl commands. Give the one that sends a message to the agent.")
    draft = from_options(list(options(curls[0].words)), cwd, curls[0].stdin)
    draft.exported = exported
    return draft


def from_options(given: list[tuple[str, str]], cwd: Path, stdin: str | None = None) -> Draft:
    request = _Request(cwd, stdin)
    for name, value in given:
        request.take(name, value)
    return request.draft()


class _Request:
    def __init__(self, cwd: Path, stdin: str | None) -> None:
        self._cwd, self._stdin = cwd, stdin
        self._action: dict[str, Any] = {}
        self._profile: dict[str, Any] = {}
        self._headers: dict[str, str] = {}
        self._lists: dict[str, list[str]] = {"url": [], "query": [], "data": [], "json": []}
        self._fields: list[tuple[str, str]] = []
        self._files: dict[str, str] = {}
        self._implied: dict[str, str] = {}
        """Headers from options such as `-A`, which give way to a `-H` of the same name."""
        self._notes: list[str] = []
        self._in_query = False
        self._globs = True

    def take(self, name: str, value: str) -> None:
        if name.startswith(("data", "json", "url")):
            self._content(name, value)
        elif name.startswith("form"):
            self._field(value, literal=name == "form-string")
        elif name == "header":
            for line in self._file(value[1:]).splitlines() if value.startswith("@") else [value]:
                self._header(line)
        elif name == "cookie":
            self._cookie(value)
        elif name in _HEADERS:
            self._implied[_HEADERS[name]] = value
        elif name == "oauth2-bearer":
            self._implied["Authorization"] = f"Bearer {value}"
        elif name in _PATHS:
            path = self._without_password(value) if name == "cert" else value
            self._action[_PATHS[name]] = str(self._cwd / path) if path[:1] not in "$~" else path
        elif name == "max-time":
            self._time_limit(value)
        elif name == "globoff":
            self._globs = False
        elif name == "get":
            self._in_query = True
        else:
            key = {"request": "method", "user": "basic_auth", "pass": "client_key_password"}.get(name, name)
            self._action[key] = True if name == "insecure" else value

    def _without_password(self, certificate: str) -> str:
        """`--cert` takes `file:password`, where a backslash keeps a colon or a backslash in the file's name."""
        path, password = re.match(r"(?s)((?:\$\{[^}]*\}|\\[:\\]|[^:])*):?(.*)", certificate).groups()  # type: ignore[union-attr]
        if password:
            self._action["client_key_password"] = password
        return re.sub(r"\\([:\\])", r"\1", path)

    def _time_limit(self, seconds: str) -> None:
        is_number = re.fullmatch(r"\d+\.?\d*|\.\d+", seconds, re.ASCII)
        if not is_number and "${" not in seconds:
            raise RookError(f"The curl's time limit, `{one_line(seconds, 30)}`, is not a number of seconds.")
        if is_number and (limit := float(seconds)):
            self._profile["timeout_seconds"] = limit
        else:
            self._profile.pop("timeout_seconds", None)
            self._notes.append("Rook needs a fixed time limit, so it uses its own. Change it with `timeout_seconds`.")

    def _file(self, name: str) -> str:
        if name != "-":
            return read_text(self._cwd / name, limits.DEFINITION_BYTES)
        if self._stdin is None:
            raise RookError("The curl reads its body from stdin (`@-`). Put the body itself after `-d`.")
        return self._stdin

    def _content(self, name: str, value: str) -> None:
        if name in ("data-urlencode", "url-query"):
            key, sign, content = re.fullmatch(r"(?s)(?:([^=@]*)([=@]))?(.*)", value).groups("")  # type: ignore[union-attr]
            encoded = _encoded(self._file(content) if sign == "@" else content)
            value = f"{key}={encoded}" if key else encoded
        elif value.startswith("@") and name not in ("data-raw", "url"):
            value = self._file(value[1:])
            value = re.sub(r"[\r\n]", "", value) if name in ("data", "data-ascii") else value
        self._lists[{"url": "url", "url-query": "query", "json": "json"}.get(name, "data")].append(value)

    def _field(self, value: str, *, literal: bool) -> None:
        name, _, content = value.partition("=")
        if not literal and content.startswith("@"):
            self._files[name] = "{{attachment}}"
        elif literal:
            self._fields.append((name, content))
        elif content.startswith("<"):
            self._fields.append((name, self._file(content[1:].partition(";")[0])))
        elif quoted := re.match(r'(?s)"((?:[^"\\]|\\.)*)"(?:;|$)', content):
            self._fields.append((name, re.sub(r'\\(["\\])', r"\1", quoted[1])))
        else:
            self._fields.append((name, re.split(r";\s*type=", content)[0]))

    def _header(self, line: str) -> None:
        name, colon, value = (part.strip() for part in line.replace("\xa0", " ").partition(":"))
        if not colon and name.endswith(";"):
            self._headers[name[:-1]] = ""
        elif line.strip() and not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name if colon else "", re.ASCII):
            raise RookError(f"`{one_line(name, 30)}` is not a header. Write one as `Name: value`.")
        elif value and name.lower() not in _DROPPED:
            name = next((known for known in self._headers if known.lower() == name.lower()), name)
            if not self._headers.get(name):
                self._headers[name] = value
            elif name.lower() not in _SINGLE:
                self._headers[name] += f"; {value}" if name.lower() == "cookie" else f", {value}"
            elif value != self._headers[name]:
                self._notes.append(f"The header {name} is given twice, and takes one value. The first was kept.")

    def _cookie(self, value: str) -> None:
        if value and "=" not in value and not value.startswith("${"):
            lines = (line.split("\t") for line in self._file(value).splitlines())
            value = "; ".join(f"{line[5]}={line[6]}" for line in lines if len(line) == 7)
        self._header(f"Cookie: {value}")

    def draft(self) -> Draft:
        lists = self._lists
        if len(lists["url"]) != 1:
            many = f"{len(lists['url'])} words that could be its URL. Check its quotes"
            raise RookError(f"The curl has {many if lists['url'] else 'no URL. Paste the whole command'}.")
        url = lists["url"][0].strip().partition("#")[0]
        if self._globs:
            # To curl these four begin or end a set of URLs, so browsers put a backslash before them.
            url = re.sub(r"\\([][{}])", r"\1", url)
        for name, value in self._implied.items():
            if name.lower() not in map(str.lower, self._headers):
                self._header(f"{name}: {value}")
        url = url if re.match(r"\w+://|\$\{|\{\{", url) else f"http://{url}"
        if query := "&".join([*(lists["data"] if self._in_query else ()), *lists["query"]]):
            url += ("&" if "?" in url else "?") + query
        if lists["json"]:
            known = {name.lower() for name in self._headers}
            self._headers |= {
                name: "application/json" for name in ("Content-Type", "Accept") if name.lower() not in known
            }
        sends = bool(lists["json"] or (lists["data"] and not self._in_query))
        body = self._body("".join(lists["json"]) or "&".join(lists["data"])) if sends else self._form(multipart=True)
        method = self._action.pop("method", "POST" if body or sends else "GET").upper()
        headers = {"headers": self._headers} if self._headers else {}
        invoke = {"method": method, "url": url, **headers, **body, **self._action}
        return Draft({"invoke": invoke, **self._profile}, self._notes)

    def _body(self, text: str) -> dict[str, Any]:
        name = next((name for name in self._headers if name.lower() == "content-type"), "")
        kind = self._headers.get(name, "")
        data = parse_json(re.sub(r'("(?:[^"\\]|\\.)*")|(\{\{\w+\}\})', lambda found: found[1] or f'"{found[2]}"', text))
        if isinstance(data, dict | list):
            # curl's default type is a form's, which is never what is meant beside JSON.
            if FORM in kind.lower():
                del self._headers[name]
            return {"body": data}
        if "json" in kind.lower() or (not kind and re.match(r'\s*\{\s*["\w]', text)):
            if text in ("{{goal}}", "") or isinstance(data, str):
                return {"body": '"{{goal}}"'} if text else {}
            raise RookError("The curl's body is not valid JSON. Check its quotes and commas.")
        if "multipart/" in kind.lower():
            self._parts(kind, text)
            return self._form(multipart=True)
        if FORM in kind.lower() or (not kind and re.match(r"[\w.\[\]%-]+=", text)):
            self._headers.pop(name, None)
            self._fields += parse_qsl(text, keep_blank_values=True)
            return self._form(multipart=False)
        return {"body": text} if text else {}

    def _parts(self, kind: str, text: str) -> None:
        """A browser gives a multipart body as it went over the wire."""
        for part in Parser().parsestr(f"Content-Type: {kind}\n\n{text}").walk():
            if isinstance(name := part.get_param("name", header="content-disposition"), str):
                if part.get_filename() is None:
                    self._fields.append((name, str(part.get_payload())))
                else:
                    self._files[name] = "{{attachment}}"

    def _form(self, *, multipart: bool) -> dict[str, Any]:
        grouped: dict[str, list[str]] = {}
        for name, value in self._fields:
            grouped.setdefault(name, []).append(value)
        if multipart and (grouped or self._files):
            self._headers = {name: value for name, value in self._headers.items() if name.lower() != "content-type"}
        form = {name: values[0] if len(values) == 1 else values for name, values in grouped.items()}
        keys = {"form": form, "files": self._files, "multipart": multipart and bool(form) and not self._files}
        return {key: value for key, value in keys.items() if value}


def _encoded(text: str) -> str:
    """Percent-encoded, but for the placeholders in it."""
    parts = re.split(r"(\{\{\w+\}\}|\$\{\w+\})", text)
    return "".join(part if at % 2 else quote(part, safe="", errors="replace") for at, part in enumerate(parts))
