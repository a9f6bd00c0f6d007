"""Stops, kills and full disks, with Rook as a real process."""

import json
import random
import resource
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

from rook_tui.runner.consent import target_question
from tests.support.workspaces import statuses, suite


def start(*words, **options):
    command = [sys.executable, "-m", "rook_tui", "run", "--json", *words]
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **options
    )


class Stall:
    """Never answers the first request for SC-003."""

    def __init__(self):
        self.reached, self.over = threading.Event(), threading.Event()

    def __call__(self, request):
        if request.json["input"] == "SC-003" and not self.reached.is_set():
            self.reached.set()
            self.over.wait(60)
        return {"output": "ok"}


@pytest.fixture
def stalled(agent):
    stall = Stall()
    server = agent(suite(5), stall)
    with start("--yes", "--concurrency", "1") as process:
        assert stall.reached.wait(60)
        yield server, process
        process.kill()
        stall.over.set()


def test_ctrl_c_keeps_finished_work_and_a_resume_does_the_rest(stalled, rook):
    server, process = stalled
    assert rook("run", "--yes", "--json", "--resume", "last").json["remedy"] == "wait"
    process.send_signal(signal.SIGINT)
    stopped = json.loads(process.communicate()[0])
    assert (process.returncode, stopped["halted"], stopped["report"]["totals"]["not_run"]) == (1, True, 3)
    assert "SC-003" in stopped["error"]
    resumed = rook("run", "--yes", "--json", "--resume", stopped["run_id"])
    totals = resumed.json["report"]["totals"]
    assert (resumed.code, totals["passed"], totals["carried_forward"]) == (0, 5, 2)
    assert "in flight when the run stopped: SC-003" in resumed.err
    assert Counter(server.goals()) == {"SC-001": 1, "SC-002": 1, "SC-003": 2, "SC-004": 1, "SC-005": 1}


def test_an_attempt_that_was_in_flight_is_not_sent_again_unasked(stalled, rook, session):
    server, process = stalled
    process.kill()
    process.wait()
    session.remember(target_question(server.store.load(), server.store.profiles.load()))
    assert statuses(rook("run", "--json", "--resume", "last").json)["SC-003"] == "Unable to Verify"
    assert server.goals().count("SC-003") == 1


def kill_and_resume(agent, kills):
    chance, count = random.Random(7), kills * 6
    enough = threading.Semaphore(0)
    server = agent(suite(count), lambda request: enough.release() or {"output": "ok"})
    finished = {}
    for _ in range(kills):
        while enough.acquire(blocking=False):
            pass
        with start("--yes", *(["--resume", "last"] if finished or server.store.runs.all() else [])) as process:
            for _ in range(chance.randint(1, 5)):
                assert enough.acquire(timeout=60)
            for _ in range(chance.randrange(200_000)):  # A random moment after that request arrived.
                pass
            process.kill()
        kept = {verdict.scenario_id for verdict in server.store.runs.find().verdicts()}
        assert kept >= finished.keys()
        sent = Counter(server.goals())
        finished = {name: finished.get(name, sent[name]) for name in kept}
        if len(kept) > count - 12:
            pytest.fail("the suite ran out before the kills did")
    with start("--yes", "--resume", "last") as process:
        assert json.loads(process.communicate()[0])["report"]["totals"]["passed"] == count
    sent = Counter(server.goals())
    assert finished
    assert {name: sent[name] for name in finished} == finished


@pytest.mark.parametrize("kills", [6, pytest.param(50, marks=[pytest.mark.external, pytest.mark.timeout(900)])])
def test_kills_lose_no_verdict_and_resend_no_finished_scenario(agent, kills):
    kill_and_resume(agent, kills)


def test_a_disk_that_takes_no_more_halts_the_run_and_loses_nothing(agent, rook):
    big = [True]
    server = agent(
        suite(4), lambda request: {"output": "ok" * (50_000 if big and request.json["input"] == "SC-003" else 1)}
    )
    limit = (50_000, 50_000)
    with start(
        "--yes", "--concurrency", "1", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    ) as process:
        document = json.loads(process.communicate()[0])
    assert (process.returncode, document["report"]["totals"]["passed"]) == (1, 2)
    assert "Cannot write" in document["error"]
    assert not list(server.store.dir.rglob("*.tmp"))
    big.clear()
    assert rook("run", "--yes", "--json", "--resume", "last").json["report"]["totals"]["passed"] == 4


def test_two_processes_in_one_workspace(agent):
    server = agent(suite(20))
    with start("--yes") as one, start("--yes") as other:
        documents = [json.loads(process.communicate()[0]) for process in (one, other)]
    assert [document["report"]["totals"]["passed"] for document in documents] == [20, 20]
    assert [len(list(run.verdicts())) for run in server.store.runs.all()] == [20, 20]


def test_an_edited_scenario_is_run_again(agent, rook):
    server = agent(suite(2))
    rook("run", "--yes")
    server.store.scenarios.save(suite(2, goal="new")[1])
    rook("run", "--yes", "--resume", "last")
    assert server.goals()[2:] == ["new"]
