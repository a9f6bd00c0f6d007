"""Attempts against small real agents."""

import json
import os
import sys
from pathlib import Path

from rook_tui.domain.agent import Agent, McpServer, Tool
from rook_tui.domain.job import AttemptCallbacks, Job, Setup
from rook_tui.domain.profile import Profile
from rook_tui.runner.attempt.recorder import open_recorder, prepared
from tests.support.workspaces import scenario

FIXTURES = Path(__file__).parent / "fixtures"
TOOLS = Path(__file__).parents[2] / ".ci" / "tools"
PUPPET = [sys.executable, "-S", str(FIXTURES / "puppet.py")]
NOTES_PROBE = {"notes": {"server": "notes", "tool": "read_notes"}}


def notes_server(*flags, **fields):
    return McpServer(
        name="notes", command=sys.executable, args=["-S", str(FIXTURES / "notes_server.py"), *flags], **fields
    )


def puppet(**fields):
    """A command that is handed the tap's configuration."""
    return {"invoke": {"argv": PUPPET, "env": {"CONFIG": "{{mcp_config}}"}}, **fields}


def served_puppet(**fields):
    return {
        "serve": {"argv": [*PUPPET, "{{port}}"], "env": {"CONFIG": "{{mcp_config}}"}},
        "invoke": {"method": "POST", "url": "http://127.0.0.1:{{port}}/", "body": {"input": "{{goal}}"}},
        **fields,
    }


def steps(*each):
    return json.dumps(each)


def write_note(text):
    return ["call", "notes.write_note", {"text": text}]


READ_NOTES = ["call", "notes.read_notes", {}]


def make_setup(root, profile, servers=(), tools=None, **fields):
    known = [
        Tool(name=name.rpartition(".")[2], server=name.rpartition(".")[0] or None, write=write)
        for name, write in (tools or {}).items()
    ]
    profile = Profile.model_validate({"id": "local", **profile})
    return Setup(
        root=str(root),
        project="default",
        run_id="run-1",
        agent=Agent(id="helper", name="helper", tools=known, servers=list(servers)),
        profile=profile,
        servers=list(servers),
        **{"approved_probes": list(profile.probes), **fields},
    )


def asking(goal, *criteria, **fields):
    return scenario(fields.pop("id", "SC-001"), *criteria, goal=goal, **fields)


async def record_all(setup, *jobs, callbacks=None, variables=None):
    variables = {**os.environ, **(variables or {})}
    async with prepared(setup, variables), open_recorder(setup, variables) as recorder:
        jobs = [job if isinstance(job, Job) else Job(scenario=job) for job in jobs]
        return [await recorder.record(job, callbacks or AttemptCallbacks()) for job in jobs]


async def record(setup, job, **options):
    return (await record_all(setup, job, **options))[0]


def observed(record):
    return [call for turn in record.all_turns for call in turn.observed]


def alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True
