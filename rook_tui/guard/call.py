"""A pending tool call, in whichever harness's words, and the guard's answer to it."""

import json
import os
import re
from typing import Any, NamedTuple

from rook_tui.guard.shell.step import UnreadableError

_SHELL_TOOLS = {"bash", "terminal", "shell", "sh", "zsh", "exec", "cmd", "command", "monitor", "process"}
_WRITING_TOOLS = {
    "write",
    "edit",
    "multiedit",
    "notebookedit",
    "patch",
    "create",
    "delete",
    "remove",
    "move",
    "replace",
}
_PATH_KEYS = ("file_path", "path", "notebook_path", "source", "destination", "filename", "target_file")


class Block(NamedTuple):
    category: str
    reason: str


class ToolCall(NamedTuple):
    tool: str
    input: dict[str, Any]
    cwd: str
    id: str = ""

    @property
    def command(self) -> str | None:
        """The line of shell, if this is a shell tool."""
        if not self._words & _SHELL_TOOLS:
            return None
        given = next((self.input[key] for key in ("command", "cmd", "script") if key in self.input), None)
        if isinstance(given, list) and all(isinstance(word, str) for word in given):
            import shlex

            return shlex.join(given)
        if not isinstance(given, str) and (given is not None or self.tool.lower() in ("bash", "terminal", "shell")):
            raise UnreadableError(f"the {self.tool} call has no `command` text")
        return given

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
        if not self._words & _WRITING_TOOLS:
            return []
        paths = [path for key in _PATH_KEYS if (path := self.text(key))]
        if patch := self.text("patch", "input", "diff"):
            headers = r"(?m)^(?:\*\*\* *(?:\w+ File|Move to):|\+\+\+(?: b/| )|--- a/)([^\t\r\n]+)"
            paths += [path.strip() for line in re.findall(headers, patch) for path in line.split(" -> ")]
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
        return self.text("command", "cmd", "code", "sql", *_PATH_KEYS) or json.dumps(self.input)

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
