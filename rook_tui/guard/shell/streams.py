"""What a command prints and which files it leaves, as far as that can be told. It is how code reaches a shell."""

import os
import re

from rook_tui.guard.shell.listings import lists_everything
from rook_tui.guard.shell.step import (
    EVERYTHING,
    FETCHED,
    FOUND,
    TEMPORARY,
    UNKNOWN,
    Step,
    is_known,
    leading_options,
    split_options,
    value_of,
)
from rook_tui.guard.shell.words import interpreted

_LARGEST_FILE = 256 * 1024
_FETCHERS = ("curl", "wget", "fetch", "http", "https", "xh", "aria2c", "lynx", "nc", "ncat", "netcat", "socat")
_SETS_UP_THE_SHELL = {"init", "shellenv", "env", "hook", "completion", "completions", "activate", "shell.bash"}
STDIN = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")


class Files:
    """The disk, as it would be after what the line has written so far."""

    def __init__(self) -> None:
        self._written: dict[str, str] = {}

    def write(self, cwd: str, name: str, text: str, *, append: bool = False) -> None:
        before = self.read(cwd, name) if append else None
        self._written[_path(cwd, name)] = (before or "") + text

    def is_written(self, cwd: str, name: str) -> bool:
        return _path(cwd, name) in self._written

    def read(self, cwd: str, name: str) -> str | None:
        """None for what is missing, large or not text."""
        path = _path(cwd, name)
        if path in self._written:
            return self._written[path]
        try:
            if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_FILE:
                return None
            with open(path, "rb") as stream:
                data = stream.read()
        except (OSError, ValueError):
            return None
        return None if b"\0" in data else data.decode("utf-8", "replace")


def printed(step: Step, files: Files) -> str:
    if step.program in _FETCHERS:
        if saved := download_target(step):
            files.write(step.cwd, saved, FETCHED)
        return FETCHED
    if step.program in ("cat", "tee"):
        return _copied(step, files)
    text = _constant(step)
    if text is not None:
        return text
    if step.program in ("find", "fd", "ls", "locate") or "ls-files" in step.args[:1]:
        return UNKNOWN + FOUND
    sets_up = step.program in ("ssh-agent", "dircolors") or _SETS_UP_THE_SHELL.intersection(step.args[:2])
    if sets_up and not step.stdin:
        # `eval "$(tool init)"` is how installed tools set up a shell.
        return "true " + UNKNOWN
    return derived_from(step.stdin.replace(EVERYTHING, "")) + (EVERYTHING if lists_everything(step) else "")


def derived_from(text: str) -> str:
    """What a filter makes of it is unknown, but where it came from still counts."""
    return FETCHED if FETCHED in text else UNKNOWN + "".join(mark for mark in (FOUND, EVERYTHING) if mark in text)


def download_target(step: Step) -> str | None:
    if step.program not in ("curl", "wget"):
        return None
    flags = "-o --output" if step.program == "curl" else "-O --output-document"
    options, operands = split_options(step.args, flags + " -H -X -d -u")
    named = value_of(options, flags)
    if named is None and operands and (step.program == "wget" or "-O" in options or "--remote-name" in options):
        return operands[-1].partition("?")[0].rpartition("/")[2]
    return None if named == "-" else named


def _constant(step: Step) -> str | None:
    operands = leading_options(step.args)[1]
    match step.program:
        case "echo":
            text = " ".join(re.sub(r"^-[neE]+$", "", arg) for arg in step.args).strip(" ")
            return interpreted(text) + "\n"
        case "printf" if operands:
            return _formatted(operands[0], operands[1:])
        case "pwd":
            return step.cwd
        case "mktemp":
            return "/tmp/" + TEMPORARY
        case "which" | "type" | "command" if operands:
            return operands[0]
        case "base64" if is_known(step.stdin) and not operands and {"-d", "-D", "--decode"} & set(step.args):
            return _decoded(step.stdin)
    return "" if step.program in ("", "true", "false", ":", "cd", "set", "sleep") else None


def _formatted(form: str, values: list[str]) -> str:
    first, *rest = re.split(r"%-?\d*[a-z]", form)
    rounds = [values[at : at + len(rest)] for at in range(0, len(values) or 1, len(rest))] if rest else [[]]
    filled = (first + "".join(map(str.__add__, [*taken, *[""] * len(rest)], rest)) for taken in rounds)
    return interpreted("".join(filled))


def _copied(step: Step, files: Files) -> str:
    options, names = split_options(step.args)
    if step.program == "tee":
        for name in names:
            files.write(step.cwd, name, step.stdin, append="-a" in options)
        return step.stdin
    texts = (step.stdin if name in STDIN else files.read(step.cwd, name) for name in names or ["-"])
    return "".join(UNKNOWN if text is None else text for text in texts)


def _decoded(text: str) -> str:
    from binascii import a2b_base64

    try:
        return a2b_base64(text).decode()
    except ValueError:
        return UNKNOWN


def _path(cwd: str, name: str) -> str:
    return os.path.normpath(os.path.join(cwd, name))
