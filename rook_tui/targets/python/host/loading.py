"""From `module:name` to an adapter for each conversation."""

from __future__ import annotations

import ast
import contextlib
import importlib
import importlib.util
import inspect
import sys
import typing
from pathlib import Path
from types import ModuleType
from typing import Any

from .adapter import Adapter, SetupError, wait_for
from .frameworks import SUPPORTED, framework_adapter
from .function import FunctionAdapter, factory_arguments, is_factory, message_methods
from .report import Report
from .script import run_until_called
from .streamlit_page import StreamlitAdapter

_MOST_FACTORIES = 3


class Reference:
    """A name in a module, or a call that is written with literals and that module's names."""

    def __init__(self, field: str, settings: dict[str, Any], as_script: bool = False) -> None:
        self.field, self.written = field, settings["written"]
        self._tree = ast.parse(settings["expression"], mode="eval").body
        if as_script:
            names = (node.id for node in ast.walk(self._tree) if isinstance(node, ast.Name))
            self.module = run_until_called(settings["module"], next(names, ""))
        else:
            self.module = _import(settings["module"], settings["file"])
        self.is_call = isinstance(self._tree, ast.Call)

    def evaluate(self) -> Any:
        return self._value(self._tree)

    def _value(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Name):
            return self._member(self.module, node.id)
        if isinstance(node, ast.Attribute):
            return self._member(self._value(node.value), node.attr)
        if isinstance(node, ast.Call):
            keywords = {str(keyword.arg): self._value(keyword.value) for keyword in node.keywords}
            return self._value(node.func)(*map(self._value, node.args), **keywords)
        if isinstance(node, ast.Dict):
            return {self._value(key): self._value(node.values[at]) for at, key in enumerate(node.keys) if key}
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            return {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)](map(self._value, node.elts))
        return ast.literal_eval(node)

    def _member(self, holder: Any, name: str) -> Any:
        if hasattr(holder, name):
            return getattr(holder, name)
        owner = getattr(holder, "__name__", type(holder).__name__)
        problem = f"`{self.field}` is `{self.written}`, but `{owner}` has no `{name}`."
        if holder is self.module and (names := self._candidates()):
            problem += f" It has {', '.join(f'`{name}`' for name in names[:12])}."
        raise SetupError(problem)

    def _candidates(self) -> list[str]:
        public = {name: value for name, value in vars(self.module).items() if not name.startswith("_")}
        agents = [name for name, value in public.items() if self.field == "object" and framework_adapter(value)]
        own = (name for name, value in public.items() if getattr(value, "__module__", None) == self.module.__name__)
        return agents or list(own)


def _import(name: str, file: str | None) -> ModuleType:
    """A file is loaded by its path where its name would lead to another module."""
    if file is None or ("." in name and Path(file).stem.isidentifier()) or _leads_to(name, file):
        return importlib.import_module(name)
    spec = importlib.util.spec_from_file_location("_rook_" + name.replace(".", "_"), file)
    assert spec is not None
    assert spec.loader is not None
    if spec.name not in sys.modules:
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
    return sys.modules[spec.name]


def _leads_to(name: str, file: str) -> bool:
    with contextlib.suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(name)
        return bool(spec and spec.origin and Path(spec.origin).resolve() == Path(file).resolve())
    return False


class Source:
    """Modules are imported once. Factories and contexts are made anew for each conversation."""

    def __init__(self, settings: dict[str, Any], report: Report) -> None:
        self._page: str | None = None if settings["object"]["expression"] else settings["object"]["file"]
        if not self._page:
            self._agent = Reference("object", settings["object"], settings["script"])
        self._context = Reference("context", settings["context"]) if settings["context"] else None
        self._report = report
        self._resources = contextlib.AsyncExitStack()
        self._adapter: Adapter | None = None
        self._session: str | None = None

    def prepare(self) -> None:
        """Make the first conversation's agent now, so that a profile that cannot work fails before any message."""
        self._adapter = self._make()

    def adapter_for(self, session: str) -> Adapter:
        if self._adapter is None or self._session not in (None, session):
            self._adapter = None
            wait_for(self._resources.aclose())
            self._report.open_calls.clear()
            self._adapter = self._make()
        self._session = session
        return self._adapter

    def _make(self) -> Adapter:
        if self._page:
            return StreamlitAdapter(self._page, self._report)
        context = self._given_context(self._context) if self._context else None
        agent = self._entered(self._agent.evaluate())
        for _ in range(_MOST_FACTORIES):
            if framework_adapter(agent):
                break
            if getattr(type(agent), "is_crew_class", False):
                agent = agent.crew()
            elif is_factory(agent):
                agent = self._entered(agent(**factory_arguments(agent, context)))
        kind = framework_adapter(agent)
        if kind is None and (not callable(agent) or is_factory(agent)):
            problem = f"`{self._agent.written}` gives {type(agent).__name__}, which Rook cannot call."
            raise SetupError(f"{problem} {self._what_to_name(agent)}")
        if kind and self._context is None:
            context = _default_context(kind.context_type(agent))
        return (kind or FunctionAdapter)(self._with_its_app(agent), context, self._report)

    def _what_to_name(self, instance: Any) -> str:
        if not (methods := message_methods(instance)):
            return f"Name {SUPPORTED}."
        was_made = self._agent.is_call or self._agent.evaluate() is instance
        owner = self._agent.written if was_made else f"{self._agent.written}()"
        return f"Name the method that takes the message, as in {' or '.join(f'`{owner}.{name}`' for name in methods)}."

    def _with_its_app(self, agent: Any) -> Any:
        """ADK's own tools run a module's `app`, which holds the plugins, in place of its `root_agent`."""
        app = getattr(self._agent.module, "app", None)
        return app if framework_adapter(app) and getattr(app, "root_agent", None) is agent else agent

    def _given_context(self, reference: Reference) -> Any:
        value = reference.evaluate()
        if not reference.is_call and (inspect.isclass(value) or inspect.isroutine(value)):
            value = value()
        return self._entered(value)

    def _entered(self, value: Any) -> Any:
        """What a factory gives, whether it is async or a context manager that lasts for the conversation."""
        if inspect.iscoroutine(value):
            value = wait_for(value)
        if type(value).__module__ != "contextlib":
            return value
        if hasattr(value, "__aenter__"):
            return wait_for(self._resources.enter_async_context(value))
        return self._resources.enter_context(value)


def _default_context(declared: Any) -> Any:
    kind = typing.get_origin(declared) or declared
    if not inspect.isclass(kind) or kind in (object, Any) or type(None) in (kind, *typing.get_args(declared)):
        return None
    try:
        return kind()
    except Exception as error:
        arguments = ", ".join(f"{name}=..." for name in _required(kind))
        raise SetupError(
            f"The agent needs a `{kind.__name__}`, and Rook cannot make one with no arguments "
            f"({type(error).__name__}). Say how under `invoke` in the profile, as in "
            f'`context: "{kind.__module__}:{kind.__name__}({arguments})"`, or name a function that returns one.'
        ) from None


def _required(kind: type) -> list[str]:
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(kind).parameters.values()
        named = (parameter for parameter in parameters if not parameter.kind.name.startswith("VAR_"))
        return [parameter.name for parameter in named if parameter.default is parameter.empty]
    return []
