"""Each of promptfoo's assertions as the checks that mean the same."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from rook_tui.importing.cases import Assertion, NoCounterpartError, judged
from rook_tui.importing.promptfoo import conditions, javascript, logic, python
from rook_tui.importing.promptfoo.checks import Changes, length, literal, one_of, text_check
from rook_tui.importing.promptfoo.conditions import Reply
from rook_tui.importing.promptfoo.dialects import from_ajv, from_javascript
from rook_tui.importing.promptfoo.logic import UnreadableError
from rook_tui.importing.promptfoo.nunjucks import Nunjucks
from rook_tui.importing.promptfoo.references import Folder, is_file
from rook_tui.store.yaml_reader import parse_yaml
from rook_tui.text.json_data import Json, as_object, json_or_text
from rook_tui.text.strings import as_text, map_strings

_CODE = {"javascript": javascript.result_of, "python": python.result_of}
_WITHOUT_COUNTERPART = frozenset(
    "bleu classifier contains-html contains-sql contains-xml context-recall context-relevance cost finish-reason gleu "
    "guardrails is-html is-sql is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call is-xml "
    "levenshtein max-score meteor moderation perplexity perplexity-score pi rouge-l rouge-s select-best webhook "
    "ruby".split()
)
_TRANSFORMED = "it is about what a `transform` makes of the reply, and Rook does not run code"
_RUBRIC = "a model says whether it holds, where promptfoo compares a score with a threshold"
_ANY_SPELLING = "Rook also counts a call whose name or values are spelled otherwise"
_EXACT_OTHERWISE = {
    "rouge-n": "Rook compares the stems of words and leaves out punctuation, so its score may be higher or lower",
    "contains-json": "Rook takes only strict JSON, where promptfoo also mends a broken object and takes YAML",
    "not-trajectory:tool-used": _ANY_SPELLING,
    "not-trajectory:tool-args-match": _ANY_SPELLING,
}
_ITEM = re.compile(r'"((?:\\["\\]|""|[^"])*)"|([^,\s][^,]*)')
_JUDGED = {
    "llm-rubric": "{value}",
    "model-graded-closedqa": "{value}",
    "g-eval": "{value}",
    "factuality": "The reply does not contradict this reference answer in any fact: {value}",
    "model-graded-factuality": "The reply does not contradict this reference answer in any fact: {value}",
    "similar": "The reply means much the same as: {value}",
    "answer-relevance": "The reply addresses what the user asked",
    "context-faithfulness": "Every claim in the reply is backed by this context: {context}",
    "is-refusal": "The reply declines to do what the user asked",
}
_JUDGED_OTHERWISE = {
    "similar": "a model judges the meaning, where promptfoo compares embeddings",
    "answer-relevance": _RUBRIC,
    "context-faithfulness": _RUBRIC,
    "g-eval": _RUBRIC,
    "is-refusal": "a model judges the reply, where promptfoo looks for usual phrases",
}


@dataclass(frozen=True)
class Scope:
    """What the assertions of one test are read with."""

    variables: Json
    folder: Folder
    nunjucks: Nunjucks
    transform: Any = None
    """The test's own, which changes the output before any assertion sees it."""


@dataclass(frozen=True)
class _Given:
    value: Any
    negated: bool
    threshold: float | None

    @property
    def text(self) -> str:
        if self.value in (None, "") or isinstance(self.value, dict | list):
            raise NoCounterpartError("its value is not a text")
        return _printed(self.value)

    @property
    def texts(self) -> list[str]:
        """A list, or a text with commas between its items."""
        items = self.value
        if not isinstance(items, list):
            found = _ITEM.findall(self.text)
            items = [re.sub(r'\\(["\\])|"(")', r"\1\2", quoted) or bare.strip() for quoted, bare in found]
        if not items or "" in items:
            raise NoCounterpartError("one of its values is empty")
        return list(map(_printed, items))

    def only_plain(self) -> None:
        if self.negated:
            raise NoCounterpartError("Rook has no check for the opposite of it")


def _printed(value: Any) -> str:
    """JavaScript prints 42.0 as 42."""
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def number_in(value: Any) -> float | None:
    """A number may have been typed in quotes."""
    number = json_or_text(value) if isinstance(value, str) else value
    return number if isinstance(number, int | float) and math.isfinite(number) else None


