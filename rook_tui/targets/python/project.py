"""Where a Python object lives: its module, its interpreter, and the variables that its own tooling would load."""

import ast
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dotenv import dotenv_values

from rook_tui.domain.action import Action
from rook_tui.errors import RookError, Step
from rook_tui.text.template import fill_text

HOST = Path(__file__).parent / "host" / "__main__.py"
_REFERENCE = re.compile(r"\s*(?P<place>[^:(){}\[\]'\"]+?)\s*:\s*(?P<expression>\S.*?)\s*", re.DOTALL)
_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+\.", re.MULTILINE)
_ALLOWED = (ast.Constant, ast.Name, ast.Attribute, ast.Call, ast.keyword, ast.Dict, ast.List, ast.Tuple, ast.Set)


def profile_error(message: str) -> RookError:
    return RookError(message, next_step=Step.FIX_PROFILE)


@dataclass(frozen=True)
class Reference:
    """`module:expression` or `path/to/file.py:expression`, found without importing anything."""

    written: str
    module: str
    expression: str
    """Empty for a Streamlit page, which is run and not imported."""
    path: Path | None = None
    """None for a module that is installed, or that is not there."""
    import_root: Path | None = None
    by_path: bool = False

    def for_host(self) -> dict[str, str | None]:
        file = str(self.path) if self.by_path else None
        return {"written": self.written, "module": self.module, "expression": self.expression, "file": file}


@dataclass(frozen=True)
class Project:
    root: Path
    cwd: Path
    agent: Reference
    context: Reference | None
    script: bool

    @classmethod
    def find(cls, action: Action, root: Path, variables: Mapping[str, str]) -> "Project":
        cwd = _absolute(root, fill_text(action.cwd, {}, variables))
        if not cwd.is_dir():
            raise profile_error(f"There is no folder `{action.cwd}` to run `{action.object}` in. Correct `cwd`.")
        agent = _reference("object", action.object or "", cwd, root)
        context = _reference("context", action.context, cwd, root, agent) if action.context else None
        return cls(root, cwd, agent, context, action.script)

    @classmethod
    def of_check(cls, function: str, root: Path) -> "Project":
        return cls(root, root, _reference("function", function, root, root), None, False)

    def for_host(self) -> dict[str, object]:
        context = self.context and self.context.for_host()
        return {
            "paths": self._import_paths(),
            "object": self.agent.for_host(),
            "context": context,
            "script": self.script,
        }

    def _import_paths(self) -> list[str]:
        roots = (self.agent.import_root, self.context and self.context.import_root, self.cwd, self.cwd / "src")
        return list(dict.fromkeys(str(folder) for folder in roots if folder and folder.is_dir()))

    def _folders(self) -> Iterator[Path]:
        """From the module's own up to the workspace's, and never above that."""
        for start in (self.agent.path.parent if self.agent.path else self.cwd, self.cwd):
            for folder in (start, *start.parents):
                if folder.is_relative_to(self.root) or folder.is_relative_to(self.cwd):
                    yield folder

    def interpreter(self, written: str | None, search_path: str | None) -> Path:
        """A symlink is never followed: only its own place makes a virtual environment's interpreter what it is."""
        if written is None:
            own = (folder / name / "bin" / "python" for folder in self._folders() for name in (".venv", "venv"))
            on_path = (shutil.which(name, path=search_path) for name in ("python", "python3"))
            if found := next(filter(Path.exists, own), None) or next(filter(None, on_path), None):
                return Path(found).absolute()
            raise profile_error("The project has no .venv, and no `python` is on PATH. Name one as `invoke.python`.")
        for folder in (self.cwd, self.root):
            path = _absolute(folder, written)
            if found := next(filter(Path.is_file, (path / "bin" / "python", path)), None):
                return found
        if "/" not in written and (found := shutil.which(written, path=search_path)):
            return Path(found).absolute()
        raise profile_error(
            f"There is no interpreter at `{written}`. Make that environment, or correct `invoke.python`."
        )

    def env_file(self) -> Path | None:
        """The nearest `.env`, as python-dotenv and ADK find it, or the one that a `langgraph.json` names."""
        for folder in self._folders():
            named = _langgraph_env(folder)
            path = _absolute(folder, named if isinstance(named, str) else ".env")
            if path.is_file():
                return path
        return None

    def variables(self) -> dict[str, str]:
        """The project's own. A variable that is already set wins over these."""
        inline = next((env for env in map(_langgraph_env, self._folders()) if isinstance(env, dict)), {})
        try:
            from_file = dotenv_values(path, encoding="utf-8-sig") if (path := self.env_file()) else {}
        except (OSError, UnicodeDecodeError) as error:
            raise RookError(f"Cannot read `{self.shown(path or self.cwd)}` as UTF-8 text.") from error
        return {name: str(value) for name, value in {**from_file, **inline}.items() if value is not None}

    def shown(self, path: Path) -> str:
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)


