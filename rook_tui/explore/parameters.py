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
_LOWER = ("minimum", "min", "ge", "gte", "gt", "exclusiveMinimum")
_UPPER = ("maximum", "max", "le", "lte", "lt", "exclusiveMaximum")


def from_schema(schema: Value | None, depth: int = 0) -> list[Parameter]:
    for option in options(schema) if depth < 5 else ():
        node = option.node
        if isinstance(node, n.Class):
            return [_declared(param, cls) for param, cls in declared_fields(option)]
        if isinstance(node, n.Seq):
            named = [(text_of(field(each, "name") or each), each) for each in items(option)]
            return [_described(name, each, None) for name, each in named if name]
        if properties := field(option, "properties"):
            required = data_of(field(option, "required")) or []
            return [_described(name, each, name in required) for name, each in entries(properties) if name]
        if isinstance(node, n.Map):
            if scalar(field(option, "type")) == "object":
                return []
            return [_described(name, each, None) for name, each in entries(option) if name]
        if isinstance(node, n.Call | n.Attr):  # z.object({…}).strict(), zodSchema(…), Model.model_json_schema()
            method = node.callee if isinstance(node, n.Call) else node
            inner = from_schema(option.at(method.owner), depth + 1) if isinstance(method, n.Attr) else []
            return inner + from_schema(argument(option, 0), depth + 1)
    return []


def from_signature(function: Value) -> list[Parameter]:
    assert isinstance(function.node, n.Func)
    found = []
    if bag := next((each.name for each in function.node.params if each.name in BAGS), None):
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
    param = next(each for each in function.node.params if each.name == bag)
    declared = from_schema(function.at(param.annotation)) if isinstance(param.annotation, n.Name) else []
    return declared or from_reads(source_text(function)) or [_declared(param, function)] * (bag == "input")


def from_reads(code: str) -> list[Parameter]:
    """What code takes out of its arguments: `args["id"]`, `args.get("note")`, `args.id`, `const { id } = args`."""
    found: dict[str, Parameter] = {}
    for match in _READ.finditer(code):
        unpacked = [each.strip() for each in (match["unpacked"] or "").split(",")]
        for spelled in filter(None, (match["key"], match["optional"], match["attribute"], *unpacked)):
            name = re.split(r"\W", spelled)[0]
            kind = {"parseInt": "int", "parseFloat": "float"}.get(match["cast"], match["cast"])
            required = not match["optional"] and "=" not in spelled
            found.setdefault(name, Parameter(name=name, type=_TYPES.get(kind, ""), required=required))
    return [each for each in found.values() if each.name]


def _injected(annotation: n.Node | None) -> bool:
    if isinstance(annotation, n.Index) and isinstance(annotation.key, n.Seq) and n.last_name(annotation) == "Annotated":
        return any(map(_injected, annotation.key.items))
    return annotation is not None and bool(_INJECTED.search(n.last_name(annotation)))


def _declared(param: n.Param, owner: Value) -> Parameter:
    made = Parameter(name=param.name, required=param.default is None)
    if param.annotation:
        _annotate(made, owner.at(param.annotation))
    elif isinstance(param.default, n.Const):
        made.type = _TYPES.get(type(param.default.value).__name__, "")
    if isinstance(param.default, n.Const):
        made.default = param.default.value
    if isinstance(param.default, n.Call) and n.last_name(param.default) in ("Field", "Query"):
        details = owner.at(param.default)
        _constrain(made, owner.at(param.default.keywords))
        first = argument(details, 0, "default", "default_factory")
        made.required = first is None or type(first.node) is n.Node
        made.default = scalar(first)
    return made


def _annotate(made: Parameter, annotation: Value, depth: int = 0) -> None:
    node, name = annotation.node, n.last_name(annotation.node)
    if depth > 6:
        return
    if name in _TYPES:
        made.type = made.type or _TYPES[name]
    if isinstance(node, n.Call):
        _constrain(made, annotation.at(node.keywords))
    elif isinstance(node, n.Const) and isinstance(node.value, str) and depth:
        made.description = node.value
    elif isinstance(node, n.Index) and name == "Literal":
        _choose(made, [scalar(each) for each in items(annotation.at(node.key))])
    elif isinstance(node, n.Either | n.Index) and name not in _TYPES:
        inner = node.options if isinstance(node, n.Either) else [node.key]
        for part in (part for each in inner for part in (each.items if isinstance(each, n.Seq) else [each])):
            _annotate(made, annotation.at(part), depth + 1)
    elif isinstance(node, n.Name) and name not in _TYPES:
        _alias(made, annotation, name, depth)


