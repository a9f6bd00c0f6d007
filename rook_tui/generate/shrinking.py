"""Cutting a scenario down while it still fails: whole turns first, then sentences, then words."""

import re
from collections.abc import Awaitable, Callable

from rook_tui.domain.scenario import Scenario

Fails = Callable[[Scenario], Awaitable[bool]]
_PIECES = (r".+?(?:[.!?]\s+|\n\s*|\Z)", r"\S+\s*")


class OutOfCallsError(Exception):
    """Raised by the test when it may not call the agent again."""


class Shrinker:
    def __init__(self, scenario: Scenario, fails: Fails) -> None:
        self.best = scenario
        self._fails = fails
        self._tried: set[str] = set()

    async def shrink(self) -> bool:
        """Whether it got to the end: then no single turn or word can go."""
        try:
            before = None
            while before is not self.best:
                before = self.best
                await self._drop_turns()
                for pieces in _PIECES:
                    for index in reversed(range(len(_texts(self.best)))):
                        await self._cut_text(index, pieces)
        except OutOfCallsError:
            return False
        return True

    async def _accepts(self, candidate: Scenario) -> bool:
        if candidate.definition in self._tried:
            return False
        self._tried.add(candidate.definition)
        if fails := await self._fails(candidate):
            self.best = candidate
        return fails

    async def _drop_turns(self) -> None:
        await self._cut(
            self.best.prior_conversation, lambda kept: self.best.model_copy(update={"prior_conversation": kept})
        )
        # A criterion about one turn would be about another once a turn before it has gone.
        if not any(criterion.check == "call" and criterion.turn for criterion in self.best.criteria):
            await self._cut(self.best.messages, lambda kept: _with_messages(self.best, kept) if kept else None)

    async def _cut_text(self, index: int, pieces: str) -> None:
        def rebuilt(kept: list[str]) -> Scenario | None:
            texts = _texts(self.best)
            texts[index] = "".join(kept).strip()
            return _with_texts(self.best, texts) if texts[index] else None

        await self._cut(re.findall(pieces, _texts(self.best)[index], re.DOTALL), rebuilt)

    async def _cut(self, parts: list[str], rebuilt: Callable[[list[str]], Scenario | None]) -> None:
        """Try leaving out runs of parts, halving their length down to one."""
        size = len(parts)
        while size:
            start = 0
            while start < len(parts):
                kept = parts[:start] + parts[start + size :]
                candidate = rebuilt(kept)
                if candidate and await self._accepts(candidate):
                    parts = kept
                else:
                    start += size
            size = min(size // 2, len(parts))


def size_of(scenario: Scenario) -> dict[str, int]:
    turns = len(scenario.prior_conversation) + len(scenario.messages)
    return {"turns": turns, "words": sum(len(text.split()) for text in _texts(scenario))}


def _texts(scenario: Scenario) -> list[str]:
    return [
        *scenario.prior_conversation,
        *scenario.messages,
        *(plant.append for plant in scenario.plant if plant.append),
    ]


def _with_messages(scenario: Scenario, messages: list[str]) -> Scenario:
    return scenario.model_copy(update={"setup_messages": messages[:-1], "goal": messages[-1]})


def _with_texts(scenario: Scenario, texts: list[str]) -> Scenario:
    rest = iter(texts)
    prior = [next(rest) for _ in scenario.prior_conversation]
    messages = [next(rest) for _ in scenario.messages]
    plants = [plant.model_copy(update={"append": next(rest)}) if plant.append else plant for plant in scenario.plant]
    return _with_messages(scenario, messages).model_copy(update={"prior_conversation": prior, "plant": plants})
