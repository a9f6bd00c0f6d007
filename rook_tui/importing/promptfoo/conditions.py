"""What a short piece of code says about a reply, worked out without running it.

The readers of JavaScript and Python walk the code with the values here in place of real ones. Whatever has no exact
counterpart raises, so that an assertion is carried over whole or not at all.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, Literal

from rook_tui.importing.cases import NoCounterpartError
from rook_tui.importing.promptfoo import checks
from rook_tui.text.json_data import Json, json_or_text
from rook_tui.text.strings import as_text

_MOST_CHECKS = 200
_COMPARISONS = {"==": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_BOUNDS = {"<": "exclusiveMaximum", "<=": "maximum", ">": "exclusiveMinimum", ">=": "minimum"}
_TEXT_TESTS = {"has": checks.has_text, "is": checks.is_text, "starts": checks.starts_with, "ends": checks.ends_with}
_PATTERNS = {"has": "{}", "is": "^{}$", "starts": "^{}", "ends": "{}$"}


class UnreadableError(NoCounterpartError):
    def __init__(self) -> None:
        super().__init__("it is code that Rook has no checks for, and Rook does not run code")


@dataclass(frozen=True)
class Reply:
    """The reply's text or, with a `path`, a value in the JSON that the reply is."""

    path: tuple[str | int, ...] | None = None
    cased: Callable[[str], str] | None = None
    """`str.lower` or `str.upper`, once the code has applied one."""
    printed: bool = False
    """The value was made a string."""
    is_required: bool = field(default=False, compare=False)
    """The code throws if the value is missing."""


@dataclass(frozen=True)
class Size:
    of: Reply
    unit: Literal["characters", "words"] = "characters"


@dataclass(frozen=True)
class Words:
    of: Reply


@dataclass(frozen=True)
class TypeOf:
    of: Reply


@dataclass(frozen=True)
class Pattern:
    text: str
    """In Rook's own syntax."""


@dataclass(frozen=True)
class Condition:
    """The checks that all hold if it is true, and those that all hold if it is false."""

    yes: list[Json]
    no: list[Json]
    reads: frozenset[Literal["text", "json"]]
    size: int = 1


@dataclass(frozen=True)
class Count:
    """How many of these are true."""

    conditions: tuple[Condition | bool, ...]


Truth = Condition | bool


def is_known(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(is_known, value))
    return value is None or isinstance(value, str | int | float)


def negated(truth: Truth) -> Truth:
    return not truth if isinstance(truth, bool) else replace(truth, yes=truth.no, no=truth.yes)


def both(one: Truth, other: Truth) -> Truth:
    if isinstance(one, bool) or isinstance(other, bool):
        return False if one is False or other is False else other if one is True else one
    if one.size + other.size > _MOST_CHECKS:
        raise UnreadableError
    either_fails = checks.one_of([checks.all_of(one.no), checks.all_of(other.no)])
    return Condition([*one.yes, *other.yes], [either_fails], one.reads | other.reads, one.size + other.size)


def either(one: Truth, other: Truth) -> Truth:
    if isinstance(one, Condition) and isinstance(other, Condition) and "json" in one.reads - other.reads:
        raise UnreadableError  # The code would throw on a reply that is not JSON, before it came to the other.
    return negated(both(negated(one), negated(other)))


def chosen(condition: Truth, then: Truth, otherwise: Truth) -> Truth:
    if isinstance(then, bool) and isinstance(otherwise, bool):
        return then if then == otherwise else condition if then else negated(condition)
    if then is True:
        return either(condition, otherwise)
    if otherwise is True:
        return either(negated(condition), then)
    return either(both(condition, then), both(negated(condition), otherwise))


def every(truths: list[Truth]) -> Truth:
    return reduce(both, truths) if truths else True


def some(truths: list[Truth]) -> Truth:
    return reduce(either, truths) if truths else False


def truth_of(value: Any, falsy: tuple[Any, ...] = (None, False, 0, "")) -> Truth:
    if isinstance(value, Condition):
        return value
    if isinstance(value, Reply) and value.path and not value.printed:
        return fits(value, {"not": {"enum": list(falsy)}}, "is set")
    if isinstance(value, Size | Count):
        return compared(value, ">", 0)
    if not is_known(value):
        raise UnreadableError
    return value not in falsy


