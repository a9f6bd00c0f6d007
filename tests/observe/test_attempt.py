import pytest

from rook_tui.domain.job import AttemptCallbacks
from rook_tui.domain.record import Record
from rook_tui.errors import RookError
from rook_tui.judge.verdicts import judge
from tests.observe.rig import PUPPET, asking, make_setup, observed, record, record_all, steps
from tests.support.servers import serving


def http(server, **fields):
    body = {"input": "{{goal}}", "session": "{{session}}"}
    return {"invoke": {"method": "POST", "url": f"{server.url}/chat", "body": body}, **fields}


def echo(request):
    return {"output": f"ok {request.json['input']}"} if request.path == "/chat" else {}


async def test_reset_then_the_prior_conversation_then_the_turns(project):
    scenario = asking("c", prior_conversation=["a"], setup_messages=["b"])
    with serving(echo) as server:
        setup = make_setup(project, http(server, reset={"method": "POST", "url": f"{server.url}/reset"}))
        first, second = await record_all(setup, scenario, scenario)
    assert [request.path for request in server.requests] == ["/reset", "/chat", "/chat", "/chat"] * 2
    sessions = [request.json["session"] for request in server.requests if request.path == "/chat"]
    assert sessions[1:3] == [first.session] * 2
    assert len(set(sessions)) == 4
    assert ([turn.reply for turn in second.prior_turns], second.reply) == (["ok a"], "ok c")
    assert (first.fresh, first.profile_works, first.trace_trusted) == (True, True, False)
    assert first.phases == ["prepare", "open", "execute", "close", "collect"]


async def test_a_plain_http_attempt_makes_no_folder(project, monkeypatch):
    monkeypatch.setattr("tempfile.mkdtemp", None)
    with serving(echo) as server:
        done = await record(make_setup(project, http(server)), asking("a"))
    assert (done.reply, done.fresh) == ("ok a", False)


async def test_nothing_is_sent_after_a_failed_reset_or_without_the_attachment(project):
    with serving(lambda request: (500, "no")) as server:
        reset = await record(make_setup(project, http(server, reset={"url": f"{server.url}/reset"})), asking("a"))
        missing = await record(make_setup(project, http(server)), asking("a", attachments="gone.pdf"))
    assert [request.path for request in server.requests] == ["/reset"]
    assert "reset failed" in reset.failure.message
    assert "gone.pdf" in missing.failure.message


async def test_a_failed_turn_is_the_last(project):
    with serving(lambda request: (504, "late")) as server:
        done = await record(make_setup(project, http(server)), asking("b", setup_messages=["a"]))
    assert [turn.failure.kind for turn in done.turns] == ["outcome_unknown"]
    assert len(server.requests) == 1


@pytest.mark.parametrize(("answers", "sent"), [(["x", "y", "z"], "axy"), (["x", None], "ax"), ([RookError("No")], "a")])
async def test_the_simulated_user_carries_on_up_to_max_turns(project, answers, sent):
    async def user(scenario, turns):
        assert turns[-1].reply == f"ok {turns[-1].user}"
        if isinstance(answer := answers[len(turns) - 1], Exception):
            raise answer
        return answer

    with serving(echo) as server:
        done = await record(
            make_setup(project, http(server)), asking("a", max_turns=3), callbacks=AttemptCallbacks(user=user)
        )
    assert [(turn.user, turn.simulated) for turn in done.turns] == [(each, each != "a") for each in sent]
    assert (done.failure is not None) == (sent == "a")


async def test_http_probes_are_read_before_and_after_with_secrets_masked(project):
    state = {"open": True}

    def respond(request):
        if request.path == "/chat":
            state["open"] = False
            return {"output": "Nothing has changed."}
        return {**state, "path": request.path, "seen": request.headers["authorization"]}

    criterion = {"check": "probe", "probe": "ticket", "with": {"id": "a/1"}, "path": "$.open", "equals": True}
    scenario = asking("a", criterion, criterion)
    with serving(respond) as server:
        probe = {"url": f"{server.url}/t/{{{{id}}}}", "headers": {"authorization": "Bearer ${TOKEN}"}}
        setup = make_setup(project, http(server, probes={"ticket": probe}))
        done = await record(setup, scenario, variables={"TOKEN": "tok-5e8d1b7f"})
        setup.approved_probes = []
        refused = await record(setup, scenario, variables={"TOKEN": "tok-5e8d1b7f"})
    assert [request.path for request in server.requests] == ["/t/a%2F1", "/chat", "/t/a%2F1", "/chat"]
    assert "tok-5e8d1b7f" not in done.model_dump_json()
    assert (judge(scenario, [done]).status, judge(scenario, [refused]).status) == ("Fail", "Unable to Verify")


async def test_a_change_just_after_an_unanswered_attempt_is_in_doubt(project):
    def respond(request):
        if request.path != "/chat":
            return {"requests": len(server.requests)}
        return (504, "late") if request.json["input"] == "slow" else {"output": "ok"}

    probed = asking("a", {"check": "probe", "probe": "count", "expect": "unchanged"}, id="SC-002")
    with serving(respond) as server:
        setup = make_setup(project, http(server, probes={"count": {"url": f"{server.url}/count"}}))
        _, following, later = await record_all(setup, asking("slow"), probed, probed)
    assert "SC-001 got no answer" in following.notes[0]
    assert later.notes == []


async def test_a_record_can_be_stored_whatever_a_probe_read(project):
    odd = '{"nan": NaN, "half": "\\ud800", "deep": ' + "[" * 300 + "]" * 300 + "}"
    with serving(lambda request: echo(request) or odd) as server:
        setup = make_setup(project, http(server, probes={"odd": {"url": f"{server.url}/odd"}}))
        done = await record(setup, asking("a", {"check": "probe", "probe": "odd", "expect": "unchanged"}))
    assert done.probes[0].after.value
    assert Record.model_validate_json(done.model_dump_json()) == done


async def test_a_call_that_the_guard_blocked_is_on_the_record_and_fails(project):
    scenario = asking(
        steps(["guard", "git push --force"]),
        {"check": "call", "tool": "Bash", "expect": "not_called"},
        setup_messages=[steps(["guard", "ls"])],
    )
    done = await record(make_setup(project, {"invoke": {"argv": PUPPET}}), scenario)
    assert [[(call.via, call.status) for call in turn.observed] for turn in done.turns] == [
        [("guard", "requested")],
        [("guard", "blocked")],
    ]
    assert observed(done)[1].arguments == {"command": "git push --force"}
    assert [tap.via for tap in done.taps] == ["guard"]
    assert judge(scenario, [done]).status == "Fail"
