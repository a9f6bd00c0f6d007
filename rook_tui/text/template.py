"""Filling `{{name}}` and `${VAR}` in one pass, so that nothing which was filled in is read again."""

import re
import sys
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from rook_tui.errors import RookError, Step
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import as_text, map_strings, one_line

_SLOT = re.compile(
    r"\{\{\s*(?P<name>[A-Za-z_]\w*)\s*\}\}"
    r"|(?P<escaped>\$)?\$\{(?P<variable>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}"
)
_BUILT_IN = {"python": sys.executable}


def fill(value: Any, values: Mapping[str, Any], variables: Mapping[str, str]) -> Any:
    """A copy of JSON-like data, filled. A string that is one `{{name}}` takes that value's type."""

    def one(text: str) -> Any:
        if "{" not in text:
            return text
        whole = _SLOT.fullmatch(text)
        return values[whole["name"]] if whole and whole["name"] in values else fill_text(text, values, variables)

    return map_strings(value, one)


def fill_text(
    text: str, values: Mapping[str, Any], variables: Mapping[str, str], escape: Callable[[str], str] = str
) -> str:
    """An unknown `{{name}}` stays as it is; `$${VAR}` is the text `${VAR}`."""
    if "{" not in text:
        return text
    return _SLOT.sub(lambda slot: escape(_value(slot, values, variables)), text)


def fill_url(url: str, values: Mapping[str, Any], variables: Mapping[str, str]) -> str:
    """Values are percent-encoded. Variables are too, but only in the query: one may hold a whole base URL."""
    query = url.find("?") if "?" in url else len(url)

    def one(slot: re.Match[str]) -> str:
        value = _value(slot, values, variables)
        as_it_is = slot.start() == 0 or (slot["variable"] and slot.start() < query)
        return value if as_it_is else quote(value, safe="", errors="surrogatepass")

    return _SLOT.sub(one, url)


def _value(slot: re.Match[str], values: Mapping[str, Any], variables: Mapping[str, str]) -> str:
    if name := slot["name"]:
        return as_text(values[name]) if name in values else _BUILT_IN.get(name, slot[0])
    if slot["escaped"]:
        return slot[0][1:]
    value = variables.get(slot["variable"])
    if not value and slot["default"] is not None:
        return slot["default"]
    if value is None:
        raise unset_error([slot["variable"]])
    return value


def with_purpose(name: str, purpose: str | None) -> str:
    return f"${{{name}}} ({one_line(purpose, 200).rstrip('.')})" if purpose else f"${{{name}}}"


def unset_error(names: list[str], purposes: Mapping[str, str] | None = None) -> RookError:
    listed = ", ".join(with_purpose(name, (purposes or {}).get(name)) for name in names)
    # A probe's reading keeps this error as plain text, so the step is put into words here.
    return RookError(with_step(f"No value for {listed}.", Step.SET_VARIABLE.on(names[0])))


def _slots(value: Any) -> list[re.Match[str]]:
    found: list[re.Match[str]] = []

    def gather(text: str) -> str:
        found.extend(_SLOT.finditer(text))
        return text

    map_strings(value, gather)
    return found


def placeholders_in(value: Any) -> list[str]:
    """The `{{name}}`s that need a value."""
    return list(dict.fromkeys(slot["name"] for slot in _slots(value) if slot["name"] and slot["name"] not in _BUILT_IN))


def variables_in(value: Any) -> list[str]:
    return list(dict.fromkeys(slot["variable"] for slot in _slots(value) if slot["variable"] and not slot["escaped"]))


def unset_variables(value: Any, variables: Mapping[str, str]) -> list[str]:
    """Those with neither a value nor a default."""
    needed = (slot["variable"] for slot in _slots(value) if not slot["escaped"] and slot["default"] is None)
    return [name for name in dict.fromkeys(needed) if name and name not in variables]
