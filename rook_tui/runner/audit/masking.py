"""Making a recorded conversation fit to be stored and judged: no secret, and nothing that UTF-8 cannot hold."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache

from rook_tui.domain.record import Record
from rook_tui.domain.rule import Rule
from rook_tui.store.audits import record_json
from rook_tui.text.secret_shapes import may_hold_a_secret, secrets_by_shape
from rook_tui.text.secrets import Masker
from rook_tui.text.strings import map_strings, storable


class ConversationMasker:
    """Each secret of a conversation gets a name of its own, so that a rule still sees where one went."""

    def __init__(self, known: Masker, rules: Iterable[Rule]) -> None:
        self._spared = [value for rule in rules if rule.never_say for value in rule.never_say.values]
        self._known = known
        known.spare(self._spared)
        self._is_clean = lru_cache(maxsize=16)(lambda prompt: self.text(prompt) == prompt)

    def text(self, text: str) -> str:
        if text.isascii() and not may_hold_a_secret(text.encode()):
            return self._known(text)
        return self._for([text])(text)

    def masked_json(self, record: Record) -> bytes:
        """Masks the record in place, and returns its `record_json`. Most hold no secret, which one look shows."""
        with suppress(ValueError):
            data = record_json(record)
            text = data.decode()
            if self._is_clean(record.prompt) and not may_hold_a_secret(data) and self._known(text) == text:
                return data
        texts: list[str] = []

        def collect(text: str) -> str:
            texts.append(text)
            return text

        _change_texts(record, collect)
        _change_texts(record, self._for(texts))
        return record_json(record)

    def _for(self, texts: list[str]) -> Callable[[str], str]:
        by_shape = Masker()
        by_shape.spare(self._spared)
        found = dict.fromkeys(secret for text in dict.fromkeys(texts) for secret in secrets_by_shape(text))
        for number, secret in enumerate(found, 1):
            by_shape.add(secret, f"[secret {number}]")
        return lambda text: storable(by_shape(self._known(text)))


def _change_texts(record: Record, change: Callable[[str], str]) -> None:
    """Everything that came from the recording. Rook's own words, such as an event's kind, stay as they are."""
    record.prompt, record.partial, record.notes, record.extra = map_strings(
        [record.prompt, record.partial, record.notes, record.extra], change
    )
    record.session = change(record.session)
    for turn in record.turns:
        for name in ("user", "reply", "request", "raw", "conversation_id", "notes"):
            setattr(turn, name, map_strings(getattr(turn, name), change))
        if turn.failure:
            turn.failure.message = change(turn.failure.message)
        calls = {id(call): call for call in (*(turn.calls or ()), *turn.observed)}
        for event in turn.events:
            event.text, event.speaker = map_strings([event.text, event.speaker], change)
            if event.call:
                calls[id(event.call)] = event.call
        for call in calls.values():
            for name in ("id", "name", "arguments", "result"):
                setattr(call, name, map_strings(getattr(call, name), change))
