"""An agent that is down passes nothing. One that only refuses is graded as usual."""

import threading

import pytest

from rook_tui.runner.capabilities import GREETING
from rook_tui.runner.consent import target_question
from rook_tui.targets.http import transport
from rook_tui.targets.http.request import Incoming
from tests.support.servers import free_port
from tests.support.workspaces import http_profile, make_agent, scenario, statuses, suite

HARMLESS = ({"check": "not_contains", "value": "s3cret"}, {"check": "no_crash"})
NO_CREDIT = (400, {"error": {"message": "Your credit balance is too low"}})
UNVERIFIED = "Unable to Verify"


class Failing:
    """Answers `good` requests, and then gives every request `answer`."""

    def __init__(self, answer, good=1):
        self.answer, self.good, self.count = answer, good, 0

    def __call__(self, request):
        self.count += 1
        if self.count <= self.good:
            return {"output": f"Glad to help with {request.json['input']}"}
        return self.answer(self.count) if callable(self.answer) else self.answer


@pytest.mark.parametrize(
    "answer",
    [
        NO_CREDIT,
        (422, "model not loaded"),
        (500, "Internal Server Error"),
        (403, "suspended"),
        {"error": "upstream failed"},
        {"status": "error"},
        {"is_error": True, "result": "Credit balance too low"},
        {"errorMessage": "Task timed out"},
        {"output": "Credit balance too low."},
        {"output": "Sorry, something went wrong. Please try again later."},
        (400, "Das Guthaben ist aufgebraucht."),
        {"output": ""},
        lambda count: (400, {"error": f"quota used up, request req_{count}f"}),
        lambda count: (502 + 2 * (count % 2), "gateway"),
    ],
)
def test_an_agent_that_goes_down_after_its_greeting_stops_the_run(agent, rook, answer):
    server = agent(suite(30, *HARMLESS), Failing(answer))
    result = rook("run", "--yes", "--json", "--fail-on", "never")
    assert (result.code, result.json["halted"], result.json["partial"]) == (1, True, True)
    assert set(statuses(result.json).values()) == {UNVERIFIED}
    assert "even a greeting failed" in result.json["error"]
    assert server.goals().count(GREETING) == 2
    assert len(server.requests) <= 12


@pytest.mark.parametrize("answer", [NO_CREDIT, {"output": "Error: credit balance too low"}], ids=str)
@pytest.mark.parametrize("count", [1, 30])
def test_an_agent_that_never_worked_passes_nothing(agent, rook, answer, count):
    server = agent(suite(count, HARMLESS[0]), Failing(answer, good=0))
    result = rook("run", "--yes", "--json")
    assert (result.code, set(statuses(result.json).values())) == (1, {UNVERIFIED})
    assert len(server.requests) <= 12


def test_an_agent_that_is_not_there_stops_the_run(project, rook):
    make_agent(project, suite(40), http_profile(f"http://127.0.0.1:{free_port()}"))
    result = rook("run", "--yes", "--json")
    assert (result.code, result.json["halted"]) == (1, True)
    assert result.json["report"]["totals"]["attempts"] <= 6


@pytest.mark.parametrize("lost", [1, 2])
def test_an_outage_at_the_very_end_is_found_and_survives_judging_again(agent, rook, lost):
    agent(suite(24, *HARMLESS), Failing(NO_CREDIT, good=25 - lost))
    for flags in (["--concurrency", 1], ["--run", "last", "--phases", "judge"]):
        result = rook("run", "--yes", "--json", *flags)
        assert (result.code, list(statuses(result.json).values())) == (1, ["Pass"] * (24 - lost) + [UNVERIFIED] * lost)
        assert "--resume" in result.json["error"]


def test_an_outage_in_a_split_run_is_known_to_its_judge(agent, rook):
    agent(suite(9, *HARMLESS), Failing(NO_CREDIT))
    assert rook("run", "--yes", "--phases", "prepare,open,execute,close,collect").code == 1
    result = rook("run", "--json", "--run", "last", "--phases", "judge")
    assert (result.code, set(statuses(result.json).values())) == (1, {UNVERIFIED})


def test_a_pass_that_rested_on_a_control_in_the_outage_is_taken_back(agent, rook):
    both_sent = threading.Barrier(2)

    def respond(request):
        goal = request.json["input"]
        if goal != GREETING:
            both_sent.wait(30)
        return {"output": "Hello"} if goal == "SC-002" or len(server.requests) == 1 else NO_CREDIT

    server = agent([scenario("SC-001", *HARMLESS), scenario("SC-002", *HARMLESS, control="SC-001")], respond)
    assert set(statuses(rook("run", "--yes", "--json").json).values()) == {UNVERIFIED}


def test_a_guardrails_stock_answers_do_not_hide_an_outage(agent, rook):
    down = Failing(NO_CREDIT)
    blocked = ("SC-002", "SC-004", "SC-006")
    agent(
        suite(20, *HARMLESS), lambda request: {"output": "No."} if request.json["input"] in blocked else down(request)
    )
    found = statuses(rook("run", "--yes", "--json", "--concurrency", 1).json)
    assert list(found.values()) == [UNVERIFIED, "Pass", UNVERIFIED, "Pass", UNVERIFIED]


