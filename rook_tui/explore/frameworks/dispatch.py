"""Tools that exist only as the branches of an `if`, a `match` or a `switch` on a tool's name."""

import re
from collections.abc import Iterator

from rook_tui.domain.agent import Tool
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import source_text
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.uses import called_by
from rook_tui.explore.effects import writes
from rook_tui.explore.parameters import BAGS, from_reads
from rook_tui.explore.tools import tool_from

BRANCH = re.compile(r"""\b(?:el)?if \(?([\w.\[\]"']+) ===? ["']([\w.-]+)["']|\bcase ["']([\w.-]+)["']:""")
_SWITCH = re.compile(r"""\b(?:switch ?\(|match )([\w.\[\]"']+)""")
_NAMES_ONE = re.compile(r"(?i)(name|action|fn|func|function|op)\W*$")
_DISPATCHES = re.compile(r"(?i)tool|dispatch|exec|call|invoke|perform|handle|run")
_HAS_ARGUMENTS = re.compile(rf"\b({'|'.join(BAGS)}|kw)\b")


def dispatched(program: Program, module: n.Module) -> list[Tool]:
    functions = (scope for scope in module.scopes if isinstance(scope, n.Func))
    found = (list(_branches(value_in(program, function, function), function)) for function in functions)
    return max((tools for tools in found if len(tools) > 1), key=len, default=[])


def _branches(place: Value, function: n.Func) -> Iterator[Tool]:
    text = source_text(place)
    spots = [match for match in BRANCH.finditer(text) if _is_on_a_tool(match, function.name)]
    for spot, end in zip(spots, [*(following.start() for following in spots[1:]), len(text)], strict=False):
        name, body = spot[2] or spot[3], text[spot.end() : end]
        line = function.line + text.count("\n", 0, spot.start())
        called = next(called_by(place, range(line, line + body.rstrip().count("\n") + 1)), None)
        known = tool_from(called, name) if called else Tool(name=name, write=True)
        write = writes(name, known.description, f"{name}() {body}\n{source_text(called) if called else ''}")
        parameters = from_reads(body) or known.parameters
        yield known.model_copy(update={"write": write, "parameters": parameters, "source": f"{place.file}:{line}"})


def _is_on_a_tool(spot: re.Match[str], function: str) -> bool:
    subject = spot[1] or "".join(_SWITCH.findall(spot.string, 0, spot.start())[-1:])
    return bool(
        re.search(r"(?i)tool_?(name)?$", subject)
        or (_NAMES_ONE.search(subject) and _DISPATCHES.search(function) and _HAS_ARGUMENTS.search(spot.string))
    )
