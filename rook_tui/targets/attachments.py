"""A scenario's files, as placeholders."""

import mimetypes
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.store.files import explained

SLOTS = ("attachment", "attachment_name", "attachment_type", "attachment_base64")


def read_attachment(path: Path) -> bytes:
    with explained("read", path), path.open("rb") as stream:
        data = stream.read(limits.RESPONSE_BYTES + 1)
    if len(data) > limits.RESPONSE_BYTES:
        raise RookError(f"{path.name} is over the limit of {limits.RESPONSE_BYTES // limits.MIB} MiB for a file.")
    return data


def media_type(path: Path) -> str:
    return mimetypes.guess_type(path.name)[0] or "application/octet-stream"


def attachment_values(attachments: Sequence[Path], wanted: Sequence[str]) -> dict[str, str]:
    """Of the first file; empty when there is none."""
    if not attachments:
        return dict.fromkeys(wanted, "")
    path = attachments[0]
    values = {"attachment": str(path), "attachment_name": path.name, "attachment_type": media_type(path)}
    if "attachment_base64" in wanted:
        values["attachment_base64"] = b64encode(read_attachment(path)).decode()
    return values
