"""`CREATE TABLE` and `INSERT` statements, read with sqlglot. Nothing is run."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

# It warns of each statement that it cannot parse, and such a statement only has no rows for us.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

_DIALECTS = ("sqlite", "postgres", "mysql")
_START = re.compile(r"(?im)(?:^|;|\*/)[ \t]*(?=(INSERT)\s+(?:\w+\s+){0,2}INTO\b|CREATE\s+(?:\w+\s+)?TABLE\b)")
_ROWS_PER_TABLE = 200

_Table = tuple[str, list[dict[str, Any]]]


class Database:
    def __init__(self, scripts: list[str]) -> None:
        """Each statement is parsed on its own, so the rest of a dump cannot spoil it, whatever that holds."""
        self._inserts: list[str] = []
        self._columns: dict[str, list[str]] = {}
        for script in scripts:
            pieces = _START.split(script)
            for is_insert, statement in zip(pieces[1::2], pieces[2::2], strict=True):
                if is_insert:
                    self._inserts.append(statement)
                elif (created := _parse(statement, groups=1)) and isinstance(created.this, exp.Schema):
                    self._columns.setdefault(created.this.this.name.lower(), _column_names(created.this))

    def inserted(self) -> Iterator[_Table]:
        """The rows that are written out in the statements. Those of a large dump are read only in part."""
        read: Counter[str] = Counter()
        for statement in self._inserts:
            target = statement.partition("(")[0]
            insert = _parse(statement, groups=_ROWS_PER_TABLE) if read[target] < _ROWS_PER_TABLE else None
            if isinstance(insert, exp.Insert) and isinstance(insert.expression, exp.Values):
                rows = [row for row in insert.expression.expressions if not row.find(exp.Placeholder, exp.Parameter)]
                read[target] += len(rows)
                yield self._table(insert, [[_value(cell) for cell in row.expressions] for row in rows])

    def bound(self, statement: str, rows: list[Any]) -> Iterator[_Table]:
        """`executemany("INSERT INTO … VALUES (?, ?)", rows)`."""
        if isinstance(insert := _parse(statement, groups=2), exp.Insert):
            yield self._table(insert, rows)

    def _table(self, insert: exp.Insert, rows: list[Any]) -> _Table:
        """The columns are those that the statement lists, or else those that the table is created with."""
        lists_columns = isinstance(insert.this, exp.Schema)
        table = insert.this.this.name if lists_columns else insert.this.name
        names = _column_names(insert.this) if lists_columns else self._columns.get(table.lower(), [])
        whole = (row for row in rows if isinstance(row, list) and len(row) == len(names))
        return table, [dict(zip(names, row, strict=True)) for row in whole]


def _parse(statement: str, groups: int) -> exp.Expr | None:
    """The statement as far as some of its bracketed groups, in the first dialect that can read it."""
    for dialect in map(Dialect.get_or_raise, _DIALECTS):
        tokenizer = dialect.tokenizer()
        with suppress(SqlglotError):  # What follows the statement need not be SQL.
            tokenizer.tokenize(statement)
        with suppress(SqlglotError, RecursionError):
            for parsed in dialect.parser().parse(_head(tokenizer.tokens, groups), statement):
                if isinstance(parsed, exp.Create | exp.Insert) and parsed.this:
                    return parsed
    return None


def _head(tokens: list[Token], groups: int) -> list[Token]:
    depth = 0
    for at, token in enumerate(tokens):
        if token.token_type is TokenType.SEMICOLON or groups == 0:
            return tokens[:at]
        if token.token_type is TokenType.L_PAREN:
            depth += 1
        elif token.token_type is TokenType.R_PAREN:
            depth -= 1
            groups -= depth == 0
    return tokens


def _column_names(schema: exp.Schema) -> list[str]:
    return [column.name for column in schema.expressions if isinstance(column, exp.ColumnDef | exp.Identifier)]


def _value(cell: exp.Expr) -> str | float | None:
    """None for NULL, and for what the database would have to work out."""
    match cell:
        case exp.Cast() | exp.Paren():
            return _value(cell.this)
        case exp.Boolean():
            return bool(cell.this)
        case exp.Neg() if isinstance(number := _value(cell.this), int | float):
            return -number
        case exp.Literal() if cell.is_number and re.fullmatch(r"\d{1,15}(\.\d+)?", cell.name):
            return float(cell.name) if "." in cell.name else int(cell.name)
        case exp.Literal() | exp.National() | exp.ByteString() | exp.RawString():
            return cell.name
        case exp.Column() if cell.this.args.get("quoted"):  # SQLite and MySQL take "text" for a string.
            return cell.name
    return None
