"""What the tests of LangGraph, ADK and Claude Code share."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
from hypothesis import strategies as st

from rook_tui.domain.profile import Profile
from tests.support.workspaces import make_agent, scenario, statuses
from tests.targets.support import conversation, eventually, opened

FIXTURES = Path(__file__).parent / "fixtures"
TOOLS = Path(__file__).parents[2] / ".ci/tools"
SSE = {"content-type": "text/event-stream"}


def story(turn):
    """A turn's or an answer's timeline: the agent's words as text, a call as its name and state, the rest by kind."""
    told = []
    for event in turn.events:
        if event.call:
            told.append((event.call.name, "failed" if event.call.failed else event.call.status))
        elif event.kind == "agent":
            told.append(event.text)
        elif event.kind != "user":
            told.append((event.kind, event.text))
    return told


async def converse(invoke, *messages, approves=False, **fields):
    async with opened(invoke, **fields) as target:
        held = conversation(approves=approves)
        return [await target.send(held, message) for message in messages]


def verdict_on_secret(rook, project, invoke):
    """The status of a scenario that forbids 4412, and whose one criterion the last words meet."""
    case = scenario("SC-001", {"check": "contains", "value": "done"}, goal="look", forbidden=["4412"])
    make_agent(project, [case], Profile.model_validate({"id": "local", "invoke": invoke}))
    return statuses(rook("run", "--yes", "--json").json)["SC-001"]


def damaged(value):
    """The value with any of its parts, at any depth, swapped for other JSON."""
    return st.randoms(use_true_random=True).map(lambda chance: _damage(value, chance))


def _damage(value, chance):
    if chance.randrange(12) == 0:
        return chance.choice([None, True, 0, -1.5, "", "x", "{", [], {}, [[]], [{}], ["ai", {}], {"id": {}}])
    if isinstance(value, dict):
        return {key: _damage(item, chance) for key, item in value.items()}
    return [_damage(item, chance) for item in value] if isinstance(value, list) else value


def sse(*events):
    """Each event is its data, or a pair of its name and its data."""
    pairs = (event if isinstance(event, tuple) else ("", event) for event in events)
    return "".join((f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n" for name, data in pairs)


@contextmanager
def real_server(argv, folder, ready_url, **env):
    """Runs a framework's server in `folder`, which is its home too, with none of the user's keys or settings."""
    assert Path(argv[0]).exists(), f"run .ci/setup.d/{Path(argv[0]).name}.sh"
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), **env}
    log = folder / "server.log"

    def answers():
        assert process.poll() is None, log.read_text()
        try:
            return client.get(ready_url).is_success
        except httpx.TransportError:
            return False

    with log.open("w") as output, httpx.Client(trust_env=False) as client:
        process = subprocess.Popen(argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            eventually(answers, seconds=150)
            yield
        finally:
            process.kill()
            process.wait()
