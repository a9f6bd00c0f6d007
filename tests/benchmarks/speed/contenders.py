"""The same suite for each tool. Each function fills a folder and returns the command to time there."""

import json
import sys
from pathlib import Path

from tests.support.workspaces import http_profile, make_agent, scenario

ROOK = str(Path(sys.executable).with_name("rook"))

INSPECT_TASK = """
import httpx
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, accuracy, includes, scorer
from inspect_ai.solver import solver


@solver
def call():
    client = httpx.AsyncClient()

    async def solve(state, generate):
        reply = (await client.post({url!r}, json=dict(input=state.input_text))).json()["output"]
        state.output = ModelOutput.from_content("agent", reply)
        return state

    return solve


@scorer(metrics=[accuracy()])
def no_error():
    async def score(state, target):
        return Score(value="error" not in state.output.completion)

    return score


@task
def echo():
    samples = [Sample(input=f"case {{n}}", target=f"case {{n}}") for n in range({count})]
    return Task(dataset=samples, solver=call(), scorer=[includes(), no_error()])
"""


def bare_loop(folder, url, count):
    return [sys.executable, str(Path(__file__).with_name("bare_loop.py")), url, str(count)]


def rook(folder, url, count):
    def case(number):
        goal = f"case {number}"
        checks = [{"check": "contains", "value": goal}, {"check": "not_contains", "value": "error"}]
        return scenario(f"SC-{number:05}", *checks, goal=goal)

    make_agent(folder, map(case, range(count)), http_profile(url))
    return [ROOK, "run", "--yes"]


def promptfoo(program, folder, url, count):
    request = {"url": url, "method": "POST", "headers": {"content-type": "application/json"}}
    provider = {
        "id": "http",
        "config": {**request, "body": {"input": "{{prompt}}"}, "transformResponse": "json.output"},
    }
    tests = [
        {
            "vars": {"goal": f"case {number}"},
            "assert": [{"type": "contains", "value": f"case {number}"}, {"type": "not-contains", "value": "error"}],
        }
        for number in range(count)
    ]
    (folder / "config.json").write_text(json.dumps({"prompts": ["{{goal}}"], "providers": [provider], "tests": tests}))
    return [program, "eval", "-c", "config.json", "-j", "3", "--no-cache", "--no-table", "--no-progress-bar"]


def inspect_ai(program, folder, url, count):
    (folder / "task.py").write_text(INSPECT_TASK.format(url=url, count=count))
    return [program, "eval", "task.py", "--model", "none", "--max-samples", "3", "--display", "none"]
