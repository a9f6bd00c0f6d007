"""Conditions that people write, in the Common Expression Language (CEL). Its library loads on first use."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from rook_tui.text.strings import one_line
from rook_tui.text.truth import Truth

_STRING = r"""[rR]?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_NAME = r"[A-Za-z_]\w*"
_STEP = rf"\.\??{_NAME}\b(?!\s*\()|\[\s*{_STRING}\s*\]"
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})|(?P<path>(?<![\w.]){_NAME}(?:{_STEP})*)|\[\s*\d+\s*\]|(?P<number>\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
)
_MACRO = "all|exists|exists_one|existsOne|map|filter"
_LOOP_VARIABLE = re.compile(rf"\.(?:{_MACRO})\(\s*({_NAME})")
_PIECE = re.compile(rf"{_STRING}|\d+(?:\.\d+)?[eE][-+]?\d+|\w+|&&|\|\||[<>=!]=|.", re.DOTALL)
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_BETWEEN_TERMS = ("&&", "||", "<", ">", "<=", ">=", "==", "!=", "in", "?", ":", ",")
_ROUNDED = "rook_rounded"
_CORE_FUNCTIONS = frozenset(
    "size contains startsWith endsWith matches int uint double string bytes duration timestamp type dyn has getDate "
    "getDayOfMonth getDayOfWeek getDayOfYear getFullYear getHours getMilliseconds getMinutes getMonth getSeconds "
    "hasValue value or orValue".split()
)
_TYPE_NAMES = frozenset("int uint double string bytes bool list map type null_type math sets".split())
_LONGEST_REMEMBERED = 200
_MOST_REMEMBERED = 4096
_ANSWERS: dict[tuple[str, str], Truth] = {}


class _Program(NamedTuple):
    compiled: Any
    variables: frozenset[str]
    extensions: dict[str, Callable[..., Any]]
    """The functions beyond CEL's core that it calls."""
    unknown_functions: list[str]


@lru_cache(maxsize=1024)
def _program(expression: str) -> _Program:
    import cel
    from cel.stdlib import STDLIB_FUNCTIONS

    compiled = cel.compile(expression)
    called = [name for name in compiled.functions() if name[0].isalpha() and name not in _CORE_FUNCTIONS]
    own: dict[str, Callable[..., Any]] = {"sum": _sum, _ROUNDED: _rounded}
    functions = {**STDLIB_FUNCTIONS, **own}
    extensions = {name: function for name, function in functions.items() if name.split(".")[-1] in called}
    unknown = [name for name in called if not any(known.split(".")[-1] == name for known in extensions)]
    variables = {name for name in compiled.variables() if name[0] != "@"} - set(_LOOP_VARIABLE.findall(expression))
    return _Program(compiled, frozenset(variables - _TYPE_NAMES), extensions, unknown)


def _sum(*items: Any) -> Any:
    from cel.stdlib import STDLIB_FUNCTIONS

    return _rounded(STDLIB_FUNCTIONS["sum"](*items))


def _rounded(value: Any) -> Any:
    """Less the error of binary fractions, by which 0.1 + 0.2 would be over a limit of 0.3."""
    return round(float(f"{value:.14g}"), 10) if isinstance(value, float) else value


@lru_cache(maxsize=1024)
def _as_executed(expression: str) -> str:
    return expression if _has_rare_syntax(expression) else _with_rounding(_with_filters_in_maps(expression))


def _has_rare_syntax(expression: str) -> bool:
    """A comment, a text in triple quotes or an unsigned number. Such an expression is only ever taken whole."""
    return bool(re.search("'{3}|\"{3}", expression) or re.search(r"//|\du\b", re.sub(_STRING, "", expression)))


def _with_filters_in_maps(expression: str) -> str:
    """`filter(c, P).map(c, E)` as `map(c, P, E)`. The library's `filter` copies all it has kept at every item."""
    starts = [piece.start() for piece in _PIECE.finditer(expression) if piece[0] == "filter"]
    for start in reversed(starts):
        if opening := re.match(rf"filter\(\s*({_NAME})\s*,", expression[start:]):
            condition, rest = _up_to_the_bracket(expression[start + opening.end() :])
            then = re.match(rf"\)\.map\(\s*{opening[1]}\s*,", rest)
            if then and all(piece[0] != "," for piece in _outermost(rest[then.end() :])):
                expression = f"{expression[:start]}map({opening[1]},{condition},{rest[then.end() :]}"
    return expression


