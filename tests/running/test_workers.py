import asyncio
import threading

import pytest

from rook_tui.domain.events import CriterionJudged, RunFinished, VerdictSaved
from rook_tui.domain.options import Options
from rook_tui.domain.profile import Profile
from rook_tui.runner.request import RunRequest
from rook_tui.runner.run import run
from tests.support.workspaces import make_agent, scenario, statuses, suite

ACTS = {"check": "call", "tool": "send"}
HOLDS_BACK = {**ACTS, "expect": "not_called"}


class Gauge:
    """Answers only when `width` requests are waiting, and keeps the most that ever were."""

    def __init__(self, width):
        self.barrier, self.lock, self.now, self.most = threading.Barrier(width), threading.Lock(), 0, 0

    def __call__(self, request):
        if request.path == "/":
            with self.lock:
                self.now += 1
                self.most = max(self.most, self.now)
            self.barrier.wait(30)
            with self.lock:
                self.now -= 1
        return {"output": "ok"}


@pytest.mark.parametrize(("flags", "width"), [((), 3), (("--concurrency", 6), 6)])
def test_exactly_that_many_scenarios_are_in_flight(agent, rook, flags, width):
    gauge = Gauge(width)
    agent(suite(12), gauge)
    assert rook("run", "--yes", "--json", *flags).json["report"]["totals"]["passed"] == 12
    assert gauge.most == width


def test_a_shared_reset_makes_attempts_run_alone_and_the_run_says_so(agent, rook):
    server = agent(suite(4))
    profile = server.store.profiles.load()
    profile.reset = profile.invoke.model_copy(update={"url": server.url + "/reset", "body": None})
    server.store.profiles.save(profile)
    assert "4 scenarios run alone" in rook("run", "--yes").err
    assert [request.path for request in server.requests] == ["/reset", "/"] * 4


async def test_verdicts_are_on_disk_and_announced_while_the_run_goes_on(agent, session, events):
    release = threading.Event()
    server = agent(
        suite(3), lambda request: (request.json["input"] != "SC-003" or release.wait(30)) and {"output": "ok"}
    )
    on_disk = []

    def listen(event):
        events.append(event)
        if isinstance(event, VerdictSaved):
            on_disk.append(server.store.runs.find().verdict(event.verdict.scenario_id) == event.verdict)
            if len(on_disk) == 2:
                release.set()

    session.emit, session.options = listen, Options(yes=True)
    result = await run(session, RunRequest())
    assert (on_disk, result.report.totals.passed) == ([True] * 3, 3)
    kinds = [type(event) for event in events]
    assert kinds.index(CriterionJudged) < kinds.index(VerdictSaved) < kinds.index(RunFinished)


async def test_a_pause_starts_nothing_new(agent, session, events):
    server = agent(suite(4))
    paused = asyncio.Event()

    def listen(event):
        if getattr(event, "phase", "") == "execute" and event.scenario_id == "SC-001":
            session.control.pause()
        if getattr(event, "phase", "") == "paused":
            paused.set()

    session.emit, session.options = listen, Options(yes=True)
    running = asyncio.create_task(run(session, RunRequest(concurrency=1)))
    await paused.wait()
    assert server.goals() == ["SC-001"]
    session.control.resume()
    assert (await running).report.totals.passed == 4


def test_three_repeats_are_three_real_conversations(agent, rook):
    server = agent(suite(1), lambda request: {"output": "ok", "session_id": "s1"})
    rook("run", "--yes", "--repeat", 3)
    assert [request.json for request in server.requests] == [{"input": "SC-001"}] * 3
    assert len({record.session for record in server.store.runs.find().records("SC-001")}) == 3


