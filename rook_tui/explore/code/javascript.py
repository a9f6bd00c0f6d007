"""JavaScript and TypeScript source to nodes, by tree-sitter."""

import re
from collections.abc import Callable
from functools import cache

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Parser
from tree_sitter import Node as Syntax

from rook_tui.explore.code import nodes as n

_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "", "\n": ""}
_WORDS: dict[str, bool | None] = {"true": True, "false": False, "null": None, "undefined": None}
_WRAPPERS = frozenset(
    {"await_expression", "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
)
_BRANCHES = frozenset({"if_statement", "try_statement", "switch_statement", "while_statement", "for_statement"})
_TYPES = frozenset({"comment", "interface_declaration", "type_alias_declaration", "type_annotation", "type_arguments"})


@cache
def _language(suffix: str) -> Language:
    if suffix == "tsx":
        return Language(tree_sitter_typescript.language_tsx())
    if suffix.endswith("ts"):
        return Language(tree_sitter_typescript.language_typescript())
    return Language(tree_sitter_javascript.language())


def read_javascript(file: str, text: str) -> n.Module:
    module = n.Module(file)
    tree = Parser(_language(file.rpartition(".")[2])).parse(text.encode("utf-8", "replace"))
    _Reader(module.scope).lower(tree.root_node)
    return module


def _text(node: Syntax | None) -> str:
    return node.text.decode("utf-8", "replace") if node and node.text else ""


def _line(node: Syntax) -> int:
    return node.start_point[0] + 1


def _children(node: Syntax | None) -> list[Syntax]:
    return [child for child in node.named_children if child.type not in _TYPES] if node else []


def _unescape(text: str) -> str:
    def plain(found: re.Match[str]) -> str:
        code = found[1] or found[2] or found[3]
        return chr(int(code, 16)) if code else _ESCAPED.get(found[4], found[4])

    return _ESCAPE.sub(plain, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _doc(node: Syntax) -> str:
    """The comment just above a definition."""
    while node.parent and node.parent.type in ("export_statement", "variable_declarator", "lexical_declaration"):
        node = node.parent
    above = node.prev_named_sibling
    if not above or above.type != "comment" or above.end_point[0] < node.start_point[0] - 1:
        return ""
    return re.sub(r"(?m)^\s*(/\*+|//|\*(?!/)) ?|\*/$", "", _text(above)).strip()


class _Reader:
    def __init__(self, scope: n.Scope) -> None:
        self.scope = scope
        self.module = scope.module
        self.certain = True

    def lower(self, node: Syntax | None) -> n.Node:
        if node is None:
            return n.Node()
        lowered = _HANDLERS.get(node.type, _Reader.other)(self, node) or n.Node()
        lowered.line = lowered.line or _line(node)
        return lowered

    def field(self, node: Syntax, name: str) -> n.Node:
        return self.lower(node.child_by_field_name(name))

    def other(self, node: Syntax) -> n.Node | None:
        kind = node.type
        if kind in _WORDS:
            return n.Const(_WORDS[kind])
        before = self.certain
        self.certain = before and kind not in _BRANCHES
        parts = [self.lower(child) for child in _children(node)]
        self.certain = before
        if kind == "return_statement" and isinstance(self.scope, n.Func):
            self.scope.returns += parts
        elif kind == "array":
            return n.Seq(parts)
        elif kind == "spread_element" and parts:
            return n.Spread(parts[0])
        elif kind == "ternary_expression":
            return n.Either(parts[1:])
        return parts[0] if kind in _WRAPPERS and parts else None

    def name(self, node: Syntax) -> n.Node:
        return n.Name(_text(node))

    def number(self, node: Syntax) -> n.Node | None:
        digits = _text(node).replace("_", "")
        if not re.fullmatch(r"-?\d{1,18}(\.\d+)?", digits):
            return self.other(node)
        return n.Const(float(digits) if "." in digits else int(digits))

    def string(self, node: Syntax) -> n.Node:
        parts: list[n.Node] = []
        for child in node.named_children:
            if child.type == "template_substitution":
                parts += [self.lower(inner) for inner in _children(child)]
            elif parts and isinstance(last := parts[-1], n.Const) and isinstance(last.value, str):
                last.value += _unescape(_text(child))
            else:
                parts.append(n.Const(_unescape(_text(child)), line=_line(child)))
        if len(parts) == 1 and isinstance(parts[0], n.Const):
            return parts[0]
        return n.Concat(parts) if parts else n.Const("")

    def member(self, node: Syntax) -> n.Node:
        return n.Attr(self.field(node, "object"), _text(node.child_by_field_name("property")))

    def subscript(self, node: Syntax) -> n.Node:
        return n.Index(self.field(node, "object"), self.field(node, "index"))

    def binary(self, node: Syntax) -> n.Node | None:
        parts = [self.field(node, "left"), self.field(node, "right")]
        operator = _text(node.child_by_field_name("operator"))
        if operator == "+":
            return n.Concat(parts)
        return n.Either(parts) if operator in ("||", "??") else parts[1] if operator == "&&" else None

    def call(self, node: Syntax) -> n.Node:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        arguments = node.child_by_field_name("arguments")
        if arguments and arguments.type == "template_string":
            return self.lower(arguments)
        args = [self.lower(child) for child in _children(arguments)]
        if function and function.type in ("identifier", "import") and _text(function) in ("require", "import"):
            return n.Import(str(args[0].value)) if args and isinstance(args[0], n.Const) else n.Node()
        return self.module.add_call(n.Call(self.lower(function), args), self.scope)

    def key(self, node: Syntax | None) -> n.Node:
        if node and node.type == "computed_property_name":
            return self.lower(next(iter(_children(node)), None))
        return self.lower(node) if node and node.type == "string" else n.Const(_text(node))

    def mapping(self, node: Syntax) -> n.Node:
        made = n.Map([])
        for child in _children(node):
            key = child.child_by_field_name("key") or child.child_by_field_name("name") or child
            value = self.field(child, "value") if child.type == "pair" else self.lower(child)
            if isinstance(value, n.Call):
                value.target = _text(key)
            made.entries.append((None, value.value) if isinstance(value, n.Spread) else (self.key(key), value))
        self.module.maps.append((made, self.scope))
        return made

    def function(self, node: Syntax) -> n.Node:
        made = n.Func(self.module, self.scope, _text(node.child_by_field_name("name")), _doc(node), line=_line(node))
        made.last_line = node.end_point[0] + 1
        self.module.scopes.append(made)
        inner = _Reader(made)
        if isinstance(self.scope, n.Class):
            made.bind("this", n.Param("this", -1), 0)
        only = node.child_by_field_name("parameter")
        for position, child in enumerate([only] if only else _children(node.child_by_field_name("parameters"))):
            inner.parameter(child, position)
        body = node.child_by_field_name("body")
        result = inner.lower(body)
        if body and body.type != "statement_block":
            made.returns.append(result)
        if node.type.endswith("_declaration") or (node.type == "method_definition" and "this" in made.bindings):
            self.scope.bind(made.name, made, 0)
        return made

    def parameter(self, node: Syntax, position: int) -> None:
        """A destructured parameter is nameless, and the names in it are parameters with no position."""
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        default = node.child_by_field_name("value") or node.child_by_field_name("right")
        param = n.Param(_text(pattern) if pattern.type == "identifier" else "", position, line=_line(node))
        param.default = self.lower(default) if default else None
        if annotation := node.child_by_field_name("type"):
            param.annotation = n.Name(_text(annotation).lstrip(": "))
        self.scope.params.append(param)
        self.assign(pattern, param, 0)
        for child in _children(pattern) if pattern.type == "object_pattern" else ():
            key = child.child_by_field_name("key") or child.child_by_field_name("left") or child
            fallback = n.Node() if child.type == "object_assignment_pattern" else None
            if child.type != "rest_pattern":
                self.scope.params.append(n.Param(_text(key), None, None, fallback))
        if any(child.type in ("accessibility_modifier", "readonly") for child in node.children):
            self.module.add_write(n.Name("this"), n.Const(param.name), n.Name(param.name), self.scope)

    def class_(self, node: Syntax) -> n.Node:
        made = n.Class(self.module, self.scope, _text(node.child_by_field_name("name")), _doc(node), line=_line(node))
        made.last_line = node.end_point[0] + 1
        self.module.scopes.append(made)
        for heritage in (child for child in node.children if child.type == "class_heritage"):
            made.bases += [self.lower(base.child_by_field_name("value") or base) for base in _children(heritage)]
        _Reader(made).field(node, "body")
        self.scope.bind(made.name, made, 0)
        return made

    def declare(self, node: Syntax) -> None:
        target = node.child_by_field_name("name") or node.child_by_field_name("property")
        if target and node.child_by_field_name("value"):
            self.assign(target, self.field(node, "value"), node.end_point[0] + 1)

    def assignment(self, node: Syntax) -> n.Node:
        value, target = self.field(node, "right"), node.child_by_field_name("left")
        if _text(node.child_by_field_name("operator")) == "+=":
            self.module.add_write(self.lower(target), None, n.Spread(value), self.scope)
        elif target:
            self.assign(target, value, node.end_point[0] + 1)
        return value

    def loop(self, node: Syntax) -> None:
        before, self.certain = self.certain, True
        self.scope.loops.append(n.Each(self.field(node, "right"), node.end_point[0] + 1, line=_line(node)))
        if target := node.child_by_field_name("left"):
            self.assign(target, self.scope.loops[-1], _line(node) - 1)
        self.certain = False
        self.field(node, "body")
        self.certain = before

    def assign(self, target: Syntax, value: n.Node, line: int) -> None:
        kind, name = target.type, _text(target)
        if kind.endswith(("identifier", "identifier_pattern")):
            if isinstance(value, n.Func) and not value.name:
                value.name = name
            self.scope.bind(name, value, line, self.certain)
        elif name == "module.exports":
            self.module.scope.bind("default", value, line)
            self.module.scope.bind(name, value, line)
        elif name.startswith(("exports.", "module.exports.")):
            self.module.scope.bind(name.rpartition(".")[2], value, line)
        elif kind == "member_expression":
            key = n.Const(_text(target.child_by_field_name("property")))
            self.module.add_write(self.field(target, "object"), key, value, self.scope)
        elif kind == "subscript_expression":
            self.module.add_write(self.field(target, "object"), self.field(target, "index"), value, self.scope)
        else:
            self.destructure(target, value, line)

    def destructure(self, pattern: Syntax, value: n.Node, line: int) -> None:
        for position, child in enumerate(_children(pattern)):
            target = child.child_by_field_name("value") or child.child_by_field_name("left") or child
            name = _text(child.child_by_field_name("key") or target)
            part: n.Node = n.Attr(value, name, line=_line(child))
            if pattern.type != "object_pattern":
                part = value if pattern.type == "rest_pattern" else n.Index(value, n.Const(position), line=line)
            if child.child_by_field_name("right"):
                part = n.Either([part, self.field(child, "right")])
            self.assign(target, value if child.type == "rest_pattern" else part, line)

    def import_(self, node: Syntax) -> None:
        source = _text(node.child_by_field_name("source"))[1:-1]
        for part in (
            part for clause in _children(node) if clause.type == "import_clause" for part in _children(clause)
        ):
            if part.type == "identifier":
                self.scope.bind(_text(part), n.Import(source, ("default",)), 0)
            elif part.type == "namespace_import":
                self.scope.bind(_text(part.named_children[-1]), n.Import(source), 0)
            else:
                self.specifiers(part, source)

    def specifiers(self, clause: Syntax, source: str) -> None:
        for specifier in _children(clause):
            name = _text(specifier.child_by_field_name("name"))
            alias = _text(specifier.child_by_field_name("alias")) or name
            if source or alias != name:
                self.scope.bind(alias, n.Import(source, (name,)) if source else n.Name(name), 0)

    def export(self, node: Syntax) -> None:
        source = _text(node.child_by_field_name("source"))[1:-1]
        parts = {child.type: child for child in node.children}
        if "export_clause" in parts:
            self.specifiers(parts["export_clause"], source)
        elif "namespace_export" in parts:
            self.scope.bind(_text(parts["namespace_export"].named_children[-1]), n.Import(source), 0)
        elif source:
            self.module.stars[source] = {}
        else:
            value = self.lower(node.child_by_field_name("declaration") or node.child_by_field_name("value"))
            if "default" in parts:
                self.scope.bind("default", value, 0)


_KINDS: dict[str, Callable[[_Reader, Syntax], n.Node | None]] = {
    "identifier this super shorthand_property_identifier": _Reader.name,
    "number unary_expression": _Reader.number,
    "string template_string": _Reader.string,
    "member_expression": _Reader.member,
    "subscript_expression": _Reader.subscript,
    "binary_expression": _Reader.binary,
    "call_expression new_expression": _Reader.call,
    "object": _Reader.mapping,
    "arrow_function function_expression function_declaration method_definition": _Reader.function,
    "generator_function generator_function_declaration": _Reader.function,
    "class class_declaration abstract_class_declaration": _Reader.class_,
    "variable_declarator public_field_definition field_definition": _Reader.declare,
    "assignment_expression augmented_assignment_expression": _Reader.assignment,
    "for_in_statement": _Reader.loop,
    "import_statement": _Reader.import_,
    "export_statement": _Reader.export,
}
_HANDLERS = {kind: handler for kinds, handler in _KINDS.items() for kind in kinds.split()}
