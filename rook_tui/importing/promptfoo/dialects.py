"""JavaScript's regular expressions and Ajv's schemas, respelled so that they mean the same to Rook."""

import re
from typing import Any

from rook_tui.importing.cases import NoCounterpartError
from rook_tui.text.json_data import Json

_PIECE = re.compile(
    r"\\k<|\\c[A-Za-z]|\\[pPu]\{|\\.|\[\^?\]|\[(?:\\.|[^\]\\])*\]|\{,\d+\}|\(\?(?:[a-z]+\)|[P>#])|[*+?]\+|[$^.]",
    re.DOTALL,
)
_NOT_JAVASCRIPT = re.compile(r"\\[AZzhRKGQae]|\(\?.+|[*+?]\+")
_NEEDS_THE_U_FLAG = re.compile(r"\\[pPu]\{")
_HALF_A_CHARACTER = re.compile(r"(?i)\\ud[89a-f]|\[[^]]*[\U00010000-\U0010ffff]|[\U00010000-\U0010ffff][*+?{]")
_LINE_ENDS = r"\r\n\u2028\u2029"
# In JavaScript these know only ASCII.
_IN_A_CLASS = {r"\d": "0-9", r"\w": "A-Za-z0-9_", r"\D": r"\D\x80-\U0010ffff", r"\W": r"\W\x80-\U0010ffff", "[": r"\["}
_PIECES = {
    r"\d": "[0-9]",
    r"\D": "[^0-9]",
    r"\w": "[A-Za-z0-9_]",
    r"\W": "[^A-Za-z0-9_]",
    r"\b": r"(?a:\b)",
    r"\B": r"(?a:\B)",
    r"\k<": r"\g<",
    "[^]": r"[\s\S]",
    "[]": "(?!)",
    "$": r"\Z",
    ".": f"[^{_LINE_ENDS}]",
}
_BY_FLAG = {"m": {"^": f"(?<![^{_LINE_ENDS}])", "$": f"(?![^{_LINE_ENDS}])"}, "s": {".": r"[\s\S]"}}

_MAPS_OF_SCHEMAS = ("properties", "patternProperties", "definitions", "$defs", "dependencies")
_SCHEMAS = (
    "items additionalItems contains additionalProperties propertyNames allOf anyOf oneOf not if then else".split()
)
_OTHER_KEYWORDS = (
    "$schema $id $ref $comment title description default examples deprecated readOnly writeOnly contentMediaType "
    "contentEncoding type nullable enum const format pattern minLength maxLength minimum maximum exclusiveMinimum "
    "exclusiveMaximum multipleOf minItems maxItems uniqueItems required minProperties maxProperties "
    "property_ordering propertyOrdering"
).split()
_ATOM, _LABEL = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+", r"[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?"
_EMAIL = rf"^{_ATOM}(?:\.{_ATOM})*@{_LABEL}(?:\.{_LABEL})+\Z"


def from_javascript(pattern: str, flags: str = "") -> str:
    pieces = _PIECES | {old: new for flag in flags for old, new in _BY_FLAG.get(flag, {}).items()}

    def respelled(found: re.Match[str]) -> str:
        piece = found[0]
        if _NOT_JAVASCRIPT.fullmatch(piece) or ("u" not in flags and _NEEDS_THE_U_FLAG.search(piece)):
            raise NoCounterpartError(f"promptfoo reads its pattern as JavaScript, where `{piece}` does not work")
        if len(piece) == 3 and piece.startswith(r"\c"):
            return rf"\x{ord(piece[2]) % 32:02x}"
        if piece[0] == "[" and piece not in pieces:
            return "[" + re.sub(r"\\.|\[|(?<=\\[dw])-|-(?=\\[dw])", _in_a_class, piece[1:])
        return pieces.get(piece, "\\" + piece if piece[0] == "{" else piece)

    if "u" not in flags and _HALF_A_CHARACTER.search(pattern):
        raise NoCounterpartError("to JavaScript an emoji is two characters, and its pattern depends on that")
    if "y" in flags or "v" in flags:
        raise NoCounterpartError("Rook has nothing like the flags of its pattern")
    return ("(?i)" if "i" in flags else "") + _PIECE.sub(respelled, pattern).replace("\n", r"\n")


def _in_a_class(found: re.Match[str]) -> str:
    return r"\-" if found[0] == "-" else _IN_A_CLASS.get(found[0], found[0])


def from_ajv(schema: Any) -> Any:
    if isinstance(schema, list):
        return list(map(from_ajv, schema))
    if not isinstance(schema, dict):
        return schema
    respelled: Json = {}
    for key, value in schema.items():
        if key in _MAPS_OF_SCHEMAS and isinstance(value, dict):
            respelled[key] = {name: from_ajv(inner) for name, inner in value.items()}
        elif key in _SCHEMAS or key in _OTHER_KEYWORDS:
            respelled[key] = from_ajv(value) if key in _SCHEMAS else value
        else:
            raise NoCounterpartError(f"its schema has the unknown keyword `{key}`, for which promptfoo refuses it")
    if schema.get("format") in ("int32", "int64"):  # jsonschema has formats only for texts.
        raise NoCounterpartError(f"Rook cannot check its schema's format `{schema['format']}`")
    if isinstance(pattern := schema.get("pattern"), str):
        respelled["pattern"] = from_javascript(pattern, "u")
    elif schema.get("format") == "email":  # To jsonschema, any text with an @ is an address.
        respelled["pattern"] = _EMAIL
    if respelled.pop("nullable", None) and (types := schema.get("type")):
        respelled["type"] = list(dict.fromkeys([*(types if isinstance(types, list) else [types]), "null"]))
    return respelled
