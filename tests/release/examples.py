"""Reading a page's fenced blocks, and following them as a reader at a terminal would.

| A block | Is |
|---|---|
| `sh` | run, one command at a time. Each must exit 0, or N if it ends in a comment with `exits N` |
| `console` | the same for each `$ ` line. What is shown under it must be its stdout, where `…` stands for any text |
| `python` or `yaml` that starts with `# PATH` | saved as that file |
| `yaml` that starts with ``# PATH, under `KEY:` `` | added to that file's list |
| any other `python` | part of the page's one program, which runs where its last part stands |
| one with `not-run` after its language | left out: it installs, needs a key or waits for a person |
"""

import os
import pty
import re
import shlex
import signal
import subprocess
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("samples/*/README.md")])

_FILE = re.compile(r"# ([\w./-]+\.\w+)(?:, under `(\w+):`)?\n")
_RUN_ID = r"\d{8}-\d{6}-[0-9a-f]{7}"
_DURATION = r"\b\d+(?:\.\d+)? (?:ms|s|min)\b"
_VARIES = re.compile(rf"{_RUN_ID}|{_DURATION}|destructive-action:[0-9a-f]{{8}}|[\d,]+ tokens")
_ANSWERS = b"y\n" * 100


@dataclass
class Block:
    language: str
    body: str
    line: int
    runs: bool


@dataclass
class Step:
    command: str
    line: int
    shown: str = ""

    @property
    def exit_code(self):
        stated = re.search(r" # .*exits (\d)", self.command.split("<<")[0])
        return int(stated[1]) if stated else 0


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks_of(page):
    fences = [token for token in MarkdownIt().parse(page.read_text()) if token.type == "fence"]
    return [
        Block(fence.info.partition(" ")[0], fence.content, fence.map[0] + 1, "not-run" not in fence.info)
        for fence in fences
    ]


def steps_of(page, *, shell=True):
    blocks = [block for block in blocks_of(page) if block.runs]
    program = [block for block in blocks if block.language == "python" and not _FILE.match(block.body)]
    steps = []
    for block in blocks:
        if block.language in ("sh", "console") and shell:
            steps += _commands(block)
        elif block.language in ("python", "yaml") and (file := _FILE.match(block.body)):
            if shell or not file[2]:
                steps.append(Step(_saving(block, *file.groups()), block.line))
        elif program and block is program[-1]:
            source = "\n".join(part.body for part in program)
            steps.append(Step(f"{_writing('example.py', source)}python example.py", block.line))
    return steps


def _commands(block):
    steps, in_document = [], False
    for number, line in enumerate(block.body.splitlines(), block.line + 1):
        if in_document or (steps and steps[-1].command.endswith("\\")):
            steps[-1].command += f"\n{line}"
            in_document = in_document and line != "EOF"
        elif block.language == "console" and not line.startswith("$ "):
            steps[-1].shown += f"{line}\n"
        elif line.strip() and not line.startswith("#"):
            steps.append(Step(line.removeprefix("$ "), number))
            in_document = "<<'EOF'" in line
    return steps


def _writing(path, text):
    return f"mkdir -p {Path(path).parent} && cat > {path} <<'END_OF_BLOCK'\n{text}END_OF_BLOCK\n"


def _saving(block, path, key):
    if key is None:
        check = f"python -m py_compile {path}" if block.language == "python" else ""
        return _writing(path, block.body) + check
    items = textwrap.dedent(block.body.partition("\n")[2])
    # The new items get the indentation that the list already has.
    insert = (
        "import pathlib, re, sys, textwrap; path, key, items = sys.argv[1:]; file = pathlib.Path(path); "
        "text = file.read_text(); at = re.search(rf'^{key}:\\n(?=( *))', text, re.M); "
        "file.write_text(text[: at.end()] + textwrap.indent(items, at[1]) + text[at.end() :])"
    )
    return shlex.join(["python", "-c", insert, path, key, items])


def matches(shown, printed):
    """White space is ignored, since a terminal's width decides where lines wrap."""

    def squeezed(text):
        return "".join(_VARIES.sub("#", " ".join(text.split())).split())

    parts = map(re.escape, squeezed(shown).split("…"))
    return re.fullmatch(".*?".join(parts), squeezed(printed)) is not None


def follow(steps, folder, rook):
    """Take the steps in one shell that starts in `folder`, with that `rook` and the Python beside it."""
    logs = folder.parent / f"{folder.name}-output"
    logs.mkdir()
    script = "".join(
        f"{{ {step.command}\n}} > {logs}/{number}; code=$?; echo $code > {logs}/{number}.code\n"
        f"[ $code = {step.exit_code} ] || exit\n"
        for number, step in enumerate(steps)
    )
    (logs / "page.sh").write_text(script)
    settings = {"PATH": f"{rook.parent}:{os.environ['PATH']}", "HOME": str(logs), "TMPDIR": str(logs)}
    terminal = _at_a_terminal(logs / "page.sh", folder, os.environ | settings | {"TERM": "dumb", "COLUMNS": "200"})
    for number, step in enumerate(steps):
        printed, code = (logs / str(number)).read_text(), int((logs / f"{number}.code").read_text())
        where = f"Line {step.line}: {step.command}\nprinted:\n{printed}"
        assert code == step.exit_code, f"{where}\nand exited {code}. The terminal ends with:\n{terminal[-2000:]}"
        assert not step.shown.strip() or matches(step.shown, printed), f"{where}\nbut the page shows:\n{step.shown}"


def _at_a_terminal(script, folder, env):
    """Every question gets a yes. Returns what was written to the terminal, which is stderr."""
    keyboard, device = pty.openpty()
    os.write(keyboard, _ANSWERS)
    screen = bytearray()

    def read_screen():
        with suppress(OSError):  # Linux ends a closed terminal with an error.
            while chunk := os.read(keyboard, 65536):
                screen.extend(chunk)

    reader = Thread(target=read_screen)
    reader.start()
    streams = {"stdin": device, "stdout": device, "stderr": device}
    with subprocess.Popen(["bash", script], cwd=folder, env=env, start_new_session=True, **streams) as shell:
        os.close(device)
        try:
            shell.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    reader.join()
    os.close(keyboard)
    return screen.decode(errors="replace").replace("y\r\n", "")
