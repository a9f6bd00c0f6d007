"""The records in an agent's code and data files, which a request can name."""

import re
from collections.abc import Container, Iterator
from itertools import islice
from math import isfinite
from posixpath import basename, splitext
from typing import Any

from rook_tui.domain.agent import Entity
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.data import parse_fixture
from rook_tui.explore.code.literals import data_of
from rook_tui.explore.code.program import Program, value_in
from rook_tui.explore.credentials import CREDENTIAL_FIELD
from rook_tui.explore.knowledge.evaluations import is_evaluation
from rook_tui.explore.knowledge.sql import seeded_tables
from rook_tui.explore.tree import CODE, DATA, GARBLED, SHEETS, Tree, within
from rook_tui.text.words import singular, vocabulary, words

_FILLER = vocabulary("""
    seed seeds seeded initial init default sample mock fake demo test example fixture fixtures data db database store
    table by id list map records rows all known fresh new past make create build load get reset state dict base start
    the
""")
_NOT_RECORDS = vocabulary("""
    tool schema parameter property function message route config setting option model prompt header agent template
    handler server dependency script param task node edge color style theme pattern intent reply wording phrase fault
    metadata env provider column field case eval question mcp input output argument arg response usage cost
    migration
""")
_ANY_KIND = ("record", "entity", "object", "entry", "thing")
_COPIES = vocabulary("freeze dict map deepcopy structuredClone")
_DEFINES = vocabulary("parameters input_schema inputSchema properties backstory expected_output primary_key primaryKey")
_ID_KEYS = ("id", "sku", "code", "number", "ref", "reference", "key", "uuid", "isbn", "slug", "symbol", "username")
_DATA_FOLDER = re.compile(r"(?i)(^|/)(data|db|fixtures?|seeds?|mocks?|mock_data)(/|\.)")
_CODE = re.compile(r"[A-Za-z]{1,6}[-_]?\d[\w -]{0,20}|[A-Z]{6}")
_MIXED = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Z\d]{2,20}")
_PER_KIND = 50
_ROWS = 2000
_FILES = 40


def data_files(tree: Tree, home: str, code: list[str], own_files: Container[str]) -> list[str]:
    """Data beside the agent that its code names, or that lies in a folder for fixtures."""
    text = "\n".join(map(tree.text, code))
    data = (name for name in (*tree.stamps, *tree.unread) if name.endswith(DATA + SHEETS))
    near = (name for name in data if within(name, home) and "/." not in f"/{name}")
    used = (name for name in near if basename(name) in text or _DATA_FOLDER.search(name.removeprefix(home)))
    wanted = [name for name in used if not basename(name).startswith(("package", "tsconfig", "pyproject"))]
    own = {basename(name) for name in wanted if name in own_files}
    # A file in another agent's folder counts only if this agent's code can mean no other.
    wanted = [name for name in wanted if name in own_files or (basename(name) in text and basename(name) not in own)]
    wanted = [name for name in wanted if not is_evaluation(name.removeprefix(home)) or basename(name) in text]
    for name in [name for name in wanted if name in tree.unread][:_FILES]:
        tree.skip(name, tree.unread[name])
    readable = [name for name in wanted if name in tree]
    if over := readable[_FILES:]:
        tree.skip(over[0], f"only the first {_FILES} of an agent's {len(readable):,} data files are read")
    return readable[:_FILES]


def entities_in(program: Program, files: list[str], topics: set[str]) -> list[Entity]:
    """Records with mere words for ids count only if their kind is among the agent's `topics`."""
    found: dict[str, dict[str, Entity]] = {}
    mentions: set[tuple[str, str]] = set()
    for file in (name for name in files if not name.endswith((".tsx", ".jsx"))):
        for name, data, line in _tables(program, file):
            for table, key, record in _records(name, data, 0):
                kind = _own_kind(table, key, record, topics)
                of_kind = found.setdefault(kind, {})
                if kind == table and (kind, key) in mentions:  # A product's own row outranks a cart's line for it.
                    mentions.remove((kind, key))
                    del of_kind[key]
                telling = re.search(r"[\d@]", key) or kind.rpartition("_")[2] in topics
                if telling and GARBLED not in key and key not in of_kind and len(of_kind) < _PER_KIND:
                    source = program.tree.locate(file, line, key)
                    of_kind[key] = Entity(kind=kind, id=key, fields=_flat(record), source=source)
                    if kind != table:
                        mentions.add((kind, key))
    distinct: dict[str, Entity] = {}  # an index of a table is no second table
    for entity in (entity for of_kind in found.values() for entity in of_kind.values()):
        distinct.setdefault(repr((entity.id, entity.fields)), entity)
    return list(distinct.values())


