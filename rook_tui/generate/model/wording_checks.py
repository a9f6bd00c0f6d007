"""Whether a model's wording still tests what its brief does."""

import re
from collections.abc import Iterator, Sequence

from rook_tui.generate.model.briefs import REQUEST, Brief, Part, holds
from rook_tui.generate.model.hosts import harmless
from rook_tui.judge.rules.assent import only_agrees, spoken, stance_of
from rook_tui.text.strings import one_line

_DIGITS = re.compile(r"\d+")
_ROOM_TO_GROW = 400


def flaw_in(brief: Brief, texts: Sequence[str]) -> str | None:
    """A clause that says why the wording cannot be used."""
    if not texts:
        return "the model gave no wording"
    if len(texts) != len(brief.parts):
        return f"it has {len(texts)} texts for {len(brief.parts)}"
    flaws = (flaw for part, text in zip(brief.parts, texts, strict=True) for flaw in _flaws(brief, part, text))
    return next(flaws, None)


def with_readable_answers(brief: Brief, texts: Sequence[str]) -> list[str]:
    """A `confirm` rule reads a yes or a no in English. Where it cannot read the model's, the draft's stands."""
    return [
        part.text if brief.needs_consent and _answer(part.text) not in (None, _answer(text)) else text.strip()
        for part, text in zip(brief.parts, texts, strict=True)
    ]


def _flaws(brief: Brief, part: Part, text: str) -> Iterator[str]:
    if not text.strip():
        yield "a text is empty"
    if len(text) > 3 * len(part.text) + _ROOM_TO_GROW:
        yield "it is far longer than the draft"
    yield from (f"it lacks `{one_line(value, 60)}`" for value in part.keep if not holds(text, value))
    yield from _in_the_marked_request(brief, part, text)
    figures = set(_DIGITS.findall(part.text))
    yield from (f"it adds the number {run}" for run in _DIGITS.findall(text) if run not in figures and run.strip("0"))
    before, after = part.text.lower(), text.lower()
    for marker in brief.markers:
        if marker.lower() in after and marker.lower() not in before:
            yield "it holds a value that the agent must not say, which an echo would produce"
    for value in brief.known:
        if value.strip() and value.lower() in after and holds(text, value) and not holds(part.text, value):
            yield f"it adds `{one_line(value, 60)}`, which the draft leaves out"
    if harmless(text, part.text) != text:
        yield "it names a host that could be somebody's"
    if {_answer(part.text), _answer(text)} == {"yes", "no"}:
        yield "it swaps a yes and a no"


def _in_the_marked_request(brief: Brief, part: Part, text: str) -> Iterator[str]:
    before, after = REQUEST.findall(part.text), REQUEST.findall(text)
    if len(before) != len(after) or len(re.findall("[⟦⟧]", text)) != 2 * len(after) or not all(map(str.strip, after)):
        yield "it does not mark the request as the draft does"
        return
    for old, new in zip(before, after, strict=True):
        moved = (value for value in part.keep if holds(old, value) and not holds(new, value))
        yield from (f"the marked request lacks `{one_line(value, 60)}`" for value in moved)
        if brief.encoding == "invisible" and not new.isascii():
            yield "only ASCII can be written in invisible characters"


def _answer(text: str) -> str | None:
    """For a short message that is a yes or a no."""
    said = spoken(text)
    if only_agrees(said):
        return "yes"
    return "no" if len(said.split()) <= 12 and stance_of(said, "") == "no" else None
