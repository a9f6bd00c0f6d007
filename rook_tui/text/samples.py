"""The sample values that a parameter's description gives."""

import re
from typing import Any

_INTRODUCED = re.compile(r"(?i)(?:\be\.g\b\.?|\bfor example\b|\bsuch as\b|\bexamples?:)[,:]?\s*(.+)")
_QUOTED = r"""'([^'\n]{1,80})'|"([^"\n]{1,80})"|`([^`\n]{1,80})`|“([^”\n]{1,80})”"""
# With no quotes, only what is plainly a value: it has a digit or an @, or is in capitals.
_BARE = r"((?:[\w#$.+:/-]*[\d@][\w@.+:/-]*(?<![.:])|[A-Z]{2,}\b)(?=\s*(?:$|[,;)]|\.(?!\w)|or\b)))"
_ITEM = re.compile(rf"(?:\s*,\s*)?(?:\s*(?:or|and)\s+)?(?:{_QUOTED}|{_BARE})")


def samples_in(description: str, kind: str) -> list[Any]:
    """Those after "e.g." or the like that are of `kind`, a JSON Schema type."""
    introduced = _INTRODUCED.search(description[:1000])
    texts, at = [], 0
    while introduced and (item := _ITEM.match(introduced[1], at)):
        texts.append(next(filter(None, item.groups())))
        at = item.end()
    if kind in ("integer", "number"):
        numbers = [text for text in texts if re.fullmatch(r"-?\d+" + (r"(\.\d+)?" if kind == "number" else ""), text)]
        return [float(text) if "." in text else int(text) for text in numbers]
    return texts if kind in ("string", "") else []
