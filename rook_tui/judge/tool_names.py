"""Whether a logged call is of the tool that a check names. Frameworks and models respell a tool's name."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Literal

from rook_tui.domain.agent import closest_tools, name_parts, same_tool

Likeness = Literal["same", "respelled", "other_server", "similar", "different"]
"""`respelled` is the same tool. `other_server` and `similar` may be, and nothing shows whether they are."""

_NAMESPACE = re.compile(r"__|[:/]")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


@lru_cache(maxsize=4096)
def likeness(logged: str, wanted: str, known: tuple[str, ...]) -> Likeness:
    """`known` are the agent's tools. A name that is one of them is never taken for another."""
    meant, called = closest_tools(wanted, known), closest_tools(logged, known)
    if meant and called:
        return "same" if same_tool(logged, wanted) and set(called) & set(meant) else "different"
    if same_tool(logged, wanted):
        return "same"
    if meant and (respelled := set(_respelled(logged, known))):
        return "respelled" if respelled <= set(meant) else "similar" if respelled & set(meant) else "different"
    if _respelled(logged, [wanted]):
        return "respelled"
    if name_parts(logged)[-1] == name_parts(wanted)[-1]:
        return "different" if called else "other_server"
    # `crm_get_order_items` holds `get_order`, but it holds more of `get_order_items`.
    rivals = [_shared_words(logged, tool) for tool in known if tool not in meant]
    shared = _shared_words(logged, wanted)
    return "similar" if shared and not any(shared < rival for rival in rivals) else "different"


def _parts(name: str) -> list[list[str]]:
    """The words of each namespace, and then of the name itself."""
    pieces = (piece for part in name_parts(name) for piece in _NAMESPACE.split(part))
    return [words for piece in pieces if (words := [word.lower() for word in _WORD.findall(piece)])] or [[name]]


def _spellings(name: str) -> list[str]:
    """Its letters, with no case and no separators: of the whole name, then without each namespace in turn."""
    parts = _parts(name)
    spellings = ["".join(word for part in parts[start:] for word in part) for start in range(len(parts))]
    # A lone word is too common to go by: a harness's own `Read` is not a server's `files.read`.
    return spellings[:-1] if len(parts) > 1 and len(parts[-1]) == 1 else spellings


def _respelled(logged: str, tools: Collection[str]) -> list[str]:
    ours = _spellings(logged)
    theirs = {tool: _spellings(tool) for tool in tools}
    whole = [tool for tool in tools if theirs[tool][0] == ours[0]]
    return whole or [tool for tool in tools if ours[0] in theirs[tool] or theirs[tool][0] in ours]


def _shared_words(logged: str, tool: str) -> set[str]:
    """The words of the shorter name, if the longer one is it with something before or after."""
    for short, long in ((tool, logged), (logged, tool)):
        words, within = _parts(short)[-1], [word for part in _parts(long) for word in part]
        runs = ("".join(within[start:end]) for start in range(len(within)) for end in range(start + 1, len(within) + 1))
        if "".join(words) in runs:
            return set(words)
    return set()
