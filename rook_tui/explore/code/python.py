"""Python source to nodes. The code is parsed, never run."""

import ast
import re
import warnings

from rook_tui.explore.code import nodes as n

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_IS_MAIN = ("__name__ == '__main__'", "'__main__' == __name__")


def read_python(file: str, text: str) -> n.Module:
    module = n.Module(file)
    tree = parse_python(text)
    module.scope.doc = ast.get_docstring(tree) or ""
    for statement in tree.body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) in _IS_MAIN:
            module.main_block = range(statement.lineno, (statement.body[-1].end_lineno or 0) + 1)
    _Reader(module.scope).block(tree.body)
    return module


def parse_python(text: str) -> ast.Module:
    """Syntax newer than this interpreter costs only the lines that use it."""
    lines = text.split("\n")
    with warnings.catch_warnings(action="ignore"):
        for _ in range(8):
            try:
                return ast.parse("\n".join(lines))
            except SyntaxError as error:
                at = (error.lineno or 0) - 1
                if not 0 <= at < len(lines) or (older := _in_older_syntax(lines[at])) == lines[at]:
                    raise
                lines[at] = older
        return ast.parse(text)


def _in_older_syntax(line: str) -> str:
    line = re.sub(r"^(\s*)type (\w+)(\[.*?\])? =", r"\1\2 =", line)
    line = re.sub(r"\b((?:def|class) \w+)\[.*?\](?=[(:])", r"\1", line)
    return re.sub(r"\{[^{}]*['\"\\][^{}]*\}", "{_}", line) if re.search(r"\bf['\"]|^[^'\"]*\{", line) else line


