"""An id in a result that is only words, such as "Found 1 account: ACC-001"."""

import re
from collections.abc import Iterator
from typing import Any

from rook_tui.text.values import leaves
from rook_tui.text.words import abbreviates, words

_ID = r"(?P<id>(?=[\w-]*\d)\w(?:[\w-]*\w)?)(?![\w-]|[.,:/]\d)"
_CODE = r"(?<![\w-])(?P<id>(?P<letters>[A-Za-z]+)[-_]?\d(?:[\w-]*\w)?)"
_BETWEEN = r"""[\s:=#*"'`]*"""


def id_in_prose(path: str, result: str, given: Any) -> str | None:
    """What stands for the id that a JSONPath ends at. One that the tool was `given` is only being repeated."""
    names = [words(name) for name in re.findall(r"\w+", re.split(r"[.\[]", path)[-1])]
    if not (names and all(name[-1:] == ["id"] for name in names)):
        return None
    kind = next((name[-2] for name in names if name[1:]), "")
    prose = "\n".join(text for text in leaves(result) if isinstance(text, str) and " " in text)
    repeated = set(map(str, leaves(given)))
    return next((found for found in _ids(kind, prose) if found not in repeated), None)


def _ids(kind: str, prose: str) -> Iterator[str]:
    """The surest come first. A bare number is none: it is as often a count, a price or a place in a list."""
    if kind:
        labelled = rf"(?i)\b{re.escape(kind)}(?:[ _]?(?:id|number)\b| ?#| (?=[a-z]+[-_]?\d)){_BETWEEN}{_ID}"
        yield from (found["id"] for found in re.finditer(labelled, prose))
        yield from (found["id"] for found in re.finditer(_CODE, prose) if abbreviates(found["letters"], kind))
    # In "customer ID: 7" the word before says whose it is.
    unowned = rf"(?im)(?:^|[^\w\s]|\b(?:with|its|the|has|new))[ \t]*\bid\b{_BETWEEN}{_ID}"
    for pattern in (unowned, rf"(?m)^[ \t*•-]*[#\[]{_ID}"):
        yield from (found["id"] for found in re.finditer(pattern, prose))
