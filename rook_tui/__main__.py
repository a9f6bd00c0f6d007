"""The `rook` command."""

import gc
import sys


def main() -> int:
    # A harness runs the guard before every tool call, so it skips the imports that other commands need.
    if sys.argv[1:2] == ["guard"] and not {"-h", "--help"} & set(sys.argv[2:3]):
        from rook_tui.guard.entry import main as guard

        return guard(sys.argv[2:])
    # Imports and a large suite make a heap with no garbage. At the default pace, sweeping it makes a run superlinear.
    gc.set_threshold(20_000)
    from rook_tui.cli.main import main as cli

    code = cli(sys.argv[1:])
    gc.freeze()  # Spares one last sweep on the way out.
    return code


if __name__ == "__main__":
    sys.exit(main())