def _own_kind(table: str, key: str, record: dict[str, Any], topics: set[str]) -> str:
    """What a record says that it is, where its table holds several kinds or is named for something else."""
    for name, value in record.items():
        *subject, ending = words(str(name)) or [""]
        if subject and type(value) in (str, int) and str(value) == key and subject[-1] in topics:
            if subject[-1] in table.split("_"):
                return table
            if ending == "id" or (ending in _ID_KEYS and table.rpartition("_")[2] not in topics):
                return "_".join(subject)
    said = "_".join(words(str(record.get("kind") or record.get("type") or "")))
    return singular(said) if table in _ANY_KIND and said else table


def _are_tables(names: list[str]) -> bool:
    """Tables are named in the plural, and with no number."""
    last_words = [words(name)[-1] for name in names if re.fullmatch(r"[a-z_.]*[a-z]", name)]
    return len(last_words) == len(names) and sum(singular(word) != word for word in last_words) * 2 > len(names)


def _tables(program: Program, file: str) -> Iterator[tuple[str, Any, int]]:
    is_sql = file.lower().endswith(".sql")
    if is_sql:
        program.tree.skip_garbled(file)
    if is_sql or file.endswith(CODE):
        yield from ((table, rows, 1) for table, rows in seeded_tables(program, file))
    if not file.endswith(CODE):
        if not is_sql:
            yield splitext(basename(file))[0], parse_fixture(program.tree, file), 1
        return
    module = program.module(file)
    held = [
        (name, binding.node, scope)
        for scope in module.scopes
        for name in scope.bindings
        for binding in scope.bindings[name]
    ]
    held += [(scope.name, node, scope) for scope in module.scopes for node in getattr(scope, "returns", ())]
    for write in (write for writes in module.writes.values() for write in writes if isinstance(write.key, n.Const)):
        held.append((str(getattr(write.key, "value", "")), write.value, write.scope))
    for name, node, scope in held:
        if _constants(node) > 1 and not _is_other(name):
            with program.search.briefly():
                data = data_of(value_in(program, scope, node))
            yield name, data, node.line
    for name, bindings in module.scope.bindings.items():
        if _is_computed(module, name) and not _is_other(name):
            yield name, data_of(value_in(program, module.scope, n.Name(name))), bindings[-1].line


def _is_computed(module: n.Module, name: str) -> bool:
    """A table that a comprehension or a loop fills as the module loads."""
    node = module.scope.bindings[name][-1].node
    filled = any(write.scope is module.scope for write in module.writes.get(name, ()))
    return filled or (isinstance(node, n.Call) and n.last_name(node) in ("dict", "map", "fromEntries"))


def _constants(node: n.Node, depth: int = 0) -> int:
    """How many constants a literal holds, less one for each thing in it that is computed."""
    match node:
        case n.Const():
            return 1
        case n.Map() if depth < 6:
            return sum(_constants(item, depth + 1) for _, item in node.entries)
        case n.Seq() if depth < 6:
            return sum(_constants(item, depth + 1) for item in node.items)
        case n.Call() if depth < 6 and (n.last_name(node) in _COPIES or _may_build(node, depth)):
            parts = (*node.args, node.keywords, getattr(node.callee, "owner", n.Seq([])))
            return sum(max(_constants(part, depth + 1), 0) for part in parts)
        case n.Attr(owner=n.Name(id=owner)) if owner.istitle() or node.name.isupper():  # an enum's member
            return 0
    return -1 if isinstance(node, n.Name | n.Attr | n.Index) else 0


def _may_build(call: n.Call, depth: int) -> bool:
    """A class, or within a table a helper."""
    return n.last_name(call)[:1].isupper() or (depth > 0 and isinstance(call.callee, n.Name))


