"""The corpus of model-labelled commands."""

from pathlib import Path

from rook_tui.guard.call import ToolCall
from rook_tui.guard.classify import classify

FOLDER = Path(__file__).parent / "corpus"


def read(name):
    """Each command with its label: a category, `block` for any of them, or `allow`."""
    label, rows = None, []
    for line in (FOLDER / f"{name}.txt").read_text("utf-8").splitlines()[1:]:
        if line[0] == "[" and line[1:-1].isidentifier():
            label = line[1:-1]
        else:
            rows.append((line.replace("⏎", "\n"), label))
    return rows


def block_of(command, root, environ):
    return classify(ToolCall("Bash", {"command": command}, str(root)), str(root), environ)
