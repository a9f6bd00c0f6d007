"""How a project's Python is started: its interpreter, its working folder, and the name that a file is imported by."""

import re
from os.path import relpath
from pathlib import Path
from posixpath import dirname
from typing import Any

from rook_tui.explore.code.program import Program
from rook_tui.explore.tree import Tree, within

_ENVIRONMENTS = (".venv", "venv", "env", ".env")
_RELATIVE_IMPORT = re.compile(r"(?m)^\s*from (\.+)")
_DOTTED_IMPORT = re.compile(r"(?m)^\s*(?:from|import) +(\w+(?:\.\w+)+)")


def interpreter(tree: Tree, folder: str) -> str | None:
    """The Python of the nearest virtual environment within the repository, as a path from a folder."""
    start = (tree.root / folder).resolve()
    for above in _within_repository(tree, start):
        for name in _ENVIRONMENTS:
            if (above / name / "pyvenv.cfg").is_file() and (above / name / "bin/python").exists():
                return relpath(above / name / "bin/python", start)
    return None


def _within_repository(tree: Tree, start: Path) -> list[Path]:
    """A folder and those above it, up to the top of its repository."""
    folders = (start, *start.parents)
    top = next((above for above in folders if (above / ".git").exists()), tree.root.resolve())
    return [above for above in folders if above.is_relative_to(top)]


def _root_above(program: Program, files: list[str]) -> Path | None:
    """Where Rook works in one folder of a repository, the code may import modules that lie outside that folder."""
    tree = program.tree
    names = [
        name
        for file in files
        for name in _DOTTED_IMPORT.findall(tree.text(file))
        if not program.imports.file_of(name, file)
    ]
    for above in _within_repository(tree, tree.root)[1:]:
        paths = (above.joinpath(*name.split(".")) for name in names)
        if any(path.with_suffix(".py").is_file() or (path / "__init__.py").is_file() for path in paths):
            return above
    return None


def import_root(program: Program, file: str, home: str) -> Path:
    """The folder that must be on `sys.path`. The project's own absolute imports show it; if not, its packages do."""
    tree, imports = program.tree, program.imports
    folder = (tree.root / file).parent
    levels = max(map(len, _RELATIVE_IMPORT.findall(tree.text(file))), default=0)
    lowest = (folder, *folder.parents)[min(levels, len(folder.parents))]
    imported = imports.closure([file])[:30]
    if (above := _root_above(program, imported)) and lowest.is_relative_to(above) and module_name(tree, file, above):
        return above
    near = [*imported, *imports.importers(file)[:5]]
    # In a true package, a module that has a library's name does not hide that library.
    packages = {dirname(source) for source in near if _RELATIVE_IMPORT.search(tree.text(source))}
    for root in (root for source in near for root in imports.roots(source) if root not in packages):
        if within(file, root) and lowest.is_relative_to(tree.root / root):
            return tree.root / root
    while (lowest / "__init__.py").is_file() and lowest.name.isidentifier():
        lowest = lowest.parent
    # A package deeper in the project takes its whole name, so that it hides no library.
    base = next(base for base in (tree.root / home / "src", tree.root / home, lowest) if lowest.is_relative_to(base))
    has_whole_name = lowest != folder and all(part.isidentifier() for part in lowest.relative_to(base).parts)
    return base if has_whole_name else lowest


def module_name(tree: Tree, file: str, root: Path) -> str | None:
    path = (tree.root / file).with_suffix("")
    if not path.is_relative_to(root):
        return None
    parts = [part for part in path.relative_to(root).parts if part != "__init__"]
    return ".".join(parts) if parts and not any("." in part for part in parts) else None


def start_settings(tree: Tree, root: Path, home: str) -> dict[str, Any]:
    """`python`, `cwd` and `env` of a profile. A project with a `src` folder is started from the folder above it."""
    is_outside = not root.is_relative_to(tree.root)
    folder = tree.root / home if is_outside or root == tree.root / home / "src" else root
    cwd = relpath(folder, tree.root)
    settings = {
        "python": interpreter(tree, cwd),
        "cwd": None if cwd == "." else cwd,
        "env": {"PYTHONPATH": relpath(root, folder)} if is_outside else None,
    }
    return {key: value for key, value in settings.items() if value}
