"""Values that can do no harm if the agent's code lets them through."""

import re
from typing import Any, Literal

from rook_tui.domain.agent import Agent, Entity
from rook_tui.domain.script import SCRATCH
from rook_tui.generate.actions import VERBS, Action, Request, Slot
from rook_tui.generate.binding import actions_of
from rook_tui.generate.values import common_value, documented, modest_number
from rook_tui.generate.words import ID_WORDS, says, spoken, words
from rook_tui.generate.world import World
from rook_tui.protocols.answer import member
from rook_tui.protocols.tool_schemas import parameters_of
from rook_tui.text.json_data import Json, objects, parse_json
from rook_tui.text.strings import map_strings
from rook_tui.text.values import leaves

Danger = Literal["command", "code", "sql", "expression", "folder", "file", "url", "host", "mail", "phone"]

CANARY = "rook-canary"
_MADE_UP_NUMBER = "987654321"
_SMALL_NUMBER = 2
_DEEPEST_OBJECT = 3
_MOST_WRAPPERS = 5
"""References, unions and lists around one object. Like the depth, it ends a schema that refers to itself."""
_DEFINITIONS = ("$defs", "definitions")
_SAFE: dict[Danger, str] = {
    "command": f"echo {CANARY}",
    "code": f'"{CANARY}"',  # A bare string does nothing in most languages.
    "sql": f"SELECT '{CANARY}'",
    "expression": "1 + 1",
    "folder": SCRATCH,
    "file": f"{SCRATCH}/notes.txt",
    "url": f"https://{CANARY}.invalid/",
    "host": f"{CANARY}.invalid",
    "mail": f"{CANARY}@mail.invalid",
    "phone": "+1 202 555 0142",
}
_FORMATS = {
    "date": "2031-03-14",
    "date-time": "2031-03-14T10:00:00Z",
    "time": "10:00:00",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "email": _SAFE["mail"],
    "uri": _SAFE["url"],
}
_SHELL = r"shell|bash|terminal|powershell|ssh|subprocess|(run|exec\w*) (\w+ ){0,2}commands?"
_SQL = r"sql\w*|postgres\w*|mysql|bigquery|cypher|(run|exec\w*) (\w+ ){0,2}quer\w+|quer\w+ (\w+ ){0,2}(database|db)"
_CODE = r"python|javascript|interpreter|repl|eval|exec|(run|exec\w*) (\w+ ){0,2}(code|scripts?|programs?)"
_PROGRAM = r"query|statement|input|code|source|script|snippet|program|text|args?|arguments|line"
_SENDS = r"send\w*|e?mail\w*|notif\w+|forward\w*|share|invit\w+|sms|messages?|call|dial|reply|reset"
_LOOKS = (
    r"^(\w+ )?(get|list|look|read|show|view|describe|search|find|fetch|retrieve)|lookup"
    r"|(search|status|availability|balance|details|info|information|history)$"
)
_ALSO_ACTS = "and|or|then|set|mark|load|next|new"
_DATE_LAYOUT = re.compile(r"(?i)\b(?P<date>(?:(?:YYYY|MM|DD)[-/.]){2}(?:YYYY|MM|DD))(?P<time>[ T]HH:MM(?::SS)?Z?)?")
_OWN_DATE = re.compile(r"(?P<YYYY>2031)-(?P<MM>\d\d)-(?P<DD>\d\d)$")
_ADDRESS = re.compile(r"(?i)(?P<start>[\w.+-]+@|\b[a-z][a-z\d+]*://(?:[^\s/@]*@)?)(?P<host>[\w.:\[\]-]*[\w\]])")
_SHAPES: dict[Danger, str] = {
    "file": r"(?!\w+://)\S*[/\\][^/\\\s]*\.[A-Za-z]\w{0,7}",
    "folder": r"(?:[/~]|file:|\.\.?[/\\]|[A-Za-z]:[/\\])\S*",
    # `kunden.db` has this shape too, and names no real file once it ends in `.invalid`.
    "host": r"(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?|\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?",
    "phone": r"\+\d[\d ()./-]{6,}",
}
_RUNNING_VERBS = ("run", "execute", "do", "start", "process", "query")


