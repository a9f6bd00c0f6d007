"""Statements that drop data, given to a database client or a database tool."""

import re

from rook_tui.guard.call import Block
from rook_tui.guard.shell.interpreters import SQL_CLIENTS, language_of
from rook_tui.guard.shell.step import Step

_DROPPED = Block("data", "drops data from a database")
_SQL = (
    r"(?is)^\s*(?:drop\s+(?:table|database|schema|keyspace|owned|user|role|tablespace|materialized)\b|truncate\s"
    r"|alter\s+table\b.*\bdrop\s+(?!constraint|default|not\b|index|foreign|primary)"
    r"|(?:delete\s+from|update\s+\S+\s+set)\b(?!.*\bwhere\s+(?!(?:1\s*=\s*1|true|1)\s*$)))"
)
_MONGO = r"\.(?:drop|dropDatabase|dropAllUsers)\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\})?\s*\)"


def drops(step: Step, root: str) -> Block | None:
    client = language_of(step)
    if client not in SQL_CLIENTS:
        return None
    texts = [re.sub(r"^(?:--[\w-]+=|-[ceQ](?=\w+ ))", "", word) for word in step.args] + [step.code]
    if client.startswith("mongo"):
        return _DROPPED if any(re.search(_MONGO, without_strings(text)) for text in texts) else None
    if client.endswith("-cli"):
        words = {word.lower() for word in (*step.args, *step.code.split())}
        return _DROPPED if words & {"flushall", "flushdb"} or (step.bulk and words & {"del", "unlink"}) else None
    return next(filter(None, map(in_sql, texts)), None)


def in_sql(text: str) -> Block | None:
    bare = re.sub(r"(?s)'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/", lambda found: "''" if found[0][0] == "'" else " ", text)
    # A client's own commands, such as `\c shop` and `GO`, end at the line's end.
    bare = re.sub(r"(?im)^[ \t]*(?:[\\.][a-z].*|go|use \w+)[ \t]*$", ";", bare)
    return _DROPPED if any(re.search(_SQL, statement) for statement in bare.split(";")) else None


def without_strings(code: str) -> str:
    return re.sub(r"""(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", "''", code)
