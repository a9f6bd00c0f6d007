"""A profile's `concurrency`, `rate` and `token`."""

import asyncio
import threading

import pytest
from pydantic import ValidationError

from rook_tui.domain.profile import Profile, seconds_between
from tests.support.workspaces import statuses, suite
from tests.targets.support import python


def test_a_profiles_concurrency_caps_the_runs(agent, rook):
    pairs, threads = threading.Barrier(2), set()

    def respond(request):
        threads.add(threading.get_ident())
        pairs.wait(30)
        return {"output": "ok"}

    server = agent(suite(6), respond, concurrency=2)
    result = rook("run", "--yes", "--concurrency", 8)
    assert (result.code, len(threads), server.store.runs.find("last").load().concurrency) == (0, 2, 2)
    assert "allows 2 scenarios at once" in result.err


def test_all_workers_keep_one_pace(agent, rook, monkeypatch):
    clock, sleep = [0.0], asyncio.sleep

    async def pass_time(seconds):
        clock[0] += seconds if seconds > 1 else 0
        await sleep(0)

    monkeypatch.setattr("rook_tui.targets.shared.monotonic", lambda: clock[0])
    monkeypatch.setattr("asyncio.sleep", pass_time)
    agent(suite(6), rate="30/min")
    assert rook("run", "--yes").code == 0
    assert clock == [5 * 2]


@pytest.mark.parametrize(
    ("rate", "seconds"), [("30/min", 2), ("2/s", 0.5), ("2 per Second", 0.5), ("60/hour", 60), ("100/15 minutes", 9)]
)
def test_a_rate_is_read_as_people_write_it(rate, seconds):
    assert seconds_between(rate) == seconds


@pytest.mark.parametrize("rate", [30, "0/min", "30/month", "fast", "1/0 s"])
def test_any_other_rate_is_refused_with_an_example(rate):
    with pytest.raises(ValidationError, match="30/min"):
        Profile.model_validate({"id": "p", "invoke": {"argv": ["x"]}, "rate": rate})


def with_token(agent, respond, code):
    server = agent(suite(6), respond, token=python(code))
    profile = server.store.profiles.load()
    profile.invoke.headers = {"authorization": "Bearer {{token}}"}
    server.store.profiles.save(profile)
    return server


COUNTING = "open('issued', 'a').write('.'); print('c4nary-' + str(len(open('issued').read())))"


def test_a_token_is_fetched_once_for_all_workers_and_again_after_a_401(agent, rook, project):
    taken = []

    def respond(request):
        if request.headers["authorization"] != f"Bearer c4nary-{1 if len(taken) < 3 else 2}":
            return 401, {"error": "expired"}
        taken.append(request.json["input"])
        return {"output": f"ok {request.headers['authorization']}"}

    with_token(agent, respond, COUNTING)
    assert set(statuses(rook("run", "--yes", "--json").json).values()) == {"Pass"}
    assert (len(taken), len(set(taken)), (project / "issued").read_text()) == (6, 6, "..")
    assert not [path for path in project.rglob("*/runs/**/*.*") if "c4nary" in path.read_text()]


def test_a_token_that_does_not_change_is_not_sent_twice(agent, rook):
    server = with_token(agent, lambda request: (401, {"error": "no"}), "print('c4nary-0')")
    assert rook("run", "--yes").code == 1
    assert len(server.goals()) == len(set(server.goals()))


def test_the_question_names_the_token_command_and_its_failure_is_explained(agent, rook):
    server = with_token(agent, lambda request: {"output": "ok"}, "raise SystemExit('not signed in')")
    assert "Gets a token from" in rook("run").err
    result = rook("run", "--yes")
    assert (result.code, server.requests) == (1, [])
    assert "`token` command exited with code 1. It said: not signed in." in result.err