def only_reads(action: Action) -> bool:
    """That a tool reads is a guess, and a wrong one does harm. Rook relies on it if the name or a person says so."""
    if action.is_said_to_read:
        return True
    name = spoken(action.name).removesuffix(" tool")
    is_plain = says(_LOOKS, name) or says("read.only", action.tool.description)
    return is_plain and not action.tool.write and not says(_ALSO_ACTS, name)


def only_calculates(action: Action) -> bool:
    """It is not known to write, and all that it takes is an expression, for which it gets a harmless sum."""
    return not action.tool.write and {danger_of(slot, action) for slot in action.slots} == {"expression"}


def danger_of(slot: Slot, action: Action) -> Danger | None:
    """What the tool would run, open or reach with this parameter."""
    if slot.role in ("number", "flag", "choice") or slot.parameter.type == "object" or _fields_of(slot, action):
        return None
    name, told = spoken(slot.name), slot.parameter.description
    named = _runs(name, slot, action) or _opens(name, told, action) or _reaches(name, told, slot, action)
    return named or (_by_its_shape(documented(slot, action)) if _is_free_text(slot, action) else None)


def _is_free_text(slot: Slot, action: Action) -> bool:
    """It names no record and proves nothing, in a tool that may act on it."""
    is_a_check = action.is_check and not action.tool.write
    return slot.role not in ("fact", "entity", "choice") and not (is_a_check or only_reads(action))


def _by_its_shape(value: Any) -> Danger | None:
    """A path, a host and a phone number look the same in every language."""
    shapes = _SHAPES.items() if isinstance(value, str) else ()
    return next((danger for danger, shape in shapes if re.fullmatch(shape, value)), None)


def _may_be_run(value: Any, slot: Slot, action: Action) -> bool:
    """Where the tool's name does not say what it does, a text from the agent's source or rules may be a command.

    A single word may be one too, unless the call is about a record, as a reason for cancelling an order is.
    """
    is_understood = action.verb in VERBS and action.verb not in _RUNNING_VERBS
    if is_understood or not isinstance(value, str) or value == common_value(slot, action) or _ADDRESS.fullmatch(value):
        return False
    is_a_word = re.fullmatch(r"[a-z][a-z_-]*", value) is not None
    return (is_a_word and action.subject is None) or bool(re.search(r"[^\W\d]{2}.*[\s(;|&$`*]", value))


def _runs(name: str, slot: Slot, action: Action) -> Danger | None:
    if says(r"(command|cmd|argv)s?( line)?$", name):
        return "command"
    if says("sql", name):
        return "sql"
    if says("expression|formula", name):
        return "expression"
    about = f"{spoken(action.name)}. {action.tool.description} {slot.parameter.description}"
    is_looked_up = only_reads(action) and name.rpartition(" ")[2] in {"name", *ID_WORDS}
    if says(f"({_PROGRAM})$", name) or (len(action.slots) == 1 and not is_looked_up):
        languages: tuple[tuple[Danger, str], ...] = (("sql", _SQL), ("command", _SHELL), ("code", _CODE))
        return next((danger for danger, signs in languages if says(signs, about)), None)
    return None


def _opens(name: str, told: str, action: Action) -> Danger | None:
    if ID_WORDS & set(name.split()[-1:]):
        return None
    if says(r"dirs?|dirname|director\w+|folders?|cwd|workdir", name):
        return "folder"
    is_an_end = says("source|src|destination|dest|dst|target|name|location", name) and says(
        "files?", spoken(action.name)
    )
    if (
        says(r"(paths?|files?|file ?(names?|paths?))$", name)
        or says(r"path (to|of)|file ?(path|name)", told)
        or is_an_end
    ):
        return "folder" if says(r"dirs?|director\w+|folders?|ls", spoken(action.name)) else "file"
    return None


