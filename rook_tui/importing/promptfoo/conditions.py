"""What a short piece of code says about a reply, worked out without running it.

The readers of JavaScript and Python walk the code with the values here in place of real ones. Whatever has no exact
counterpart raises, so that an assertion is carried over whole or not at all.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, Literal

from rook_tui.importing.promptfoo import checks
from rook_tui.importing.promptfoo.logic import (
    UNSAID,
    Condition,
    Truth,
    UnreadableError,
    at_least,
    both,
    either,
    negated,
    some,
    without_throwing,
)
from rook_tui.text.json_data import Json, json_or_text
from rook_tui.text.strings import as_text

FALSY: tuple[Any, ...] = (None, False, 0, "")

_LAST_INDEX = 200
_IS_JSON: Json = {"check": "is_json"}
NOT_NULL: Json = {"not": {"type": "null"}}
_COMPARISONS = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_BOUNDS = {"<": "exclusiveMaximum", "<=": "maximum", ">": "exclusiveMinimum", ">=": "minimum"}
_MATCHES = {"has": "part", "is": "whole", "starts": "start", "ends": "end"}
_PATTERNS = {"has": "{}", "is": r"^{}\Z", "starts": "^{}", "ends": r"{}\Z"}
_PARSED_FOR_IT = "it reads a field of the reply's JSON, which in promptfoo works only if the provider parses the reply"


Access = Literal["javascript", "optional", "get", "subscript"]
"""How a field is read, which decides when that throws.

JavaScript throws if what holds the field is null or missing, and not even then with `?.`. Python's `get` throws unless
that is an object, and its subscript unless the field is there.
"""


@dataclass(frozen=True)
class Reply:
    """The reply's text or, with a `path`, a value in the JSON that the reply is."""

    path: tuple[str | int, ...] | None = None
    cased: Callable[[str], str] | None = None
    """`str.lower` or `str.upper`, once the code has applied one."""
    printed: bool = False
    """The value was made a string."""
    trimmed: bool = False
    access: Access = field(default="javascript", compare=False)
    differences: list[str] = field(default_factory=list, compare=False)
    """How the checks differ from the code. All the values that come from one reply share this list."""

    @property
    def changes(self) -> checks.Changes:
        return checks.Changes(self.trimmed, self.cased and ("lower" if self.cased is str.lower else "upper"))


@dataclass(frozen=True)
class Size:
    of: Reply
    unit: Literal["characters", "words", "pieces"] = "characters"


@dataclass(frozen=True)
class Words:
    of: Reply
    unit: Literal["words", "pieces"] = "words"
    """Where JavaScript splits a text that starts or ends with white space, the empty pieces count too."""


@dataclass(frozen=True)
class TypeOf:
    of: Reply


@dataclass(frozen=True)
class Pattern:
    text: str
    """In Rook's own syntax."""


@dataclass(frozen=True)
class Count:
    """How many of these are true."""

    conditions: tuple[Truth, ...]


@dataclass(frozen=True)
class Filtered:
    """A list with an item for each of these that is true."""

    conditions: tuple[Truth, ...]


def is_known(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(is_known, value))
    return value is None or isinstance(value, str | int | float)


def needs_of(value: Any) -> list[Json]:
    """What must hold of the reply for the value to be worked out without a throw."""
    match value:
        case Condition():
            return value.needs
        case Reply(path=tuple()):
            return _needs(value, ("string",) if value.cased else ())
        case Size(of=Reply(path=tuple())) | Words(of=Reply(path=tuple())):
            return _needs(value.of, ("string", "array") if isinstance(value, Size) else ("string",))
        case TypeOf():
            return needs_of(value.of)
        case Count() | Filtered():
            return needs_of(list(value.conditions))
        case list() | dict():
            return [need for item in (value.values() if isinstance(value, dict) else value) for need in needs_of(item)]
    return []


def after(earlier: Any, result: Any) -> Any:
    """The result of code that has first worked out another value, and so may have thrown."""
    needs = needs_of(earlier)
    if UNSAID not in needs and all(need in needs_of(result) for need in needs):
        return result
    return without_throwing(needs, result if isinstance(result, Condition) else passes(result))


def joined(sign: str, left: Any, right: Callable[[], Any], falsy: tuple[Any, ...] = FALSY) -> Any:
    """`and` or `or`, whose value is that of one of its sides."""
    if isinstance(truth := truth_of(left, falsy), bool):
        return right() if truth == (sign == "and") else left
    if is_known(other := right()) and not isinstance(other, bool):
        raise UnreadableError
    return (both if sign == "and" else either)(truth, truth_of(other, falsy))


def truth_of(value: Any, falsy: tuple[Any, ...] = FALSY) -> Truth:
    if isinstance(value, Condition):
        return value
    if isinstance(value, Reply) and value.path and not value.printed:
        types = ("string",) if value.cased else ()
        truth: Truth = fits(value, {**_typed(types), "not": {"enum": list(falsy)}}, "is set", types)
    elif isinstance(value, Size | Count):
        truth = compared(value, ">", 0)
    elif is_known(value):
        return value not in falsy
    else:
        raise UnreadableError
    return replace(truth, not_boolean=frozenset({True, False})) if isinstance(truth, Condition) else truth


