"""Calls that an application lists under a key of its own, apart from the messages that should hold them.

Nothing says where in the conversation such a call was made. So it is not read, and the record says that it is partial.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from rook_tui.protocols.answer import plain_key
from rook_tui.protocols.calls import CALL_LIST_KEYS, calls_from
from rook_tui.protocols.json_values import as_data
from rook_tui.protocols.recorded.transcript import Entry, Gap, Request
from rook_tui.text.json_data import Json

UNREAD_CALLS = Gap("it lists calls apart from its messages, and the messages do not hold all of them")
_KEYS = frozenset((*CALL_LIST_KEYS, "toolcall", "functioncall", "executedtools"))


def call_lists(holder: Json, already_read: tuple[str, ...] = ()) -> list[Any]:
    """The values of the keys that can only mean tool calls. A count of calls is no list of them."""
    values = (as_data(value) for key, value in holder.items() if key not in already_read and plain_key(key) in _KEYS)
    return [value for value in values if value and isinstance(value, list | dict)]


def unread_calls(lists: Iterable[Any], entries: list[Entry]) -> list[Gap]:
    """A gap, unless each list only sums up calls that are among the entries."""
    for listed in lists:
        made = Counter(entry.name for entry in entries if isinstance(entry, Request))
        if not made or Counter(call.name for call in calls_from(listed) or ()) - made:
            return [UNREAD_CALLS]
    return []
