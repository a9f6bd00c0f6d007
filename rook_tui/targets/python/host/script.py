"""Running a script up to its first call of the agent, so that what it sets up on the way is there."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType

_CALLS = frozenset(
    "run run_sync run_async run_stream run_stream_sync run_streamed iter invoke ainvoke invoke_async stream astream "
    "astream_events stream_async kickoff kickoff_async launch to_cli to_cli_sync run_demo_loop".split()
)
_MAIN = ("__name__ == '__main__'", "'__main__' == __name__")
_left_open = ExitStack()
"""The `with` blocks that the first call lies in. The agent needs what they hold for as long as the process lives."""


def run_until_called(module_name: str, agent_name: str) -> ModuleType:
    """Run a module's statements, its `__main__` block included, and stop before the first that calls the agent."""
    spec = find_spec(module_name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {module_name!r}", name=module_name)
    tree = ast.parse(Path(spec.origin).read_bytes(), spec.origin)
    module = sys.modules[module_name] = module_from_spec(spec)
    names, sys.argv = vars(module), [spec.origin]
    futures = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    for step in _Script(agent_name).steps(tree.body):
        if isinstance(step, ast.withitem):
            manager = eval(compile(ast.Expression(step.context_expr), spec.origin, "eval"), names)
            names["__entered__"] = _left_open.enter_context(manager)
            target = step.optional_vars or ast.Name("__entered__", ast.Store())
            assignment = ast.Assign([target], ast.Name("__entered__", ast.Load()))
            step = ast.fix_missing_locations(ast.copy_location(assignment, step.context_expr))
        exec(compile(ast.Module([*futures, step], []), spec.origin, "exec", dont_inherit=True), names)
    return module


def is_called_on_import(tree: ast.Module, agent_name: str) -> bool:
    """Whether a plain import would call the agent, or wait for a person."""
    script = _Script(agent_name)
    list(script.steps([statement for statement in tree.body if not _is_main_block(statement)]))
    return script.stopped


class _Script:
    def __init__(self, agent_name: str) -> None:
        self.stopped = False
        self._holders = {agent_name}
        """The agent, and the variables that it has been put into, such as a crew or a graph."""
        self._callers = {"input"}
        """The functions that call the agent or wait for a person."""

    def steps(self, statements: list[ast.stmt]) -> Iterator[ast.stmt | ast.withitem]:
        """What comes before the first call: statements to run, and `with` items to enter."""
        for statement in statements:
            if isinstance(statement, ast.If) and _is_main_block(statement):
                yield from self.steps(statement.body)
                return
            if defined := _functions_defined(statement):
                if self._calls_agent(statement):
                    self._callers |= defined
            elif not isinstance(statement, ast.ClassDef) and self._calls_agent(statement):
                self.stopped = True
                if isinstance(statement, ast.With) and not any(map(self._calls_agent, statement.items)):
                    yield from statement.items
                    yield from self.steps(statement.body)
                elif isinstance(statement, ast.Try):
                    yield from self.steps(statement.body)
                return
            self._note_holders(statement)
            yield statement

    def _calls_agent(self, code: ast.AST) -> bool:
        for call in (node for node in ast.walk(code) if isinstance(node, ast.Call)):
            name = getattr(call.func, "attr", getattr(call.func, "id", ""))
            if isinstance(call.func, ast.Name) and name in self._holders | self._callers:
                return True
            if name in _CALLS and self._leads_to_agent(call):
                return True
        return False

    def _leads_to_agent(self, code: ast.AST) -> bool:
        """A function that calls the agent may be handed to a front end, which is then started."""
        return bool((self._holders | self._callers - {"input"}) & _names_in(code))

    def _note_holders(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.With) and self._leads_to_agent(statement):
            self._holders |= {name for item in statement.items for name in _names_in(item, ast.Store)}
        value = statement.value if isinstance(statement, (ast.Assign, ast.AnnAssign, ast.Expr)) else None
        if value is not None and self._leads_to_agent(value):
            self._holders |= _names_in(statement, ast.Store)
            if (
                isinstance(statement, ast.Expr)
                and isinstance(value, ast.Call)
                and isinstance(value.func, ast.Attribute)
            ):
                self._holders |= _names_in(value.func)


def _names_in(code: ast.AST, use: type = ast.Load) -> set[str]:
    return {node.id for node in ast.walk(code) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _functions_defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return {statement.name}
    is_lambda = isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
    return _names_in(statement, ast.Store) if is_lambda else set()


def _is_main_block(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and ast.unparse(statement.test) in _MAIN
