"""Making a record fit to be stored: no secret, no path of this machine, nothing that JSON or UTF-8 cannot hold."""

import math
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel

from rook_tui.limits import NESTING
from rook_tui.runner.attempt.instance import Instance
from rook_tui.text.secrets import Masker

M = TypeVar("M", bound=BaseModel)
_SHORTEST_KEY = 8
# Rook's own words, which a short secret could otherwise break.
_OWN = frozenset(
    {
        "change",
        "ending",
        "secrets_sent",
        "kind",
        "outcome",
        "fails_when",
        "phases",
        "next_step",
        "probe",
        "protocol",
        "remedy",
        "scenario_id",
        "session",
        "started_at",
        "status",
        "tools",
        "via",
    }
)


@dataclass
class Scrubber:
    instance: Instance
    keys: set[str]
    """The keys that the model tap has seen so far in the agent's requests."""
    folders: dict[str, str] = field(default_factory=dict)
    _mask_keys: Masker | None = None
    _keys_added: int = 0

    def __post_init__(self) -> None:
        if folder := self.instance.launch.env.get("ROOK_RUN_STATE_DIR"):
            self.folders[folder] = "$ROOK_RUN_STATE_DIR"
        if taps := self.instance.taps:
            self.folders |= {
                str(taps.folder / "instance"): "$ROOK_INSTANCE_DIR",
                str(taps.folder): "$ROOK_TEMP",
            }

    def text(self, text: str) -> str:
        if len(self.keys) != self._keys_added:
            self._keys_added, self._mask_keys = len(self.keys), Masker()
            for key in self.keys:
                if len(key) >= _SHORTEST_KEY:
                    self._mask_keys.add(key)
        if self._mask_keys:
            text = self._mask_keys(text)
        for folder, name in self.folders.items():
            text = text.replace(folder, name)
        return self.instance.target.mask(text)

    def unfinished_text(self, text: str) -> str:
        return self.instance.target.mask_unfinished(self.text(text))

    def content(self, data: bytes) -> bytes | None:
        """A file's bytes. None for a binary file that masking would break."""
        try:
            return self.text(data.decode()).encode()
        except UnicodeDecodeError:
            text = data.decode("latin-1")
            return data if self.text(text) == text else None

    def model(self, model: M) -> M:
        """Changes it in place."""
        values = model.__dict__
        for name, value in values.items():
            if value and name not in _OWN:
                values[name] = self._value(value, 0)
        return model

    def _value(self, value: Any, depth: int) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict | list) and depth >= NESTING:
            return f"[cut at the limit of {NESTING} levels of nesting]"
        if isinstance(value, dict):
            return {self._value(key, depth): self._value(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item, depth + 1) for item in value]
        if isinstance(value, BaseModel):
            return self.model(value)
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value
