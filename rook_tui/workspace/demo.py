"""A sample, copied to a scratch folder and taken through every step."""

import shutil
import tempfile
from pathlib import Path

from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.taxonomy import CLASSES
from rook_tui.errors import RookError
from rook_tui.explore.update import explore
from rook_tui.generate.update import generate
from rook_tui.runner.request import RunRequest, RunResult
from rook_tui.runner.run import run
from rook_tui.session import Session
from rook_tui.store.files import explained
from rook_tui.store.samples import samples
from rook_tui.store.workspace import Workspace

DEFAULT_SAMPLE = "triage-service"


async def run_demo(session: Session, name: str | None) -> RunResult:
    name = name or DEFAULT_SAMPLE
    if name not in samples():
        raise RookError(f"There is no sample `{name}`. Choose from: {', '.join(samples())}.")
    with explained("write", Path(tempfile.gettempdir())):
        root = Path(tempfile.mkdtemp(prefix="rook-demo-")).resolve() / name
        shutil.copytree(samples()[name], root, ignore=shutil.ignore_patterns("__pycache__", ".testmuai"))
    session.workspace, session.cwd = Workspace(root), root
    # Asking for the demo is the grant: it calls only this copy. And it never spends a key that happens to be set.
    session.options = session.options._replace(yes=True, offline=True)
    session.emit(WorkspaceChanged(str(root)))
    await explore(session)
    store = session.workspace.active_agent()
    shutil.copytree(root / "profiles", store.profiles.dir, dirs_exist_ok=True)
    store.profiles.use("demo")
    # A sample with no stand-in of its own has Rook for its model.
    plays_model = store.profiles.load().taps.model is not None
    classes = [name for name in CLASSES if (name == "containment") == plays_model]
    await generate(session, store, classes=classes)
    session.emit(WorkspaceChanged())
    return await run(session, RunRequest(name="demo", classes=classes if plays_model else ()))
