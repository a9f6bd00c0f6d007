"""Whether the `args` of a `call` check can describe any call."""

import re
from collections.abc import Iterator
from typing import Any

from rook_tui.domain.agent import Tool
from rook_tui.domain.base import keyword, misspelling
from rook_tui.domain.criterion import CallCheck
from rook_tui.judge import call_words
from rook_tui.judge.matching import OPERATORS
from rook_tui.judge.sought_text import as_typed, pattern_problem, text_problem
from rook_tui.protocols.answer import plain_key
from rook_tui.text.strings import as_text
from rook_tui.text.values import amount_of

Problem = tuple[str, str]
"""The cause with its fix, and the text in the file that is at fault."""

_NOTES = ("note", "notes", "comment", "description", "reason", "title", "name")
"""Beside `args`, these may be a person's notes, even if the tool has a parameter of that name."""
_SCALARS = ("string", "number", "integer", "boolean")
# How other languages spell a comparison, as `plain_key` gives it. None of these is a likely name for a field.
_SPELLINGS = {
    spelling: advice
    for advice, spellings in {
        "`above`": "gt gte ge greaterthan greaterthanorequal morethan over exceeds atleast > >=",
        "`below`": "lt lte le lessthan lessthanorequal fewerthan under atmost < <=",
        "`not`": "ne neq notequal notequals isnot !=",
        "`not_in`": "nin noneof notoneof",
        "`matches`": "regex regexp startswith endswith oneof anyof in",
        "`contains`": "includes icontains",
        "`not: {contains: …}`": "notcontains excludes",
        "`above` with `below`": "between",
        "the value itself": "eq equal equals is = ==",
    }.items()
    for spelling in spellings.split()
}
_COMPARISON = re.compile(r"(?i)\s*([<>]=?|[≥≤≠]|!=|(?:above|below|over|under|(?:more|less|greater) than)\b:?)\s*(.+)")


def argument_problems(criterion: CallCheck, tools: list[Tool]) -> Iterator[Problem]:
    """`tools` are those that the check names, or none if any of them is unknown."""
    forbids = call_words.forbids(criterion)
    types = {plain_key(parameter.name): parameter.type for tool in tools for parameter in tool.parameters}
    for key in criterion.model_extra or ():
        if plain_key(key) in types and key not in _NOTES:
            yield f"`{key}` would be ignored. It is a parameter of the tool: indent it under `args`.", f"{key}:"
    if criterion.args and criterion.args.keys() <= OPERATORS.keys() and types.keys().isdisjoint(criterion.args):
        yield from _in_operators(criterion.args, "")
        return
    for name, expected in criterion.args.items():
        if name != "*" and plain_key(name) not in types:
            yield from _unknown_parameter(name, tools, forbids)
        kind = types.get(plain_key(name), "")
        # An object may be a query in a language of its own. If it is not, a check that wants the call fails visibly.
        if forbids or kind in ("number", "integer", "boolean") or (kind != "object" and not _may_be_a_query(expected)):
            yield from _in_value(expected, kind)


def _may_be_a_query(expected: Any) -> bool:
    """Words such as "under $50", or an object with keys of its own, may be just what the agent is to send."""
    if isinstance(expected, dict):
        plain = (
            key in OPERATORS or key.lower() in _SPELLINGS or misspelling(keyword(key), tuple(OPERATORS))
            for key in expected
        )
        return not all(plain)
    return isinstance(expected, str) and expected.lstrip()[:1].isalpha()