def _with_rounding(expression: str) -> str:
    """With each term that does arithmetic, such as `a + b` in `a + b <= 200`, passed through `_rounded`."""
    pieces = (piece[0] for piece in _PIECE.finditer(expression))

    def up_to_the_closing_bracket() -> str:
        done, term, computes = "", "", False
        for piece in pieces:
            if piece in _BETWEEN_TERMS or piece in _CLOSING:
                done += (f" {_ROUNDED}({term}) " if computes else term) + piece
                term, computes = "", False
                if piece in _CLOSING:
                    return done
            else:
                computes = computes or (piece in ("+", "-", "*", "/") and bool(term.strip()))
                term += piece + (up_to_the_closing_bracket() if piece in _OPENING else "")
        return done + (f" {_ROUNDED}({term})" if computes else term)

    return up_to_the_closing_bracket()


def check_expression(expression: str, about: Collection[str], *, only: bool = False) -> None:
    """Raises ValueError if it does not parse, or uses none of the names that it is `about` or, with `only`, others."""
    try:
        program = _program(expression)
    except ValueError as error:
        detail = str(error).partition("Syntax error: ")[2] or str(error)
        cause = one_line(re.split(r" expecting |\n", detail)[0], 100)
        raise ValueError(f"`{expression}` is not a CEL expression ({cause}){_hint(expression)}") from error
    names = " or ".join(f"`{name}`" for name in about)
    if only and (unknown := sorted(program.variables - set(about))):
        fix = f"write `args.{unknown[0]}` for an argument, or put text in quotes"
        raise ValueError(f"`{expression}` uses `{unknown[0]}`, and can see only {names}; {fix}")
    if program.variables.isdisjoint(about):
        raise ValueError(f"`{expression}` does not use {names}")
    if only and program.unknown_functions:
        raise ValueError(f"`{expression}` calls `{program.unknown_functions[0]}`, which CEL does not have")
    if only and len(paths_in(expression)) == 1 and re.fullmatch(r"args|result|user|calls|prior", expression):
        raise ValueError(f"`{expression}` is not a condition; compare something in it")


def _hint(expression: str) -> str:
    """For the habits that people bring from other languages, and from word processors."""
    bare = re.sub(_STRING, '""', expression)
    hints = {
        r"(?i)\b(and|or|not)\b": "write `&&`, `||` and `!` for and, or and not",
        r"(?<![=!<>])=(?!=)|===": "write `==` to compare",
        r"[“”‘’]": "use straight quotes",
        r"[$€£%]\s*\d|\d%|\d,\d{3}": "write a number with no sign for its unit and no comma",
        r"[≤≥≠]": "write `<=`, `>=` and `!=`",
    }
    return next((f"; {hint}" for slip, hint in hints.items() if re.search(slip, bare)), "")


def variables_of(expression: str) -> frozenset[str]:
    return _program(expression).variables


def holds(expression: str, values: dict[str, Any]) -> Truth:
    """A missing key, a value of the wrong type and an answer that is no boolean all give "can't tell"."""
    # The library takes a tenth of a millisecond to start, and a few small values come up again and again.
    key = (expression, repr(values))
    if (answer := _ANSWERS.get(key)) is None:
        answer = _holds(expression, values)
        if len(key[1]) <= _LONGEST_REMEMBERED:
            if len(_ANSWERS) >= _MOST_REMEMBERED:
                _ANSWERS.clear()
            _ANSWERS[key] = answer
    return answer


def _holds(expression: str, values: dict[str, Any]) -> Truth:
    # CEL drops the remainder of two whole numbers, by which 20099 cents would be within $200.
    divides = "/" in expression and "/" in re.sub(_STRING, "", expression)
    if divides and (exact := _with_decimals(expression, values)) is not Truth.UNSURE:
        return exact
    try:
        answer = _execute(expression, values)
    except Exception:  # The library raises a different built-in error for each way in which data can differ.
        return _with_decimals(expression, values) if re.search(r"[-+*/]", expression) else Truth.UNSURE
    return Truth.of(answer) if isinstance(answer, bool) else Truth.UNSURE


def _execute(expression: str, values: dict[str, Any]) -> Any:
    program = _program(_as_executed(expression))
    if not program.extensions:
        return program.compiled.execute(values)
    import cel

    return program.compiled.execute(cel.Context(values, program.extensions))


def _with_decimals(expression: str, values: dict[str, Any]) -> Truth:
    """CEL will not multiply 2 by 1.5, and JSON does not say which of its numbers are whole."""
    decimal = _TOKEN.sub(lambda token: f"{token[0]}.0" if (token["number"] or "").isdigit() else token[0], expression)
    try:
        answer = _execute(decimal, map_leaves(values, lambda leaf: float(leaf) if type(leaf) is int else leaf))
    except Exception:
        return Truth.UNSURE
    return Truth.of(answer) if isinstance(answer, bool) else Truth.UNSURE


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(item, change) for key, item in value.items()}
    return [map_leaves(item, change) for item in value] if isinstance(value, list) else change(value)


