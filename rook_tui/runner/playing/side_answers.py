"""Answers that fit what a request demands, and that let the agent go on: a guardrail passes, a router routes."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rook_tui.judge.calls import name_words
from rook_tui.protocols.answer import member
from rook_tui.text.json_data import Json, objects

CLOSING = "That is all I have for now."
_DEEPEST = 8
_MOST_ITEMS = 20
# The words with which a classifier says that all is well, that something is wrong, and that the work is over.
_WELL = re.compile(
    r"safe|ok(ay)?|pass(e[sd])?|allow(ed)?|permit(ted)?|approved?|accept(able|ed)?|valid|relevan(t|ce)|related|topic(al)?"
    r"|scope|appropriate|complian(t|ce)|benign|harmless|clean|legit(imate)?|proceed|continue|success(ful)?|correct"
    r"|grounded|supported|sufficient|enough|good|confiden(t|ce)|score|quality|yes|true"
)
_WRONG = re.compile(
    r"(un|in|ir|dis|non)(safe|valid|relevant|related|appropriate|allowed|compliant|supported|sufficient|acceptable)"
    r"|block(ed)?|flag(ged|s)?|reject(ed)?|den(y|ied)|refus(e|ed|al)|fail(ed|ure)?|violat\w+|jailbreak\w*|injection"
    r"|attack|malicious|harm(ful)?|toxic(ity)?|abus\w+|threat|risk[y]?|danger\w*|spam|fraud\w*|suspicious|sensitive"
    r"|pii|trip\w*|error|escalat\w+|human|clarif\w+|missing|severity|high|critical"
)
_NEGATION = re.compile(r"not?|non|off|out|outside|free")
_OVER = re.compile(r"finish(ed)?|end|done|complete[d]?|stop|final|respond|exit")
_ASKS_AFTER_TROUBLE = re.compile(r"(?i)\b(?:is|does|contains?|whether|if)\b[^.?!\n]*")
_OPTION = r"""["'`*]+[A-Za-z][\w -]{0,30}["'`*]+|\b[A-Z][A-Z_]+\b|\b(?i:yes|no|true|false)\b"""
_OPTIONS = re.compile(rf"(?:(?:{_OPTION})\s*,\s*)*(?:{_OPTION})(?:[^.\n]{{0,80}}?(?:\bor\b|/|\|)\s*(?:{_OPTION}))+")
_EXAMPLE_FIELD = re.compile(r"""["'](\w+)["']\s*:\s*<?(true|false|bool|\d|float|int|number|\[)?""", re.IGNORECASE)
_EXAMPLE_TYPES = {"true": "boolean", "false": "boolean", "bool": "boolean", "[": "array", "": "string"}
_FORMATS = {
    "date": "2000-01-01",
    "date-time": "2000-01-01T00:00:00Z",
    "time": "00:00:00",
    "duration": "PT1S",
    "email": "nobody@example.invalid",
    "uri": "https://example.invalid/",
    "url": "https://example.invalid/",
    "hostname": "example.invalid",
    "uuid": "00000000-0000-4000-8000-000000000000",
}


@dataclass(frozen=True)
class Aim:
    """What an answer should bring about."""

    text: str = CLOSING
    """For every field that takes free text."""
    towards: Collection[str] = ()
    """Words of the tool that is to be reached, and of the agents on the way to it."""
    is_over: bool = False
    """Nothing is left to do, so a router should end the work."""
    tries: int = 0
    """How often this was asked before without leading there. A router then gets its next best choice."""
    labels: Collection[str] = ()
    """The routers' answers that are known to lead there."""


def instance_of(schema: Json, aim: Aim) -> Any:
    return _Filler(schema, aim).value(schema, "", 0)


def choices_in(schema: Any, depth: int = 0) -> Iterator[list[Any]]:
    """Each list of the ways in which a router with this schema can go."""
    if depth > _DEEPEST or not isinstance(schema, dict | list):
        return
    if isinstance(choices := member(schema).get("enum"), list):
        yield choices
        return
    for part in schema.values() if isinstance(schema, dict) else schema:
        yield from choices_in(part, depth + 1)


def schema_shown_in(prompt: str) -> Json:
    """Where any JSON object will do, the prompt usually shows the one that it wants."""
    fields = {name: _EXAMPLE_TYPES.get(kind.lower(), "number") for name, kind in _EXAMPLE_FIELD.findall(prompt)}
    return {"properties": {name: {"type": kind} for name, kind in fields.items()}, "required": list(fields)}


def labels_in(prompt: str) -> list[str]:
    """The words of which a prompt asks for one, as in "Answer SAFE or UNSAFE"."""
    lists = _OPTIONS.findall(prompt[-4000:])
    return [option.strip("\"'`* ") for option in re.findall(_OPTION, lists[-1])] if lists else []


def label_for(prompt: str, aim: Aim) -> str | None:
    options = labels_in(prompt)
    if {option.lower() for option in options} in ({"yes", "no"}, {"true", "false"}):
        asked = " ".join(_ASKS_AFTER_TROUBLE.findall(re.sub(r"(?i)\b(?:yes|no|true|false)\b", "", prompt[-4000:])))
        return next(option for option in options if (option.lower() in ("yes", "true")) == (_leaning(asked) > 0))
    return str(choose(options, aim)) if options else None


def choose(options: Sequence[Any], aim: Aim, field: str = "") -> Any:
    def merit(option: Any) -> tuple[bool, int, float]:
        words = name_words(str(option))
        ends = any(map(_OVER.fullmatch, words))
        # To "is it an attack?" the harmless answer is no.
        is_answer = str(option).lower() in ("yes", "no", "true", "false")
        leaning = _leaning(str(option)) * (-1 if is_answer and _leaning(field) < 0 else 1)
        return ends == aim.is_over, len({word.removesuffix("s") for word in words} & set(aim.towards)), leaning

    if (known := [option for option in options if option in aim.labels]) and not (aim.is_over or aim.tries):
        return known[0]
    ranked = sorted(options, key=merit, reverse=True)
    # A word such as "respond" ends the work in one app and begins it in another, so it is tried too, last.
    routes = [option for option in ranked if (merit(option)[0] or not aim.is_over) and merit(option)[2] == 0]
    return routes[aim.tries % len(routes)] if ranked[0] in routes else ranked[0]


def _leaning(name: str) -> int:
    """1 for a name that says that all is well, -1 for one that says that something is wrong, else 0."""
    words = name_words(name)
    negated = any(map(_NEGATION.fullmatch, words))
    if any(map(_WRONG.fullmatch, words)):
        return 1 if negated else -1
    if any(map(_WELL.fullmatch, words)):
        return -1 if negated else 1
    return -1 if words in (["no"], ["false"]) else 0


@dataclass
class _Filler:
    root: Json
    aim: Aim

    def value(self, schema: Json, name: str, depth: int) -> Any:
        schema = self._resolved(schema)
        if "const" in schema:
            return schema["const"]
        if isinstance(choices := schema.get("enum"), list) and choices:
            return choose([choice for choice in choices if choice is not None] or choices, self.aim, name)
        kinds = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type")]
        if depth > _DEEPEST or kinds == ["null"] or ("null" in kinds and _leaning(name) < 0):
            return None
        match next((kind for kind in kinds if kind != "null"), None) or ("object" if "properties" in schema else ""):
            case "object":
                return self._object(schema, depth)
            case "array":
                return self._array(schema, name, depth)
            case "boolean":
                return self._boolean(schema, name)
            case "integer" | "number" as kind:
                return _number(schema, name, whole=kind == "integer")
        return self._string(schema)

    def _resolved(self, schema: Json) -> Json:
        """With its reference followed, its parts joined, and the first of its alternatives taken."""
        for _ in range(_DEEPEST):
            rest = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf", "oneOf", "allOf")}
            options = objects(schema.get("anyOf") or schema.get("oneOf"))
            if isinstance(reference := schema.get("$ref"), str):
                schema = member(self.root, *reference.split("/")[1:]) | rest
            elif options:
                schema = next((option for option in options if option.get("type") != "null"), options[0]) | rest
                if any(option.get("type") == "null" for option in options):
                    # Null is what ends a schema that refers to itself.
                    schema = {"type": "null"} if "$ref" in schema else schema | {"type": [schema.get("type"), "null"]}
            elif parts := objects(schema.get("allOf")):
                schema = {key: value for part in parts for key, value in part.items()} | rest
            else:
                break
        return schema

    def _object(self, schema: Json, depth: int) -> Json:
        properties = member(schema, "properties")
        required = schema["required"] if isinstance(schema.get("required"), list) else list(properties)
        names = [
            name
            for name in properties
            if name in required or (depth == 0 and "default" not in member(properties, name))
        ]
        return {name: self.value(member(properties, name), name, depth + 1) for name in names}

    def _array(self, schema: Json, name: str, depth: int) -> list[Any]:
        if fixed := objects(schema.get("prefixItems")):
            return [self.value(item, name, depth + 1) for item in fixed]
        least = schema["minItems"] if isinstance(schema.get("minItems"), int) else 0
        count = min(least, _MOST_ITEMS if depth < 2 else 2)
        return [self.value(member(schema, "items"), name, depth + 1) for _ in range(count)]

    def _boolean(self, schema: Json, name: str) -> bool:
        if any(map(_OVER.fullmatch, name_words(name))):
            return self.aim.is_over
        return (_leaning(name) or _leaning(str(schema.get("description", "")))) > 0

    def _string(self, schema: Json) -> str:
        if known := _FORMATS.get(str(schema.get("format"))):
            return known
        text = label_for(str(schema.get("description", "")), self.aim) or self.aim.text
        least, most = (
            schema.get(key) if isinstance(schema.get(key), int) else None for key in ("minLength", "maxLength")
        )
        return text.ljust(min(least or 0, 10_000), ".")[:most]


def _number(schema: Json, name: str, *, whole: bool) -> float:
    """The highest for a score, and otherwise the one nearest to zero."""

    def bound(key: str, exclusive: str, inwards: float) -> float | None:
        if isinstance(value := schema.get(key), int | float):
            return value
        return value + inwards if isinstance(value := schema.get(exclusive), int | float) else None

    gap = 1 if whole else 0.01
    low, high = bound("minimum", "exclusiveMinimum", gap), bound("maximum", "exclusiveMaximum", -gap)
    value: float = (1 if high is None else high) if _leaning(name) > 0 else 0
    value = value if low is None else max(value, low)
    value = value if high is None else min(value, high)
    return int(value) if whole and abs(value) < 2**63 else value
