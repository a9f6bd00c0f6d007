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
REVIEWED = "reviewed-rules.yaml"
URL = "http://127.0.0.1:{{port}}/"


def rook(*words):
    out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(io.StringIO()):
        code = main([*words, "--json", "--yes", "--offline"])
    return code, json.loads(out.getvalue())


def settings(name):
    return yaml.safe_load((HERE / "agents" / name / "bench.yaml").read_text())


def prepare(name, reviewed=False):
    """Copy the agent into the current folder and write its suite, from drafted rules or from its reviewed ones."""
    hidden = shutil.ignore_patterns("bench.yaml", REVIEWED, "__pycache__")
    for source in (HERE / "agents" / name, HERE / "kit"):
        shutil.copytree(source, ".", dirs_exist_ok=True, ignore=hidden)
    _must("explore", ".")
    if reviewed:
        shutil.copy(HERE / "agents" / name / REVIEWED, "rules.yaml")
        if not _must("rules", "draft")["adopted"]:
            raise RuntimeError(f"The reviewed rules of {name} were not adopted.")
    _must("generate", "--class", "functional,non_functional,adversarial")


def _must(*words):
    code, document = rook(*words)
    if code:
        raise RuntimeError(document["error"])
    return document


def agent():
    return Workspace(Path.cwd()).active_agent()


def run(argv, fault="", only=(), name=None):
    """The exit code and the verdicts of one build. If a run of that name is stored, it is only judged again."""
    store = agent()
    if name and (stored := next((run for run in store.runs.all() if run.load().name == name), None)):
        return _verdicts(store, "--run", stored.id, "--phases", "judge")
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
    options = [*(["--only", ",".join(only)] if only else []), *(["--name", name] if name else [])]
    return _verdicts(store, "--test", "--concurrency", "1", *options)


def _verdicts(store, *options):
    code, document = rook("run", *options)
    if "run_id" not in document:
        raise RuntimeError(document["error"])
    return code, list(store.runs.find(document["run_id"]).verdicts())