def _absolute(folder: Path, written: str) -> Path:
    return Path(os.path.normpath(folder.absolute() / os.path.expanduser(written)))  # noqa: PTH111 - never raises


def _langgraph_env(folder: Path) -> object:
    with suppress(OSError, ValueError, AttributeError):
        return json.loads((folder / "langgraph.json").read_bytes()).get("env")
    return None


def is_streamlit_page(path: Path) -> bool:
    with suppress(OSError, ValueError):
        return path.suffix == ".py" and b"streamlit" in path.read_bytes()
    return False


def _reference(field: str, written: str, cwd: Path, root: Path, beside: Reference | None = None) -> Reference:
    """A context with no module of its own is read in the object's."""
    match = _REFERENCE.fullmatch(written)
    if match is None and field == "object" and is_streamlit_page(page := _absolute(cwd, written.strip())):
        return Reference(written, page.stem, "", page, page.parent, True)
    if beside and not beside.expression:
        raise profile_error("A Streamlit page takes no `context`. Remove it from the profile.")
    if match is None and beside is None:
        raise profile_error(f"`{field}` is `{written}`. Write `package.module:name` or `path/to/file.py:name`.")
    expression = match["expression"] if match else written.strip()
    _check_expression(field, expression)
    if match is None:
        assert beside is not None
        return Reference(written, beside.module, expression, beside.path, beside.import_root, beside.by_path)
    place = match["place"]
    if place.endswith(".py") or "/" in place:
        path = next(filter(Path.is_file, (_absolute(cwd, place), _absolute(root, place))), None)
        if path is None:
            raise profile_error(f"`{field}` is `{written}`, but there is no file `{place}`.")
        import_root = _import_root(path, cwd)
        parts = path.relative_to(import_root).with_suffix("").parts
        return Reference(written, ".".join(parts).removesuffix(".__init__"), expression, path, import_root, True)
    if not all(place.split(".")):
        raise profile_error(f"`{field}` is `{written}`, but `{place}` is not a module's full name.")
    for folder in (cwd, cwd / "src"):
        stem = folder.joinpath(*place.split("."))
        if path := next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None):
            return Reference(written, place, expression, path, folder)
    return Reference(written, place, expression)


def _import_root(path: Path, cwd: Path) -> Path:
    """The folder above the file's package. A file in no package is run from its own folder, as a script is."""
    folder = path.parent
    while (folder / "__init__.py").is_file() and folder != folder.parent:
        folder = folder.parent
    if folder != path.parent or not _RELATIVE_IMPORT.search(path.read_bytes()):
        return folder
    return next((top for top in (cwd / "src", cwd) if top in folder.parents), folder.parent)


def _check_expression(field: str, expression: str) -> None:
    with suppress(SyntaxError, ValueError, RecursionError):
        if all(map(_is_allowed, ast.walk(ast.parse(expression, mode="eval").body))):
            return
    raise profile_error(
        f"`{field}` has `{expression}`, which is not a name or a call. A call's arguments may be literals, "
        "the module's names and calls of those. Put anything else in a function, and name that."
    )


def _is_allowed(node: ast.AST) -> bool:
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.USub) and isinstance(getattr(node.operand, "value", None), int | float)
    if isinstance(node, ast.Attribute | ast.Name):
        return not (node.attr if isinstance(node, ast.Attribute) else node.id).startswith("__")
    unpacks = (isinstance(node, ast.keyword) and node.arg is None) or (isinstance(node, ast.Dict) and None in node.keys)
    return isinstance(node, (*_ALLOWED, ast.Load, ast.USub)) and not unpacks
