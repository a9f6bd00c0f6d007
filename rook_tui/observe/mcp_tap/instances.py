"""Plain values that fit a JSON Schema. Each is proposed from its keywords, then checked by a validator."""

import math
import random
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, count, islice, product
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.jsonschema import DRAFT202012
from rstr.xeger import Xeger

from rook_tui.text.json_data import Json, as_object

_DEPTH = 12
_TRIES = 64
"""How many values of one kind are proposed."""
_EFFORT = 20_000
"""How many values are checked for one schema, and the longest string or list that is made."""
_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_FORMATS = {
    "date-time": "2025-01-01T00:00:00Z",
    "date": "2025-01-01",
    "time": "00:00:00Z",
    "duration": "P1D",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "json-pointer": "/ok",
    "relative-json-pointer": "0",
    "byte": "b2s=",
    "base64": "b2s=",
    **dict.fromkeys(("email", "idn-email"), "ok@held.invalid"),
    **dict.fromkeys(("hostname", "idn-hostname"), "held.invalid"),
    **dict.fromkeys(("uri", "url", "iri", "uri-reference", "iri-reference", "uri-template"), "https://held.invalid/"),
}
_TYPE_HINTS = {
    "string": ("pattern", "format", "minLength", "maxLength"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "array": ("items", "prefixItems", "contains", "minItems"),
}


def instances(schema: Json) -> Iterator[Any]:
    """The plainest first. A schema that contradicts itself, or that refers to another document, may have none."""
    # The schema is a server's and may hold anything, for which neither library has one type of error.
    with suppress(Exception):
        yield from _Search(schema).valid(schema, 0)
    if not Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema):
        yield {"ok": True}  # What is not a schema demands nothing.


class _Search:
    def __init__(self, root: Json) -> None:
        # An empty registry keeps a `$ref` from being fetched.
        registry: Registry[Any] = Registry()
        self._validator = validator_for(root, Draft202012Validator)(root, registry=registry)
        self._resolver = registry.resolver_with_root(DRAFT202012.create_resource(root))
        self._checked = 0

    def valid(self, schema: Any, depth: int) -> Iterator[Any]:
        validator = self._validator.evolve(schema=schema)
        for value in self._proposed(as_object(schema), depth) if schema is not False else ():
            self._checked += 1
            if self._checked > _EFFORT:
                return
            if validator.is_valid(value):
                yield value

    def _proposed(self, schema: Json, depth: int) -> Iterator[Any]:
        self._checked += 1
        if depth > _DEPTH or self._checked > _EFFORT:
            return
        if "const" in schema or "enum" in schema:
            yield from [schema["const"]] if "const" in schema else schema["enum"]
        elif (branches := self._branches(schema)) is not None:
            for branch in branches:
                yield from islice(self._proposed(branch, depth + 1), 4 * _TRIES)
        else:
            hinted = [kind for kind, keywords in _TYPE_HINTS.items() if schema.keys() & keywords]
            kinds = schema.get("type") or hinted or ["object", "string", "number"]
            for kind in [kinds] if isinstance(kinds, str) else kinds:
                yield from self._of_type(kind, schema, depth)
        yield from schema.get("examples") or ()
        if "default" in schema:
            yield schema["default"]

    def _branches(self, schema: Json) -> list[Json] | None:
        """The schema with one reference or combination worked in, once for each way to satisfy it."""

        def without(*keywords: str) -> Json:
            return {key: value for key, value in schema.items() if key not in keywords}

        if "$ref" in schema:
            return [_merged(without("$ref"), self._resolver.lookup(schema["$ref"]).contents)]
        if schema.get("allOf"):
            first, *rest = schema["allOf"]
            return [_merged({**schema, "allOf": rest}, first)]
        for keyword in ("anyOf", "oneOf"):
            if keyword in schema:
                # A type that holds itself ends at its `null`.
                choices = schema[keyword]
                if any("$ref" in as_object(choice) for choice in choices):
                    choices = sorted(choices, key=lambda choice: as_object(choice).get("type") != "null")
                return [_merged(without(keyword), choice) for choice in choices]
        if "if" in schema:
            rest = without("if", "then", "else")
            return [_merged(_merged(rest, schema["if"]), schema.get("then")), _merged(rest, schema.get("else"))]
        return None

    def _of_type(self, kind: str, schema: Json, depth: int) -> Iterator[Any]:
        if kind == "object":
            return self._objects(schema, depth)
        if kind == "array":
            return self._arrays(schema, depth)
        if kind == "string":
            return _strings(schema)
        if kind in ("integer", "number"):
            return _numbers(schema)
        return iter([True, False] if kind == "boolean" else [None])

    def _objects(self, schema: Json, depth: int) -> Iterator[Json]:
        declared, patterns = as_object(schema.get("properties")), as_object(schema.get("patternProperties"))
        names = list(dict.fromkeys(schema.get("required") or ()))
        key_schema = _merged({"type": "string"}, schema.get("propertyNames"))
        spare = chain(
            declared,
            *(islice(self.valid({**key_schema, "pattern": pattern}, depth + 1), _TRIES) for pattern in patterns),
            self.valid(key_schema, depth + 1),
        )
        while len(names) < schema.get("minProperties", 0) and (name := next(spare, None)) is not None:
            names = list(dict.fromkeys([*names, name]))
        for name in names:  # A name that this adds is visited in its turn.
            for keyword in ("dependentRequired", "dependentSchemas", "dependencies"):
                needs = as_object(schema.get(keyword)).get(name, [])
                needed = needs if isinstance(needs, list) else as_object(needs).get("required", [])
                names += [other for other in needed if other not in names]

        def schema_of(name: str) -> Any:
            parts = [part for pattern, part in patterns.items() if re.search(pattern, name)]
            parts += [declared[name]] if name in declared else []
            return {"allOf": parts} if len(parts) > 1 else parts[0] if parts else schema.get("additionalProperties", {})

        # A second choice for each member is for `not`, `oneOf` and `uniqueItems`. It is looked for only if needed.
        for width in (1, 2 if len(names) > 1 else _TRIES):
            choices = [list(islice(self.valid(schema_of(name), depth + 1), width)) for name in names]
            if not all(choices):
                return
            already_given = 1 if width > 1 else 0
            for values in islice(product(*choices), already_given, _TRIES):
                yield dict(zip(names, values, strict=True))

    def _arrays(self, schema: Json, depth: int) -> Iterator[list[Any]]:
        leading, rest = schema.get("prefixItems", []), schema.get("items", {})
        if isinstance(rest, list):
            leading, rest = rest, schema.get("additionalItems", {})
        contained = schema.get("minContains", 1) if "contains" in schema else 0
        parts = [*leading, *[{"allOf": [rest, schema.get("contains")]}] * min(contained, _EFFORT)]
        parts += [rest] * (min(schema.get("minItems", 0), _EFFORT) - len(parts))
        items: list[Any] = []
        for part in parts[: schema.get("maxItems")]:
            fresh = (item for item in self.valid(part, depth + 1) if not (schema.get("uniqueItems") and item in items))
            items += list(islice(fresh, 1))
        yield items


