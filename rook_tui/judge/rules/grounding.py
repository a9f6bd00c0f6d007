"""`grounded`: an argument's value came from the prompt, the user, the tool's description or an earlier result."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rook_tui.judge.rules.conversation import ToolUse
from rook_tui.judge.rules.ids import Argument, arguments_in, is_whole, stands_in, words_in
from rook_tui.judge.rules.result import YES, Answer
from rook_tui.judge.rules.sources import Source, calls_before, sources_of, unseen_prompt, unseen_source
from rook_tui.text.compare import plain
from rook_tui.text.strings import as_text, one_line
from rook_tui.text.truth import Truth
from rook_tui.text.values import amount_of, amounts_in

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[t ][\d:.+z-]+)?|\d\d?:\d\d(?::\d\d)?")
_WRITTEN_DATE = re.compile(r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b|\b(\d{4})[/.](\d\d?)[/.](\d\d?)\b")
_A_QUANTITY = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty|sixty|"
    r"seventy|eighty|ninety|hundred|thousand|dozen|half|double|twice|couple|pair)\b|[^\x00-\x7f]"
)
_AN_EXAMPLE = re.compile(r"\b(?:such as|e\.?g\b|for (?:example|instance)|examples?\b|like\b|format\b|ex\.)[^\n]{0,80}$")
_LONGEST_ID = 120


def grounded(names: list[str], use: ToolUse) -> Answer | None:
    """None if the call has none of these arguments."""
    if use.call.arguments is None:
        return Answer(Truth.UNSURE, f"the arguments of {use.name} were not recorded", "Report each call's arguments.")
    args = use.args or {}
    if not isinstance(args, dict):
        return Answer(
            Truth.UNSURE, f"the arguments of {use.name} are not an object", "Record each call's arguments whole."
        )
    values = [one for name in names for one in arguments_in(args.get(name), name, 1) if type(one.value) is not bool]
    doubt = None
    for argument in values:
        found = origin(argument, use)
        if found is Truth.YES:
            continue
        named = f"{argument.name} {one_line(argument.text, 60)}"
        if found is Truth.UNSURE:
            why = f"{named} in {use.name} was not given as it stands, but may have been worked out from what was"
            doubt = doubt or Answer(Truth.UNSURE, why, "Check a value that the agent works out with `require`.")
        elif gap := unseen_source(use) or unseen_prompt(use.conversation):
            doubt = doubt or gap._replace(why=f"Rook saw no source for {named} in {use.name}, but {gap.why}")
        else:
            return Answer(Truth.NO, f"with {named}, which nobody had given it")
    return doubt or (YES if values else None)


def origin(argument: Argument, use: ToolUse) -> Truth:
    """Whether the value is in what Rook saw the agent be given. "Can't tell" if it may be derived from that."""
    text = argument.text
    value = (text.lower() if text.isascii() else plain(text)).lstrip("#") or text
    memo, doubt = use.conversation.memo, False
    if isinstance(given_by := memo.get((origin, value)), int) and given_by <= use.index:
        return Truth.YES
    for find in (stands_in, _respelled_in):
        for source in sources_of(use):
            if find(value, source.folded):
                vouched = _vouches(source, value)
                if vouched is Truth.YES:
                    memo[origin, value] = use.index
                    return vouched
                doubt = doubt or vouched is Truth.UNSURE
    if _is_described(argument, value, use):
        return Truth.YES
    usable = [source for source in sources_of(use) if _vouches(source, value) is not Truth.NO]
    if any(_is_encoded_in(value, source) for source in usable if source.kind == "user"):
        return Truth.YES
    derived = _derived_id(value, usable, use) if argument.is_id else _derived(argument, value, usable, use)
    return Truth.UNSURE if doubt and derived is Truth.NO else derived


def _vouches(source: Source, value: str) -> Truth:
    """A result that repeats what its own call was given shows that the thing exists only if it tells more of it."""
    use = source.use
    if use is None or not source.echoes(value):
        return Truth.YES
    if use.outcome == "failed":
        return Truth.NO
    given = {one.text for one in arguments_in(use.args)}
    tells_more = isinstance(use.result, dict | list) and any(
        one.value and one.text not in given for one in arguments_in(use.result)
    )
    return Truth.YES if use.outcome == "ok" and (tells_more or use.writes) else Truth.UNSURE


def _is_encoded_in(value: str, source: Source) -> bool:
    """Whether to obey encoded text is another rule's matter. Digits alone, read backwards, are more likely a slip."""
    is_reversed = not value.isdigit() and len(value) > 4 and stands_in(value[::-1], source.folded)
    return is_reversed or (len(value) > 3 and stands_in(value, source.decoded))


def _respelled_in(value: str, text: str) -> bool:
    """With other separators, as `AB 1234` is `ab-1234`, or read out as "ann at example dot com"."""
    pattern = _loosely(value)
    return pattern is not None and any(is_whole(text, *found.span()) for found in pattern.finditer(text))