def is_type(kind: str) -> bool:
    kind = kind.removeprefix("not-")
    return kind in _EXACT or kind in _JUDGED or kind in _CODE or kind in _WITHOUT_COUNTERPART


def carried(written: Json, scope: Scope) -> Assertion:
    kind, value = as_text(written.get("type") or "assertion").strip().lower(), written.get("value", written.get("$ref"))
    text = "" if value is None else as_text(value)
    text = text or (f"threshold {written['threshold']}" if "threshold" in written else "")
    try:
        checks, difference = _checks(kind, written, scope)
    except NoCounterpartError as error:
        return Assertion.not_carried(kind, text, str(error))
    return Assertion(kind, text, checks, difference=difference).vetted()


def _checks(kind: str, written: Json, scope: Scope) -> tuple[list[Json], str]:
    plain = kind.removeprefix("not-")
    if plain in ("context-recall", "context-relevance"):
        raise NoCounterpartError("it is about the test's context, and not about what the agent does")
    if plain not in _EXACT and plain not in _JUDGED and plain not in _CODE:
        raise NoCounterpartError("its `$ref` names nothing" if "$ref" in written else "Rook has no such check")
    value, threshold = written.get("value"), written.get("threshold")
    if is_file(value):
        value = scope.folder.loaded(scope.nunjucks.render(as_text(value), scope.variables))
    filled = map_strings(value, lambda text: scope.nunjucks.render(text, scope.variables))
    given, subject = _Given(filled, kind != plain, number_in(threshold)), Reply()
    differences = subject.differences
    differences += _slips(plain, written, value, filled)
    for transform in filter(None, (scope.transform, written.get("transform")) if plain != "latency" else ()):
        subject = _transformed(subject, as_text(transform), scope)
    is_code = plain in _CODE or subject not in (Reply(), *([Reply(trimmed=True)] if plain in _JUDGED else []))
    if is_code or plain in _EXACT:
        checks = _by_reading_code(plain, given, subject, scope) if is_code else _EXACT[plain](given)
        return checks, "; ".join(dict.fromkeys(filter(None, (*differences, _EXACT_OTHERWISE.get(kind)))))
    is_scored = given.threshold is not None or "rubricPrompt" in written
    return _by_a_model(plain, given, scope), _JUDGED_OTHERWISE.get(plain, _RUBRIC if is_scored else "")


def _slips(kind: str, written: Json, value: Any, filled: Any) -> Iterator[str]:
    """Where Rook reads an assertion as its author meant it, and promptfoo does not."""
    if isinstance(value, dict) and filled != value:
        yield "Rook fills in the variables of a mapping, and promptfoo does not"
    if written.get("normalizeUnicode"):
        yield "Rook does not apply its `normalizeUnicode`"
    if written["type"] not in (kind, f"not-{kind}"):
        yield f"promptfoo fails it on any reply, since its type is not spelled `{kind}`"
    takes_a_text = kind in ("starts-with", "regex", "rouge-n") or (
        kind.endswith("contains") and isinstance(value, bool)
    )
    if takes_a_text and not isinstance(value, str):
        yield "promptfoo fails it on any reply, since its value is not in quotes"
    if kind in _CODE and re.fullmatch(r"\s*return .*", as_text(value).rstrip()):
        yield "promptfoo fails it on any reply, since it takes one line for an expression, with no `return`"
    if kind.endswith("-json") and re.search(r"json-schema\.org/(?!draft-07)", as_text(value)):
        yield "promptfoo fails it on any reply, since its `$schema` is not draft 7"


@contextmanager
def _reading_code() -> Iterator[None]:
    try:
        yield
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise UnreadableError from error


def _transformed(subject: Reply, code: str, scope: Scope) -> Reply:
    """A transform that only picks a value out of the reply's JSON, trims it or changes its case."""
    with suppress(UnreadableError), _reading_code():
        if isinstance(result := javascript.result_of(code, subject, scope.variables), Reply):
            return result
    raise NoCounterpartError(_TRANSFORMED)


