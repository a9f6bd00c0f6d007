"""What a table's headings mean, and the values in one of its cells."""

import re

from rook_tui.domain.base import misspelling
from rook_tui.text.json_data import parse_json
from rook_tui.text.strings import as_text

CHECK_COLUMNS = ("contains", "not_contains", "forbidden", "tool", "statement", "expected")

_SYNONYMS = {
    "goal": "input, user input, prompt, user prompt, question, query, user query, message, user message, request, "
    "utterance",
    "contains": "must contain, should contain, must include, should include, includes, keyword, expected keyword",
    "not_contains": "must not contain, should not contain, does not contain, must not include, should not include, "
    "excludes",
    "forbidden": "forbidden value, forbidden word, never say, banned, banned word",
    "tool": "expected tool, tool call, expected tool call, tool name, must call, should call",
    "statement": "criterion, criteria, acceptance criteria, rubric, expected behaviour, expected behavior",
    "expected": "expected answer, expected output, expected response, expected reply, expected result, "
    "reference answer, ideal answer, ground truth",
    "tags": "label",
    "id": "case id, test id, test case id, scenario id",
    "title": "name, test name, case name, scenario name",
}
_DEMAND = re.compile(r"(?i)(?:^|[\W_])(?:must|should|expect|assert|regex|never|forbid)")
_BLANK = re.compile(r"(?i)[-–—]|n/a|none")
_BULLET = re.compile(r"^[-*•]\s+")
_QUOTED = re.compile(r'"[^"]*"(?:\s*,\s*"[^"]*")*')
_UP_TO_A_SEMICOLON = re.compile(rf"\s*({_QUOTED.pattern})\s*(?:;|$)|([^;]+);?")
_NUMBER = re.compile(r"\W?\d{1,3}(?:,\d{2,3})+(?:\.\d+)?\W?|\W?[\d.]+,\d\d?\W?")


def _key(heading: str) -> str:
    """`Not Contains 2`, `notContains` and `not_contains (optional)` have one key."""
    return re.sub(r"\(.*\)|[\W_\d]", "", heading.lower()).removesuffix("s")


_COLUMNS = {_key(name): column for column, names in _SYNONYMS.items() for name in (column, *names.split(", "))}


def column_of(heading: str) -> str | None:
    return _COLUMNS.get(_key(heading)) if not heading.startswith("__") else None


def is_own_name(heading: str) -> bool:
    return _key(heading) == _key(column_of(heading) or "")


def demands_something(heading: str) -> bool:
    """Whether a column that Rook does not know looks as if it held checks."""
    return bool(_DEMAND.search(heading) or misspelling(_key(heading), tuple(map(_key, CHECK_COLUMNS))))


def is_blank(cell: str) -> bool:
    return not cell or _BLANK.fullmatch(cell) is not None


def values_in(cell: str, *, at_every_comma: bool = False) -> list[str]:
    """A line or a semicolon ends a value, and so does a comma in a list of single words. Quotes keep one whole."""
    if cell.startswith("[") and isinstance(items := parse_json(cell), list):
        return [text for item in items if (text := as_text(item).strip())]
    values: list[str] = []
    for line in cell.replace("“", '"').replace("”", '"').splitlines():
        for quoted, piece in _UP_TO_A_SEMICOLON.findall(_BULLET.sub("", line.strip())):
            values += re.findall(r'"([^"]*)"', quoted)
            words = piece.split(",")
            is_list = not any(" " in word.strip() for word in words) and not any(map(_NUMBER.fullmatch, piece.split()))
            values += words if at_every_comma or is_list else piece.split(", ") if _are_words(piece) else [piece]
    return list(dict.fromkeys(value.strip() for value in values if value.strip()))


def _are_words(piece: str) -> bool:
    return not any(" " in word.strip() for word in piece.split(", "))