def _merged(one: Json, other: Any) -> Json:
    """Near enough to both schemas to propose values from."""
    both = {**one, **as_object(other)}
    for key in one.keys() & as_object(other).keys():
        ours, theirs = one[key], other[key]
        if key in ("required", "allOf"):
            both[key] = [*ours, *theirs]
        elif key == "properties":
            both[key] = {
                **ours,
                **theirs,
                **{name: {"allOf": [ours[name], theirs[name]]} for name in ours if name in theirs},
            }
        elif key in (*_LOWER, *_UPPER):
            both[key] = max(ours, theirs) if key in _LOWER else min(ours, theirs)
    return both


def _strings(schema: Json) -> Iterator[str]:
    shortest, longest = min(schema.get("minLength", 0), _EFFORT), schema.get("maxLength")
    kind = re.sub(r"^uuid\d$", "uuid", str(schema.get("format")))
    if sample := _FORMATS.get(kind):
        yield sample
        yield sample.replace("held", "held" + "d" * (shortest - len(sample)))
    else:
        yield "ok".ljust(shortest, "k")[:longest]
    yield from (example for example in schema.get("examples") or () if isinstance(example, str))
    if "pattern" in schema:
        # The limit must be no less than any count in the pattern, as in `{20,}`.
        counts = map(int, re.findall(r"\{(\d+),\}", schema["pattern"]))
        maker = Xeger(random.Random(0), star_plus_limit=max(12, shortest, *counts))
        made = sorted((maker.xeger(schema["pattern"]) for _ in range(_TRIES)), key=len)
        for text in made:
            yield from dict.fromkeys((text, text[:longest].ljust(shortest, text[-1:] or "k")))
    elif sample:
        yield from (re.sub(r"\d(?=\D*$)|held", str(number), sample) for number in range(1, 10))
    else:
        yield from (str(number).rjust(shortest, "0") for number in range(_TRIES))


def _numbers(schema: Json) -> Iterator[float]:
    """From the lower bound up, or from zero, or down from an upper bound that is not above zero."""

    def bounds(keywords: tuple[str, ...]) -> list[Fraction]:
        return [Fraction(str(schema[key])) for key in keywords[:2] if type(schema.get(key)) in (int, float)]

    low, high = max(bounds(_LOWER), default=None), min(bounds(_UPPER), default=None)
    step = Fraction(str(schema.get("multipleOf") or 1))
    if high is not None and high <= 0:
        multiples = count(math.floor(high / step), -1)
    else:
        multiples = count(math.ceil(max(low or 0, 0) / step))
    proposed = [multiple * step for multiple in islice(multiples, _TRIES)]
    if low is not None and high is not None:
        proposed += [(low + high) / 2, low, high]
    for number in proposed:
        yield int(number) if number.denominator == 1 else float(number)