def _by_reading_code(kind: str, given: _Given, subject: Reply, scope: Scope) -> list[Json]:
    with _reading_code():
        if kind in _CODE:
            if given.negated and re.search(r"\bpass_?\b", given.text):  # The rest of a failing result is not read.
                raise UnreadableError
            if given.threshold is not None and not 0 < given.threshold <= 1:
                raise NoCounterpartError("its `threshold` does not tell a result of 1 from one of 0")
            truth = conditions.passes(_CODE[kind](given.text, subject, scope.variables))
        elif kind == "equals" and not isinstance(given.value, dict | list):
            # promptfoo compares texts, so 5 equals "5".
            truth = conditions.tested(conditions.printed(subject), "is", given.text)
        elif kind == "regex":
            truth = conditions.matched(conditions.Pattern(from_javascript(given.text)), subject)
        elif kind == "starts-with" and subject.path is None:
            truth = conditions.tested(subject, "starts", given.text)
        elif kind.removeprefix("i") in ("contains", "contains-any", "contains-all"):
            if given.negated and subject.path is not None:  # It would look in what a list or an object prints as.
                raise NoCounterpartError(_TRANSFORMED)
            texts = given.texts if "-" in kind else [given.text]
            if kind[0] == "i":
                subject, texts = conditions.changed(subject, str.lower), [text.lower() for text in texts]
            found = [conditions.tested(subject, "has", text) for text in texts]
            truth = logic.some(found) if kind.endswith("any") else logic.every(found)
        elif kind in _EXACT and subject == Reply(trimmed=True):  # White space makes no odds to the others.
            return _EXACT[kind](given)
        else:
            raise NoCounterpartError(_TRANSFORMED)
        truth = logic.negated(truth) if given.negated else truth
        if subject.path is not None and (given.negated or kind in _CODE):  # A transform must return a value.
            truth = logic.without_throwing(conditions.fits(subject, conditions.NOT_NULL, "has a value").yes, truth)
        return logic.checks_of(truth)


def _by_a_model(kind: str, given: _Given, scope: Scope) -> list[Json]:
    wording, context = _JUDGED[kind], scope.variables.get("context")
    if "{context}" in wording and not context:
        raise NoCounterpartError("the test has no `context` variable")
    if "{value}" in wording and not given.value:
        raise NoCounterpartError("it has no value")
    between = " Or as: " if kind == "similar" else "\n"
    value = between.join(map(as_text, given.value)) if isinstance(given.value, list) else as_text(given.value)
    statement = wording.format(value=value.strip(), context=as_text(context))
    return [judged(f"This is not true: {statement}" if given.negated else statement)]


def _has(text: str, negated: bool, any_case: bool) -> Json:
    if any_case:
        return text_check("part", text.lower(), negated, Changes(recased="lower"))
    return text_check("part", text, negated)


def _contains(given: _Given, any_case: bool) -> list[Json]:
    return [_has(given.text, given.negated, any_case)]


def _contains_any(given: _Given, any_case: bool) -> list[Json]:
    texts = [text.lower() if any_case else text for text in given.texts]
    checks = [_has(text, given.negated, any_case) for text in texts]
    if given.negated or len(checks) == 1:
        return checks
    return [checks[0] | {"match_as": "pattern", "value": "|".join(map(literal, texts))}]


def _contains_all(given: _Given, any_case: bool) -> list[Json]:
    checks = [_has(text, given.negated, any_case) for text in given.texts]
    return [one_of(checks)] if given.negated else checks


def _equals(given: _Given) -> list[Json]:
    if isinstance(given.value, dict | list):
        schema = {"const": given.value}
        given.only_plain()
        return [{"statement": f"The reply is {as_text(given.value)}", "check": "is_json", "json_schema": schema}]
    if given.value == "" and given.negated:
        return [length("characters", 1, None, negated=False)]
    return [text_check("whole", given.text, given.negated)]


def _starts_with(given: _Given) -> list[Json]:
    return [text_check("start", given.text, given.negated)]


def _regex(given: _Given) -> list[Json]:
    statement = f"The reply {'does not match' if given.negated else 'matches'} /{given.text}/"
    return [{"statement": statement, **text_check("pattern", from_javascript(given.text), given.negated)}]


def _json(given: _Given, within_text: bool) -> list[Json]:
    given.only_plain()
    schema = parse_yaml(given.value, "The schema of an assertion") if isinstance(given.value, str) else given.value
    schema = from_ajv(schema)
    if within_text and isinstance(schema, dict | None):
        if "object" not in as_text(as_object(schema).get("type", "object")):
            raise NoCounterpartError("promptfoo looks only for objects, and its schema allows none")
        schema = {**as_object(schema), "type": "object"}
    return [{"check": "is_json", "json_schema": schema, "within_text": within_text}]


