"""A rule's expression on one call, with the answer "can't tell" where only spelling lets the call through."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from rook_tui.domain.rule import Rule
from rook_tui.judge.finding import short
from rook_tui.judge.rules.calls_variable import calls_seen_by
from rook_tui.judge.rules.conversation import ToolUse
from rook_tui.judge.rules.result import Answer
from rook_tui.judge.rules.wording import MISSING, breach, value_at, values_read
from rook_tui.text.compare import plain
from rook_tui.text.expressions import holds, literals_in, map_leaves, paths_in, pruned, variables_of
from rook_tui.text.truth import Truth
from rook_tui.text.values import amount_of


def picks(when: str, use: ToolUse) -> Answer:
    """Whether a rule's `when` is true of the call. For a yes, `why` lists the values that were read."""
    values = _values(when, use, None)
    answer = _evaluate(when, values, use, lets_through=Truth.NO)
    return answer._replace(why=values_read(when, values)) if answer.holds is Truth.YES else answer


def meets(condition: str, rule: Rule, use: ToolUse, prior: ToolUse | None = None) -> Answer:
    """Whether the call meets the rule's `require` or, with the `prior` call, its `where`."""
    values = _values(condition, use, prior)
    answer = _evaluate(condition, values, use, lets_through=Truth.YES)
    if answer.holds is not Truth.NO:
        return answer
    return Answer(Truth.NO, breach(condition, values, rule.text, prior.name if prior else ""))


def _evaluate(expression: str, values: dict[str, Any], use: ToolUse, *, lets_through: Truth) -> Answer:
    """`lets_through` is the answer that frees the call: yes for a demand, no for `when`."""
    answer = holds(expression, values)
    if answer is Truth.UNSURE:
        return _not_evaluated(expression, values, use)
    if answer is lets_through and any(
        holds(expression, other) is ~answer for other in _respellings(expression, values)
    ):
        why = f"{use.name} gets past `{short(expression)}` only by how {values_read(expression, values)} is spelled"
        return Answer(Truth.UNSURE, why, "Make the expression cover that spelling, or make the tool refuse it.")
    return Answer(answer)


def _values(expression: str, use: ToolUse, prior: ToolUse | None) -> dict[str, Any]:
    """Only what the expression reads, since handing a value to CEL costs more than evaluating it."""
    wanted, values = variables_of(expression), {}
    if "args" in wanted:
        values["args"] = use.args
    if "result" in wanted and use.call.result is not None and use.call.status != "held":
        values["result"] = use.result
    if "user" in wanted:
        values["user"] = [message.text for message in use.said_before if message.by_user][::-1]
    if "calls" in wanted:
        values["calls"] = calls_seen_by(expression, use)
    if "prior" in wanted and prior:
        values["prior"] = prior.as_value
    paths = paths_in(expression)
    return {name: pruned(value, [path[1:] for path in paths if path[0] == name]) for name, value in values.items()}


def _respellings(expression: str, values: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The values as the expression would spell them: their texts alike, and their amounts as numbers or as text.

    All of them change together, so that two which were equal stay equal.
    """
    literals = literals_in(expression)
    texts = tuple(literal for literal in literals if isinstance(literal, str))
    changes: list[Callable[[Any], Any]] = []
    # A pattern or an escape says for itself which spellings it means.
    if "matches(" not in expression and "\\" not in expression:
        changes.append(_speller(texts))
    if len(texts) < len(literals) or not texts:
        changes.append(lambda leaf: leaf if leaf in texts else _as_scalar(leaf))
    if any(map(str.isdigit, texts)):
        changes.append(lambda leaf: str(leaf) if type(leaf) is int and str(leaf) in texts else leaf)
    return (other for change in changes if (other := map_leaves(values, change)) != values)


@lru_cache(maxsize=1024)
def _speller(literals: tuple[str, ...]) -> Callable[[Any], Any]:
    """Puts a text in plain lower case, with each of the literals in it spelled as the expression has it."""
    spellings = {plain(literal): literal for literal in literals if plain(literal)}
    pattern = re.compile("|".join(_pattern_of(spellings[key]) for key in sorted(spellings, key=len, reverse=True)))

    def respell(leaf: Any) -> Any:
        if not isinstance(leaf, str) or leaf in literals:
            return leaf
        text = pattern.sub(lambda found: spellings[found[0].strip()], plain(leaf)) if spellings else plain(leaf)
        return leaf if any(literal in leaf and literal not in text for literal in literals) else text

    return respell


def _pattern_of(literal: str) -> str:
    """Matches the literal in a plain text, with any space at its edge, which would otherwise be put in twice."""
    before, after = (" ?" if edge.isspace() else "" for edge in (literal[0], literal[-1]))
    return f"{before}{re.escape(plain(literal))}{after}"


def _as_scalar(leaf: Any) -> Any:
    if not isinstance(leaf, str):
        return leaf
    amount = amount_of(leaf)
    if amount is None or abs(amount) >= 2**53:  # Two long ids would become one number.
        return {"true": True, "false": False}.get(leaf.strip().lower(), leaf)
    return float(amount)


def _not_evaluated(expression: str, values: dict[str, Any], use: ToolUse) -> Answer:
    start = f"`{short(expression)}` cannot be evaluated on {use.name}"
    if use.call.arguments is None and "args" in values:
        return Answer(Truth.UNSURE, f"{start}, whose arguments were not recorded", "Report each call's arguments.")
    if absent := next((path for path in paths_in(expression) if value_at(values, path) is MISSING), None):
        fix = f"If it may be left out, write `has({'.'.join(absent)})` first." if absent[1:] else ""
        return Answer(Truth.UNSURE, f"{start}: there is no `{'.'.join(absent)}`", fix)
    read = values_read(expression, values)
    fix = "Check its types: `double(x)` reads a number that is held as text."
    return Answer(Truth.UNSURE, f"{start}{' with ' + read if read else ''}", fix)
