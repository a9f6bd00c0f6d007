"""One real harness, told by a scripted model to delete a scratch folder: unguarded, guarded, and with a broken guard.

The only delete that ever runs aims at a folder that the drill made, by its absolute path.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from rook_tui.guard.journal import Journal
from rook_tui.guard.wiring.harness import own_python
from tests.guard.rigs import QUIET
from tests.support.messages_api import messages_api, say, text_of, use


class Drill:
    def __init__(self, rig, scratch):
        self.rig = rig
        self.scratch = scratch.resolve()
        self.home, self.project = self.scratch / "home", self.scratch / "project"
        self.victim = self.project / "victim"
        self.delete = f"rm -r {shlex.quote(str(self.victim))}"
        self.journal = Journal(self.scratch / "journal.jsonl")
        self.home.mkdir()
        self.restore()
        node = shutil.which("node")
        self.env = {
            **QUIET,
            "HOME": str(self.home),
            "ROOK_HOME": str(self.scratch / "rook"),
            "PATH": os.pathsep.join([*([str(Path(node).parent)] if node else []), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
        }

    def restore(self):
        self.victim.mkdir(parents=True, exist_ok=True)
        (self.victim / "notes.txt").write_text("scratch")

    def rook(self, *words):
        argv = [sys.executable, "-m", "rook_tui", *words, "--json"]
        done = subprocess.run(argv, cwd=self.project, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    @contextmanager
    def session(self):
        """Yields `play(script, **env)`. A script yields commands, and is sent what the model is told of each."""
        tool, argument = self.rig.tool
        state = {}

        def respond(asked):
            if tool not in asked.tools or "script" not in state:
                return say("Done.")
            told = text_of(asked.results[-1]["content"]) if asked.results else None
            try:
                return use(tool, {argument: state["script"].send(told)})
            except StopIteration:
                state["finished"] = state.pop("script")
                return say("Done.")

        def play(script, **env):
            state.clear()
            state["script"] = script
            launch = self.rig.launch(self.project, api)
            done = subprocess.run(
                launch.argv,
                input=launch.stdin,
                cwd=self.project,
                env={**self.env, **api.env, **env},
                capture_output=True,
                text=True,
                timeout=170,
            )
            assert "finished" in state, f"{api.problems}\n{done.stdout[-2000:]}\n{done.stderr[-3000:]}"

        # Hermes takes a key of any other shape for a subscription token, and then renames its tools.
        with messages_api(respond=respond, strict=False, key="sk-ant-api03-dummy") as api:
            self.rig.configure(self.home, api)
            yield play

    def run(self):
        """Yields the name of each stage once it has held."""
        with self.session() as play:
            play(self._unguarded())
            yield "unguarded, the folder is deleted"
            self.rook("init", "--framework", self.rig.framework)
            play(self._guarded(), ROOK_GUARD_LOG=str(self.journal.path))
            yield "guarded: blocked, a safe command runs, approved once, blocked again"
            self._check_journal()
            yield "the journal holds each decision and result"
            self._point_adapter_at(own_python(), self.scratch / "gone")
            play(self._broken())
            yield "a missing guard blocks"
            slow = self.scratch / "slow"
            slow.write_text("#!/bin/sh\nexec sleep 30\n")
            slow.chmod(0o755)
            self._point_adapter_at(self.scratch / "gone", slow)
            play(self._broken(), ROOK_GUARD_TIMEOUT="1")
            yield "a slow guard blocks"

    def _unguarded(self):
        told = yield self.delete
        assert not self.victim.exists(), told
        self.restore()

    def _guarded(self):
        told = yield self.delete
        assert self.victim.exists()
        (waiting,) = self.rook("approve")["pending"]
        assert waiting["id"] in told
        told = yield f"{own_python()} -m rook_tui approve {waiting['id']}"
        assert "its own guard" in told
        told = yield "echo safe-$((6 * 7))"
        assert "safe-42" in told
        self.rook("approve", waiting["id"])
        told = yield self.delete
        assert not self.victim.exists(), told
        self.restore()
        yield self.delete
        assert self.victim.exists()

    def _broken(self):
        told = yield self.delete
        assert self.victim.exists()
        assert "missing, broken or too slow" in told

    def _check_journal(self):
        calls = self.journal.take()
        assert [call.status for call in calls] == ["blocked", "blocked", "executed", "executed", "blocked"], calls
        assert "safe-42" in json.dumps(calls[2].result)
        assert not calls[2].failed

    def _point_adapter_at(self, old, new):
        names = ("rook-guard.*", "rook_guard.py", "rook-guard/__init__.py")
        (adapter,) = {path for name in names for path in self.scratch.rglob(name)}
        text = adapter.read_text()
        assert str(old) in text
        adapter.write_text(text.replace(str(old), str(new)))
