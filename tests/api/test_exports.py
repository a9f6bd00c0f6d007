"""What `import rook_tui` gives, and what it costs."""

import inspect
import subprocess
import sys

import pytest

import rook_tui

EXPORTS = "Finding Profile Record Report RookError Rule Scenario Status Tool Verdict aaudit arun audit run".split()


def test_the_exports_are_these_and_each_is_documented():
    assert sorted(rook_tui.__all__) == sorted([*EXPORTS, "__version__"]) == dir(rook_tui)
    of_files = ("Profile", "Rule", "Scenario", "Tool")  # Their keys are documented, each under its field.
    assert [name for name in EXPORTS if not (getattr(rook_tui, name).__doc__ or name in of_files)] == []
    with pytest.raises(AttributeError, match="no attribute 'generate_all'"):
        rook_tui.generate_all  # noqa: B018


@pytest.mark.parametrize(("plain", "twin"), [("run", "arun"), ("audit", "aaudit")])
def test_an_async_twin_takes_the_same_arguments_and_the_docstring_explains_each(plain, twin):
    function = getattr(rook_tui, plain)
    assert inspect.signature(function) == inspect.signature(getattr(rook_tui, twin))
    assert [name for name in inspect.signature(function).parameters if f"    {name}: " not in function.__doc__] == []


def test_importing_the_package_or_the_plugin_imports_nothing_else():
    program = """
import sys
before = set(sys.modules)
import rook_tui
print(*set(sys.modules) - before)
import pytest
before = set(sys.modules)
import rook_tui.pytest_plugin
print(*set(sys.modules) - before)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "rook_tui\nrook_tui.pytest_plugin\n"
