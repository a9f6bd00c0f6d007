"""The list or table under a claim, which gives the particulars of what was done."""

import re

from rook_tui.judge.claims.details import Details, details_in
from rook_tui.judge.claims.statements import Statement, lower_case, statements
from rook_tui.text.words import stem, stems

_ROWS = r"(?P<rows>(?:\s*(?:(?:[-*•]|\d+[.)])\s|\|)[^\n]*\n?)+)"
_DIRECTLY_BELOW = re.compile(rf"[^\w\n]*\n{_ROWS}")
_UNDER_A_HEADING = re.compile(rf"[^\n]*\n(?:\s*[^\s|•-][^\n]*:\**[^\S\n]*\n)??{_ROWS}")


def list_below(statement: Statement, message: str) -> tuple[str, Details]:
    """The rows under the statement, and those of their details that are plainly the statement's own.

    A row that is itself a statement is left out, because it is judged against its own write.
    """
    rest = message.partition(statement.text)[2]
    found = _DIRECTLY_BELOW.match(rest) or _UNDER_A_HEADING.match(rest)
    if not found:
        return "", Details([], [])
    rows = [row for row in found["rows"].splitlines() if not any(statements(row))]
    text = "\n".join(rows)
    if found.re is not _DIRECTLY_BELOW:
        return text, Details([], [])
    ids = details_in(text).ids if statement.text.rstrip("* ").endswith(":") else []
    moved = [row for row in rows if statement.kind == "claim" and _gives_the_amount(row, statement)]
    return text, Details([detail._replace(listed=True) for detail in ids], details_in("\n".join(moved)).amounts)


def _gives_the_amount(row: str, statement: Statement) -> bool:
    """As "Amount: $5" does, and "Balance: $90" does not."""
    label = stems(re.split(r"[:$€£¥₹]", lower_case(row))[0])
    return bool(label) and label <= {stem("amount"), statement.verb}
