"""What the source says about its own declarations. Python keeps neither attribute docstrings nor comments."""

import ast
import inspect
import re
from functools import cache
from itertools import pairwise
from types import ModuleType


class UndescribedError(Exception):
    """Something that users meet has no description where it is declared."""


def described(text: str | None, what: str, how: str) -> str:
    """The first paragraph, on one line. Any further paragraph is for those who read the code."""
    if not (text and text.strip()):
        raise UndescribedError(f"{what} has no description, and the manual is made from it. Give it {how}.")
    return " ".join(text.strip().split("\n\n")[0].split())


def class_meaning(owner: type) -> str:
    return described(vars(owner).get("__doc__"), f"{owner.__module__}.{owner.__name__}", "a docstring")


def attribute_meaning(owner: type | ModuleType, name: str) -> str:
    """The docstring under a module's constant, or under a field in its class or the nearest base that has one."""
    owners = [owner] if isinstance(owner, ModuleType) else owner.__mro__
    found = (_docstrings(each).get(name) for each in owners if inspect.getmodule(each).__name__.startswith("rook_tui"))
    return described(next(filter(None, found), None), f"{owner.__name__}.{name}", "a docstring on the line below it")


def literal_meanings(module: ModuleType, name: str) -> dict[str, str]:
    """Each word of a `Literal`, with the comment that ends its line."""
    lines = inspect.getsource(module).splitlines()
    assignment = next(node for node in _tree(module).body if _assigned(node) == name)
    meanings = {}
    for word in assignment.value.slice.elts:
        comment = re.search(r"  # (.*)", lines[word.lineno - 1])
        meanings[word.value] = described(comment and comment[1], f"`{word.value}` in {name}", "a comment on its line")
    return meanings


@cache
def _tree(module: ModuleType) -> ast.Module:
    return ast.parse(inspect.getsource(module))


@cache
def _docstrings(owner: type | ModuleType) -> dict[str | None, str]:
    body = _tree(inspect.getmodule(owner)).body
    if isinstance(owner, type):
        body = next(node.body for node in body if isinstance(node, ast.ClassDef) and node.name == owner.__name__)
    return {
        _assigned(node): inspect.cleandoc(below.value.value)
        for node, below in pairwise(body)
        if isinstance(below, ast.Expr) and isinstance(below.value, ast.Constant) and isinstance(below.value.value, str)
    }


def _assigned(node: ast.stmt) -> str | None:
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
    return getattr(target, "id", None)
