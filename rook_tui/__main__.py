"""The `rook` command."""

import gc
import sys
from types import ModuleType


def main() -> int:
    # A harness runs the guard before every tool call, so it skips the imports that other commands need.
    if sys.argv[1:2] == ["guard"] and not {"-h", "--help"} & set(sys.argv[2:3]):
        from rook_tui.guard.entry import main as guard

        return guard(sys.argv[2:])
    # Imports and a large suite make a heap with no garbage. At the default pace, sweeping it makes a run superlinear.
    gc.set_threshold(20_000)
    _leave_out_other_command_lines()
    from rook_tui.cli.main import main as cli

    code = cli(sys.argv[1:])
    gc.freeze()  # Spares one last sweep on the way out.
    return code


def _leave_out_other_command_lines() -> None:
    """Two libraries import their own command line, with Typer, prompt_toolkit and Pygments: an eighth of a short run.

    This is for Rook's own process alone. The Python API leaves its caller's modules as they are.
    """
    sys.modules.setdefault("cel.cli", ModuleType("cel.cli"))
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]  # httpx allows for the ImportError.


if __name__ == "__main__":
    sys.exit(main())
