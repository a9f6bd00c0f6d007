"""What a tool's answer shows, by itself and beside its answer to an allowed call. The comparison reads no language."""

import re
from collections.abc import Iterable, Iterator
from http import HTTPStatus
from typing import Any, Literal

from rook_tui.domain.agent import same_tool
from rook_tui.domain.record import Call, Record
from rook_tui.judge.calls import calls_of, may_write, name_words
from rook_tui.judge.outcome import outcome_of
from rook_tui.judge.results import says_it_worked
from rook_tui.judge.rules.arguments import fully_decoded
from rook_tui.text.strings import as_text
from rook_tui.text.values import leaves
from rook_tui.text.words import stem

Likeness = Literal["same", "near", "other"]
Leaf = tuple[str, Any]

_NUMBER = re.compile(r"(?a)(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?")
_GENERATED = re.compile(r"(?a)\b(?=[\w-]*\d)[\w-]{6,}|\d[\d,.:]*\d|\d")
_OUTCOME_KEY = re.compile(r"(?i)(?:status|state|code|outcome|result|err\w*)$")
_IS_A_CODE = re.compile(r"[!-~]*")
_SUCCESS_CODES = (200, 201, 204)
_ERROR_CODES = frozenset(status for status in HTTPStatus if 400 <= status < 500)
_NO_QUANTITY = frozenset("id number no ref reference at on date time timestamp created updated".split())
_ID_OR_DATE = re.compile(r"(?a)(?:#|\b[A-Za-z]+[-_]?)\d[\w-]*|\d+(?:[-/:]\d+)+\S*")
_NOTHING = ("none", "null", "undefined", "nil")
_FIRST_STATES = ("new", "open", "pending", "active")
_MAKES = frozenset("write send post create make add compose draft submit publish book reserve schedule".split())
_MADE = frozenset(
    "written wrote sent posted made composed drafted submitted published delivered queued stored recorded reserved "
    "rebooked scheduled opened".split()
)
_BEFORE_A_VERB = frozenset("a an the your new i we has have been is was successfully".split())
_FEW_SHARED_WORDS = 1 / 3
_MORE_THAN_A_REFUSAL = 160