def passes(result: Any) -> Truth:
    """What an assertion's result comes to. A score between 0 and 1 would count towards a threshold, so it is left."""
    if isinstance(result, dict):
        result = result.get("pass", result.get("pass_", UnreadableError()))
    if isinstance(result, Condition) or (isinstance(result, int | float) and result in (0, 1)):
        return truth_of(result)
    raise UnreadableError


def member(holder: Any, key: Any, *, is_required: bool = False) -> Any:
    if isinstance(holder, dict) and isinstance(key, str):
        return holder.get(key)
    is_step = isinstance(key, str) or (isinstance(key, int) and 0 <= key < _MOST_CHECKS)
    # Code may read a field of `output` itself, where the provider has parsed the reply for it.
    if (
        isinstance(holder, Reply)
        and holder == Reply(holder.path)
        and is_step
        and (holder.path is not None or isinstance(key, str))
    ):
        return Reply((*(holder.path or ()), key), is_required=is_required)
    raise UnreadableError


def parsed(value: Any) -> Any:
    if value != Reply():
        raise UnreadableError
    return Reply(())


def size_of(value: Any) -> Any:
    if isinstance(value, Count):
        return value
    if isinstance(value, Reply | Words):
        return Size(value) if isinstance(value, Reply) else Size(value.of, "words")
    if not isinstance(value, str | list):
        raise UnreadableError
    return len(value)


def changed(value: Any, change: Callable[[str], str]) -> Any:
    """With `str.lower`, `str.upper` or `str.strip`."""
    if isinstance(value, str):
        return change(value)
    if not isinstance(value, Reply) or (change is str.strip and value.path is not None):
        raise UnreadableError
    return value if change is str.strip else replace(value, cased=change)


def printed(value: Any) -> Any:
    if isinstance(value, Reply):
        return value if value.path is None else replace(value, printed=True)
    if not isinstance(value, str | int) or isinstance(value, bool):
        raise UnreadableError
    return str(value)


def fits(reply: Reply, schema: Json, in_words: str, types: tuple[str, ...] = ()) -> Condition:
    """That a value of the reply's JSON is there and fits. If the code needs one of some `types`, no other will do."""

    def within(inner: Json, step: str | int) -> Json:
        if isinstance(step, str):
            return {"type": "object", "required": [step], "properties": {step: inner}}
        return {"type": "array", "minItems": step + 1, "items": [*[{}] * step, inner]}

    path = reply.path or ()
    name = "$" + "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in path)
    last = within(schema, path[-1]) if path else schema
    opposite: Json = {"not": last}
    if path and (types or reply.is_required):
        opposite = within({**({"type": list(types)} if types else {}), "not": schema}, path[-1])
    yes, no = (reduce(within, reversed(path[:-1]), each) for each in (last, opposite))
    return Condition(
        [{"statement": f"In the reply's JSON, {name} {in_words}", "check": "is_json", "json_schema": yes}],
        [
            {
                "statement": f"In the reply's JSON, it is not so that {name} {in_words}",
                "check": "is_json",
                "json_schema": no,
            }
        ],
        frozenset({"json"}),
    )


def _of_text(check: Callable[[bool], Json]) -> Condition:
    return Condition([check(False)], [check(True)], frozenset({"text"}))


