"""What a model has written for an agent's generated scenarios, kept so that it is paid for once."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from rook_tui.domain.base import Model
from rook_tui.store.documents import read_model, write_yaml


class Wording(Model):
    texts: list[str] = Field(default_factory=list)
    """One for each text of the draft. Empty if the model's wording was rejected."""
    rejected: str = ""
    """Why the draft's own words stand."""
    draft: list[str] = Field(default_factory=list)
    """The words that Rook gave the model, for a person to compare."""


class Wordings(Model):
    wordings: dict[str, Wording] = Field(default_factory=dict)
    """By the fingerprint of the draft."""
    features: list[str] = Field(default_factory=list)
    """The fingerprints of the features, with their rules, that the model has written its own scenarios for."""


@dataclass(frozen=True)
class WordingStore:
    path: Path

    def load(self) -> Wordings:
        return read_model(Wordings, self.path) if self.path.is_file() else Wordings()

    def save(self, wordings: Wordings) -> None:
        write_yaml(self.path, wordings.brief())