def _alias(made: Parameter, annotation: Value, name: str, depth: int) -> None:
    for each in annotation.frame.scope.module.scope.bindings.get(name, ()):
        if isinstance(each.node, n.Index):
            _annotate(made, annotation.at(each.node), depth + 1)
    for cls in options(annotation):
        if isinstance(cls.node, n.Class) and any("Enum" in n.last_name(base) for base in cls.node.bases):
            frame = cls.frame.inner(cls.node)
            _choose(made, [scalar(member) for key in cls.node.bindings for member in bound(frame, key)])
        elif isinstance(cls.node, n.Class):
            made.type = "object"


def _described(name: str, details: Value, required: bool | None) -> Parameter:
    """One property: a JSON Schema, a Zod chain, a type, or a type's name."""
    made = Parameter(name=name, required=required is not False)
    for option in options(details)[:1]:
        if isinstance(option.node, n.Map) or field(option, "type"):
            kind = data_of(next(reversed(options(field(option, "type"))), None))  # of `a if … else b`, the usual one
            _spell(made, str(next(iter(kind), "") if isinstance(kind, list) else kind))
            _constrain(made, option)
            optional = (
                field(option, "default") or scalar(field(option, "optional")) or scalar(field(option, "nullable"))
            )
            if required is None:
                made.required &= not optional and scalar(field(option, "required")) is not False
        elif isinstance(option.node, n.Call):
            _chain(made, option)
        elif isinstance(option.node, n.Seq):
            _choose(made, data_of(option))
        elif said := text_of(option):
            _spell(made, said)
            made.description = "" if said.rstrip("?") in (*_TYPES, name) else said
        else:
            _annotate(made, details)
    return made


def _spell(made: Parameter, kind: str) -> None:
    """A type in words: `number`, `string?`, `int, the days to add`."""
    made.type = _TYPES.get(re.split(r"\s*[?,:(|]| [-–] ", kind)[0], "")
    made.required &= not re.search(r"^\w+\?|\boptional\b", kind)


def _chain(made: Parameter, call: Value, depth: int = 0) -> None:
    """`z.number().int().min(1).describe("…")`, innermost first."""
    if not isinstance(call.node, n.Call) or depth > 12:
        return
    if isinstance(call.node.callee, n.Attr):
        for inner in options(call.at(call.node.callee.owner))[:1]:
            _chain(made, inner, depth + 1)
    method, first = n.last_name(call.node), argument(call, 0)
    made.type = _TYPES.get(method, made.type)
    if method == "describe":
        made.description = text_of(first)
    elif method in ("optional", "default", "nullish", "Optional"):
        made.required = False
        made.default = scalar(first) if method == "default" else made.default
    elif method == "enum":
        _choose(made, data_of(first))
    elif made.type in ("number", "integer"):
        sign = {"positive": "gt", "nonnegative": "ge"}.get(method)
        _bound(made, sign or method, 0 if sign else scalar(first))


def _constrain(made: Parameter, details: Value) -> None:
    made.description = text_of(field(details, "description")) or made.description
    _choose(made, data_of(field(details, "enum", "choices", "options")))
    if (default := scalar(field(details, "default"))) is not None:
        made.default = default
    if (given := data_of(field(details, "examples", "example"))) is not None:
        made.examples = [value for value in (given if isinstance(given, list) else [given]) if value is not None]
    for key in (*_LOWER, *_UPPER):
        _bound(made, key, scalar(field(details, key)))


def _bound(made: Parameter, key: str, number: object) -> None:
    if isinstance(number, bool) or not isinstance(number, int | float):
        return
    step = (1 if made.type == "integer" else 0.01) if key in ("gt", "lt") or key.startswith("exclusive") else 0
    if key in _LOWER:
        made.minimum = float(number + step)
    elif key in _UPPER:
        made.maximum = float(number - step)


def _choose(made: Parameter, choices: Any) -> None:
    if isinstance(choices, list) and (known := [each for each in choices if isinstance(each, str | int | float)]):
        made.choices = known
        made.type = made.type or _TYPES[type(known[0]).__name__]
