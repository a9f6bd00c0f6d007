"""Taking secrets and this machine's paths out of a definition, so that it can be committed."""

import os
import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from rook_tui.text.secrets import is_secret_name, is_secret_value

_STAND_IN = re.compile(
    r"(?i)<[^<>]+>|\[[\w -]+\]|\{[\w -]+\}|[a-z-]*(?:x{4,}|\.{3}|\*{3,})"
    r"|(?:sk-)?(?:your|insert|replace)[\w -]*(?:key|token|secret|here)"
)
# A program anywhere else, as in a virtual environment, may be on the PATH of this one shell only.
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_COMMAND_KEYS = ("argv", "args", "command", "python")
_PATH_KEYS = ("cwd", "ca_file", "client_cert", "client_key", "unix_socket")
_DATA_KEYS = ("headers", "env", "body", "form", "arguments")


def variable_name(*parts: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", "_".join(parts))
    name = re.sub(r"[^A-Za-z0-9]+", "_", spaced).strip("_").upper() or "VALUE"
    return f"_{name}" if name[0].isdigit() else name


class SecretExtractor:
    """`values` gathers what was moved to variables, whose names begin with `prefix`."""

    def __init__(self, prefix: str, root: Path, taken: Mapping[str, str]) -> None:
        self._prefix, self._root, self._taken = prefix, root, taken
        self.values: dict[str, str] = {}

    def profile(self, data: dict[str, Any]) -> dict[str, Any]:
        cleaned = dict(data)
        for key in ("serve", "open", "invoke", "reset", "token"):
            if key in data:
                cleaned[key] = self.action(data[key])
        if "poll" in data:
            cleaned["poll"] = {**data["poll"], "invoke": self.action(data["poll"]["invoke"])}
        if "probes" in data:
            cleaned["probes"] = {name: self.action(probe) for name, probe in data["probes"].items()}
        if "hooks" in data:
            cleaned["hooks"] = {
                key: {**hook, "script": self._path(hook["script"])} for key, hook in data["hooks"].items()
            }
        if isinstance(variables := data.get("hook_env"), list):
            cleaned["hook_env"] = [self._listed_variable(entry) for entry in variables]
        elif variables:
            cleaned["hook_env"] = self._data(variables, "", own_names=True)
        return cleaned

    def _listed_variable(self, entry: Any) -> Any:
        """`NAME=value`, or `{variable, value}`."""
        if isinstance(entry, dict) and "value" in entry:
            name = str(entry.get("variable") or entry.get("name") or "")
            return {**entry, "value": self._data(entry["value"], name, own_names=True)}
        if isinstance(entry, str) and "=" in entry:
            name, _, value = entry.partition("=")
            return f"{name}={self._data(value, name, own_names=True)}"
        return entry

    def action(self, action: dict[str, Any]) -> dict[str, Any]:
        """An action, a `serve`, a `token` command or an MCP server."""
        cleaned = dict(action)
        for key, value in action.items():
            if key in ("url", "proxy"):
                cleaned[key] = self._url(value)
            elif key == "basic_auth":
                user, _, password = value.partition(":")
                if password:
                    user = self._secret("key", user) if is_secret_value(user) else user
                    cleaned[key] = f"{user}:{self._secret('password', password)}"
                elif value.endswith(":"):
                    cleaned[key] = self._secret("key", user) + ":"
                elif "${" not in value:
                    cleaned[key] = f"{user}:{self._secret('password', '<password>')}"
            elif key in _DATA_KEYS:
                cleaned[key] = self._data(value, "", own_names=key == "env")
            elif key == "client_key_password":
                cleaned[key] = self._secret("key_password", value)
            elif key in _COMMAND_KEYS:
                folder = self._root / action.get("cwd", ".")
                cleaned[key] = self._words(value, folder) if isinstance(value, list) else self._path(value, folder)
            elif key in _PATH_KEYS:
                cleaned[key] = self._path(value)
        return cleaned

    def _secret(self, label: str, value: str, *, own_name: bool = False) -> str:
        """The reference that takes its place. A stand-in from an API's docs becomes a variable with no value."""
        if not value or "${" in value or "{{" in value:
            return value
        if written := re.fullmatch(r"\$([A-Z][A-Z0-9_]+)", value):
            return f"${{{written[1]}}}"
        label = re.sub(r"(?i)^x-", "", "token" if label.lower() == "authorization" else label)
        name = first = variable_name(label) if own_name else variable_name(self._prefix, label)
        if _STAND_IN.fullmatch(value) or re.fullmatch(r"[A-Z_]*(?:KEY|TOKEN)", value):
            return f"${{{name}}}"
        number = 1
        while self.values.get(name, self._taken.get(name, value)) != value:
            number += 1
            name = f"{first}_{number}"
        self.values[name] = value
        return f"${{{name}}}"

    def _data(self, value: Any, key: str, *, own_names: bool = False) -> Any:
        if isinstance(value, dict):
            schema = key in ("tools", "response_format")
            return (
                value if schema else {name: self._data(item, name, own_names=own_names) for name, item in value.items()}
            )
        if isinstance(value, list):
            return value if key == "tools" else [self._data(item, key) for item in value]
        if not isinstance(value, str):
            return value
        scheme = re.fullmatch(r"(?i)((?:bearer|basic|token|key|api-?key) +)(.+)", value)
        if is_secret_name(key) or is_secret_value(value) or (scheme and is_secret_value(scheme[2])):
            return scheme[1] + self._secret(key, scheme[2]) if scheme else self._secret(key, value, own_name=own_names)
        return self._url(value) if re.match(r"\w+://\S+$", value) else self._path(value) if own_names else value

    def _url(self, url: str) -> str:
        url = re.sub(
            r"(://[^/:@\s]*:)([^/@\s]+)@",
            lambda found: f"{found[1]}{self._secret('password', found[2])}@",
            url,
            count=1,
        )

        def pair(found: re.Match[str]) -> str:
            secret = (
                is_secret_name(found[2]) or is_secret_value(found[3]) or (found[2] == "code" and len(found[3]) > 20)
            )
            return f"{found[1]}{found[2]}={self._secret(found[2], unquote(found[3]))}" if secret else found[0]

        url = re.sub(r"([?&])([^=&#\s]+)=([^&#\s]+)", pair, url)
        return "/".join(self._secret("key", part) if is_secret_value(part) else part for part in url.split("/"))

    def _words(self, words: list[str], folder: Path) -> list[str]:
        cleaned = []
        for before, word in zip(["", *words], words, strict=False):
            joined = re.fullmatch(r"([\w-]+=|[\w-]+: ?)(?!//)(.+)", word)
            if joined and is_secret_name(joined[1]):
                cleaned.append(joined[1] + self._data(joined[2], joined[1].strip("-=: ")))
            elif re.fullmatch(r"--[\w-]+", before) and is_secret_name(before) and not re.match(r"[-./]", word):
                cleaned.append(self._secret(before, word))
            else:
                cleaned.append(self._path(self._data(word, "key" if is_secret_value(word) else ""), folder))
        return cleaned

    def _path(self, word: str, folder: Path | None = None) -> str:
        """`folder` is where a command runs, if the path is read from there and not from the workspace's root."""
        if not word.startswith(("/", "~/")):
            return word
        path, folder = Path(word).expanduser(), folder or self._root
        if (
            path.is_relative_to(self._root)
            and folder.is_relative_to(self._root)
            and not re.search("[${~]", str(folder.relative_to(self._root)))
        ):
            relative = os.path.relpath(path, folder)
            return relative if relative.split("/")[0] in (".", "..") else f"./{relative}"
        if str(path) == sys.executable:
            return "{{python}}"
        if str(path.parent) in _SYSTEM_FOLDERS and shutil.which(path.name) == str(path):
            return path.name
        home = Path.home()
        return f"${{HOME}}/{path.relative_to(home)}" if path.is_relative_to(home) and len(home.parts) > 1 else word