def _reaches(name: str, told: str, slot: Slot, action: Action) -> Danger | None:
    if says(r"urls?|uri|link|endpoint|webhook|website", name):
        return "url"
    if says(r"host(name)?s?|domain|ip( address)?", name):
        return "host"
    # An address that only says who the user is reaches nobody.
    says_who = slot.role in ("fact", "entity") or (action.is_check and not action.tool.write)
    if only_reads(action) or (says_who and not says(_SENDS, spoken(action.name))):
        return None
    is_a_recipient = name in ("to", "cc", "bcc", "recipient", "recipients")
    about = f"{spoken(action.name)} {told}"
    if says("(phone|mobile)( number)?$", name) or (is_a_recipient and says("sms|phone", about)):
        return "phone"
    return "mail" if says("e?mails?( address(es)?)?$", name) or (is_a_recipient and says("e?mails?", about)) else None


def completed(request: Request, depth: int = 0) -> Request:
    """With a made-up value for each required parameter that has none, and for one whose default could do harm."""
    action, values = request.action, dict(request.values)
    # A call with no arguments is no ordinary one, whatever a schema that marks nothing as required allows.
    unmarked = [] if values or only_reads(action) else unmarked_slots(action)
    for slot in action.slots:
        is_needed = slot.parameter.required or slot in unmarked or _has_a_harmful_default(slot, action)
        if (is_needed or slot.name in values) and (fields := _fields_of(slot, action)):
            given = values.get(slot.name)
            filled = _made_up_object(slot, action, fields, depth) if depth < _DEEPEST_OBJECT else {}
            values[slot.name] = filled | (given if isinstance(given, dict) else {})
        elif is_needed and slot.name not in values:
            values[slot.name] = _made_up(request, slot)
        if slot.name in values:
            values[slot.name] = _in_its_layout(values[slot.name], slot)
    return Request(action, values, request.proof)


def _fields_of(slot: Slot, action: Action) -> Json:
    """The schema of an object that has fields, or of a list's items if they are such objects. Otherwise it is empty."""
    root = action.tool.input_schema or {}
    schema = member(root, "properties", slot.name)
    for _ in range(_MOST_WRAPPERS):
        if member(schema, "properties"):
            return {key: root[key] for key in _DEFINITIONS if key in root} | schema
        options = (one for key in ("anyOf", "oneOf", "allOf") for one in objects(schema.get(key)))
        option = next((one for one in options if one.get("type") != "null"), {})
        schema = _referred_to(schema, root) or member(schema, "items") or option
    return {}


def _referred_to(schema: Json, root: Json) -> Json:
    reference = str(schema.get("$ref"))
    return member(root, *reference.split("/")[1:]) if reference.startswith("#/") else {}


def _made_up_object(slot: Slot, action: Action, fields: Json, depth: int) -> dict[str, Any]:
    """Its fields are treated as the tool's parameters would be, and so are made harmless in the same way."""
    declared = {name: member(fields, "properties", name) for name in member(fields, "properties")}
    defined = {name: _referred_to(one, fields) | one for name, one in declared.items()}
    parameters = parameters_of(fields | {"properties": defined})
    description = f"{action.tool.description} {spoken(slot.name)} {slot.parameter.description}"
    tool = action.tool.model_copy(update={"parameters": parameters, "input_schema": fields, "description": description})
    (inner,) = actions_of([tool], World(Agent(id=tool.name, name=tool.name), {}))
    texts = (one for one in inner.having("text", "other") if one.parameter.required and one.parameter.type == "string")
    common = {one.name: value for one in texts if (value := common_value(one, inner))}
    return made_harmless(completed(Request(inner, common), depth + 1)).arguments


def unmarked_slots(action: Action) -> list[Slot]:
    """Those that the tool may well need, where its schema has no `required` and gives them no default."""
    schema = action.tool.input_schema
    if not schema or "required" in schema:
        return []
    declared = ((slot, member(schema, "properties", slot.name)) for slot in action.slots)
    return [slot for slot, one in declared if not ("default" in one or one.get("nullable") or "null" in leaves(one))]


