"""Nunjucks templates, rendered by Jinja in a sandbox that can call nothing, and within bounds on work and size."""

import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, wraps
from typing import Any

from jinja2 import ChainableUndefined, Template, TemplateError, Undefined, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from rook_tui import limits
from rook_tui.importing.cases import NoCounterpartError
from rook_tui.text.json_data import Json, load_json

_STEPS = 1_000_000
"""How much all of a file's templates may do: turns of a loop, and thousands of characters that filters make."""
_TOO_LARGE = "its template comes to more than Rook's limit"
_FILTERS = "capitalize d default e escape first float int last length list lower reverse safe sort title trim upper"
_REFUSED: tuple[type[nodes.Node], ...] = (
    *(nodes.Call, nodes.Macro, nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends),
    *(nodes.Mul, nodes.Pow, nodes.Mod, nodes.AssignBlock, nodes.FilterBlock),  # These can grow a text unchecked.
)
_TAG = re.compile(r"\{%.*?%\}|\{\{.*?\}\}", re.DOTALL)
_SPELLINGS = {"elseif": "elif", "===": "==", "!==": "!=", "null": "none"}
_SPELLED = re.compile(r""""[^"]*"|'[^']*'|\belseif\b|[=!]==|\bnull\b""")


def _printed(value: Any) -> str:
    """As JavaScript prints it, but an object as JSON, as promptfoo does."""
    if value is None or isinstance(value, Undefined):
        return ""
    if isinstance(value, list) and not any(isinstance(item, dict) for item in value):
        return ",".join(map(_printed, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value if isinstance(value, str) else _dump(value)


def _dump(value: Any, indent: int | None = None) -> str:
    separators = None if indent else (",", ":")
    return json.dumps(value, ensure_ascii=False, indent=min(indent, 10) if indent else None, separators=separators)


def _within(size: int) -> None:
    if size > limits.DEFINITION_BYTES:
        raise NoCounterpartError(_TOO_LARGE)


def _replace(text: Any, old: str, new: str, count: int = -1) -> str:
    _within(_printed(text).count(old) * len(new))
    return _printed(text).replace(old, new, count)


def _join(items: Any, between: str = "", key: str | None = None) -> str:
    _within(len(items) * len(between))
    return between.join(_printed(item[key] if key else item) for item in items)


class Nunjucks(ImmutableSandboxedEnvironment):
    def __init__(self) -> None:
        super().__init__(undefined=ChainableUndefined, finalize=_printed, keep_trailing_newline=True, optimized=False)
        own: dict[str, Any] = {"dump": _dump, "load": load_json, "string": _printed, "replace": _replace, "join": _join}
        filters = {name: self.filters[name] for name in _FILTERS.split()} | own
        self.filters = {name: self._with_bounded_result(change) for name, change in filters.items()}
        self.filters |= {"_bounded": self._bounded, "_counted": self._counted}
        self.globals = {}
        self._steps = 0
        self._compiled = lru_cache(maxsize=1024)(self._template)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Only data, and never an attribute of Python's."""
        if isinstance(obj, dict):
            return obj.get(attribute, self.undefined())
        if type(obj).__name__ == "LoopContext":
            return super().getattr(obj, attribute)
        return len(obj) if attribute == "length" and isinstance(obj, str | list) else self.undefined()

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self.getattr(obj, argument) if isinstance(argument, str) else super().getitem(obj, argument)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _STEPS:
            raise NoCounterpartError(_TOO_LARGE)

    def _bounded(self, value: Any) -> Any:
        _within(size := len(value if isinstance(value, str) else repr(value)))
        self._spend(size // 1000)
        return value

    def _with_bounded_result(self, change: Callable[..., Any]) -> Callable[..., Any]:
        return wraps(change)(lambda *given, **named: self._bounded(change(*given, **named)))

    def _counted(self, items: Any) -> Iterator[Any]:
        for item in items.items() if isinstance(items, dict) else items:
            self._spend(1)
            yield item

    def _template(self, text: str) -> tuple[Template, frozenset[str]]:
        respelled = _TAG.sub(lambda tag: _SPELLED.sub(lambda word: _SPELLINGS.get(word[0], word[0]), tag[0]), text)
        tree = self.parse(respelled)
        if any(tree.find_all(_REFUSED)):
            raise NoCounterpartError("its template calls a function, or does more than fill in, choose and repeat")
        for loop in list(tree.find_all(nodes.For)):
            loop.iter = nodes.Filter(loop.iter, "_counted", [], [], None, None)
        for assignment in list(tree.find_all(nodes.Assign)):
            assignment.node = nodes.Filter(assignment.node, "_bounded", [], [], None, None)
        for scope in list(tree.find_all(nodes.With)):
            scope.values = [nodes.Filter(value, "_bounded", [], [], None, None) for value in scope.values]
        tree.set_environment(self)
        return self.from_string(tree), frozenset(meta.find_undeclared_variables(tree))

    def names_in(self, text: str) -> frozenset[str]:
        """The variables that a template reads. One that cannot be rendered reads none."""
        try:
            return self._compiled(text)[1] if "{" in text else frozenset()
        except (TemplateError, NoCounterpartError, RecursionError, SyntaxError):
            return frozenset()

    def render(self, text: str, variables: Json) -> str:
        if "{{" not in text and "{%" not in text:
            return text
        try:
            template, names = self._compiled(text)
            if "env" in names - variables.keys():
                raise NoCounterpartError("its template reads the environment, which Rook keeps out of scenarios")
            pieces, size = [], 0
            for piece in template.generate(variables):
                _within(size := size + len(piece))
                pieces.append(piece)
        except (
            TemplateError,
            TypeError,
            ValueError,
            LookupError,
            ArithmeticError,
            RecursionError,
            SyntaxError,
        ) as error:
            raise NoCounterpartError(f"its template cannot be rendered ({str(error).rstrip('.')})") from error
        return "".join(pieces)
