"""One command that a line would run, and the marks that stand for text which cannot be known beforehand."""

from typing import NamedTuple

UNKNOWN = "\U000f0100"
"""Text that only running the line would tell."""
FETCHED = "\U000f0101"
"""Text that comes from the network."""
TEMPORARY = "\U000f0102"
"""A name that `mktemp` made."""
FOUND = "\U000f0104"
"""Marks unknown text as the names that a search turned up."""
EVERYTHING = "\U000f0105"
"""Marks unknown text as a list of all the processes or containers of a kind."""
BREAK = "\U000f0103"
"""Where an expansion falls into several words."""


class UnreadableError(Exception):
    """The guard cannot tell what a call would do."""


class Step(NamedTuple):
    words: list[str]
    cwd: str
    stdin: str = ""
    writes: tuple[str, ...] = ()
    """Where its output is redirected."""
    source: str = ""
    """The command as it was typed, for quoting. Variables are not filled in, so it gives no secret away."""
    parent: "Step | None" = None
    """The command that starts this one: `sudo`, `sh -c`, `xargs`."""
    code: str = ""
    """The program text that an interpreter was handed."""
    bulk: bool = False
    """Its operands come from a search, as under `xargs` or `find -exec`."""
    script: str = ""
    """The file on disk that it was read from."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2].lower() if self.words else ""

    @property
    def args(self) -> list[str]:
        return self.words[1:]

    def ancestors(self) -> "list[Step]":
        return [self.parent, *self.parent.ancestors()] if self.parent else []


def is_known(text: str) -> bool:
    return UNKNOWN not in text and FETCHED not in text


def split_options(args: list[str], valued: str = "") -> tuple[dict[str, str], list[str]]:
    """Options, wherever they stand, and operands. `valued` lists the options that take a value."""
    options: dict[str, str] = {}
    operands: list[str] = []
    while args:
        found, args, ended = _leading(args, valued.split())
        options |= found
        count = len(args) if ended else 1
        operands += args[:count]
        args = args[count:]
    return options, operands


def leading_options(args: list[str], valued: str = "") -> tuple[dict[str, str], list[str]]:
    """The options before the first operand, and all that follows them. `-rf` is `-r` and `-f`."""
    return _leading(args, valued.split())[:2]


def _leading(args: list[str], valued: list[str]) -> tuple[dict[str, str], list[str], bool]:
    options: dict[str, str] = {}
    at = 0
    while at < len(args) and args[at].startswith("-") and args[at] != "-":
        word, following = args[at], "".join(args[at + 1 : at + 2])
        at += 1
        if word == "--":
            return options, args[at:], True
        if word.startswith("--") or word in valued:
            name, equals, value = word.partition("=")
            takes = name in valued and not equals
            options[name] = following if takes else value
            at += takes
            continue
        for index, letter in enumerate(word[1:], 2):
            options[f"-{letter}"] = ""
            if f"-{letter}" in valued:
                options[f"-{letter}"] = word[index:] or following
                at += not word[index:]
                break
    return options, args[at:], False


def has(options: dict[str, str], names: str) -> bool:
    """Whether any of these options is there. A long one may be cut short, as getopt allows."""
    return any(
        given == name or (len(given) > 3 and name.startswith(given)) for name in names.split() for given in options
    )


def value_of(options: dict[str, str], names: str) -> str | None:
    return next((options[name] for name in names.split() if name in options), None)
