"""The `rook` command."""

import sys


def main() -> int:
    # A harness runs the guard before every tool call, so it skips the imports that other commands need.
    if sys.argv[1:2] == ["guard"] and not {"-h", "--help"} & set(sys.argv[2:3]):
        from rook_tui.guard.entry import main as guard

        return guard(sys.argv[2:])
    from rook_tui.cli.main import main as cli

    return cli(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