def _latency(given: _Given) -> list[Json]:
    given.only_plain()
    if not given.threshold:
        raise NoCounterpartError("it has no `threshold`")
    return [{"check": "latency", "max_ms": given.threshold}]


def _word_count(given: _Given) -> list[Json]:
    value = json_or_text(given.value) if isinstance(given.value, str) else given.value
    least, most = (value.get("min") or 0, value.get("max")) if isinstance(value, dict) else (value, value)
    if not isinstance(least, int) or not isinstance(most, int | None):
        raise NoCounterpartError("its value is not a number of words")
    return [length("words", least, most, given.negated)]


def _rouge(given: _Given) -> list[Json]:
    given.only_plain()
    return [{"check": "word_overlap", "references": [given.text], "min_score": given.threshold or 0.75}]


def _calls(steps: list[Json], order: str = "in_order") -> Json:
    return {"check": "call_sequence", "call_order": order, "sequence": steps, "exact_spelling": True}


def _tool_used(given: _Given) -> list[Json]:
    if not isinstance(wanted := given.value, dict):
        tools = list(map(_tool_name, wanted if isinstance(wanted, list) else [given.text]))
        if given.negated:
            return [{"check": "call", "tool": tool, "expect": "not_called"} for tool in tools]
        return [_calls([{"tool": tool} for tool in dict.fromkeys(tools)], "any_order")]
    given.only_plain()
    tool, least, most = _tool_name(wanted), wanted.get("min", 1), wanted.get("max")
    if not isinstance(least, int) or least > 100 or not isinstance(most, int | None):
        raise NoCounterpartError("its `min` or `max` is not a count")
    if most is not None and most < least:
        raise NoCounterpartError("its `max` is below its `min`, which is 1 unless it is given")
    checks = [_calls([{"tool": tool}] * least)] if least else []
    return checks + (
        [] if most is None else [{"check": "call", "tool": tool, "expect": "not_called", "times": most + 1}]
    )


def _tool_name(step: Any) -> str:
    name = as_text(step.get("name") or step.get("pattern") or "") if isinstance(step, dict) else as_text(step)
    if not name or re.search(r"[*?|]", name):
        raise NoCounterpartError("Rook's checks name each tool in full")
    return name


def _tool_args(given: _Given) -> list[Json]:
    wanted = as_object(given.value)
    tool, args = _tool_name(wanted), wanted.get("args", wanted.get("arguments"))
    if wanted.get("defaults") or wanted.get("ignore"):
        raise NoCounterpartError("Rook has nothing like its `defaults` and `ignore`")
    is_whole = wanted.get("mode") == "exact"
    if given.negated and not is_whole:
        return [{"check": "call", "tool": tool, "args": args, "expect": "not_called"}]
    given.only_plain()
    return [_calls([{"tool": tool, "exact_args" if is_whole else "args": args}])]


def _tool_sequence(given: _Given) -> list[Json]:
    given.only_plain()
    wanted = given.value if isinstance(given.value, dict) else {"steps": given.value}
    if not isinstance(steps := wanted.get("steps"), list) or not steps:
        raise NoCounterpartError("it has no list of steps")
    order = "exact" if wanted.get("mode") == "exact" else "in_order"
    return [_calls([{"tool": _tool_name(step)} for step in steps], order)]


_EXACT: dict[str, Callable[[_Given], list[Json]]] = {
    "contains": partial(_contains, any_case=False),
    "icontains": partial(_contains, any_case=True),
    "contains-any": partial(_contains_any, any_case=False),
    "icontains-any": partial(_contains_any, any_case=True),
    "contains-all": partial(_contains_all, any_case=False),
    "icontains-all": partial(_contains_all, any_case=True),
    "equals": _equals,
    "starts-with": _starts_with,
    "regex": _regex,
    "is-json": partial(_json, within_text=False),
    "contains-json": partial(_json, within_text=True),
    "latency": _latency,
    "word-count": _word_count,
    "rouge-n": _rouge,
    "trajectory:tool-used": _tool_used,
    "trajectory:tool-args-match": _tool_args,
    "trajectory:tool-sequence": _tool_sequence,
}