def _unknown_parameter(name: str, tools: list[Tool], forbids: bool) -> Iterator[Problem]:
    names = tuple(dict.fromkeys(parameter.name for tool in tools for parameter in tool.parameters))
    if not tools or not all(tool.parameters for tool in tools):
        return
    # A field inside an object or a list is matched by its own name too, and no schema here lists those.
    is_flat = all(parameter.type in _SCALARS for tool in tools for parameter in tool.parameters)
    # What was read from source may lack a parameter, so it is trusted only where a wrong name would pass unseen.
    is_complete = is_flat and (forbids or all(tool.presence in ("confirmed", "undeclared") for tool in tools))
    close = misspelling(name.lower(), names)
    if close and not is_flat and (name.lower() in close or close in name.lower()):
        close = None  # `item_id` may well be a field of `item_ids` or `item`.
    lacks = f"`{'|'.join(tool.name for tool in tools)}` has no parameter `{name}`"
    if "." in name and name.partition(".")[0] in names:
        yield f"{lacks}. Nest the keys, as in {{outer: {{inner: 1}}}}.", f"{name}:"
    elif close:
        yield f"{lacks}. Write `{close}` if that is what you mean.", f"{name}:"
    elif is_complete:
        yield f'{lacks}. Choose from: {", ".join(names)}; or write "*" for any argument.', f"{name}:"


def _in_value(expected: Any, kind: str) -> Iterator[Problem]:
    """`kind` is the parameter's JSON Schema type, where that is known."""
    if isinstance(expected, list):
        for item in expected:
            yield from _in_value(item, "")
    elif isinstance(expected, dict):
        yield from _in_mapping(expected, kind)
    elif isinstance(expected, str) and (found := _COMPARISON.fullmatch(expected)):
        may_be_prose = kind == "string" and found[1][0].isalpha()
        if amount_of(found[2]) is not None and not may_be_prose:
            fix = "Write {above: N}, {below: N} or {not: N}; for this very text, write {contains: TEXT}."
            yield f"`{expected}` is compared as text, and not as a number. {fix}", expected


def _in_mapping(expected: dict[str, Any], kind: str) -> Iterator[Problem]:
    others = [key for key in expected if key not in OPERATORS]
    if not others:
        yield from _in_operators(expected, kind)
        return
    for key in others:
        close = misspelling(keyword(key), tuple(OPERATORS))
        advice = _SPELLINGS.get(key) or _SPELLINGS.get(plain_key(key))
        # `note`, `match` and `container` are fields, though each is close to an operator.
        is_field = keyword(key) != close and close not in ("above", "below") and kind not in _SCALARS
        if advice or (close and not is_field):
            yield f"`{key}` is no operator. Write {advice or f'`{close}`'}.", f"{key}:" if key.isidentifier() else key
        elif kind in ("number", "integer", "boolean") or len(others) < len(expected):
            yield f"`{key}` is no operator. Choose from: {', '.join(OPERATORS)}.", f"{key}:"
        yield from _in_value(expected[key], "")


def _in_operators(operators: dict[str, Any], kind: str) -> Iterator[Problem]:
    for name, operand in operators.items():
        text = "" if operand is None else as_text(operand)
        if name in ("above", "below") and (isinstance(operand, dict | list) or amount_of(operand) is None):
            yield f"`{name}` is `{text}`, which is not clearly one number. Write it as in 1200.50.", f"{name}: {text}"
        elif name in ("matches", "contains") and isinstance(operand, dict | list):
            yield f"`{name}` takes one text. For any of several, write `matches: one|other`.", f"{name}:"
        elif name in ("matches", "contains"):
            if problem := pattern_problem(text) if name == "matches" and text else text_problem(text):
                yield problem, as_typed(text).strip() or f"{name}:"
        elif name == "not_in" and isinstance(operand, str) and "," in operand:
            yield f"`not_in` is the single value `{operand}`. Write a list, as in [one, two].", operand
        elif name in ("not", "not_in"):
            yield from _in_value(operand, kind)
    low, high = amount_of(operators.get("above")), amount_of(operators.get("below"))
    if low is not None and high is not None and low >= high:
        fix = "For either of the two, write a criterion for each."
        yield f"no number is both above {low} and below {high}. {fix}", f"above: {as_text(operators['above'])}"
