"""Reading a JavaScript assertion or transform for what it says about the reply. It is never run."""

import codecs
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from rook_tui.importing.promptfoo import conditions as said
from rook_tui.importing.promptfoo import logic
from rook_tui.importing.promptfoo.conditions import Filtered, Pattern, Reply
from rook_tui.importing.promptfoo.dialects import from_javascript
from rook_tui.importing.promptfoo.logic import UNSAID, Condition, UnreadableError
from rook_tui.text.json_data import Json

_MOST_STEPS = 5000
_CONSTANTS = {"true": True, "false": False, "null": None}
_SIGNS = {"===": "==", "==": "==", "!==": "!=", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_CHANGES: dict[str, Callable[[str], str]] = {"toLowerCase": str.lower, "toUpperCase": str.upper, "trim": str.strip}
_TESTS = {"includes": "has", "startsWith": "starts", "endsWith": "ends"}
_CANNOT_THROW = (
    "template_string template_substitution string_fragment escape_sequence ternary_expression binary_expression "
    "parenthesized_expression"
).split()
_SPLIT_AT_SPACE = Pattern(r"\s+")


@cache
def _language() -> Language:
    return Language(tree_sitter_javascript.language())


def result_of(code: str, output: Any, variables: Json) -> Any:
    """One line is an expression, and several are a function's body."""
    is_body = "\n" in code.strip() or code.lstrip().startswith(("return ", "const ", "let "))
    root = (
        Parser(_language())
        .parse((f"()=>{{{code}\n}}" if is_body else f"()=>({code.strip().rstrip(';')}\n)").encode())
        .root_node
    )
    if root.has_error or len(_parts(root)) != 1:
        raise UnreadableError
    names = {"output": output, "context": {"vars": variables, "test": {"vars": variables}}}
    return _Reader().call(_parts(_parts(root)[0])[0], [], names)


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _field(node: Node, name: str) -> Node:
    if (child := node.child_by_field_name(name)) is None:
        raise UnreadableError
    return child


def _text(node: Node) -> str:
    return (node.text or b"").decode()


def _string(node: Node) -> str:
    pieces = []
    for part in node.named_children:
        text = _text(part)
        if part.type == "template_substitution":
            raise UnreadableError
        is_code = part.type == "escape_sequence" and text[1] in "nrtbfvux0"
        pieces.append(codecs.decode(text, "unicode_escape") if is_code else text.removeprefix("\\"))
    return "".join(pieces)


class _Reader:
    def __init__(self) -> None:
        self._steps = 0

    def call(self, function: Node, arguments: list[Any], names: Json) -> Any:
        while function.type == "parenthesized_expression":
            function = _parts(function)[0]
        if function.type not in ("arrow_function", "function_expression"):
            raise UnreadableError
        single = function.child_by_field_name("parameter")
        parameters = [single] if single else _parts(_field(function, "parameters"))
        if len(parameters) > len(arguments) or any(parameter.type != "identifier" for parameter in parameters):
            raise UnreadableError
        inner, body = names | dict(zip(map(_text, parameters), arguments, strict=False)), _field(function, "body")
        return self._statements([body], inner) if body.type == "statement_block" else self._value(body, inner)

    def _statements(self, statements: list[Node], names: Json) -> Any:
        if not statements:
            raise UnreadableError
        node, *rest = statements
        match node.type:
            case "return_statement" if _parts(node):
                return self._value(_parts(node)[0], names)
            case "statement_block" | "else_clause":
                return self._statements([*_parts(node), *rest], names)
            case "if_statement":
                otherwise = [*filter(None, [node.child_by_field_name("alternative")]), *rest]
                branches = ([_field(node, "consequence"), *rest], otherwise)
                return self._choice(node, names, lambda index: self._statements(branches[index], names))
            case "try_statement":
                return self._tried(node, rest, names)
            case "expression_statement":
                return said.after(self._value(_parts(node)[0], names), self._statements(rest, names))
            case "lexical_declaration" | "variable_declaration":
                declared: Json = {}
                for part in _parts(node):
                    if _field(part, "name").type != "identifier":
                        raise UnreadableError
                    declared[_text(_field(part, "name"))] = self._value(_field(part, "value"), names | declared)
                return said.after(declared, self._statements(rest, names | declared))
        raise UnreadableError

    def _tried(self, node: Node, rest: list[Node], names: Json) -> Any:
        """With a `catch` that returns false, it is true just when the code would be without one."""
        caught = self._statements([_field(_field(node, "handler"), "body")], names)
        if said.passes(caught) is not False or node.child_by_field_name("finalizer"):
            raise UnreadableError
        truth = said.passes(self._statements([_field(node, "body"), *rest], names))
        return Condition(truth.yes, [UNSAID]) if isinstance(truth, Condition) and truth.needs else truth

    def _result(self, node: Node, names: Json) -> Any:
        """An object, of which only `pass` decides, unless working out the rest throws."""
        values = {
            _text(part.child_by_field_name("key") or part).strip("'\""): part.child_by_field_name("value") or part
            for part in _parts(node)
        }
        if "pass" not in values:
            raise UnreadableError
        verdict = self._value(values.pop("pass"), names)
        others = [] if verdict is False else [self._parts_that_may_throw(value, names) for value in values.values()]
        return {"pass": said.after(others, verdict)}

    def _parts_that_may_throw(self, node: Node, names: Json) -> list[Any]:
        if node.type in _CANNOT_THROW:
            return [self._parts_that_may_throw(part, names) for part in _parts(node)]
        function = node.child_by_field_name("function")
        items = function and _text(function).endswith(".join") and self._value(_field(function, "object"), names)
        if isinstance(items, list | Filtered):
            return [items]
        return [self._value(node, names)]

    def _choice(self, node: Node, names: Json, branch: Callable[[int], Any]) -> Any:
        condition = said.truth_of(self._value(_field(node, "condition"), names))
        if isinstance(condition, bool):
            return branch(0 if condition else 1)
        return logic.chosen(condition, said.passes(branch(0)), said.passes(branch(1)))

    def _value(self, node: Node, names: Json) -> Any:  # noqa: C901 (one case for each kind of node)
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise UnreadableError
        match node.type:
            case "parenthesized_expression":
                return self._value(_parts(node)[0], names)
            case "true" | "false" | "null":
                return _CONSTANTS[node.type]
            case "number":
                return int(number) if (number := float(_text(node))).is_integer() else number
            case "string" | "template_string":
                return _string(node)
            case "regex":
                flags = node.child_by_field_name("flags")
                return Pattern(from_javascript(_text(_field(node, "pattern")), _text(flags) if flags else ""))
            case "array":
                return [self._value(item, names) for item in _parts(node)]
            case "identifier" | "shorthand_property_identifier" if _text(node) in names:
                return names[_text(node)]
            case "object":
                return self._result(node, names)
            case "member_expression":
                holder, key = self._value(_field(node, "object"), names), _text(_field(node, "property"))
                holder = _chained(node, holder)
                return said.size_of(holder) if key == "length" else said.member(holder, key, "javascript")
            case "subscript_expression":
                holder, index = (self._value(_field(node, part), names) for part in ("object", "index"))
                return said.member(_chained(node, holder), index, "javascript")
            case "ternary_expression":
                branches = (_field(node, "consequence"), _field(node, "alternative"))
                return self._choice(node, names, lambda index: self._value(branches[index], names))
            case "unary_expression":
                return _unary(_text(_field(node, "operator")), self._value(_field(node, "argument"), names))
            case "binary_expression":
                return self._binary(node, names)
            case "call_expression":
                return self._called(_field(node, "function"), _parts(_field(node, "arguments")), names)
        raise UnreadableError

    def _binary(self, node: Node, names: Json) -> Any:
        sign, left, other = (
            _text(_field(node, "operator")),
            self._value(_field(node, "left"), names),
            _field(node, "right"),
        )
        if other.type == "undefined" and sign in ("===", "!==") and isinstance(left, Reply) and left.path:
            return said.compared(said.TypeOf(left), _SIGNS[sign], "undefined")
        if sign == "||" and left == Reply():  # As in `output || ""`.
            return left
        if sign in ("&&", "||"):
            return said.joined("and" if sign == "&&" else "or", left, lambda: self._value(other, names))
        right = self._value(other, names)
        # With two signs, JavaScript takes "1" for 1, which no check does.
        is_loose = sign in ("==", "!=") and any(isinstance(side, Reply) and side.path for side in (left, right))
        if sign not in _SIGNS or is_loose:
            raise UnreadableError
        for side in (side for side in (left, right) if isinstance(side, Reply) and side.path and sign[0] in "<>"):
            side.differences.append('a field that is no number fails, where JavaScript takes "5" for 5')
        return said.compared(left, _SIGNS[sign], right)

    def _called(self, function: Node, given: list[Node], names: Json) -> Any:
        if function.type == "parenthesized_expression" and not given:
            return self.call(function, [], names)
        if _text(function) in ("JSON.parse", "String", "Array.isArray", "Boolean") and len(given) == 1:
            return _built_in(_text(function), self._value(given[0], names))
        holder, method = self._value(_field(function, "object"), names), _text(_field(function, "property"))
        holder = _chained(function, holder)
        if method in ("some", "every", "filter") and isinstance(holder, list) and len(given) == 1:
            truths = [said.truth_of(self.call(given[0], [item], names)) for item in holder]
            if method == "filter":
                return said.after(holder, Filtered(tuple(truths)))
            return said.after(holder, (logic.some if method == "some" else logic.every)(truths))
        return _method(holder, method, [self._value(argument, names) for argument in given])


def _chained(node: Node, holder: Any) -> Any:
    """What stands before a `.` or a `?.`."""
    is_optional = node.child_by_field_name("optional_chain") and isinstance(holder, Reply) and holder.path is not None
    return replace(holder, access="optional") if is_optional else holder


def _unary(sign: str, value: Any) -> Any:
    if sign == "!":
        return logic.negated(_boolean(value))
    if sign == "typeof" and isinstance(value, Reply) and not value.printed:
        return "string" if value.path is None else said.TypeOf(value)
    if sign == "-" and isinstance(value, int | float):
        return -value
    raise UnreadableError


def _boolean(value: Any) -> logic.Truth:
    return logic.as_boolean(said.truth_of(value))


def _built_in(name: str, value: Any) -> Any:
    if name != "Array.isArray":
        return {"JSON.parse": said.parsed, "String": said.printed, "Boolean": _boolean}[name](value)
    if not isinstance(value, Reply) or value.path is None or value != Reply(value.path):
        raise UnreadableError
    return said.fits(value, {"type": "array"}, "is a list")


def _method(holder: Any, method: str, arguments: list[Any]) -> Any:
    if method in _CHANGES and not arguments:
        return said.changed(holder, _CHANGES[method])
    if len(arguments) != 1:
        raise UnreadableError
    if method in _TESTS:
        return said.tested(holder, _TESTS[method], arguments[0])
    if method == "test":
        return said.matched(holder, arguments[0])
    if method == "split" and isinstance(holder, Reply) and arguments[0] == _SPLIT_AT_SPACE:
        return said.Words(holder, "words" if holder.trimmed else "pieces")
    raise UnreadableError
