"""The app is built on what Textual makes public, so that a new release of Textual does not break it."""

import ast
import importlib
import re
from pathlib import Path

import textual

from rook_tui.tui.handlers import ReportsErrors

TUI = Path(__file__).parents[2] / "rook_tui/tui"
SOURCES = {path: ast.parse(path.read_text()) for path in TUI.rglob("*.py")}
OF_NAMED_TUPLES = {"_replace", "_asdict", "_fields"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def own_names(definition):
    """What a class defines, or assigns to its instances."""
    names = set()
    for node in definition.body:
        targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
        names |= {getattr(node, "name", ""), *(getattr(target, "id", "") for target in targets)}
    stored = (node for node in ast.walk(definition) if isinstance(node, ast.Attribute))
    return names | {node.attr for node in stored if isinstance(node.ctx, ast.Store)}


def classes():
    for path, tree in SOURCES.items():
        name = ".".join(path.relative_to(TUI.parents[1]).with_suffix("").parts).removesuffix(".__init__")
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                yield getattr(importlib.import_module(name), node.name), node


def test_no_private_member_of_textual_is_read_or_imported():
    ours = OF_NAMED_TUPLES.union(*(own_names(node) for _, node in classes()))
    used = []
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and is_private(node.attr) and node.attr not in ours:
                used.append(f"{path.name}: {node.attr}")
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("textual"):
                parts = [*node.module.split("."), *(alias.name for alias in node.names)]
                used += [f"{path.name}: {part}" for part in parts if is_private(part)]
    assert used == []


def test_no_private_member_of_textual_is_overridden():
    assigned = {}

    def members(base):
        if base.__module__ not in assigned:
            source = Path(importlib.import_module(base.__module__).__file__).read_text()
            assigned[base.__module__] = set(re.findall(r"\bself\.(_\w+)", source))
        return assigned[base.__module__] | set(vars(base))

    clashes = [
        f"{defined.__name__}.{name}"
        for defined, node in classes()
        for base in defined.__mro__
        if base.__module__.startswith(f"{textual.__name__}.")
        for name in own_names(node) & members(base)
        if is_private(name)
    ]
    assert clashes == []


def test_no_handler_can_end_the_app():
    with_handlers = [
        defined for defined, node in classes() if any(name.startswith(("on_", "watch_")) for name in own_names(node))
    ]
    assert with_handlers
    assert [defined for defined in with_handlers if not issubclass(defined, ReportsErrors)] == []


def test_no_key_or_page_is_found_by_its_import_path():
    assert [path.name for path in SOURCES if "import_module" in path.read_text()] == []
