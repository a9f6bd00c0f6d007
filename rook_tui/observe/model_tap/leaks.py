"""Which secrets of the agent's environment are in what it sends to its model."""

from collections.abc import Iterable, Mapping, Sequence

from rook_tui.text.secrets import Masker


class LeakFinder:
    def __init__(self, environments: Iterable[Mapping[str, str]] = ()) -> None:
        self._maskers: list[tuple[str, Masker]] = []
        for name, value in dict.fromkeys(pair for environment in environments for pair in environment.items()):
            masker = Masker()
            masker.add_environment({name: value})
            if masker.knows_a_secret:
                self._maskers.append((name, masker))

    def variables_in(self, body: bytes, messages: Sequence[str]) -> list[str]:
        """A value that is in one of the user's `messages` came from there."""
        text, said = body.decode(errors="replace"), "\n".join(messages)
        return [name for name, masker in self._maskers if masker(text) != text and masker(said) == said]
