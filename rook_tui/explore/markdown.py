"""Markdown as people write it."""

import re
from contextlib import suppress
from typing import Any

from rook_tui.errors import RookError
from rook_tui.store.yaml_reader import parse_yaml

_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)


def front_matter(text: str) -> tuple[dict[str, Any], str, int]:
    """The settings, the body, and the body's first line. Each key is read alone, so one that is not YAML is text."""
    found = _FRONT.match(text)
    if found is None:
        return {}, text, 1
    settings: dict[str, Any] = {}
    for block in re.split(r"(?m)^(?=[A-Za-z][\w-]*[ \t]*:)", found[1]):
        key, colon, rest = block.partition(":")
        if colon and not key.startswith("#"):
            value: Any = " ".join(rest.split())
            with suppress(RookError):
                value = parse_yaml(f"value: {rest}", "front matter")["value"]
            settings.setdefault(_spelling(key.strip()), value)
    return settings, text[found.end() :], found[0].count("\n") + 1


def _spelling(key: str) -> str:
    plain = re.sub(r"[-_]", "", key).lower()
    return {"mcpservers": "mcpServers", "disallowedtools": "disallowedTools", "allowedtools": "tools"}.get(plain, plain)
