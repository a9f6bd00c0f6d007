"""Claude Code: command hooks in `.claude/settings.json`. Only exit code 2 blocks."""

import json
from copy import deepcopy
from pathlib import Path
from typing import Any

from rook_tui.errors import RookError
from rook_tui.guard.wiring.harness import Harness, Probe
from rook_tui.store.files import explained, read_text, shown, write_json

_SCRIPT = ".claude/hooks/rook-guard.sh"
_START = f'sh "${{CLAUDE_PROJECT_DIR:-.}}/{_SCRIPT}"'
_COMMANDS = {
    "PreToolUse": f"{_START} || exit 2",
    "PostToolUse": f"{_START} --result || true",
    "PostToolUseFailure": f"{_START} --result || true",
}


class ClaudeCode(Harness):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    markers = (".claude", "CLAUDE.md")
    note = "Start Claude Code in this folder. A session that is already open has to be restarted."

    @property
    def settings(self) -> Path:
        return self.folder / ".claude" / "settings.json"

    @property
    def is_wired(self) -> bool:
        return super().is_wired or (self.settings.is_file() and _SCRIPT in read_text(self.settings))

    def files(self) -> dict[Path, str]:
        return {self.folder / _SCRIPT: self.render("hook.sh")}

    def probe(self) -> Probe:
        return Probe(["sh", "-c", _COMMANDS["PreToolUse"]], "Bash")

    def register(self, *, wanted: bool) -> list[Path]:
        before = _read(self.settings)
        after = _with_hooks(before, wanted)
        if after == before:
            return []
        # A settings file may be a link into the user's dotfiles, and may hold keys.
        target = self.settings.resolve()
        with explained("write", self.settings):
            if after or self.settings.is_symlink():
                write_json(target, after, mode=target.stat().st_mode & 0o777 if target.exists() else 0o666)
            else:
                target.unlink()
        return [self.settings]

    def unregistered(self) -> str | None:
        settings = _read(self.settings)
        if _with_hooks(settings, True) != settings:
            return f"{shown(self.settings)} lacks Rook's hooks"
        for path in (self.settings, self.settings.with_name("settings.local.json")):
            if _read(path).get("disableAllHooks"):
                raise RookError(f"{shown(path)} sets `disableAllHooks`, so no hook runs. Take that line out.")
        return None


def _read(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads((read_text(path).strip() if path.exists() else "") or "{}")
    except json.JSONDecodeError as error:
        cause = f"{shown(path)}:{error.lineno}: not valid JSON ({error.msg})"
        raise RookError(f"{cause}, so it was left as it is. Fix it first.") from error
    hooks = (settings.get("hooks") or {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event) or [], list) for event in _COMMANDS):
        raise RookError(f"{shown(path)}: expected an object whose `hooks` maps each event to a list. Fix it first.")
    return dict(settings)


def _with_hooks(settings: dict[str, Any], wanted: bool) -> dict[str, Any]:
    settings = deepcopy(settings)
    hooks = settings.get("hooks") or {}
    is_touched = False
    for event, command in _COMMANDS.items():
        ours = {"matcher": "*", "hooks": [{"type": "command", "command": command, "timeout": 60}]}
        to_add = [ours] if wanted else []
        groups = hooks.get(event) or []
        if [group for group in groups if _SCRIPT in json.dumps(group)] == to_add:
            continue
        is_touched = True
        hooks[event] = [kept for group in groups if (kept := _without_ours(group))] + to_add
        if not hooks[event]:
            del hooks[event]
    if is_touched:
        settings["hooks"] = hooks
        if not hooks:
            del settings["hooks"]
    return settings


def _without_ours(group: Any) -> Any:
    if _SCRIPT not in json.dumps(group) or not isinstance(group, dict):
        return group
    others = [hook for hook in group.get("hooks") or [] if _SCRIPT not in json.dumps(hook)]
    return {**group, "hooks": others} if others else None
