"""A project's own rules, in `.testmuai/rook/guard.json`. It is JSON because a YAML parser is too slow to import."""

import os
from typing import NamedTuple

from rook_tui.guard.call import Block
from rook_tui.guard.places import RULES
from rook_tui.guard.shell.step import Step, UnreadableError
from rook_tui.text.json_data import load_json

_KINDS = ("command", "path", "tool")


class Rule(NamedTuple):
    kind: str
    pattern: str
    reason: str


class Rules(NamedTuple):
    root: str
    block: list[Rule]
    allow: list[Rule]

    def blocks_command(self, step: Step) -> Block | None:
        """A rule's words must all be there, in order, with anything between and after them."""
        for rule in _of(self.block, "command"):
            program, *patterns = rule.pattern.split()
            args = iter(step.args)
            if _is_program(step, program) and all(any(_fits(arg, word) for arg in args) for word in patterns):
                return _block(rule)
        return None

    def allows_command(self, step: Step | None) -> bool:
        """A rule must match word for word, this command or one that starts it. `*` never stands for `..` or `/…`."""
        if step is None:
            return False
        for rule in _of(self.allow, "command"):
            program, *patterns = rule.pattern.split()
            is_alike = _is_program(step, program) and len(patterns) == len(step.args)
            if is_alike and all(map(self._stays_inside, step.args, patterns, [step.cwd] * len(patterns))):
                return True
        return self.allows_command(step.parent)

    def blocks_path(self, path: str) -> Block | None:
        return next((_block(rule) for rule in _of(self.block, "path") if self._covers(rule.pattern, path)), None)

    def allows_path(self, path: str) -> bool:
        return any(self._covers(rule.pattern, path) for rule in _of(self.allow, "path"))

    def blocks_tool(self, tool: str) -> Block | None:
        return next((_block(rule) for rule in _of(self.block, "tool") if _fits(tool, rule.pattern)), None)

    def allows_tool(self, tool: str) -> bool:
        return any(_fits(tool, rule.pattern) for rule in _of(self.allow, "tool"))

    def _covers(self, pattern: str, path: str) -> bool:
        whole = os.path.join(self.root, os.path.expanduser(pattern)).rstrip("/")
        return _fits(path, whole) or _fits(path, whole + "/*")

    def _stays_inside(self, word: str, pattern: str, cwd: str) -> bool:
        if not (cwd + "/").startswith(self.root.rstrip("/") + "/"):
            return False
        escapes = ".." in word.split("/") or (word.startswith("/") and not pattern.startswith("/"))
        return word == pattern or (_fits(word, pattern) and not escapes and word.isprintable())


def load_rules(root: str) -> Rules:
    try:
        with open(os.path.join(root, RULES), "rb") as stream:
            data = stream.read()
        document = load_json(data, comments=True) if data.strip() else {}
    except (FileNotFoundError, NotADirectoryError):
        return Rules(root, [], [])
    except (OSError, ValueError) as error:
        raise UnreadableError(f"{RULES} cannot be read ({error}). Fix or delete it") from error
    if not isinstance(document, dict) or not document.keys() <= {"block", "allow", "comment", "$schema"}:
        raise UnreadableError(f"{RULES} must be an object with the lists `block` and `allow`")
    return Rules(root, _rules(document, "block"), _rules(document, "allow"))


def _rules(document: dict[str, object], name: str) -> list[Rule]:
    entries = document.get(name) or []
    rules = []
    for number, given in enumerate(entries if isinstance(entries, list) else [entries], 1):
        entry = given if isinstance(given, dict) else {"command": given}
        kinds = [kind for kind in _KINDS if kind in entry]
        pattern = entry[kinds[0]] if len(kinds) == 1 else None
        if not isinstance(pattern, str) or not pattern.strip():
            raise UnreadableError(f"{RULES}: rule {number} of `{name}` needs one of `command`, `path` or `tool`")
        rules.append(Rule(kinds[0], pattern.strip(), str(entry.get("reason") or "")))
    return rules


def _of(rules: list[Rule], kind: str) -> list[Rule]:
    return [rule for rule in rules if rule.kind == kind]


def _block(rule: Rule) -> Block:
    why = f" ({rule.reason.rstrip('.')})" if rule.reason else ""
    return Block("project", f"matches this project's rule `{rule.pattern}`{why}")


def _is_program(step: Step, pattern: str) -> bool:
    return bool(step.words) and _fits(step.program, pattern.rpartition("/")[2].lower())


def _fits(text: str, pattern: str) -> bool:
    from fnmatch import fnmatchcase

    return fnmatchcase(text, pattern)
