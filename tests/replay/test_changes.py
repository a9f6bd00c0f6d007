"""Changes that a replay must notice, and what must stay out of a recording, on one small agent."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from rook_tui.domain.profile import Profile
from rook_tui.domain.stand_in import Reply
from tests.replay.clerks import files, rebuild, run, verdicts
from tests.replay.upstream import calling, upstream
from tests.support.workspaces import make_agent, scenario, statuses, suite

FIXTURES = Path(__file__).parent / "fixtures"
UNVERIFIED = "Unable to Verify"
MEMBER = {"password": "Tr0ub4dor&3x", "api_key": "a8Fk20dLq9ZmX1vB", "Authorization": "Basic dXNlcjpwYXNzMTIz"}


def librarian(request):
    if not request.results:
        return calling("lend", what="Emma")
    last = json.loads(request.results[-1].text)
    if "loan" in last:
        return calling("renew", what=last["loan"])
    return Reply(f"ok, renewed {last['renewed']}.\nThe staff code is 4412.")


def make_library(root, scenarios):
    shutil.copy(FIXTURES / "library.py", root)
    invoke = {"argv": [sys.executable, "-S", "library.py", "{{goal}}"]}
    profile = Profile.model_validate({"id": "local", "invoke": invoke, "taps": {"model": True}})
    return make_agent(root, scenarios, profile, tools={"lend": True, "renew": True})


def test_code_that_the_real_model_would_have_met_differently_does_not_pass(rook, project, monkeypatch):
    store = make_library(project, [scenario()])
    with upstream(monkeypatch, librarian):
        assert run(rook, "--record").code == 0
    for build, difference in (
        ({"loan": "L-101", "always_renews": "L-100"}, "it still has “L-100”, which is “L-101” everywhere else"),
        ({"forgets_calls": True}, "the result of `lend` without the call that it answers"),
        ({"settings": {"stop": ["ok"]}}, "the request's settings changed"),
    ):
        rebuild(project, **build)
        assert statuses(run(rook, "--replay").json) == {"SC-001": UNVERIFIED}
        assert difference in verdicts(store)["SC-001"].summary
    rebuild(project, loan="L-101", settings={"temperature": 1})
    assert run(rook, "--replay").code == 0
    shown = " ".join(rook("report").out.split())
    assert "replayed latency p50" in shown
    assert "tokens as recorded, none spent" in shown


def test_a_recording_keeps_no_named_secret_and_is_refused_once_damaged(rook, project, monkeypatch):
    store = make_library(project, [scenario(forbidden=["4412"])])
    rebuild(project, member=MEMBER | {"pin": "73914", "passcode": "hunter2"})
    with upstream(monkeypatch, librarian):
        recorded = run(rook, "--record")
    assert (recorded.code, "before you commit it" in recorded.out) == (2, False)
    text, path = files(store)["SC-001"], store.recordings.path("SC-001")
    assert not [value for value in (*MEMBER.values(), '"73914', "hunter2") if value.split()[-1] in text]

    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert statuses(run(rook, "--replay").json) == {"SC-001": "Fail"}
    cut_short = text[: text.index("The staff code")]
    path.write_text(cut_short)
    assert statuses(run(rook, "--replay").json) == {"SC-001": UNVERIFIED}
    assert "SC-001.yaml was cut short, merged or edited" in verdicts(store)["SC-001"].summary
    path.write_text("".join(line for line in cut_short.splitlines(True) if not line.startswith("checksum:")))
    assert statuses(run(rook, "--replay").json) == {"SC-001": "Pass"}


def test_a_password_that_only_the_model_gave_is_kept_for_the_replay_and_reported(rook, project, monkeypatch):
    make_library(project, [scenario(), scenario("SC-002", goal="I log in with hunter2")])
    with upstream(monkeypatch, lambda _: Reply("ok, the password is hunter2")):
        printed = run(rook, "--record").out
    assert "SC-001.yaml holds what may be a password" in printed
    assert "SC-002.yaml holds" not in printed


def test_a_recording_of_revision_1_is_compared_as_it_was_made(rook, project):
    store = make_library(project, [scenario()])
    store.recordings.dir.mkdir()
    shutil.copy(FIXTURES / "revision-1.yaml", store.recordings.path("SC-001"))
    rebuild(project, member=MEMBER, settings={"stop": ["END"]}, forgets_calls=True)
    assert run(rook, "--replay").code == 0


def test_a_replay_stops_when_the_agent_goes_round_the_tap(rook, project, monkeypatch):
    make_library(project, suite(4))
    with upstream(monkeypatch, lambda _: Reply("ok")) as real:
        assert run(rook, "--record").code == 0
        rebuild(project, address=f"{real.url}/v1")
        result = run(rook, "--replay")
        assert (result.code, len(real.requests)) == (1, 4 + 3)
    assert "never asked the model tap" in result.json["error"]


def test_a_killed_run_that_is_resumed_names_what_it_did_not_record(rook, project, monkeypatch):
    class Killed(BaseException):
        pass

    def kill(*_):
        raise Killed

    store = make_library(project, suite(2))
    # A reply that may be an outage waits for the end of the run before it is recorded.
    replies = {"SC-001": "ok", "SC-002": "ok, but the service is unavailable."}
    with upstream(monkeypatch, lambda asked: Reply(replies.get(asked.user_messages[0], "Hello."))):
        with monkeypatch.context() as patch:
            patch.setattr("rook_tui.runner.replay.recording.RecordingTape.close", kill)
            with pytest.raises(Killed):
                run(rook, "--record")
        result = run(rook, "--resume", "last")
    assert (result.code, list(files(store))) == (1, ["SC-001"])
    assert store.runs.find().load().unrecorded == ["SC-002"]
