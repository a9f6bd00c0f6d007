"""What may come next in a command, from the declarations."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from rook_tui.commands.catalog import CATALOG, COMMANDS
from rook_tui.commands.spec import SHARED, Command, Completion, Param
from rook_tui.errors import RookError

Values = Callable[[Completion, str], Iterable[tuple[str, str]]]
"""The values of a kind, each with a word about it, given what has been typed of one."""

_MOST = 200
# The line is split as a shell would split it, so a backslash keeps a space or a quotation mark inside a word.
_BETWEEN_WORDS = re.compile(r"(?<!\\) ")
_TO_ESCAPE = re.compile(r"""[\s'"\\]""")
_ESCAPED = re.compile(r"\\(.)")


class Suggestion(NamedTuple):
    line: str
    """The whole line, once it is taken."""
    word: str
    about: str


def suggest(line: str, values: Values) -> list[Suggestion]:
    typed = line.lstrip("/ ")
    commands = [command for command in COMMANDS.values() if command.slash and command.name.startswith(typed.lower())]
    if commands:
        commands.sort(key=lambda command: command.name != typed)
        return [Suggestion(f"{command.name} ", command.usage, command.summary) for command in commands]
    *done, partial = _BETWEEN_WORDS.split(typed)
    done = [word for word in done if word]
    if not done or "--" in done or not CATALOG.members(done[0]):
        return []
    try:
        command, given = CATALOG.find(done)
    except RookError:
        return []
    param = _awaiting(command, given, partial)
    if param and param.kind == "list":
        partial = partial.rpartition(",")[2]
    start = typed[: len(typed) - len(partial)]
    begun = _ESCAPED.sub(r"\1", partial)
    found = []
    for word, shown, about in _candidates(command, param, given, begun, values):
        if word.lower().startswith(begun.lower()):
            may_go_on = word.endswith("/") or (param and param.kind == "list")
            escaped = _TO_ESCAPE.sub(r"\\\g<0>", word)
            found.append(Suggestion(start + escaped + ("" if may_go_on else " "), shown, about))
    return found[:_MOST]


def _awaiting(command: Command, given: list[str], partial: str) -> Param | None:
    """The option or argument that the word being typed is a value of."""
    valued = {param.flag: param for param in (*command.params, *SHARED) if param.flag and param.kind != "flag"}
    if given and given[-1] in valued:
        return valued[given[-1]]
    if partial.startswith("-"):
        return None
    used = sum(
        not word.startswith("-") and before not in valued for before, word in zip(["", *given], given, strict=False)
    )
    arguments = [param for param in command.params if not param.flag and not param.is_tail]
    if used < len(arguments):
        return arguments[used]
    return arguments[-1] if arguments and arguments[-1].kind in ("list", "words") else None


def _candidates(
    command: Command, param: Param | None, given: list[str], partial: str, values: Values
) -> Iterable[tuple[str, str, str]]:
    if param:
        yield from ((choice, choice, param.help) for choice in param.choices)
        if param.complete:
            yield from ((word, word, about) for word, about in values(param.complete, partial))
    if param is None or (not param.flag and not partial):
        for option in (*command.params, *SHARED):
            if option.flag and (option.flag not in given or option.kind in ("list", "words")):
                yield option.flag, option.spelling, option.help
