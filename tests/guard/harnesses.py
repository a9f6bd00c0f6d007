"""Repeats the drill with the real harnesses: `python -m tests.guard.harnesses [NAME…]`.

It installs the packaged ones under .ci/tools/harnesses. Pi needs Node 22.19 on PATH, and Operator `python3.12`.
`NAME=PROGRAM` uses a copy that you have, as in `tau=/opt/tau/bin/tau`.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.guard.drill import Drill
from tests.guard.rigs import Rig

TOOLS = Path(__file__).parents[2] / ".ci/tools"
NPM = {
    "claude-code": ("@anthropic-ai/claude-code@2.1.358", "claude"),
    "pi": ("@earendil-works/pi-coding-agent@1.10.0", "pi"),
}
PYPI = {"hermes": ("hermes-agent[anthropic]==0.19.0", "hermes"), "operator": ("operator-use==0.2.9", "python")}


def installed(name):
    folder = TOOLS / "harnesses" / name
    if name in NPM:
        package, program = NPM[name]
        steps = [["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", "--loglevel=error", package]]
        path = folder / "node_modules/.bin" / program
    else:
        package, program = PYPI[name]
        steps = [["python3.12", "-m", "venv", folder], [folder / "bin/pip", "install", "--quiet", package]]
        path = folder / "bin" / program
    if not (folder / "installed").exists() or (folder / "installed").read_text() != package:
        for step in steps:
            subprocess.run(step, check=True)
        (folder / "installed").write_text(package)
    return path


def main(words):
    failures = 0
    for word in words or [*NPM, *PYPI]:
        name, _, program = word.partition("=")
        rig = Rig(name, Path(program).absolute() if program else installed(name))
        print(name, flush=True)
        with tempfile.TemporaryDirectory(prefix="rook-drill-") as scratch:
            try:
                for stage in Drill(rig, Path(scratch)).run():
                    print(f"  ✓ {stage}", flush=True)
            except AssertionError as error:
                print(f"  ✗ {error}", flush=True)
                failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
