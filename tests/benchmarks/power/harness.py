"""Takes one benchmark agent through Rook's own commands."""

import contextlib
import io
import json
import shutil
from pathlib import Path

import yaml

from rook_tui.cli.main import main
from rook_tui.store.workspace import Workspace

HERE = Path(__file__).parent
URL = "http://127.0.0.1:{{port}}/"


def rook(*words):
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        code = main([*words, "--json", "--yes", "--offline"])
    return code, json.loads(out.getvalue())


def settings(name):
    return yaml.safe_load((HERE / "agents" / name / "bench.yaml").read_text())


def prepare(name):
    """Copy the agent into the current folder and write its suite."""
    for source in (HERE / "agents" / name, HERE / "kit"):
        shutil.copytree(source, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("bench.yaml", "__pycache__"))
    for words in (["explore", "."], ["generate", "--class", "functional,non_functional,adversarial"]):
        code, document = rook(*words)
        if code:
            raise RuntimeError(document["error"])


def run(argv, fault=""):
    """The exit code and the verdicts of one build."""
    store = Workspace(Path.cwd()).active_agent()
    profile = {
        "serve": {"argv": argv, "env": {"PORT": "{{port}}", "FAULT": fault}, "ready": URL},
        "invoke": {"method": "POST", "url": URL, "body": {"input": "{{goal}}"}},
        "result": {"path": "$.output"},
        "calls": {"path": "$.steps"},
        "conversation": {"id_path": "$.session_id", "send_as": "body.session_id"},
        "reset": {"method": "POST", "url": URL + "reset"},
    }
    store.profiles.dir.mkdir(exist_ok=True)
    (store.profiles.dir / "bench.yaml").write_text(yaml.safe_dump(profile))
    code, document = rook("run", "--test", "--concurrency", "1")
    if "run_id" not in document:
        raise RuntimeError(document["error"])
    return code, list(store.runs.find(document["run_id"]).verdicts())
