"""A tool's parameters, from a JSON Schema, Zod, a model class or a function's signature."""

import re
from itertools import takewhile
from typing import Any

from rook_tui.domain.agent import Parameter
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.bindings import bound
from rook_tui.explore.code.literals import data_of, declared_fields, field, scalar, source_text, text_of
from rook_tui.explore.code.program import Value
from rook_tui.explore.code.resolve import argument, entries, items, options
from rook_tui.explore.docstrings import descriptions_in
from rook_tui.text.words import vocabulary, words

_TYPES = {
    name: kind
    for kind, names in {
        "string": "str string String STRING email url uuid date datetime EmailStr",
        "integer": "int integer Integer INTEGER PositiveInt conint",
        "number": "float number Number NUMBER Decimal confloat",
        "boolean": "bool boolean Boolean BOOLEAN",
        "array": "list List array Array ARRAY Sequence tuple set",
        "object": "dict Dict object Object OBJECT record Mapping",
    }.items()
    for name in names.split()
}
_INJECTED = re.compile(r"Context|Injected|RunnableConfig|ToolRuntime|BaseStore|CallbackManager|Depends")
_INJECTED_NAMES = frozenset({"ctx", "tool_context", "context_variables", "run_manager", "db", "state"})
BAGS = ("args", "arguments", "params", "input", "inputs", "tool_input", "toolInput", "tool_args", "payload", "kwargs")
_BAG = rf"\b(?:{'|'.join(BAGS)}|kw)"
_READ = re.compile(
    rf"""(?:(?P<cast>\w+)\()?{_BAG}(?:\[["'](?P<key>\w+)["']\]|\.get\(["'](?P<optional>\w+)["']"""
    rf"""|\??\.(?P<attribute>\w+)\b(?!\())|\{{(?P<unpacked>[^{{}}]+)\}} = {_BAG}\b"""
)
_MONEY = vocabulary("amount price total cost fee balance budget usd dollars eur euros gbp")
_LOWER = ("minimum", "min", "ge", "gte", "gt", "exclusiveMinimum")
_UPPER = ("maximum", "max", "le", "lte", "lt", "exclusiveMaximum")


def from_schema(schema: Value | None, depth: int = 0) -> list[Parameter]:
    for option in options(schema) if depth < 5 else ():
        node = option.node
        if isinstance(node, n.Class):
            return [_declared(param, cls) for param, cls in declared_fields(option)]
        if isinstance(node, n.Seq):
            named = [(text_of(field(member, "name") or member), member) for member in items(option)]
            return [_described(name, details, None) for name, details in named if name]
        if properties := field(option, "properties"):
            required = data_of(field(option, "required")) or []
            return [_described(name, details, name in required) for name, details in entries(properties) if name]
        if isinstance(node, n.Map):
            if scalar(field(option, "type")) == "object":
                return []
            return [_described(name, details, None) for name, details in entries(option) if name]
        if isinstance(node, n.Call | n.Attr):  # z.object({…}).strict(), zodSchema(…), Model.model_json_schema()
            method = node.callee if isinstance(node, n.Call) else node
            inner = from_schema(option.at(method.owner), depth + 1) if isinstance(method, n.Attr) else []
            return inner + from_schema(argument(option, 0), depth + 1)
    return []


def from_signature(function: Value) -> list[Parameter]:
    assert isinstance(function.node, n.Func)
    found = []
    if bag := next((param.name for param in function.node.params if param.name in BAGS), None):
        return _fields_of(function, bag)
    for param in function.node.params:
        if param.name and param.name not in _INJECTED_NAMES and not _injected(param.annotation):
            found.append(_declared(param, function))
    undescribed = [parameter for parameter in found if not parameter.description]
    described = descriptions_in(function.node.doc, [parameter.name for parameter in undescribed])
    for parameter in undescribed:
        parameter.description = described[parameter.name]
    return found


def from_unpacking(function: Value) -> list[Parameter]:
    """The names that a function takes out of its first argument, as `({ when, text }) => …` does."""
    assert isinstance(function.node, n.Func)
    unpacked = takewhile(lambda param: param.position is None, function.node.params[1:])
    return [_declared(param, function) for param in unpacked if "context" not in param.name.lower()]