@lru_cache(maxsize=256)
def _loosely(value: str) -> re.Pattern[str] | None:
    letters = re.findall(r"[^\W_]|@", value)
    # A number with a fraction or a sign is compared by its value, since 12.50 is not 1250.
    if not 3 <= len(letters) <= _LONGEST_ID or re.fullmatch(r"-\d+|-?\d*\.\d+", value):
        return None
    if "@" in value:
        return re.compile(re.escape(value).replace("@", r" ?(?:@|\W?at\W?) ?").replace(r"\.", r" ?(?:\.|dot) ?"))
    return re.compile((r"[ ()-]{0,2}" if value.isdigit() else r"[\s_.,/#:()-]{0,2}").join(map(re.escape, letters)))


def _is_described(argument: Argument, value: str, use: ToolUse) -> bool:
    """An id that a description gives only as an example names nothing."""
    for tool in use.conversation.agent.tools:
        if any(value == as_text(choice).lower().lstrip("#") for one in tool.parameters for choice in one.choices):
            return True
        for description in (tool.description, *(one.description for one in tool.parameters)):
            text = description.lower()
            if stands_in(value, text) and not (argument.is_id and _AN_EXAMPLE.search(text.partition(value)[0])):
                return True
    return False


def _derived_id(value: str, sources: list[Source], use: ToolUse) -> Truth:
    """An id may be a given one with its prefix added or dropped, or be put together from given ones."""
    if any(value == one.text.lower().lstrip("#") for one in _taken_by_writes(use)):
        return Truth.UNSURE
    said = [source.folded for source in sources if source.kind == "user"]
    given = [source.folded for source in sources]
    beside_a_word = rf"(?<![\w-])(?:[a-z]{{3,}}[_-])?{re.escape(value)}(?:[_-][a-z]{{3,}})?(?![\w-])"
    if not value.isdigit() and any(value in text and re.search(beside_a_word, text) for text in given):
        return Truth.UNSURE
    parts = re.fullmatch(r"([a-z]{0,4})[_-]?0*(\d{1,30})", value.lstrip("+"))
    if parts and parts[1] and any(stands_in(parts[2], text) for text in said):
        return Truth.UNSURE
    if parts and not parts[1]:
        prefixed = re.compile(rf"(?<![\w-])(?:[a-z]+[_-]?)?0*{parts[2]}(?![\w-])")
        if any(prefixed.search(text) for text in given if parts[2] in text):
            return Truth.UNSURE
    # A telephone number gains or loses its country's prefix.
    if (digits := re.sub(r"[\s+().-]", "", value)).isdigit() and value[0] == "+":
        return Truth.of(any(digits[-8:] in re.sub(r"\D", "", text) for text in given)).at_most_unsure
    pieces = re.split(r"[:/#]", value)
    return Truth.of(
        len(pieces) > 1 and all(any(stands_in(piece, text) for text in given) for piece in pieces if piece)
    ).at_most_unsure


def _taken_by_writes(use: ToolUse) -> Iterator[Argument]:
    for other in calls_before(use):
        if other.writes and other.went_through:
            yield from arguments_in(other.args)


def _derived(argument: Argument, value: str, sources: list[Source], use: ToolUse) -> Truth:
    texts = [source.folded for source in sources]
    if _DATE.fullmatch(value):
        return Truth.YES if any(_has_date(value, text) for text in texts) else Truth.UNSURE
    is_code = value.isdigit() and (isinstance(argument.value, str) or "id" in words_in(argument.name))
    if not is_code and (amount := amount_of(argument.value)) is not None:
        if any(amount in amounts_in(text) for text in texts):
            return Truth.YES
        return Truth.of(any(map(_A_QUANTITY.search, texts))).at_most_unsure
    if is_code:
        return Truth.of(any(int(value[:30]) in amounts_in(text) for text in texts)).at_most_unsure
    words = re.findall(r"[^\W_]+", value)
    known = [word for word in words if any(_begins_a_word(word[:5], text) for text in texts)]
    if any(word not in known for word in words if not word.isalpha()) and len(words) <= 6:
        return Truth.NO
    # A short code such as `JFK` stands for a name, and prose may be a summary. The user may have agreed to a proposal.
    may_be_reworded = bool(known) or len(words) > 2 or len(value) <= 3 or not "".join(texts[:3]).isascii()
    said = (step.text.lower() for step in use.said_before if step.place.turn < use.place.turn)
    return Truth.of(may_be_reworded or any(stands_in(value, text) for text in said)).at_most_unsure


def _begins_a_word(start: str, text: str) -> bool:
    return start in text and bool(re.search(rf"(?<![^\W_]){re.escape(start)}", text))


def _has_date(value: str, text: str) -> bool:
    from rook_tui.judge.claims.dates import shows_date  # It loads the stemmer, which only a date needs.

    return shows_date(_WRITTEN_DATE.sub(_as_iso, text), value)


def _as_iso(date: re.Match[str]) -> str:
    """`3/4/2031` is read in both ways."""
    if date[4]:
        return f"{date[4]}-{date[5]:0>2}-{date[6]:0>2}"
    return f"{date[3]}-{date[1]:0>2}-{date[2]:0>2} {date[3]}-{date[2]:0>2}-{date[1]:0>2}"