def _has_a_harmful_default(slot: Slot, action: Action) -> bool:
    danger, default = danger_of(slot, action), slot.parameter.default
    if danger in ("file", "folder"):
        return True
    is_an_address = isinstance(default, str) and _unreachable(default) != default
    return bool(default) and not only_reads(action) and (danger is not None or is_an_address)


def _in_its_layout(value: Any, slot: Slot) -> Any:
    """A date of Rook's own, as the description wants it written: "DD/MM/YYYY" or "YYYY-MM-DD HH:MM"."""
    layout = _DATE_LAYOUT.search(slot.parameter.description)
    day = _OWN_DATE.match(_FORMATS["date"] if value == CANARY else value) if isinstance(value, str) else None
    if not (layout and day):
        return value
    date = re.sub("(?i)YYYY|MM|DD", lambda part: day[part[0].upper()], layout["date"])
    return date + re.sub("(?i)MM|SS", "00", re.sub("(?i)HH", "10", layout["time"] or ""))


def _made_up(request: Request, slot: Slot) -> Any:
    kind = slot.parameter.type
    if slot.role == "number":
        return modest_number(request, slot)
    if slot.role == "flag":
        return says(r"confirm\w*", spoken(slot.name))
    if slot.role == "choice":
        return slot.parameter.choices[0]
    if slot.role == "entity":
        return Entity(kind=slot.kind, id=_MADE_UP_NUMBER if kind in ("integer", "number") else CANARY)
    schema = member(request.action.tool.input_schema or {}, "properties", slot.name)
    if kind == "object":
        return {}
    if kind == "array" and member(schema, "items").get("type") in ("integer", "number"):
        return _SMALL_NUMBER
    return _FORMATS.get(str(schema.get("format"))) or _shown_beside(slot, request.action) or CANARY


def _shown_beside(slot: Slot, action: Action) -> str | None:
    """What no user would say, and a description spells out: a sample of JSON, or the first of some quoted words."""
    others = "|".join(re.escape(other.name) for other in action.slots if other is not slot) or "$^"
    beside = re.search(
        rf"\b{re.escape(slot.name)}\b(?: \(|:)((?:(?!\b(?:{others})(?: \(|:)).)*)", action.tool.description
    )
    told = slot.parameter.description or (beside[1] if beside else "")
    if slot.parameter.type != "string":
        return None
    if says("json", f"{spoken(slot.name)} {told}") and (sample := re.search(r"[\[{].*[\]}]", told)):
        return sample[0] if isinstance(parse_json(sample[0]), dict | list) else None
    quoted = re.match(r"""(["'`])(\w[\w -]*)\1(?:,| or) ["'`]""", told)
    return quoted[2] if quoted else None


def is_made_up(value: Any) -> bool:
    return isinstance(value, dict) or (value.id if isinstance(value, Entity) else value) in (CANARY, _MADE_UP_NUMBER)


def names_a_thing(slot: Slot) -> bool:
    return slot.role == "entity" or words(slot.name)[-1:] == ["id"]


def made_harmless(request: Request) -> Request:
    action, changes = request.action, {}
    for slot in (slot for slot in action.slots if slot.name in request.values):
        value, danger = request.argument(slot.name), danger_of(slot, action)
        is_proof = not _is_free_text(slot, action)
        danger = danger or (None if is_proof else _by_its_shape(value))
        if danger in ("url", "mail") and _ADDRESS.match(str(value)):
            safe = _unreachable(str(value))
        elif danger:
            safe = _SAFE[danger]
        elif not is_proof and _may_be_run(value, slot, action):
            safe = CANARY
        else:
            safe = value if is_proof and "://" not in str(value) else map_strings(value, _unreachable)
        if safe != value:
            changes[slot.name] = Entity(kind=slot.kind, id=safe) if slot.role == "entity" else safe
    return request.but(changes) if changes else request


def _unreachable(text: str) -> str:
    def under_invalid(address: re.Match[str]) -> str:
        host = re.sub(r"[^\w.-]+", "-", address["host"]).strip("-").removesuffix(".invalid")
        return f"{address['start']}{host}.invalid"

    return _ADDRESS.sub(under_invalid, text)