class _Reader:
    def __init__(self, scope: n.Scope) -> None:
        self.scope = scope
        self.module = scope.module
        self.certain = True

    def block(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self.statement(statement)

    def statement(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=targets):
                value = self.expression(node.value)
                for target in targets:
                    self.assign(target, value, node.end_lineno or node.lineno)
            case ast.AnnAssign():
                self.annotated(node)
            case ast.AugAssign(op=ast.Add() | ast.BitOr()):
                added = n.Spread(self.expression(node.value))
                self.module.add_write(self.expression(node.target), None, added, self.scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self.define(node)
            case ast.Import() | ast.ImportFrom():
                self.imports(node)
            case ast.Return(value=ast.expr() as result) if isinstance(self.scope, n.Func):
                self.scope.returns.append(self.expression(result))
            case ast.withitem(optional_vars=ast.expr() as target):
                self.assign(target, self.expression(node.context_expr), target.lineno)
            case ast.expr():
                self.expression(node)
            case _:
                self.compound(node)

    def compound(self, node: ast.AST) -> None:
        before = self.certain
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.For | ast.AsyncFor):
            self.scope.loops.append(n.Each(self.expression(node.iter), node.end_lineno or 0, line=node.lineno))
            self.certain = True
            self.assign(node.target, self.scope.loops[-1], node.lineno - 1)
            children = children[2:]
        self.certain = before and isinstance(node, ast.With | ast.AsyncWith | ast.Expr)
        for child in children:
            self.statement(child)
        self.certain = before

    def assign(self, target: ast.expr, value: n.Node, line: int) -> None:
        match target:
            case ast.Name(id=name):
                self.scope.bind(name, value, line, self.certain)
            case ast.Attribute(value=owner, attr=name):
                self.module.add_write(self.expression(owner), n.Const(name), value, self.scope)
            case ast.Subscript(value=owner, slice=key):
                self.module.add_write(self.expression(owner), self.expression(key), value, self.scope)
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                for position, part in enumerate(parts):
                    self.assign(part, n.Index(value, n.Const(position), line=line), line)

    def annotated(self, node: ast.AnnAssign) -> None:
        value = self.expression(node.value) if node.value else None
        if isinstance(self.scope, n.Class) and isinstance(node.target, ast.Name):
            annotation = self.expression(node.annotation)
            self.scope.params.append(n.Param(node.target.id, len(self.scope.params), annotation, value))
        if value:
            self.assign(node.target, value, node.end_lineno or node.lineno)

    def imports(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                name = alias.asname or alias.name.partition(".")[0]
                bound = n.Import(alias.name if alias.asname else name, line=node.lineno)
            else:
                name = alias.asname or alias.name
                source = "." * node.level + (node.module or "")
                bound = n.Import(source, () if name == "*" else (alias.name,), line=node.lineno)
            if name == "*":
                self.module.stars[bound.module] = {}
            else:
                self.scope.bind(name, bound, node.lineno, self.certain)

    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        made: n.Func | n.Class
        if isinstance(node, ast.ClassDef):
            made = n.Class(self.module, self.scope, line=node.lineno, bases=[self.expression(b) for b in node.bases])
            self.module.scopes.append(made)
        else:
            made = self.function(node)
        made.name, made.doc, made.last_line = node.name, ast.get_docstring(node) or "", node.end_lineno or node.lineno
        for decorator in node.decorator_list:
            self.module.decorate(made, self.expression(decorator), self.scope)
        _Reader(made).block(node.body)
        self.scope.bind(node.name, made, node.lineno, self.certain)

    def function(self, node: _Function) -> n.Func:
        made = n.Func(self.module, self.scope, line=node.lineno, last_line=node.end_lineno or node.lineno)
        self.module.scopes.append(made)
        spec = node.args
        ordered = [*spec.posonlyargs, *spec.args]
        defaults = [*[None] * (len(ordered) - len(spec.defaults)), *spec.defaults, *spec.kw_defaults]
        first = -1 if ordered and ordered[0].arg in ("self", "cls") and isinstance(self.scope, n.Class) else 0
        for at, (arg, default) in enumerate(zip([*ordered, *spec.kwonlyargs], defaults, strict=True)):
            param = n.Param(arg.arg, at + first if at < len(ordered) else None, line=arg.lineno)
            param.annotation = self.expression(arg.annotation) if arg.annotation else None
            param.default = self.expression(default) if default else None
            made.bind(arg.arg, param, 0)
            if param.position != -1:
                made.params.append(param)
        if spec.kwarg:
            made.bind(spec.kwarg.arg, n.Param("**", line=node.lineno), 0)
        return made

    def expression(self, node: ast.expr) -> n.Node:
        lowered = self.reference(node) or self.literal(node) or self.operation(node)
        lowered.line = lowered.line or node.lineno
        return lowered

    def reference(self, node: ast.expr) -> n.Node | None:
        match node:
            case ast.Name(id=name):
                return n.Name(name)
            case ast.Attribute(value=owner, attr=name):
                return n.Attr(self.expression(owner), name)
            case ast.Subscript(value=owner, slice=key):
                return n.Index(self.expression(owner), self.expression(key))
            case ast.Call(func=callee, args=args, keywords=keywords):
                named = n.Map([(n.Const(k.arg) if k.arg else None, self.expression(k.value)) for k in keywords])
                call = n.Call(self.expression(callee), [self.expression(arg) for arg in args], named)
                return self.module.add_call(call, self.scope)
            case ast.Await(value=inner) | ast.FormattedValue(value=inner) | ast.NamedExpr(value=inner):
                return self.expression(inner)
            case ast.Starred(value=inner):
                return n.Spread(self.expression(inner))
        return None

    def literal(self, node: ast.expr) -> n.Node | None:
        match node:
            case ast.Constant(value=str() | int() | float() | None as value):
                return n.Const(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
                return n.Const(-number)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                return n.Seq([self.expression(item) for item in items])
            case ast.Dict(keys=keys, values=values):
                pairs = zip(keys, values, strict=True)
                made = n.Map([(self.expression(key) if key else None, self.expression(item)) for key, item in pairs])
                self.module.maps.append((made, self.scope))
                return made
            case ast.JoinedStr(values=parts):
                return n.Concat([self.expression(part) for part in parts])
            case ast.Lambda():
                function = self.function(node)
                function.returns.append(_Reader(function).expression(node.body))
                return function
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self.comprehension(node)
        return None

    def operation(self, node: ast.expr) -> n.Node:
        parts = [self.expression(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        match node:
            case ast.BinOp(op=ast.Add()):
                return n.Concat(parts)
            case ast.BinOp(op=ast.Div()):
                return n.Concat([parts[0], n.Const("/"), parts[1]])
            case ast.BinOp(ast.Constant(int() | float() as one), ast.Mult(), ast.Constant(int() | float() as other)):
                return n.Const(one * other)
            case ast.BinOp(op=ast.Mod()):
                return parts[0]
            case ast.BinOp(op=ast.BitOr()) | ast.BoolOp():
                return n.Either(parts)
            case ast.IfExp():
                return n.Either(parts[1:])
            case ast.Yield() if isinstance(self.scope, n.Func):
                self.scope.returns += parts
        return n.Node()

    def comprehension(self, node: _Comprehension) -> n.Node:
        """`[f(x) for x in xs]` is `xs.map(x => f(x))`. Its conditions are taken to hold."""
        function = n.Func(self.module, self.scope, line=node.lineno, params=[n.Param("", 0)])
        inner, (first, *others) = _Reader(function), node.generators
        inner.assign(first.target, function.params[0], 0)
        for other in others:
            inner.assign(other.target, n.Each(inner.expression(other.iter)), 0)
        mapped = n.Call(n.Attr(self.expression(first.iter), "map"), [function], line=node.lineno)
        if isinstance(node, ast.DictComp):
            function.returns.append(n.Seq([inner.expression(node.key), inner.expression(node.value)]))
            return n.Call(n.Name("dict"), [mapped])
        function.returns.append(inner.expression(node.elt))
        return mapped
