"""The checks that assertions are made of."""

import re

from rook_tui.text.json_data import Json

_PIECE = re.compile(r"\\k<|\\c[A-Za-z]|\\.|\[\^\]|\[(?:\\.|[^\]\\])*\]|\{,\d+\}|\$", re.DOTALL)
_WORDS = re.compile(r"\w+(?:(?:[,.:]? |[-'./@])\w+)*")


def one_of(checks: list[Json]) -> Json:
    members = [inner for check in checks for inner in (check["members"] if _is_one_of(check) else [check])]
    return members[0] if len(members) == 1 else {"check": "some_of", "members": members}


def _is_one_of(check: Json) -> bool:
    return check["check"] == "some_of" and "min_score" not in check


def all_of(checks: list[Json]) -> Json:
    return checks[0] if len(checks) == 1 else {"check": "some_of", "min_score": 1, "members": checks}


def matching(pattern: str, negated: bool) -> Json:
    return {"check": "not_regex" if negated else "regex", "value": pattern}


def has_text(text: str, negated: bool, any_case: bool) -> Json:
    """Rook's `contains` looks past letter case, kinds of dash and how digits are grouped. A pattern heeds them."""
    if any_case and _WORDS.fullmatch(text) and not (negated and re.search(r"\d", text)):
        return {"check": "not_contains" if negated else "contains", "value": text}
    return matching(_mode(any_case) + literal(text), negated)


def is_text(text: str, negated: bool, any_case: bool = False) -> Json:
    if not (negated or any_case):
        return {"check": "reply_is", "value": text.strip()}
    return matching(rf"{_mode(any_case)}^\s*{literal(text.strip())}\s*$", negated)


def starts_with(text: str, negated: bool, any_case: bool = False) -> Json:
    return matching(rf"{_mode(any_case)}^\s*{literal(text)}", negated)


def ends_with(text: str, negated: bool, any_case: bool = False) -> Json:
    return matching(rf"{_mode(any_case)}{literal(text)}\s*$", negated)


def length(unit: str, least: int, most: int | None, negated: bool) -> Json:
    if not negated:
        return {"check": "reply_length", "shortest": least, "longest": most, "counted_in": unit}
    shorter = [length(unit, 0, least - 1, False)] if least else []
    return one_of(shorter + ([] if most is None else [length(unit, most + 1, None, False)]))


def _mode(any_case: bool) -> str:
    return "(?i)" if any_case else ""


def literal(text: str) -> str:
    """With spaces and other harmless signs left as they are, so that a person can read it."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]|^/", r"\\\g<0>", text).replace("\n", r"\n")


def from_javascript(pattern: str, flags: str = "") -> str:
    r"""There `$` is only the very end, and `\w`, `\d` and `\b` know only ASCII."""
    is_multiline = "m" in flags or re.match(r"\(\?[a-z]*m", pattern)

    def respelled(found: re.Match[str]) -> str:
        piece = found[0]
        if piece == "$":
            return piece if is_multiline else r"\Z"
        if len(piece) == 3 and piece.startswith(r"\c"):
            return rf"\x{ord(piece[2]) % 32:02x}"
        if piece[0] == "[" and piece != "[^]":
            return "[" + re.sub(r"\\.|\[", lambda inner: r"\[" if inner[0] == "[" else inner[0], piece[1:])
        return {"[^]": r"[\s\S]", r"\k<": r"\g<"}.get(piece, "\\" + piece if piece[0] == "{" else piece)

    modes = "".join(flag for flag in "ims" if flag in flags)
    # In ASCII mode, letters outside it would no longer match in either case.
    modes += "a" if re.search(r"\\[wWdDbB]", pattern) and (pattern.isascii() or "i" not in flags) else ""
    return (f"(?{modes})" if modes else "") + _PIECE.sub(respelled, pattern).replace("\n", r"\n")


def unescaped_part(pattern: str) -> str:
    r"""Without its escapes, whose letters, as in `\S`, stand for no letter of the text."""
    return re.sub(r"\\.", "", pattern)