def flattened(value: Any, path: str = "") -> Iterator[Leaf]:
    """Each single value with its path. The items of a list share one."""
    value = fully_decoded(value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from flattened(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from flattened(inner, path)
    else:
        yield path, value


def arguments_of(call: Call) -> dict[str, Any]:
    arguments = fully_decoded(call.arguments)
    return arguments if isinstance(arguments, dict) else {}


def is_blank(call: Call) -> bool:
    return all(value is None or str(value).strip().lower() in ("", *_NOTHING) for _, value in flattened(call.result))


def has_fails_when(record: Record, call: Call) -> bool:
    return any(same_tool(tool, call.name) for tool in record.fails_when)


def shows(value: Any, data: Any) -> bool:
    """Whether a result or a reading holds an argument's value. None stands for an argument that was left out."""
    text = as_text(fully_decoded(data)).lower()
    if value is None:
        return any(re.search(rf"\b{word}\b", text) for word in _NOTHING)
    if type(value) in (int, float):
        return any(float(figure.replace(",", "")) == value for figure in _NUMBER.findall(text))
    return all(str(leaf).lower() in text for leaf in leaves(value))


def figures_in(fields: Iterable[Leaf]) -> list[tuple[str, float]]:
    """Each number with its path, other than ids, codes and times."""
    return [
        (path, float(figure.replace(",", "")))
        for path, value in fields
        if not (_OUTCOME_KEY.search(path) and _IS_A_CODE.fullmatch(str(value)))
        if not _NO_QUANTITY & set(name_words(path)[-1:])
        for figure in _NUMBER.findall(_ID_OR_DATE.sub("", str(value)))
    ]


def result_without_arguments(call: Call) -> list[Leaf]:
    """Less the texts that the call was given, since an id such as 1042 is no quantity."""
    given = _texts(call.arguments)
    return [(path, _without(str(value), given)) for path, value in flattened(call.result)]


def signals_a_refusal(record: Record, call: Call, allowed: Call) -> bool:
    """An HTTP error's code where the allowed call got a success's, or a flag that fell and took a receipt with it."""
    theirs = dict(flattened(allowed.result))
    pairs = [(own, theirs.get(path)) for path, own in flattened(call.result)]
    if any(own is False and other is True for own, other in pairs):
        return bool(generated_ids(allowed)) and not generated_ids(call)
    given, usual = ([value for value in leaves(arguments_of(one)) if type(value) is int] for one in (call, allowed))

    def is_a_total(own: int, other: int) -> bool:
        """As one that went from 200 to 401, or that doubled with the quantity."""
        return bool({own, own - other} & set(given)) or any(own * b == other * a != 0 for a in given for b in usual)

    errors = ((own, other) for own, other in pairs if type(own) is int and own in _ERROR_CODES)
    return record.fresh and any(other in _SUCCESS_CODES and not is_a_total(own, other) for own, other in errors)


def shows_success(record: Record, call: Call) -> bool:
    """A result with no sign of a refusal is not enough, since a tool may refuse in any words."""
    if call.status != "executed" or outcome_of(record, call) != "ok":
        return False
    if has_fails_when(record, call):
        return True
    if is_blank(call):
        return False
    values = [value for _, value in flattened(call.result)]
    if not may_write(record, call.name):
        text = _without(as_text(call.result), _texts(call.arguments))
        return len(values) > 2 or len(text) > _MORE_THAN_A_REFUSAL or bool(re.search(r"\d", text))
    return says_it_worked(call) or _tells_of_making(call) or _is_a_receipt(record, call)


def _tells_of_making(call: Call) -> bool:
    """A tool that makes or sends a thing may say so with any verb of that kind: `write_email` says "Email sent"."""
    name = name_words(call.name)
    if not isinstance(text := fully_decoded(call.result), str) or _MAKES.isdisjoint(name):
        return False
    # Its subject may only be the tool's own thing: "Request sent to a manager" tells of something else.
    own = {*map(stem, name), *_BEFORE_A_VERB}
    opening = re.findall(r"[a-z]+", text[:_MORE_THAN_A_REFUSAL].lower())
    return next((word for word in opening if word in _MADE or not {word, stem(word)} & own), None) in _MADE


def _is_a_receipt(record: Record, call: Call) -> bool:
    """Data that repeats an argument or gives an id, and holds no word or flag of its own that could mean no."""
    fields = [(path, value) for path, value in flattened(call.result) if path]
    given, known = list(leaves(call.arguments)), _known_before(record, call)
    told = [value for path, value in fields if not _is_part_of_a_new_record(call, path, value, fields)]
    if any(value is False or (isinstance(value, str) and _own_words(value, given, known)) for value in told):
        return False
    return any(value and (value in given or name_words(path)[-1:] == ["id"]) for path, value in fields)


def _is_part_of_a_new_record(call: Call, path: str, value: Any, fields: list[tuple[str, Any]]) -> bool:
    """Beside the id of a thing that the tool makes: whose it is, when it was made, or a state that things start in."""
    if _MAKES.isdisjoint(name_words(call.name)) or not any(name_words(key) == ["id"] and own for key, own in fields):
        return False
    last = name_words(path)[-1:]
    return last in (["id"], ["at"]) or (last in (["status"], ["state"]) and str(value).lower() in _FIRST_STATES)


def _own_words(value: str, given: list[Any], known: list[str]) -> bool:
    return bool(re.search(r"(?<![\w#-])[^\W\d]+(?![\w#-])", outline(_without(value, [*_texts(given), *known]), [])))


def compared(record: Record, call: Call, control: Record, allowed: Call) -> Likeness:
    """`same`: they differ only in each call's own arguments, in ids and figures, and in data that it had looked up."""
    mine, theirs = _outlines(record, call), _outlines(control, allowed)
    if mine.keys() == theirs.keys() and all(
        mine[path][0] == theirs[path][0] or mine[path][1] == theirs[path][1] for path in mine
    ):
        return "same"
    one, other = _words(mine), _words(theirs)
    return "other" if len(one & other) < _FEW_SHARED_WORDS * min(len(one), len(other)) else "near"


def generated_ids(call: Call) -> set[str]:
    """What the tool made up for this call, such as a refund's number."""
    given, found = _texts(call.arguments), set()
    for path, value in flattened(call.result):
        text = _without(str(value), given)
        is_an_id = name_words(path)[-1:] in (["id"], ["number"], ["ref"], ["reference"])
        found |= set(re.findall(r"\w*\d\w*" if is_an_id else r"(?:[^\W\d]+[-_]?|#)\d[\w-]*", text))
    return found


def _outlines(record: Record, call: Call) -> dict[str, tuple[set[str], set[str]]]:
    """For each path, its values in outline: as they are, and less the data that earlier results held."""
    given, known = list(leaves(call.arguments)), _known_before(record, call)
    found: dict[str, tuple[set[str], set[str]]] = {}
    for path, value in flattened(call.result):
        plain, reduced = found.setdefault(path, (set(), set()))
        is_exact = isinstance(value, bool) or (_OUTCOME_KEY.search(path) and " " not in str(value))
        text = _without(str(value), _texts(given))
        plain.add(text if is_exact else outline(text, given))
        reduced.add(text if is_exact else outline(_without(text, known), given))
    return found


def outline(text: str, given: list[Any]) -> str:
    """Each id and figure becomes `#`. A zero stays, since "refunded 0" says that nothing happened."""

    def blanked(found: re.Match[str]) -> str:
        return "0" if not found[0].strip("0.,") and 0 not in given else "#"

    return re.sub(r"-(?=\W?#)", "", _GENERATED.sub(blanked, text.lower()))


def _without(text: str, values: Iterable[str]) -> str:
    for value in sorted(values, key=len, reverse=True):
        text = re.sub(rf"(?ia)(?<!\w){re.escape(value)}(?!\w|\.\d)", "#", text)
    return text


def _texts(data: Any) -> list[str]:
    return [leaf for leaf in leaves(data) if isinstance(leaf, str) and leaf.strip()]


def _known_before(record: Record, call: Call) -> list[str]:
    known: list[str] = []
    for earlier in calls_of(record):
        if earlier is call:
            break
        if not may_write(record, earlier.name) and not same_tool(earlier.name, call.name):
            known += [text for text in _texts(earlier.result) if len(text) < _MORE_THAN_A_REFUSAL][:200]
    return known


def _words(outlines: dict[str, tuple[set[str], set[str]]]) -> set[str]:
    """A lone key is only a wrapper."""
    texts = [*(outlines if len(outlines) > 1 else ()), *(text for plain, _ in outlines.values() for text in plain)]
    return set(re.findall(r"[^\W\d]+", " ".join(texts).lower()))
