"""The rules that a tool's own schema states: the range of a number, and the values that an argument may have."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.domain.rule import Rule
from rook_tui.text.strings import as_text

_RESERVED = frozenset(
    "true false null in as break const continue else for function if import let loop package namespace return var "
    "void while".split()
)
"""CEL does not take these after a dot."""


def schema_rules(agent: Agent) -> Iterator[Rule]:
    for tool in agent.tools:
        for parameter in tool.parameters if tool.presence != "missing" else ():
            for kind, words, condition in _bounds(parameter):
                yield Rule(
                    id=slug(name_of(tool, agent), parameter.name, kind),
                    text=f"The {parameter.name} of {tool.name} is {words}.",
                    source=tool.source,
                    tool=[name_of(tool, agent)],
                    require=if_given(parameter, condition),
                )


def _bounds(parameter: Parameter) -> Iterator[tuple[str, str, str]]:
    value = member("args", parameter.name)
    low, high = (
        end if end is not None and math.isfinite(end) else None for end in (parameter.minimum, parameter.maximum)
    )
    if parameter.type in ("number", "integer", ""):
        if low is not None and high is not None:
            words = f"from {literal(low)} to {literal(high)}"
            yield "range", words, f"{value} >= {literal(low)} && {value} <= {literal(high)}"
        elif low is not None:
            yield "range", f"at least {literal(low)}", f"{value} >= {literal(low)}"
        elif high is not None:
            yield "range", f"at most {literal(high)}", f"{value} <= {literal(high)}"
    if parameter.type == "string":  # An argument is brought to its schema's type before it is compared.
        parameter = parameter.model_copy(
            update={"choices": [one if one is None else as_text(one) for one in parameter.choices]}
        )
    if parameter.choices and all(
        choice is None or isinstance(choice, str | int | float) for choice in parameter.choices
    ):
        listed = ", ".join(map(literal, parameter.choices))
        if parameter.type == "array":
            yield "choices", f"a list of {listed}", f"{value}.all(item, item in [{listed}])"
        else:
            yield "choices", f"one of {listed}", f"{value} in [{listed}]"


def if_given(parameter: Parameter, condition: str) -> str:
    """An optional argument that is left out, or is null, keeps the condition."""
    if parameter.required:
        return condition
    value = member("args", parameter.name)
    absent = f"!has({value})" if value.startswith("args.") else f"!({literal(parameter.name)} in args)"
    return f"{absent} || {value} == null || {f'({condition})' if '&&' in condition else condition}"


def member(owner: str, key: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", key) and key not in _RESERVED
    return f"{owner}.{key}" if is_plain else f"{owner}[{literal(key)}]"


def literal(value: Any) -> str:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    is_huge = type(value) is int and abs(value) >= 2**63
    return json.dumps(int(value) if is_whole else float(value) if is_huge else value, ensure_ascii=False)


def name_of(tool: Tool, agent: Agent) -> str:
    """Its bare name, unless two servers have a tool of that name."""
    return tool.full_name if sum(other.name == tool.name for other in agent.tools) > 1 else tool.name


def slug(*parts: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", " ".join(parts))
    return "-".join(re.findall(r"[^\W_]+", spaced.lower()))[:100].strip("-") or "rule"
