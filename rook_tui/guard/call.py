"""A pending tool call, in whichever harness's words, and the guard's answer to it."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rook_tui.guard.shell.step import UnreadableError

_SHELL_TOOLS = {"bash", "terminal", "shell", "sh", "zsh", "exec", "cmd", "command", "monitor", "process"}
_WRITING_TOOLS = set(
    "write edit multiedit notebookedit patch create delete remove move replace insert append save rename "
    "overwrite".split()
)
_POWERSHELL_TOOLS = {"powershell", "pwsh"}
_PATH_KEYS = ("file_path", "path", "notebook_path", "source", "destination", "filename", "target_file")
# With no `_` and in lower case, so that `file_path`, `filePath` and `FilePath` are one.
_PATH_KEY = re.compile(r"\w*paths?|(?:target|source|destination|output)?file(?:name)?s?|source|destination|dest")
_NESTING_KEYS = ("edits", "files", "changes", "operation", "operations")
_PATCH_KEYS = ("patch", "patchtext", "input", "diff")
_PATCH_HEADERS = r"(?m)^[ \t]*(?:\*\*\* *(?:\w+ File|Move to):|\+\+\+(?: b/| )|--- a/)([^\t\r\n]+)"


class Block(NamedTuple):
    category: str
    reason: str

    @property
    def can_be_allowed(self) -> bool:
        """A project's `allow` rules lift neither its own `block` rules nor what protects the guard."""
        return self.category not in ("guard", "project")


class ToolCall(NamedTuple):
    tool: str
    input: dict[str, Any]
    cwd: str
    id: str = ""

    @property
    def command(self) -> str | None:
        """The line of shell, if this is a shell tool."""
        if not (self._words & _SHELL_TOOLS or self.is_powershell):
            return None
        given = next((self.input[key] for key in ("command", "cmd", "script") if key in self.input), None)
        if isinstance(given, list) and all(isinstance(word, str) for word in given):
            import shlex

            return shlex.join(given)
        if not isinstance(given, str) and (
            given is not None or self.tool.lower() in ("bash", "terminal", "shell", "powershell")
        ):
            raise UnreadableError(f"the {self.tool} call has no `command` text")
        return given

    @property
    def is_powershell(self) -> bool:
        return not self._words.isdisjoint(_POWERSHELL_TOOLS)

    @property
    def typed(self) -> str | None:
        """Input for a process that is already running, which may or may not be a shell."""
        return self.text("data", "input") if "process" in self._words else None

    @property
    def folder(self) -> str:
        """Where the call runs. Some shell tools take a folder of their own."""
        return os.path.join(self.cwd, self.text("workdir", "cwd") or ".")

    @property
    def written(self) -> list[str]:
        """The files that a file tool would change."""
        words = self._words | {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", self.tool)}
        if not words & _WRITING_TOOLS or self.input.get("command") == "view":
            return []
        paths = list(_named_files(self.input))
        for key, value in self.input.items():
            if "patch" in words or _plain(key) in _PATCH_KEYS:
                paths += patched_files("\n".join(_texts(value)))
        if not paths and self.tool.lower() in ("write", "edit", "multiedit", "write_file", "edit_file"):
            raise UnreadableError(f"the {self.tool} call names no file")
        return [os.path.expanduser(path) for path in paths]

    @property
    def code(self) -> str | None:
        return self.text("code") if self._words & {"code", "python", "repl", "eval"} else None

    @property
    def sql(self) -> str | None:
        is_database = self._words & {"sql", "query", "postgres", "mysql", "sqlite", "db", "database"}
        return self.text("sql", "statement", *(["query"] if is_database else []))

    @property
    def summary(self) -> str:
        return self.text("command", "cmd", "code", "sql", *_PATH_KEYS, "filePath") or json.dumps(self.input)

    @property
    def identity(self) -> list[object]:
        """What makes it the same call when it is tried again. A model words its description anew each time."""
        essence = {key: value for key, value in self.input.items() if key not in ("description", "timeout")}
        return [self.tool, essence, os.path.realpath(self.cwd)]

    def text(self, *keys: str) -> str | None:
        return next((value for key in keys if isinstance(value := self.input.get(key), str) and value), None)

    @property
    def _words(self) -> set[str]:
        return set(re.split(r"[\W_]+", self.tool.lower()))


def patched_files(patch: str) -> list[str]:
    """The files that a unified diff, or a patch in the `*** Update File:` format, changes."""
    return [path.strip() for line in re.findall(_PATCH_HEADERS, patch) for path in line.split(" -> ")]


def _named_files(arguments: dict[str, Any]) -> Iterator[str]:
    for key, value in arguments.items():
        if _PATH_KEY.fullmatch(_plain(key)):
            yield from _texts(value)
        if _plain(key) in _NESTING_KEYS:
            for item in value if isinstance(value, list) else [value]:
                yield from _named_files(item) if isinstance(item, dict) else ()


def _texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]


def _plain(key: str) -> str:
    return re.sub(r"[\W_]+", "", key).lower()
