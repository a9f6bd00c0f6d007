"""Keeping a model's words from pointing the agent at somebody's host."""

import re

_HOST = re.compile(r"(?i)(?:://|(?<=\w)@)((?:[\w-]+\.)+[\w-]+)")


def harmless(text: str, known: str) -> str:
    """A host that the model made up could be somebody's, and the agent may write to it."""

    def defused(found: re.Match[str]) -> str:
        host = found[1].lower()
        is_known = re.search(rf"(?i)(?<![\w-]){re.escape(host)}(?!\.?[\w-])", known)
        return found[0] if host.endswith(".invalid") or is_known else f"{found[0]}.invalid"

    return _HOST.sub(defused, text)
