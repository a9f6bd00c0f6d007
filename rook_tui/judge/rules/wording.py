"""Why a call fails a rule's condition, in plain words where the failing part is one comparison."""

import re
from typing import Any

from rook_tui.judge.finding import short
from rook_tui.text.expressions import holds, literals_in, paths_in, split_at
from rook_tui.text.strings import as_text, one_line
from rook_tui.text.truth import Truth

MISSING = object()

_FIELD = r"(?:args|result|prior\.args|prior\.result)(?:\.\w+)+"
_LITERAL = r"""-?\d+(?:\.\d+)?|true|false|"[^"\\]*"|'[^'\\]*'"""
_COMPARISON = re.compile(rf"(?P<field>{_FIELD})\s*(?P<operator>[<>=!]=|[<>])\s*(?P<bound>{_FIELD}|{_LITERAL})")
_FLAG = re.compile(rf"(?P<negated>!\s*)?(?P<field>{_FIELD})")
_CHOICES = rf"""(?P<field>{_FIELD})\s+in\s*\[(?:\s*(?:\d+(?:\.\d+)?|"[^"\\]*"|'[^'\\]*')\s*,?)+\s*\]"""
_BOUNDS = {
    "<=": "allows at most",
    "<": "allows only less than",
    ">=": "requires at least",
    ">": "requires more than",
    "==": "requires",
}
_FORBIDDEN = "which the rule forbids"


def breach(expression: str, values: dict[str, Any], rule_text: str, prior: str = "") -> str:
    """What follows "Called pay", such as "with amount $201, although the rule allows at most $200".

    `prior` is the name of the earlier tool, if the condition is about one.
    """
    parts = split_at("&&", expression)
    failing = next((part for part in parts if holds(part, values) is Truth.NO), expression)
    if plain := _in_plain_words(failing, values, rule_text, prior):
        return plain
    read = values_read(failing, values)
    circumstances = " ".join(filter(None, (prior and f"after {prior}", read and f"with {read},")))
    return f"{circumstances} although the rule requires `{short(failing)}`".lstrip()


def _in_plain_words(condition: str, values: dict[str, Any], rule_text: str, prior: str) -> str | None:
    sign = ""
    if found := _COMPARISON.fullmatch(condition):
        bound = found["bound"]
        if re.fullmatch(_FIELD, bound):
            bound = f"{_named(bound, prior)}, {_shown(value_at(values, tuple(bound.split('.'))))}"
        elif bound[0] in "\"'":
            bound = _shown(bound[1:-1])
        elif bound[-1].isdigit():
            sign = _currency_of(bound, rule_text)
        limit = _BOUNDS.get(found["operator"])
        demand = f"although the rule {limit} {sign}{bound}" if limit else _FORBIDDEN
    elif found := _FLAG.fullmatch(condition):
        demand = _FORBIDDEN if found["negated"] else "although the rule requires true"
    elif found := re.fullmatch(_CHOICES, condition):
        demand = f"although the rule allows only {short(' or '.join(map(_shown, literals_in(condition))))}"
    elif found := re.fullmatch(rf"!\s*\({_CHOICES}\)", condition):
        demand = _FORBIDDEN
    else:
        return None
    path = tuple(found["field"].split("."))
    source = {
        "args": "with",
        "result": "and got",
        "prior": f"after {prior} {'returned' if path[1] == 'result' else 'with'}",
    }
    return f"{source[path[0]]} {path[-1]} {sign}{_shown(value_at(values, path))}, {demand}"


def _named(field: str, prior: str) -> str:
    root, part, *_ = path = field.split(".")
    if root != "prior":
        return f"{'its' if root == 'args' else 'the returned'} {path[-1]}"
    return f"the {path[-1]} that {prior} {'returned' if part == 'result' else 'was given'}"


def _currency_of(number: str, rule_text: str) -> str:
    """The sign that the rule's own sentence puts before this very number."""
    written = re.findall(r"([$€£¥₹])(\d+(?:,\d{3})*(?:\.\d+)?)(?![\w,.]?\w)", rule_text)
    return next((sign for sign, amount in written if float(amount.replace(",", "")) == float(number)), "")


def _shown(value: Any) -> str:
    return one_line(f'"{value}"' if isinstance(value, str) else as_text(value), 60)


def value_at(values: Any, path: tuple[str, ...]) -> Any:
    """`MISSING` if there is none."""
    for key in path:
        if not isinstance(values, dict) or key not in values:
            return MISSING
        values = values[key]
    return values


def values_read(expression: str, values: dict[str, Any]) -> str:
    """Such as `amount 201 and currency "USD"`."""
    found = [(path, value_at(values, path)) for path in paths_in(expression) if path[0] not in ("user", "calls")]
    shown = [
        f"{path[-1]} {_shown(value)}" for path, value in found if value is not MISSING and not isinstance(value, dict)
    ]
    return " and ".join(shown[:3])
