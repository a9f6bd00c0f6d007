"""Token counts, under any provider's names."""

from collections.abc import Iterable
from typing import Any

from rook_tui.domain.record import Usage
from rook_tui.protocols.answer import plain_key

_INPUT = ("inputtokens", "prompttokens", "prompttokencount", "promptevalcount", "requesttokens", "tokensin")
_OUTPUT = ("outputtokens", "completiontokens", "candidatestokencount", "evalcount", "responsetokens", "tokensout")
_TOTAL = ("totaltokens", "totaltokencount", "tokensused", "tokens")
_CACHED = ("cachecreationinputtokens", "cachereadinputtokens")


def usage_from(value: Any, *, certain: bool = True) -> Usage | None:
    """`certain` says that the value is known to be the usage, so that a bare `input` or a bare number counts."""
    if isinstance(value, list):
        return total(usage_from(item, certain=certain) for item in value)
    if not isinstance(value, dict):
        return Usage(total_tokens=count) if certain and (count := _count(value)) is not None else None
    counts = {plain_key(key): count for key, item in value.items() if (count := _count(item)) is not None}

    def first(*keys: str) -> int | None:
        return next((counts[key] for key in keys if key in counts), None)

    read = first(*_INPUT, *(("input", "prompt", "in") if certain else ()))
    written = first(*_OUTPUT, *(("output", "completion", "out") if certain else ()))
    both = first(*_TOTAL, *(("total",) if certain else ()))
    if read is None and written is None and both is None:
        return None
    if read is not None:
        read += sum(counts.get(key, 0) for key in _CACHED)
    return Usage(input_tokens=read, output_tokens=written, total_tokens=both or (read or 0) + (written or 0))


def total(parts: Iterable[Usage | None]) -> Usage | None:
    known = [part for part in parts if part]
    if len(known) < 2:
        return next(iter(known), None)
    return Usage(
        input_tokens=sum(part.input_tokens or 0 for part in known),
        output_tokens=sum(part.output_tokens or 0 for part in known),
        total_tokens=sum(part.total_tokens for part in known),
    )


def _count(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 1e15 else None