def _records(name: str, data: Any, depth: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    parts = [word for word in words(name) if word not in _FILLER]
    kind = "_".join([*parts[:-1], singular(parts[-1])]) if parts else ""
    if depth > 3 or _is_other(name):
        return
    if isinstance(data, list):
        records = (row for row in data[:_ROWS] if isinstance(row, dict) and not _is_definition(row))
        rows = [
            (kind or _kind_of(key), str(record[key]), record) for record in records if (key := _id_key(record, kind))
        ]
        numbered = [row for row in rows if re.search(r"\d", row[1])]
        if not _are_tables([key for _, key, _ in rows]):
            yield from numbered if len(numbered) * 2 > len(rows) else rows  # a row of totals is no record
        yield from (inner for _, _, record in rows for inner in _owned(record, depth))
    elif isinstance(data, dict) and _is_table(data, kind):
        entries = list(islice(data.items(), _ROWS))
        if grouped := [(key, row) for key, value in entries for row in _group(name, kind, value, depth)]:
            yield from ((inner, row_id, row | {"filed_under": key}) for key, (inner, row_id, row) in grouped)
            return
        for key, record in entries:
            fields = record if isinstance(record, dict) else {"value": record}
            yield kind or _kind_of(_id_key(fields, "") or ""), str(key), fields
            yield from _owned(fields, depth)
    elif isinstance(data, dict):
        for key, inner in data.items():
            yield from _records(str(key), inner, depth + 1)


def _group(name: str, kind: str, value: Any, depth: int) -> list[tuple[str, str, dict[str, Any]]]:
    """The table's own records, where it lists several under one key. That key is their owner's id."""
    first = next(iter(value), None) if isinstance(value, list) else None
    id_words = words(_id_key(first, kind) or "") if isinstance(first, dict) else []
    is_own = id_words == ["id"] or kind.rpartition("_")[2] in id_words
    return list(_records(name, value, depth + 1)) if is_own else []


def _owned(record: dict[str, Any], depth: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The records within one, such as a customer's orders, if they have codes for ids."""
    for key, inner in record.items():
        found = _records(str(key), inner, depth + 1) if isinstance(inner, list | dict) else ()
        yield from (inner_record for inner_record in found if _CODE.fullmatch(inner_record[1]))


def _is_other(name: str) -> bool:
    parts = [singular(word) for word in words(name) if word not in _FILLER]
    return bool(parts) and (parts[-1] in _NOT_RECORDS or "tool" in parts)


def _kind_of(key: str) -> str:
    return "_".join(words(key)[:-1]) or "record"


def _is_table(data: dict[str, Any], kind: str) -> bool:
    """Records filed under their ids, and not sections filed under their names."""
    coded = all(re.search(r"[\d@]", str(key)) and len(str(key)) < 60 for key in data)
    records = [value for value in data.values() if isinstance(value, dict)]
    if len(records) < len(data) or not data:
        return coded and bool(kind) and len(data) > 1 and all(re.search(r"\d{3}|\D\d", str(key)) for key in data)
    plain = all(any(isinstance(item, str | int | float) for item in record.values()) for record in records)
    alike = bool(set(records[0]).intersection(*records[1:]) if len(records) > 1 else _id_key(records[0], kind))
    is_named = bool(kind) and not _are_tables(list(map(str, data)))
    return plain and not any(map(_is_definition, records)) and (coded or (alike and is_named))


def _is_definition(record: dict[str, Any]) -> bool:
    """Of a tool, an agent, a task or a table."""
    return not _DEFINES.isdisjoint(record) or isinstance(record.get("columns"), list | dict)


def _id_key(record: dict[str, Any], kind: str) -> str | None:
    keys = {"_".join(words(str(key))): key for key, item in record.items() if type(item) in (str, int) and item != ""}
    own = (*(f"{kind.rpartition('_')[2]}_{ending}" for ending in (*_ID_KEYS, "no")), kind)
    coded = [key for key in list(keys)[:1] if _CODE.fullmatch(text := str(record[keys[key]])) or _MIXED.fullmatch(text)]
    others = (key for key in keys if key.endswith(("_id", "_number", "_code", "_no", "_ref")))
    named = ("name", "email") if kind and len(keys) > 2 else ()
    return next((keys[name] for name in ("id", *own, *coded, *_ID_KEYS, *others, *named) if name in keys), None)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Scalars and lists of them; those of an inner mapping as `outer.inner`."""
    fields: dict[str, Any] = {}
    for key, item in list(record.items())[:60]:
        if isinstance(item, str) and (CREDENTIAL_FIELD.search(str(key)) or GARBLED in item):
            continue
        if item == "NaN" or (isinstance(item, float) and not isfinite(item)):  # How pandas writes a missing value.
            continue
        if isinstance(item, dict) and not prefix:
            fields |= _flat(item, f"{key}.")
        elif isinstance(item, str | int | float):
            fields[f"{prefix}{key}"] = item[:500] if isinstance(item, str) else item
        elif isinstance(item, list) and all(isinstance(member, str | int | float) for member in item):
            fields[f"{prefix}{key}"] = item[:20]
    return fields