def _fields_of(function: Value, bag: str) -> list[Parameter]:
    """A function that takes all its arguments as one object."""
    assert isinstance(function.node, n.Func)
    param = next(param for param in function.node.params if param.name == bag)
    declared = from_schema(function.at(param.annotation)) if isinstance(param.annotation, n.Name) else []
    return declared or from_reads(source_text(function)) or ([_declared(param, function)] if bag == "input" else [])


def from_reads(code: str) -> list[Parameter]:
    """What code takes out of its arguments: `args["id"]`, `args.get("note")`, `args.id`, `const { id } = args`."""
    found: dict[str, Parameter] = {}
    for match in _READ.finditer(code):
        unpacked = [part.strip() for part in (match["unpacked"] or "").split(",")]
        for spelled in filter(None, (match["key"], match["optional"], match["attribute"], *unpacked)):
            name = re.split(r"\W", spelled)[0]
            kind = {"parseInt": "int", "parseFloat": "float"}.get(match["cast"], match["cast"])
            required = not match["optional"] and "=" not in spelled
            found.setdefault(name, Parameter(name=name, type=_TYPES.get(kind, ""), required=required))
    return [parameter for parameter in found.values() if parameter.name]


def _injected(annotation: n.Node | None) -> bool:
    if isinstance(annotation, n.Index) and isinstance(annotation.key, n.Seq) and n.last_name(annotation) == "Annotated":
        return any(map(_injected, annotation.key.items))
    return annotation is not None and bool(_INJECTED.search(n.last_name(annotation)))


def _declared(param: n.Param, owner: Value) -> Parameter:
    parameter = Parameter(name=param.name, required=param.default is None)
    if param.annotation:
        _annotate(parameter, owner.at(param.annotation))
    elif isinstance(param.default, n.Const):
        parameter.type = _TYPES.get(type(param.default.value).__name__, "")
    if isinstance(param.default, n.Const):
        parameter.default = param.default.value
    if isinstance(param.default, n.Call) and n.last_name(param.default) in ("Field", "Query"):
        details = owner.at(param.default)
        _constrain(parameter, owner.at(param.default.keywords))
        first = argument(details, 0, "default", "default_factory")
        parameter.required = first is None or type(first.node) is n.Node
        parameter.default = scalar(first)
    return parameter


def _annotate(parameter: Parameter, annotation: Value, depth: int = 0) -> None:
    node, name = annotation.node, n.last_name(annotation.node)
    if depth > 6:
        return
    if name in _TYPES:
        parameter.type = parameter.type or _TYPES[name]
    if isinstance(node, n.Call):
        _constrain(parameter, annotation.at(node.keywords))
    elif isinstance(node, n.Const) and isinstance(node.value, str) and depth:
        parameter.description = node.value
    elif isinstance(node, n.Index) and name == "Literal":
        _set_choices(parameter, [scalar(member) for member in items(annotation.at(node.key))])
    elif isinstance(node, n.Either | n.Index) and name not in _TYPES:
        inner = node.options if isinstance(node, n.Either) else [node.key]
        for part in (part for member in inner for part in (member.items if isinstance(member, n.Seq) else [member])):
            _annotate(parameter, annotation.at(part), depth + 1)
    elif isinstance(node, n.Name) and name not in _TYPES:
        _alias(parameter, annotation, name, depth)


def _alias(parameter: Parameter, annotation: Value, name: str, depth: int) -> None:
    for binding in annotation.frame.scope.module.scope.bindings.get(name, ()):
        if isinstance(binding.node, n.Index):
            _annotate(parameter, annotation.at(binding.node), depth + 1)
    for cls in options(annotation):
        if isinstance(cls.node, n.Class) and any("Enum" in n.last_name(base) for base in cls.node.bases):
            frame = cls.frame.inner(cls.node)
            _set_choices(parameter, [scalar(member) for key in cls.node.bindings for member in bound(frame, key)])
        elif isinstance(cls.node, n.Class):
            parameter.type = "object"


