"""Recorded conversations from files, folders and standard input, one at a time."""

import os
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from rook_tui.domain.recorded import RecordedConversation, Unreadable
from rook_tui.protocols.recorded.conversations import declared_tools, own_id, prompt_in
from rook_tui.protocols.recorded.messages import read_messages
from rook_tui.protocols.recorded.shapes import FORMATS, Shape, find, stands_alone
from rook_tui.protocols.recorded.transcript import Transcript
from rook_tui.store.json_stream import Broken, as_utf8, values

Source = Path | Literal["-"]
Progress = Callable[[int, int | None], None]


def read_conversations(
    paths: Sequence[Source], progress: Progress = lambda done, total: None
) -> Iterator[RecordedConversation | Unreadable]:
    """`progress` is told how many bytes have been read, and of how many. With standard input that is not known."""
    files: list[Source] = []
    for path in paths:
        files += (
            sorted(Path(folder, name) for folder, _, names in os.walk(path) for name in names)
            if path != "-" and path.is_dir()
            else [path]
        )
    total = None if "-" in files else sum(os.path.getsize(path) for path in files if os.path.isfile(path))  # noqa: PTH
    done = 0

    def chunks(source: Source) -> Iterator[bytes]:
        nonlocal done
        with nullcontext(sys.stdin.buffer) if source == "-" else source.open("rb") as stream:
            while chunk := stream.read(256 * 1024):
                progress(done := done + len(chunk), total)
                yield chunk

    for source in files:
        name, number = "stdin" if source == "-" else str(source), 0
        try:
            for value in values(as_utf8(chunks(source)), stands_alone):
                where = f"{name}:{value.line}" if value.line else name
                if isinstance(value, Broken):
                    yield Unreadable(where, value.cause)
                    continue
                found = [item for item in find(value.data, value.path) if item.shape is Shape.CONVERSATION]
                if not found and not value.is_rest:
                    yield Unreadable(where, f"it is in no format that Rook knows. Rook reads {FORMATS}")
                for item in found:
                    number += 1
                    entries = [*prompt_in(item.holder), *read_messages(item.data)]
                    called = own_id(item.holder) or f"{Path(name).name}#{number}"
                    yield Transcript(
                        called, f"{where} {item.path}".strip(), entries, declared_tools(item.holder)
                    ).conversation()
        except (OSError, EOFError, zlib.error) as error:
            yield Unreadable(name, f"it could not be read ({error})")
