"""The `.env` files that an agent may load by itself. Rook reads them here only to mask the secrets in them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from pathlib import Path

from rook_tui import limits

_PATTERNS = (".env", ".env.*", "*.env", ".envrc", ".dev.vars", "*/.env", "*/.env.local")
_TEMPLATES = {"example", "sample", "template", "dist"}


def env_files(root: Path, folders: Sequence[str] = ()) -> Iterator[dict[str, str]]:
    """The variables of each such file in the workspace's root, in these folders, and on the way between them."""
    searched = {root}
    for folder in folders:
        searched |= {path for path in (root / folder, *(root / folder).parents) if path.is_relative_to(root)}
    found: set[Path] = set()
    for path in searched:
        with suppress(OSError, ValueError):
            found.update(file for pattern in _PATTERNS for file in path.glob(pattern))
    for path in sorted(found):
        with suppress(OSError):
            if _TEMPLATES.isdisjoint(path.name.split(".")) and path.is_file() and path.stat().st_size <= limits.MIB:
                yield variables_in_file(path)


def variables_in_file(path: Path) -> dict[str, str]:
    # `dotenv_values` would log each line that it cannot parse, and these files are not Rook's to complain about.
    from dotenv.parser import parse_stream

    text = path.read_text("utf-8-sig", errors="replace")
    return {line.key: line.value for line in parse_stream(StringIO(text)) if line.key and line.value}
