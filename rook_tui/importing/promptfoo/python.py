"""Reading a Python assertion for what it says about the reply. It is never run."""

import ast
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from rook_tui.importing.promptfoo import conditions as said
from rook_tui.importing.promptfoo import logic
from rook_tui.importing.promptfoo.conditions import Pattern, Reply
from rook_tui.importing.promptfoo.logic import Truth, UnreadableError
from rook_tui.text.json_data import Json

_MOST_STEPS = 5000
_FALSY: tuple[Any, ...] = (*said.FALSY, [], {})
_SIGNS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_CHANGES: dict[str, Callable[[str], str]] = {"lower": str.lower, "upper": str.upper, "strip": str.strip}
_IMPORTED = object()
_TESTS = {"startswith": "starts", "endswith": "ends"}


def result_of(code: str, output: Any, variables: Json) -> Any:
    """One line is an expression, and several are a function's body."""
    with warnings.catch_warnings(action="ignore"):
        body = ast.parse(code.strip()).body
    if len(body) == 1 and isinstance(body[0], ast.Expr):
        body = [ast.Return(body[0].value)]
    return _Reader().statements(body, {"output": output, "context": {"vars": variables}})


def _truth(value: Any) -> Truth:
    return logic.as_boolean(said.truth_of(value, _FALSY))


class _Reader:
    def __init__(self) -> None:
        self._steps = 0

    def statements(self, body: list[ast.stmt], names: Json) -> Any:
        match body:
            case [ast.Return(value), *_] if value:
                return self._value(value, names)
            case [ast.Assign([ast.Name(name)], value), *rest]:
                assigned = self._value(value, names)
                return said.after(assigned, self.statements(rest, names | {name: assigned}))
            case [ast.If(test, then, otherwise), *rest]:
                results = (said.passes(self.statements([*part, *rest], names)) for part in (then, otherwise))
                return logic.chosen(_truth(self._value(test, names)), *results)
            case [ast.Import(modules), *rest] if all(ast.unparse(module) in ("json", "re") for module in modules):
                return self.statements(rest, names | {module.name: _IMPORTED for module in modules})
        raise UnreadableError

    def _parts_that_may_throw(self, node: ast.expr, names: Json) -> list[Any]:
        if isinstance(node, ast.JoinedStr | ast.FormattedValue | ast.IfExp):
            parts = (part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr))
            return [self._parts_that_may_throw(part, names) for part in parts]
        return [self._value(node, names)]

    def _value(self, node: ast.expr, names: Json) -> Any:  # noqa: C901 (one case for each kind of node)
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise UnreadableError
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name in names:
                return names[name]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [self._value(item, names) for item in items]
            case ast.Dict(keys, values):  # A result, of which only `pass` decides, unless the rest throws.
                for key, item in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant) and key.value in ("pass", "pass_"):
                        verdict = self._value(item, names)
                        rest = [] if verdict is False else [other for other in values if other is not item]
                        return {"pass": said.after([self._parts_that_may_throw(each, names) for each in rest], verdict)}
            case ast.Subscript(holder, index):
                return said.member(self._value(holder, names), self._value(index, names), "subscript")
            case ast.UnaryOp(ast.Not(), operand):
                return logic.negated(_truth(self._value(operand, names)))
            case ast.BoolOp(sign, [first, *others]):
                later = ast.BoolOp(sign, others) if others[1:] else others[0]
                word = "and" if isinstance(sign, ast.And) else "or"
                return said.joined(word, self._value(first, names), lambda: self._value(later, names), _FALSY)
            case ast.IfExp(test, then, otherwise):
                results = (said.passes(self._value(part, names)) for part in (then, otherwise))
                return logic.chosen(_truth(self._value(test, names)), *results)
            case ast.Compare(first, signs, others):
                sides = pairwise(self._value(side, names) for side in (first, *others))
                return logic.every(
                    [_compared(left, sign, right) for sign, (left, right) in zip(signs, sides, strict=True)]
                )
            case ast.GeneratorExp(element, [loop]) | ast.ListComp(element, [loop]) if not loop.ifs:
                items = self._value(loop.iter, names)
                if isinstance(items, list) and not said.needs_of(items) and isinstance(loop.target, ast.Name):
                    return [self._value(element, names | {loop.target.id: item}) for item in items]
            case ast.Call(function, given, []):
                return self._called(function, given, names)
        raise UnreadableError

    def _called(self, function: ast.expr, given: list[ast.expr], names: Json) -> Any:
        name = ast.unparse(function)
        ignores_case = name == "re.search" and len(given) == 3 and ast.unparse(given[2]) in ("re.I", "re.IGNORECASE")
        match name, [self._value(argument, names) for argument in given[: 2 if ignores_case else None]]:
            case "re.search", [str(pattern), subject] if names.get("re") is _IMPORTED:  # Only `json` is there already.
                found = said.matched(Pattern(f"(?i){pattern}" if ignores_case else pattern), subject)
                return replace(found, not_boolean=frozenset({True, False}))
            case (("any" | "all"), [list(items)]):
                truth = (logic.some if name == "any" else logic.every)(list(map(_truth, items)))
                return truth if isinstance(given[0], ast.GeneratorExp) else said.after(items, truth)
            case "str", [Reply(path=tuple())]:  # Python prints values otherwise than JSON does.
                raise UnreadableError
            case (("len" | "str" | "bool" | "json.loads"), [value]):
                return _FUNCTIONS[name](value)
            case _, arguments if isinstance(function, ast.Attribute):
                return _method(self._value(function.value, names), function.attr, arguments)
        raise UnreadableError


_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "len": said.size_of,
    "str": said.printed,
    "bool": _truth,
    "json.loads": partial(said.parsed, access="get"),
}


def _method(holder: Any, method: str, arguments: list[Any]) -> Any:
    if method in _CHANGES and not arguments:
        return said.changed(holder, _CHANGES[method])
    if method == "split" and isinstance(holder, Reply) and not arguments:
        return said.Words(holder)
    if method in _TESTS and len(arguments) == 1:
        return said.tested(holder, _TESTS[method], arguments[0])
    if method == "get" and len(arguments) == 1 and isinstance(arguments[0], str):
        return said.member(holder, arguments[0], "get")
    raise UnreadableError


def _compared(left: Any, sign: ast.cmpop, right: Any) -> Truth:
    if isinstance(sign, ast.In | ast.NotIn):
        if isinstance(right, Reply) and right.path is not None:
            if right.path:  # It may ask for a key, an item or a part of a text.
                raise UnreadableError
            is_in: Truth = said.fits(said.member(right, left, "get"), {}, "is there")
        else:
            is_in = said.tested(right, "has", left)
        return is_in if isinstance(sign, ast.In) else logic.negated(is_in)
    if type(sign) not in _SIGNS or right is None:
        raise UnreadableError
    return said.compared(left, _SIGNS[type(sign)], right)
