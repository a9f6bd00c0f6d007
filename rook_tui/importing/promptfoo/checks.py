"""The checks that assertions are made of."""

import re
from typing import Literal, NamedTuple

from rook_tui.text.json_data import Json


def one_of(checks: list[Json]) -> Json:
    members = [inner for check in checks for inner in (check["members"] if _is_one_of(check) else [check])]
    return members[0] if len(members) == 1 else {"check": "some_of", "members": members}


def _is_one_of(check: Json) -> bool:
    return check["check"] == "some_of" and "min_score" not in check


def all_of(checks: list[Json]) -> Json:
    return checks[0] if len(checks) == 1 else {"check": "some_of", "min_score": 1, "members": checks}


class Changes(NamedTuple):
    """What is done to the reply before it is tested."""

    trimmed: bool = False
    recased: Literal["lower", "upper"] | None = None


def text_check(match_as: str, value: str, absent: bool, changes: Changes = Changes()) -> Json:  # noqa: B008
    """Rook's `contains` and `regex` read a reply as a person would, and so accept what promptfoo does not."""
    if value.endswith("\n"):  # A scenario's file would not keep it.
        start, end = "^" * (match_as in ("whole", "start")), r"\Z" * (match_as in ("whole", "end"))
        value = value.replace("\n", r"\n") if match_as == "pattern" else start + literal(value) + end
        match_as = "pattern"
    settings = {"match_as": match_as, "absent": absent, **changes._asdict()}
    return {"check": "exact_text", "value": value, **{key: given for key, given in settings.items() if given}}


def length(unit: str, least: int, most: int | None, negated: bool, trimmed: bool = False) -> Json:
    if not negated:
        return {"check": "reply_length", "shortest": least, "longest": most, "counted_in": unit, "trimmed": trimmed}
    shorter = [length(unit, 0, least - 1, False, trimmed)] if least else []
    return one_of(shorter + ([] if most is None else [length(unit, most + 1, None, False, trimmed)]))


def pieces(least: int, negated: bool) -> Json:
    statement = f"White space splits the reply into {'fewer than' if negated else 'at least'} {least} pieces"
    return {"statement": statement, **text_check("pattern", rf"^(?:\S*+\s++){{{least - 1}}}", negated)}


def literal(text: str) -> str:
    """With spaces and other harmless signs left as they are, so that a person can read it."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]|^/", r"\\\g<0>", text).replace("\n", r"\n")
