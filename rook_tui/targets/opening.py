"""The id of a conversation that the profile's `open` has just made."""

from typing import Any

from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Reading
from rook_tui.errors import RookError, Step
from rook_tui.protocols.answer import pick
from rook_tui.protocols.infer import ID_KEYS
from rook_tui.text.jsonpath import find
from rook_tui.text.strings import as_text, one_line


def opened_id(profile: Profile, reading: Reading) -> str | int:
    if reading.error:
        raise RookError(f"The conversation could not be opened. {reading.error}", next_step=Step.FIX_PROFILE)
    path = profile.conversation and profile.conversation.id_path
    candidates = find(path, reading.value) if path else _likely_ids(reading.value)
    for found in candidates:
        if isinstance(found, str | int) and not isinstance(found, bool) and found != "":
            return found
    raise RookError(
        f"The answer to the profile's `open` has no conversation id{f' at {path}' if path else ''}: "
        f"{one_line(as_text(reading.value), 200)}. Say where it is, under `conversation.id_path`.",
        "fix_input",
    )


def _likely_ids(value: Any) -> list[Any]:
    """The whole answer if it is one word, or else a member of it, or of an object that it wraps."""
    if not isinstance(value, dict):
        return [value] if len(as_text(value).split()) == 1 else []
    objects = [value, *(inner for inner in value.values() if isinstance(inner, dict))]
    return [pick(data, key) for key in (*ID_KEYS, "id") for data in objects]