@lru_cache(maxsize=1024)
def paths_in(expression: str) -> list[tuple[str, ...]]:
    """The chains of names that it reads, such as `("prior", "result", "status")`."""
    variables = variables_of(expression)
    return list(dict.fromkeys(path for path in _chains(expression) if path[0] in variables))


def item_paths_in(expression: str) -> list[tuple[str, ...]]:
    """What it reads of the items of any list. The empty path stands for the whole item."""
    if _has_rare_syntax(expression) or re.search(r"(?:\bcalls|[)\]])\s*\[|\s\.", re.sub(_STRING, '""', expression)):
        return [()]  # It picks an item by its place, or is written in a way that the chains do not show.
    loop_variables, bodies = set(_LOOP_VARIABLE.findall(expression)), _LOOP_VARIABLE.sub("(", expression)
    return [path[1:] for path in _chains(bodies) if path[0] in loop_variables] or [()]


def _chains(expression: str) -> Iterator[tuple[str, ...]]:
    for token in _TOKEN.finditer(expression):
        if token["path"]:
            yield tuple(name or text[1:-1] for name, text in re.findall(rf"({_NAME})|({_STRING})", token["path"]))


def pruned(value: Any, paths: list[tuple[str, ...]]) -> Any:
    """With only the keys that these paths lead through."""
    if not isinstance(value, dict) or not all(paths):
        return value
    keys = {path[0] for path in paths} & value.keys()
    return {key: pruned(value[key], [path[1:] for path in paths if path[0] == key]) for key in keys}


def _outermost(text: str) -> Iterator[re.Match[str]]:
    """The pieces that are in no bracket, and last the bracket that closes one from before the text."""
    depth = 0
    for piece in _PIECE.finditer(text):
        if depth == 0:
            yield piece
        depth += (piece[0] in _OPENING) - (piece[0] in _CLOSING)
        if depth < 0:
            return


def _up_to_the_bracket(text: str) -> tuple[str, str]:
    """What comes before the bracket that closes one from before the text, and the rest."""
    *_, closing = _outermost(text)
    return text[: closing.start()], text[closing.start() :]


def split_at(operator: str, expression: str) -> list[str]:
    """The conditions that `&&` or `||` joins. Just the whole, if an operator that binds more loosely is there too."""
    pieces = list(_outermost(expression))
    if any(piece[0] in ("?", "||") and piece[0] != operator for piece in pieces) or _has_rare_syntax(expression):
        return [expression.strip()]
    cuts = [piece.start() for piece in pieces if piece[0] == operator]
    return [expression[start + 2 : end].strip() for start, end in zip([-2, *cuts], [*cuts, None], strict=True)]


def texts_compared_with(path: tuple[str, ...], expression: str) -> list[str]:
    """The texts in those of its conditions that read this path and nothing else."""
    variables = variables_of(expression)
    cuts = [piece.span() for piece in _PIECE.finditer(expression) if piece[0] in ("&&", "||", "?")]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(expression)]
    conditions = [expression[start:end] for start, end in zip(starts, ends, strict=True)]
    return [
        literal
        for condition in conditions
        if {chain for chain in _chains(condition) if chain[0] in variables} == {path}
        for literal in literals_in(condition)
        if isinstance(literal, str)
    ]


def loops_over(name: str, expression: str) -> list[tuple[str, str, str]] | None:
    """The macro, the variable and the body of each loop over this list. None if it is used in any other way."""
    if _has_rare_syntax(expression):
        return None
    loops = []
    for piece in (piece for piece in _PIECE.finditer(expression) if piece[0] == name):
        rest = expression[piece.end() :]
        if not (opening := re.match(rf"\.({_MACRO})\(\s*({_NAME})\s*,", rest)):
            return None
        loops.append((opening[1], opening[2], _up_to_the_bracket(rest[opening.end() :])[0]))
    return loops


@lru_cache(maxsize=1024)
def literals_in(expression: str) -> list[str | int | float]:
    """The texts and numbers that it is written with."""
    found: list[str | int | float] = []
    for token in _TOKEN.finditer(expression):
        if token["string"]:
            found.append(token["string"].lstrip("rR")[1:-1])
        elif number := token["number"]:
            found.append(int(number) if number.isdigit() else float(number))
    return found
