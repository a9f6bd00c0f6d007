import json
import os
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from tests.support.recorded import refund, shop, write_lines
from tests.support.servers import free_port
from tests.support.workspaces import statuses, suite

pytestmark = pytest.mark.external

WAIT = "import sys, distributed; distributed.Client(sys.argv[1], timeout=90).wait_for_workers(2, timeout=90)"


@pytest.fixture
def cluster(project):
    """A scheduler and two workers on loopback. Only the workers know the token."""
    address = f"tcp://127.0.0.1:{free_port()}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def dask(*words, **env):
            command = [sys.executable, "-m", "dask", *words, *local]
            process = stack.enter_context(subprocess.Popen(command, env=os.environ | env, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", address.rpartition(":")[2])
        workers = {name: dask("worker", address, "--no-nanny", ACCESS=f"secret-of-{name}") for name in "ab"}
        subprocess.run([sys.executable, "-c", WAIT, address], check=True)
        yield address, workers


def run(*words, **env):
    command = [sys.executable, "-m", "rook_tui", "run", "--yes", "--json", *words]
    return json.loads(subprocess.run(command, env=os.environ | env, stdout=subprocess.PIPE, check=False).stdout)


def with_token(server):
    profile = server.store.profiles.load()
    profile.invoke.headers["authorization"] = "${ACCESS}"
    server.store.profiles.save(profile)
    return server


def test_two_workers_give_the_verdicts_of_a_local_run(agent, cluster):
    def respond(request):
        return {"output": ("no " if request.json["input"][-1] in "37" else "ok ") + request.headers["authorization"]}

    server = with_token(agent(suite(20), respond))
    remote = statuses(run("--cluster", cluster[0]))
    assert {request.headers["authorization"] for request in server.requests} == {"secret-of-a", "secret-of-b"}
    assert not any("secret-of" in path.read_text() for path in server.store.dir.rglob("*.*"))
    assert remote == statuses(run(ACCESS="secret-of-here"))
    assert list(remote.values()).count("Fail") == 4


def test_a_lost_workers_attempt_is_reported_and_not_run_again(agent, cluster):
    address, workers = cluster
    once = threading.Lock()

    def respond(request):
        if request.json["input"] == "SC-005" and once.acquire(blocking=False):
            workers[request.headers["authorization"][-1]].kill()
            return None
        return {"output": "ok"}

    server = with_token(agent(suite(12), respond))
    assert run("--cluster", address, "--concurrency", "2")["report"]["totals"]["passed"] == 11
    verdict = server.store.runs.find().verdict("SC-005")
    assert (verdict.unverifiable_reason, server.goals().count("SC-005")) == ("outcome_unknown", 1)
    assert "was lost" in verdict.summary


def test_a_cluster_audits_as_one_process_does(rook, project, cluster):
    shop(project)
    write_lines(project / "log.jsonl", *(refund(f"c{n % 250}", n, looks=n % 7) for n in range(400)))
    local = rook("audit", "log.jsonl", "--json").json
    command = [sys.executable, "-m", "rook_tui", "audit", "log.jsonl", "--json", "--cluster", cluster[0]]
    remote = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    assert len(local["findings"]) > 400
    assert remote["findings"] == local["findings"]
    assert remote["report"]["scenarios"] == local["report"]["scenarios"]
