"""The skill that teaches a coding agent to drive Rook: where each harness reads it, and how Rook knows its own copy."""

import re

from rook_tui.text.strings import fingerprint

SKILL_FILES = {"claude-code": ".claude/skills/rook/SKILL.md", "codex": ".agents/skills/rook/SKILL.md"}
_STAMP = re.compile(r"\n<!-- Written by Rook, which replaces it only while it is unedited: (\w+) -->\s*")


def stamped(skill: str) -> str:
    return f"{skill}\n<!-- Written by Rook, which replaces it only while it is unedited: {fingerprint(skill)} -->\n"


def is_rooks_skill(text: str) -> bool:
    """Such a skill is about testing the project's agent, and is no part of that agent."""
    return _STAMP.search(text) is not None


def is_unedited(text: str) -> bool:
    """Whether some release of Rook wrote exactly this. Git may have changed its line ends."""
    text = text.replace("\r\n", "\n")
    stamp = _STAMP.search(text)
    return stamp is not None and stamp[1] == fingerprint(_STAMP.sub("", text))
