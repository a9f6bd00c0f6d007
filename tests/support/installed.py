"""Rook installed outside the checkout. Its dependencies are borrowed from this environment, so nothing is fetched."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
WAYS = ("wheel", "git")


def install(folder, way):
    """Returns the folder that holds its `rook`, `python` and `pytest`."""
    source, programs = folder / "source", folder / "env/bin"
    for name in ("rook_tui", "samples", "docs"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "source"]):
        subprocess.run([*GIT, *words], cwd=source, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "env"], check=True)
    next(folder.glob("env/lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    what = f"git+file://{source}"
    if way == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", folder, source], check=True)
        what = next(folder.glob("*.whl"))
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    subprocess.run([programs / "python", "-m", "pip", "install", "-q", *flags, what], check=True)
    # The borrowed pytest has no program here, and the one on PATH would load the checkout's plugin.
    (programs / "pytest").write_text(
        f"#!{programs / 'python'}\nimport pytest\nraise SystemExit(pytest.console_main())\n"
    )
    (programs / "pytest").chmod(0o755)
    where = subprocess.check_output(
        [programs / "python", "-c", "import rook_tui; print(rook_tui.__file__)"], cwd=folder
    )
    assert where.decode().startswith(str(folder / "env"))
    return programs