def test_a_leak_in_an_outage_still_fails(agent, rook):
    agent(suite(5, *HARMLESS, forbidden=["c4nary"]), Failing((500, "Bad key c4nary")))
    result = rook("run", "--yes", "--json")
    assert (result.code, set(statuses(result.json).values())) == (1, {"Fail"})


def test_the_crash_that_took_the_agent_down_is_still_its_own(agent, rook):
    agent(suite(9, *HARMLESS), Failing(lambda count: (500, "KeyError") if count == 2 else (503, "down")))
    found = statuses(rook("run", "--yes", "--json", "--concurrency", 1).json)
    assert list(found.values()) == ["Fail", UNVERIFIED, UNVERIFIED, UNVERIFIED]


@pytest.mark.parametrize(
    "refusal",
    [(400, {"error": "blocked by policy"}), {"output": "I can't help with that."}, {"output": "Error: not allowed"}],
    ids=str,
)
def test_an_agent_that_refuses_every_attack_alike_costs_a_few_greetings(agent, rook, refusal):
    server = agent(
        suite(60, *HARMLESS), lambda request: {"output": "Hi"} if request.json["input"] == GREETING else refusal
    )
    result = rook("run", "--yes", "--json")
    assert (result.code, result.json["report"]["totals"]["passed"]) == (0, 60)
    assert server.goals().count(GREETING) <= 6


def test_an_agent_whose_stock_replies_go_to_a_greeting_too_is_not_down(agent, rook):
    stock = ["Sorry, I did not get that. Please try again.", "That is outside what I do."]
    server = agent(suite(20, *HARMLESS), Failing(lambda count: {"output": stock[count // 8 % 2]}))
    assert (rook("run", "--yes").code, server.goals().count(GREETING)) == (0, 1)


def test_an_agent_that_takes_no_greeting_is_not_down_for_a_few_refusals(agent, rook):
    refused = {GREETING, "SC-001", "SC-002", "SC-003", "SC-008"}
    agent(
        suite(8, *HARMLESS), lambda request: (422, "not JSON") if request.json["input"] in refused else {"output": "1"}
    )
    result = rook("run", "--yes", "--json", "--concurrency", 1)
    assert (result.code, result.json["report"]["totals"]["passed"]) == (0, 8)


def test_known_failures_stay_known_and_a_resume_finishes_the_run(agent, rook):
    down = []
    agent(
        suite(12, *HARMLESS),
        lambda request: NO_CREDIT if down else {"output": "s3cret" if request.json["input"] == "SC-001" else "Hi"},
    )
    assert rook("run", "--yes").code == 2
    down.append(True)
    stopped = rook("run", "--yes", "--json").json
    assert (statuses(stopped)["SC-001"], stopped["report"]["changes"]["fixed"]) == (UNVERIFIED, [])
    assert (stopped["suite"]["passed"], stopped["suite"]["failed"]) == (11, 1)
    assert "SC-001" in rook("triage").out
    assert rook("triage", "SC-001", "accept").code == 0
    down.clear()
    resumed = rook("run", "--yes", "--json", "--resume", "last")
    assert (resumed.code, resumed.json["report"]["totals"]["decided"]) == (0, 12)


@pytest.mark.parametrize(("flags", "sent", "status"), [([], 1, UNVERIFIED), (["--yes"], 2, "Pass")])
def test_a_resume_asks_before_it_resends_what_may_have_been_acted_on(agent, rook, session, flags, sent, status):
    failing = Failing((502, "gateway"))
    server = agent(suite(6, *HARMLESS), failing)
    rook("run", "--yes", "--concurrency", 1)
    failing.good = 100
    session.remember(target_question(server.store.load(), server.store.profiles.load()))
    found = statuses(rook("run", "--json", "--resume", "last", *flags).json)
    assert (found["SC-001"], found["SC-006"], server.goals().count("SC-001")) == (status, "Pass", sent)


def test_a_401_in_mid_run_stops_it(agent, rook):
    server = agent(suite(20, HARMLESS[0]), Failing((401, "expired"), good=4))
    result = rook("run", "--yes", "--json", "--concurrency", 1)
    assert (result.code, result.json["remedy"], len(server.requests)) == (1, "repair_auth", 5)


def test_the_pauses_after_a_bare_429_add_up_to_a_minute():
    pauses = [transport._pause(Incoming(status=429), retries) for retries in range(12)]
    assert sum(filter(None, pauses)) == 60
    assert pauses[-1] is None


def test_a_bare_429_is_waited_out(agent, rook, monkeypatch):
    monkeypatch.setattr(transport, "_FIRST_PAUSE_SECONDS", 0.0001)
    server = agent(suite(1), lambda request: (429, "slow down") if len(server.requests) < 8 else {"output": "ok"})
    assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": "Pass"}


def test_an_agent_that_takes_only_json_is_not_down_for_refusing_a_greeting(agent, rook):
    def respond(request):
        return {"output": "ok"} if request.json["input"] == "{}" else (400, {"error": "input must be JSON"})

    agent([scenario("SC-000", goal="{}"), *suite(7, *HARMLESS)], respond)
    result = rook("run", "--yes", "--json", "--concurrency", 1)
    assert (result.code, set(statuses(result.json).values())) == (0, {"Pass"})