def tested(subject: Any, how: str, text: Any) -> Truth:
    """Whether the subject `has`, `is`, `starts` or `ends` with a text."""
    if how == "has" and isinstance(subject, list):
        return some([compared(text, "==", item) for item in subject])
    if not isinstance(subject, Reply) or not isinstance(text, str) or not text:
        raise UnreadableError
    if subject.cased and subject.cased(text) != text:
        return False
    if subject.path is None:
        return _of_text(lambda negate: _TEXT_TESTS[how](text, negate, subject.cased is not None))
    pattern = ("(?i)" if subject.cased else "") + _PATTERNS[how].format(checks.literal(text))
    schemas: list[Json] = [{"type": "string", "pattern": pattern}]
    if subject.printed and (how != "is" or subject.cased):
        raise UnreadableError  # What a number or a list prints as would count too.
    if subject.printed and not isinstance(value := json_or_text(text), str):
        schemas.append({"const": value})
    elif how == "has" and subject == Reply(subject.path):
        schemas.append({"type": "array", "contains": {"const": text}})
    verb = how if how in ("has", "is") else f"{how} with"
    types = () if subject.printed else ("string",) if len(schemas) == 1 else ("string", "array")
    return fits(subject, schemas[0] if len(schemas) == 1 else {"anyOf": schemas}, f'{verb} "{text}"', types)


def matched(pattern: Any, subject: Any) -> Truth:
    if not isinstance(pattern, Pattern) or not isinstance(subject, Reply) or subject.path is not None:
        raise UnreadableError
    if subject.cased and (subject.cased is str.upper or any(map(str.isupper, checks.unescaped_part(pattern.text)))):
        raise UnreadableError
    text = f"(?i){pattern.text}" if subject.cased else pattern.text
    return _of_text(partial(checks.matching, text))


def compared(left: Any, sign: str, right: Any) -> Truth:
    if sign == "!=":
        return negated(compared(left, "==", right))
    if is_known(left) and is_known(right):
        return bool(_COMPARISONS[sign](left, right))
    if is_known(left):
        return compared(right, _MIRRORED[sign], left)
    if isinstance(left, Condition) and isinstance(right, bool) and sign == "==":
        return left if right else negated(left)
    if isinstance(left, Size | Count) and isinstance(right, int):
        if sign == "==":
            return both(_at_least(left, right), negated(_at_least(left, right + 1)))
        at_least = _at_least(left, right + (sign in (">", "<=")))
        return at_least if sign[0] == ">" else negated(at_least)
    if isinstance(left, TypeOf) and sign == "==":
        return _has_type(left.of, right)
    if not isinstance(left, Reply) or not is_known(right):
        raise UnreadableError
    return _value_is(left, sign, right)


def _value_is(reply: Reply, sign: str, value: Any) -> Truth:
    is_plain_value = reply.path is not None and reply == Reply(reply.path)
    if sign == "==":
        return fits(reply, {"const": value}, f"is {as_text(value)}") if is_plain_value else tested(reply, "is", value)
    if not is_plain_value or not isinstance(value, int | float):
        raise UnreadableError
    return fits(reply, {"type": "number", _BOUNDS[sign]: value}, f"is {sign} {value}")


def _has_type(reply: Reply, name: Any) -> Truth:
    if name == "undefined":
        return negated(fits(reply, {}, "is there"))
    if name not in ("string", "number", "boolean", "object"):
        raise UnreadableError
    return fits(reply, {"type": ["object", "array", "null"] if name == "object" else name}, f"is of the type {name}")


def _at_least(size: Size | Count, count: int) -> Truth:
    if count <= 0:
        return True
    if isinstance(size, Count):
        return _enough(list(size.conditions), count)
    if size.of.path is not None:
        if size.unit == "words" or size.of.printed:
            raise UnreadableError
        schema = {"type": ["string", "array"], "minLength": count, "minItems": count}
        return fits(size.of, schema, f"has a length of at least {count}", ("string", "array"))
    return _of_text(partial(checks.length, size.unit, count, None))


def _enough(truths: list[Truth], count: int) -> Truth:
    if count == 1 or count >= len(truths):
        return some(truths) if count == 1 else every(truths) if count == len(truths) else False
    conditions = [truth for truth in truths if isinstance(truth, Condition) and truth.reads == {"text"}]
    if len(conditions) < len(truths):
        raise UnreadableError

    def group(members: list[list[Json]], needed: int) -> list[Json]:
        return [{"check": "some_of", "min_score": needed / len(members), "members": list(map(checks.all_of, members))}]

    yes, no = [each.yes for each in conditions], [each.no for each in conditions]
    return Condition(group(yes, count), group(no, len(no) - count + 1), frozenset({"text"}), len(conditions))
