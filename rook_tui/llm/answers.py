"""The shape that a model must answer in, and reading its answer strictly."""

import json
import re
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from rook_tui.llm.errors import UnusableError
from rook_tui.text.strings import map_strings, storable


class Shape(BaseModel):
    """Part of an answer. A field's docstring tells the model what belongs in it."""

    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)


Explanation = Annotated[str, Field(validation_alias=AliasChoices("explanation", "reasoning"))]
"""A field that is named `reasoning` can draw a refusal, but a model that is not held to the schema may write it."""
S = TypeVar("S", bound=Shape)

_FENCED = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL)
_STOPS = {
    "refusal": "it refused",
    "max_tokens": "it was cut off",
    "model_context_window_exceeded": "the prompt is too long for it",
    "schema_enforcement_failed": "it is not in the form that was asked for",
}


def schema_of(shape: type[Shape]) -> dict[str, Any]:
    """The subset of JSON Schema that structured output takes. Every field is required: optional ones are rationed."""
    whole = shape.model_json_schema()

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(whole["$defs"][node["$ref"].rsplit("/", 1)[1]])
        kept: dict[str, Any] = {name: node[name] for name in ("type", "enum", "description") if name in node}
        if "items" in node:
            kept["items"] = strict(node["items"])
        if "properties" in node:
            fields = {name: strict(field) for name, field in node["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        return kept

    return strict(whole)


def sketch(schema: dict[str, Any]) -> str:
    """The schema as an example, for servers that do not enforce one."""
    if "properties" in schema:
        return "{" + ", ".join(f'"{name}": {sketch(field)}' for name, field in schema["properties"].items()) + "}"
    if "items" in schema:
        return f"[{sketch({'description': schema.get('description'), **schema['items']})}, ...]"
    kind = " | ".join(map(json.dumps, schema["enum"])) if "enum" in schema else schema["type"]
    return f"<{kind}: {schema['description']}>" if schema.get("description") else f"<{kind}>"


def text_of(reply: dict[str, Any]) -> str:
    return "".join(str(block["text"]) for block in reply["content"] if block["type"] == "text")


def parse(shape: type[S], reply: dict[str, Any]) -> S:
    """The whole text must be the object. JSON inside prose is not looked for: it may be the agent's, quoted."""
    if (stop := reply["stop_reason"]) not in ("end_turn", "stop_sequence"):
        why = f" ({reply['why']})" if "why" in reply else ""
        raise UnusableError(_STOPS.get(stop, "it did not finish") + why)
    text = text_of(reply).strip()
    fenced = _FENCED.fullmatch(text)
    try:
        return shape.model_validate(map_strings(json.loads(fenced[1] if fenced else text, strict=False), storable))
    except ValidationError as error:
        raise UnusableError("it is not in the form that was asked for") from error
    except (ValueError, RecursionError) as error:
        raise UnusableError("it is not JSON") from error
