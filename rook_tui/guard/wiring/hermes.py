"""Hermes: a plugin in its home folder, named in `plugins.enabled`. It loads a project's plugins only on request."""

import os
from pathlib import Path
from typing import Any

from rook_tui.errors import RookError
from rook_tui.guard.wiring.harness import Harness
from rook_tui.store.documents import editing_yaml
from rook_tui.store.files import read_text, shown
from rook_tui.store.yaml_reader import PLAIN, parse_yaml

_PLUGIN = "rook-guard"
_MANIFEST = f"""# Written by `rook init`.
name: {_PLUGIN}
version: "1"
description: Asks Rook's guard before each tool call.
provides_hooks: [pre_tool_call, post_tool_call]
"""


class Hermes(Harness):
    name = "hermes"
    title = "Hermes"
    program = "hermes"
    markers = (".hermes", ".hermes.md", "HERMES.md")
    note = "The plugin is in Hermes's own folder, so it guards Hermes in every project."

    @property
    def home(self) -> Path:
        return Path(os.environ.get("HERMES_HOME") or "~/.hermes").expanduser().absolute()

    def files(self) -> dict[Path, str]:
        plugin = self.home / "plugins" / _PLUGIN
        return {plugin / "__init__.py": self.render("client.py", "hermes.py"), plugin / "plugin.yaml": _MANIFEST}

    def register(self, *, wanted: bool) -> list[Path]:
        enabled, disabled = self._lists()
        if (_PLUGIN in enabled) == wanted and not (wanted and _PLUGIN in disabled):
            return []
        config = (self.home / "config.yaml").resolve()
        mode = config.stat().st_mode & 0o777 if config.exists() else 0o600
        with editing_yaml(config) as settings:
            plugins = settings["plugins"] = settings.get("plugins") or {}
            for key in ("enabled", "disabled"):
                while _PLUGIN in (plugins.get(key) or []):
                    plugins[key].remove(_PLUGIN)
            if wanted:
                plugins["enabled"] = plugins.get("enabled") or []
                plugins["enabled"].append(_PLUGIN)
        config.chmod(mode)
        return [self.home / "config.yaml"]

    def unregistered(self) -> str | None:
        enabled, disabled = self._lists()
        if _PLUGIN not in enabled or _PLUGIN in disabled:
            return f"{shown(self.home / 'config.yaml')} does not enable the plugin `{_PLUGIN}`"
        return None

    def _lists(self) -> list[list[Any]]:
        path = self.home / "config.yaml"
        settings = (parse_yaml(read_text(path), shown(path), PLAIN) if path.exists() else None) or {}
        plugins = (settings.get("plugins") or {}) if isinstance(settings, dict) else None
        lists = [plugins.get(key) or [] for key in ("enabled", "disabled")] if isinstance(plugins, dict) else []
        if not lists or not all(isinstance(names, list) for names in lists):
            raise RookError(f"{shown(path)}: `plugins.enabled` and `plugins.disabled` must be lists. Fix them first.")
        return lists