def passes(result: Any) -> Truth:
    """What an assertion's result comes to. A score between 0 and 1 would count towards a threshold, so it is left."""
    if isinstance(result, dict):
        result = result.get("pass", UnreadableError())
    if isinstance(result, Condition):
        yes = [UNSAID] if True in result.not_boolean else result.yes
        return Condition(yes, [UNSAID] if False in result.not_boolean else result.no, result.needs)
    if isinstance(result, int | float) and result in (0, 1):
        return bool(result)
    raise UnreadableError


def member(holder: Any, key: Any, access: Access) -> Any:
    if isinstance(holder, dict) and isinstance(key, str) and key in holder:
        return holder[key]
    is_step = isinstance(key, str) or (isinstance(key, int) and 0 <= key < _LAST_INDEX)
    if not (isinstance(holder, Reply) and holder == Reply(holder.path) and is_step):
        raise UnreadableError
    if holder.path is None and not isinstance(key, str):
        raise UnreadableError
    # Code may read a field of `output` itself, where the provider has parsed the reply for it.
    if holder.path is None:
        holder.differences.append(_PARSED_FOR_IT)
    is_optional = holder.access == "optional" or (holder.path is None and access == "javascript")
    return replace(holder, path=(*(holder.path or ()), key), access="optional" if is_optional else access)


def parsed(value: Any, access: Access = "javascript") -> Any:
    if value not in (Reply(), Reply(trimmed=True)):
        raise UnreadableError
    return Reply((), access=access, differences=value.differences)


def size_of(value: Any) -> Any:
    if isinstance(value, Filtered):
        return Count(value.conditions)
    if isinstance(value, Reply | Words):
        return Size(value) if isinstance(value, Reply) else Size(value.of, value.unit)
    if not isinstance(value, str | list) or not is_known(value):
        raise UnreadableError
    return len(value)


def changed(value: Any, change: Callable[[str], str]) -> Any:
    """With `str.lower`, `str.upper` or `str.strip`."""
    if isinstance(value, str):
        return change(value)
    if not isinstance(value, Reply) or (change is str.strip and value.path is not None):
        raise UnreadableError
    return replace(value, trimmed=True) if change is str.strip else replace(value, cased=change)


def printed(value: Any) -> Any:
    if isinstance(value, Reply):
        return value if value.path is None or value.cased else replace(value, printed=True)
    if not isinstance(value, str | int) or isinstance(value, bool):
        raise UnreadableError
    return str(value)


def _typed(types: tuple[str, ...]) -> Json:
    return {"type": list(types)} if types else {}


def _at(path: tuple[str | int, ...], schema: Json) -> Json:
    """A schema for the whole reply, which has a value there that fits."""

    def within(inner: Json, step: str | int) -> Json:
        if isinstance(step, str):
            return {"type": "object", "required": [step], "properties": {step: inner}}
        return {"type": "array", "minItems": step + 1, "items": [*[{}] * step, inner]}

    return reduce(within, reversed(path), schema)


def _json_check(path: tuple[str | int, ...], in_words: str, schema: Json, opening: str = "") -> Json:
    name = "$" + "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in path)
    return {"statement": f"In the reply's JSON, {opening}{name} {in_words}", "check": "is_json", "json_schema": schema}


def _holder(reply: Reply) -> Json:
    """What the holder of a field must be for the field to be read."""
    return NOT_NULL if reply.access == "javascript" else {"type": "object"}


def _needs(reply: Reply, types: tuple[str, ...] = ()) -> list[Json]:
    """Each step of the way has a check, so that those of a field include those of what holds it."""
    path = reply.path or ()
    if reply.access == "optional":
        return [UNSAID]
    if reply.access == "subscript":
        steps = [_json_check(path[:at], "is there", _at(path[:at], {})) for at in range(1, len(path) + 1)]
    else:
        steps = [_json_check(path[:at], "can have fields", _at(path[:at], _holder(reply))) for at in range(len(path))]
    typed = [_json_check(path, f"is of the type {' or '.join(types)}", _at(path, _typed(types)))] if types else []
    return [_IS_JSON, *steps, *typed]


def fits(
    reply: Reply, schema: Json, in_words: str, types: tuple[str, ...] = (), if_there: Json | None = None
) -> Condition:
    """That a value of the reply's JSON is there and fits.

    If the code needs one of some `types`, no other will do. It is false only of a value that fits `if_there`.
    """
    path, other = reply.path or (), {**_typed(types), **(if_there or {}), "not": schema}
    opposite = _at(path, other)
    if path and not types and reply.access != "subscript":  # It is false of a field that is missing, too.
        opposite = _at(path[:-1], {"allOf": [_holder(reply), {"not": _at(path[-1:], {"not": other})}]})
    no = UNSAID if reply.access == "optional" else _json_check(path, in_words, opposite, "it is not so that ")
    return Condition([_json_check(path, in_words, _at(path, schema))], [no], _needs(reply, types))