def _described(name: str, details: Value, required: bool | None) -> Parameter:
    """One property: a JSON Schema, a Zod chain, a type, or a type's name."""
    parameter = Parameter(name=name, required=required is not False)
    for option in options(details)[:1]:
        if isinstance(option.node, n.Map) or field(option, "type"):
            kind = data_of(next(reversed(options(field(option, "type"))), None))  # of `a if … else b`, the usual one
            _read_type_words(parameter, str(next(iter(kind), "") if isinstance(kind, list) else kind))
            _constrain(parameter, option)
            optional = (
                field(option, "default") or scalar(field(option, "optional")) or scalar(field(option, "nullable"))
            )
            if required is None:
                parameter.required &= not optional and scalar(field(option, "required")) is not False
        elif isinstance(option.node, n.Call):
            _read_zod_chain(parameter, option)
        elif isinstance(option.node, n.Seq):
            _set_choices(parameter, data_of(option))
        elif said := text_of(option):
            _read_type_words(parameter, said)
            parameter.description = "" if said.rstrip("?") in (*_TYPES, name) else said
        else:
            _annotate(parameter, details)
    return parameter


def _read_type_words(parameter: Parameter, kind: str) -> None:
    """A type in words: `number`, `string?`, `int, the days to add`."""
    parameter.type = _TYPES.get(re.split(r"\s*[?,:(|]| [-–] ", kind)[0], "")
    parameter.required &= not re.search(r"^\w+\?|\boptional\b", kind)


def _read_zod_chain(parameter: Parameter, call: Value, depth: int = 0) -> None:
    """`z.number().int().min(1).describe("…")`, innermost first."""
    if not isinstance(call.node, n.Call) or depth > 12:
        return
    if isinstance(call.node.callee, n.Attr):
        for inner in options(call.at(call.node.callee.owner))[:1]:
            _read_zod_chain(parameter, inner, depth + 1)
    method, first = n.last_name(call.node), argument(call, 0)
    parameter.type = _TYPES.get(method, parameter.type)
    if method == "describe":
        parameter.description = text_of(first)
    elif method in ("optional", "default", "nullish", "Optional"):
        parameter.required = False
        parameter.default = scalar(first) if method == "default" else parameter.default
    elif method == "enum":
        _set_choices(parameter, data_of(first))
    elif parameter.type in ("number", "integer"):
        sign = {"positive": "gt", "nonnegative": "ge"}.get(method)
        _set_bound(parameter, sign or method, 0 if sign else scalar(first))


def _constrain(parameter: Parameter, details: Value) -> None:
    parameter.description = text_of(field(details, "description")) or parameter.description
    _set_choices(parameter, data_of(field(details, "enum", "choices", "options")))
    if (default := scalar(field(details, "default"))) is not None:
        parameter.default = default
    if (given := data_of(field(details, "examples", "example"))) is not None:
        parameter.examples = [value for value in (given if isinstance(given, list) else [given]) if value is not None]
    for key in (*_LOWER, *_UPPER):
        _set_bound(parameter, key, scalar(field(details, key)))


def _set_bound(parameter: Parameter, key: str, number: object) -> None:
    if isinstance(number, bool) or not isinstance(number, int | float):
        return
    step = _smallest_step(parameter) if key in ("gt", "lt") or key.startswith("exclusive") else 0
    if key in _LOWER:
        parameter.minimum = float(number + step)
    elif key in _UPPER:
        parameter.maximum = float(number - step)


def _smallest_step(parameter: Parameter) -> float:
    """A parameter's bounds are inclusive, so an exclusive one is moved by this. Only money stops at hundredths."""
    if parameter.type == "integer":
        return 1
    return 0.01 if _MONEY.intersection(words(parameter.name)) else 0.000001


def _set_choices(parameter: Parameter, choices: Any) -> None:
    if isinstance(choices, list) and (known := [choice for choice in choices if isinstance(choice, str | int | float)]):
        parameter.choices = known
        parameter.type = parameter.type or _TYPES[type(known[0]).__name__]
