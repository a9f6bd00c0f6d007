"""ADK's evaluator and Rook, on the same evaluation sets and the same scripted agent. See docs/figures.md."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from rook_tui.domain.profile import Profile
from tests.benchmarks.imports.adk_cases import SETS
from tests.benchmarks.imports.agreement import compared, named_in, rook, show
from tests.protocols.graph_support import TOOLS, real_server
from tests.support.servers import free_port
from tests.support.workspaces import make_agent, statuses

HERE, PYTHON = Path(__file__).parent, str(TOOLS / "adk/bin/python")


def write_sets(folder, sets):
    def invocation(label, calls, reference, steps):
        return {
            "user_content": {"role": "user", "parts": [{"text": f"{label}: {json.dumps(steps)}"}]},
            "final_response": {"role": "model", "parts": [{"text": reference}]} if reference else None,
            "intermediate_data": {"tool_uses": [{"name": name, "args": args} for name, args in calls]},
        }

    shutil.copytree(HERE / "adk_apps", folder, dirs_exist_ok=True)
    for name, (criteria, behaviours) in sets.items():
        cases = [
            {"eval_id": label, "conversation": [invocation(label, *turn) for turn in turns]}
            for behaviour, turns in behaviours.items()
            for label in [f"{name}-{behaviour}"]
        ]
        (place := folder / "sets" / name).mkdir(parents=True)
        (place / "test_config.json").write_text(json.dumps({"criteria": criteria}))
        (place / "cases.evalset.json").write_text(json.dumps({"eval_set_id": name, "eval_cases": cases}))


def compare(folder, sets):
    """Whether ADK passes each case, and how Rook compares for each way of reaching the agent."""
    write_sets(folder, sets)
    env = {**os.environ, "HOME": str(folder), "PYTHONPATH": str(TOOLS / "rouge-score")}
    theirs = json.loads(subprocess.check_output([PYTHON, HERE / "adk_evaluate.py"], cwd=folder, env=env))
    store = make_agent(folder)
    named = set()
    for name in sets:
        imported = rook(folder, "scenarios", "import", f"sets/{name}/cases.evalset.json")
        noted = (int(where.removeprefix("case ")) for note in imported["notes"] for where in note["where"])
        named |= named_in(imported) | {imported["added"][number - 1] for number in noted}
    port, kinds = free_port(), {}
    body = {"appName": "shop", "newMessage": {"role": "user", "parts": [{"text": "{{goal}}"}]}}
    profiles = {
        "the agent's object": {"kind": "python", "invoke": {"object": "shop/agent.py:root_agent", "python": PYTHON}},
        "adk api_server": {"invoke": {"url": f"http://127.0.0.1:{port}/run", "body": body}},
    }
    argv = [TOOLS / "adk/bin/adk", "api_server", "--no-reload", "--session_service_uri=memory://", f"--port={port}"]
    with real_server([*argv, "."], folder, f"http://127.0.0.1:{port}/list-apps"):
        for way, profile in profiles.items():
            store.profiles.save(Profile.model_validate({"id": "local", "concurrency": 1, **profile}))
            kinds[way] = compared(theirs, statuses(rook(folder, "run")), named)
    return theirs, kinds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="name each case that differs")
    parser.add_argument("--keep", type=Path, help="a new folder to work in")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        theirs, kinds = compare((given.keep or Path(scratch)).resolve(), SETS)
    for way, each in kinds.items():
        show(f"ADK, and Rook through {way}", theirs, each, given.verbose)


if __name__ == "__main__":
    main()
