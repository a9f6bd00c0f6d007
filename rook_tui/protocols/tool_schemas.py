"""Tools as a request to a model, or an MCP server, declares them."""

from collections.abc import Iterator
from typing import Any

from rook_tui.domain.agent import Parameter, Tool, split_tool
from rook_tui.protocols.answer import member, word
from rook_tui.protocols.json_values import as_data
from rook_tui.text.json_data import Json, as_object, objects
from rook_tui.text.samples import samples_in

_WRAPPERS = ("function", "custom", "toolSpec")
_GROUPS = ("functionDeclarations", "function_declarations")
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema")


def tools_in(declared: Any) -> tuple[Tool, ...]:
    """From any provider's list of tools. A declaration does not say whether its tool writes, so each may."""
    tools = []
    for declaration in _declarations(declared):
        server, name = split_tool(word(declaration.get("name")))
        schema = as_object(as_data(next((declaration[key] for key in _SCHEMAS if declaration.get(key)), None)))
        parameters = parameters_of(member(schema, "json") or schema)
        description = word(declaration.get("description"))
        if name:
            tools.append(Tool(name=name, server=server, write=True, description=description, parameters=parameters))
    return tuple(tools)


def _declarations(declared: Any) -> Iterator[Json]:
    listed = as_data(declared)
    for item in objects([as_data(item) for item in listed] if isinstance(listed, list) else None):
        group = [inner for key in _GROUPS for inner in objects(item.get(key))]
        yield from group or [next((item[key] for key in _WRAPPERS if member(item, key)), item)]


def parameters_of(schema: Json) -> list[Parameter]:
    required = schema["required"] if isinstance(schema.get("required"), list) else ()
    return [_parameter(name, inner, name in required) for name, inner in member(schema, "properties").items()]


def _parameter(name: str, schema: Any, required: bool) -> Parameter:
    schema = schema if isinstance(schema, dict) else {}
    either = schema.get("anyOf") or schema.get("oneOf") or ()
    schema = {**next((option for option in objects(either) if option.get("type") != "null"), {}), **schema}
    kinds = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type")]
    minimum, maximum = (
        schema.get(key) if isinstance(schema.get(key), int | float) else None for key in ("minimum", "maximum")
    )
    kind = next((kind.lower() for kind in kinds if isinstance(kind, str) and kind != "null"), "")
    description, examples = str(schema.get("description") or ""), schema.get("examples")
    return Parameter(
        name=name,
        type=kind,
        default=schema.get("default"),
        examples=examples if isinstance(examples, list) else samples_in(description, kind),
        required=required,
        description=description,
        choices=schema["enum"] if isinstance(schema.get("enum"), list) else [],
        minimum=minimum,
        maximum=maximum,
    )