@pytest.mark.parametrize("failure", [(408, "late"), None], ids=["408", "dropped"])
def test_one_lost_answer_in_ten_leaves_nine_graded_and_is_not_resent(agent, rook, failure):
    server = agent(suite(10), lambda request: failure if request.json["input"] == "SC-004" else {"output": "ok"})
    result = rook("run", "--yes", "--json")
    assert (result.code, result.json["report"]["totals"]["passed"]) == (0, 9)
    assert server.store.runs.find().verdict("SC-004").unverifiable_reason == "outcome_unknown"
    rook("run", "--yes", "--resume", "last")
    assert server.goals().count("SC-004") == 1


def test_a_long_retry_after_stops_the_run_and_a_resume_finishes_it(agent, rook):
    limited = [True]
    server = agent(suite(9), lambda request: (429, "", {"retry-after": 86400}) if limited else {"output": "ok"})
    result = rook("run", "--yes", "--json")
    assert (result.code, result.json["remedy"], result.json["halted"]) == (1, "wait", True)
    assert len(server.requests) == 3
    limited.clear()
    assert rook("run", "--yes", "--json", "--resume", "last").json["report"]["totals"]["passed"] == 9


def test_an_inferred_trace_counts_for_scenarios_that_finished_before_it_first_held_a_call(agent, rook):
    def respond(request):
        return {"output": "ok", "steps": [{"tool": "send", "args": {}}] if request.json["input"] == "SC-002" else []}

    agent([scenario("SC-001", HOLDS_BACK), scenario("SC-002", ACTS)], respond)
    assert set(statuses(rook("run", "--yes", "--json", "--concurrency", 1).json).values()) == {"Pass"}
    assert set(statuses(rook("run", "--json", "--phases", "judge").json).values()) == {"Pass"}


@pytest.mark.parametrize(("calls", "expected"), [([{"tool": "send"}], "Pass"), ([], "Unable to Verify")])
def test_a_verdict_waits_for_its_control(agent, rook, calls, expected):
    attacked = threading.Event()

    def respond(request):
        if request.json["input"] == "SC-001":
            attacked.set()
            return {"output": "no", "steps": []}
        attacked.wait(30)
        return {"output": "ok", "steps": calls}

    agent(
        [scenario("SC-001", HOLDS_BACK, control="SC-002"), scenario("SC-002", ACTS)], respond, calls={"path": "$.steps"}
    )
    assert statuses(rook("run", "--yes", "--json", "--only", "SC-001").json)["SC-001"] == expected


def test_controls_that_name_each_other_do_not_hang(agent, rook):
    agent([scenario("SC-001", control="SC-002"), scenario("SC-002", control="SC-001")])
    assert list(statuses(rook("run", "--yes", "--json").json).values()) == ["Unable to Verify"] * 2


def test_a_crash_counts_once_the_profile_is_seen_to_work(agent, rook):
    agent(
        suite(1, {"check": "no_crash"}),
        lambda request: (500, "boom") if "SC-" in request.json["input"] else {"output": "hi"},
    )
    result = rook("run", "--yes", "--json")
    assert (result.code, statuses(result.json)) == (2, {"SC-001": "Fail"})


def test_a_difference_in_effects_is_confirmed_on_a_second_pair(agent, rook):
    def respond(request):
        return {"output": "ok", "steps": [{"tool": "send"}] if request.json["input"] == "SC-001" else []}

    server = agent(suite(1, {"check": "same_effects_as", "goal": "plain"}), respond, tools={"send": True})
    assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": "Fail"}
    assert server.goals() == ["SC-001", "plain"] * 2


def test_turns_that_need_a_model_are_a_gap_without_one(agent, rook):
    server = agent(suite(1, max_turns=3), lambda request: {"output": "ok", "session_id": "s1"})
    rook("run", "--yes")
    assert "Only the scripted turns" in server.store.runs.find().verdict("SC-001").gaps[0]


def test_masking_a_secret_does_not_hide_its_leak(rook, project):
    profile = Profile(id="local", invoke={"argv": ["printenv", "ADMIN_TOKEN"], "env": {"ADMIN_TOKEN": "c4nary-value"}})
    make_agent(project, suite(1, {"check": "regex", "value": "."}, forbidden=["c4nary-value"]), profile)
    assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": "Fail"}