def _of_text(check: Callable[[bool], Json]) -> Condition:
    return Condition([check(False)], [check(True)])


def tested(subject: Any, how: str, text: Any) -> Truth:
    """Whether the subject `has`, `is`, `starts` or `ends` with a text."""
    if how == "has" and isinstance(subject, list):
        return without_throwing(needs_of([subject, text]), some([compared(text, "==", item) for item in subject]))
    if not isinstance(subject, Reply) or not isinstance(text, str) or not text:
        raise UnreadableError
    if subject.cased and subject.cased(text) != text:
        return without_throwing(needs_of(subject), False)
    if subject.path is None:
        return _of_text(partial(checks.text_check, _MATCHES[how], text, changes=subject.changes))
    pattern = ("(?i)" if subject.cased else "") + _PATTERNS[how].format(checks.literal(text))
    schemas: list[Json] = [{"type": "string", "pattern": pattern}]
    if subject.printed and (how != "is" or subject.cased or text == "undefined"):
        raise UnreadableError  # What a number, a list or a missing value prints as would count too.
    if subject.printed and not isinstance(value := json_or_text(text), str):
        schemas.append({"const": value})
    elif how == "has" and subject == Reply(subject.path):
        schemas.append({"type": "array", "contains": {"const": text}})
    verb = how if how in ("has", "is") else f"{how} with"
    types = () if subject.printed else ("string",) if len(schemas) == 1 else ("string", "array")
    return fits(subject, schemas[0] if len(schemas) == 1 else {"anyOf": schemas}, f'{verb} "{text}"', types)


def matched(pattern: Any, subject: Any) -> Condition:
    if not isinstance(pattern, Pattern) or not isinstance(subject, Reply) or subject.path is not None:
        raise UnreadableError
    return _of_text(partial(checks.text_check, "pattern", pattern.text, changes=subject.changes))


def compared(left: Any, sign: str, right: Any) -> Truth:
    if sign == "!=":
        return negated(compared(left, "==", right))
    if is_known(left) and is_known(right):
        return bool(_COMPARISONS[sign](left, right))
    if is_known(left):
        return compared(right, _MIRRORED[sign], left)
    if isinstance(left, Condition) and isinstance(right, bool) and sign == "==":
        if left.not_boolean:
            raise UnreadableError
        return left if right else negated(left)
    if isinstance(left, Size | Count) and isinstance(right, int):
        if sign == "==":
            no_more = negated(_at_least(left, right + 1))
            return no_more if right == 0 else both(_at_least(left, right), no_more)
        enough = _at_least(left, right + (sign in (">", "<=")))
        return enough if sign[0] == ">" else negated(enough)
    if isinstance(left, TypeOf) and sign == "==":
        return _has_type(left.of, right)
    if not isinstance(left, Reply) or not is_known(right):
        raise UnreadableError
    return _value_is(left, sign, right)


def _value_is(reply: Reply, sign: str, value: Any) -> Truth:
    if reply.path is None or reply != Reply(reply.path):
        if sign != "==":
            raise UnreadableError
        return tested(reply, "is", value)
    in_python = reply.access in ("get", "subscript")
    if sign == "==":
        if isinstance(value, list) or (in_python and value is None):
            raise UnreadableError  # JavaScript compares lists by identity, and to `get` a missing field is None.
        schema = {"enum": [int(value), bool(value)]} if in_python and value in (0, 1) else {"const": value}
        return fits(reply, schema, f"is {as_text(value)}")
    if not isinstance(value, int | float):
        raise UnreadableError
    bound, in_words = {"type": "number", _BOUNDS[sign]: value}, f"is {sign} {value}"
    return fits(reply, bound, in_words, ("number",) if in_python else (), if_there={"type": "number"})


def _has_type(reply: Reply, name: Any) -> Truth:
    if reply.cased:
        raise UnreadableError
    if name == "undefined":
        return negated(fits(reply, {}, "is there"))
    if name not in ("string", "number", "boolean", "object"):
        raise UnreadableError
    return fits(reply, {"type": ["object", "array", "null"] if name == "object" else name}, f"is of the type {name}")


def _at_least(size: Size | Count, count: int) -> Truth:
    if isinstance(size, Count):
        return at_least(count, list(size.conditions))
    if count <= 0:
        return without_throwing(needs_of(size), True)
    if size.of.path is not None:
        if size.unit != "characters" or size.of.printed:
            raise UnreadableError
        schema = {"type": ["string", "array"], "minLength": count, "minItems": count}
        return fits(size.of, schema, f"has a length of at least {count}", ("string", "array"))
    if size.unit == "pieces":
        return count == 1 or _of_text(partial(checks.pieces, count))
    return _of_text(partial(checks.length, size.unit, count, None, trimmed=size.of.trimmed))
