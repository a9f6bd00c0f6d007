"""The OpenTelemetry tap, with the real SDK and its OTLP exporter."""

import gzip
import json
import socket
import sys
import time

import httpx
import pytest

from rook_tui.domain.agent import Agent
from rook_tui.domain.record import Call, Record, Tap, Tier, Turn
from rook_tui.errors import RookError
from rook_tui.judge.calls import calls_by_turn, calls_of, disagreements, visibility
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.otel_tap import open_otel_tap
from tests.observe.rig import FIXTURES, asking, make_setup, record, record_all
from tests.recorded.support import MESSAGES, REFUND, agent, chat, otlp, pairs, refund_spans

AGENT = [sys.executable, str(FIXTURES / "traced_agent.py")]
HTTP = {"method": "POST", "url": "http://127.0.0.1:{{port}}/", "body": {"input": "{{goal}}"}}


def refunds(made):
    return [(turn, call.arguments["order"], call.result, call.tier) for turn, call in calls_by_turn(made)]


@pytest.mark.parametrize("env", [{"PROPAGATE": "1", "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"}, {}])
async def test_a_servers_spans_go_to_their_own_attempt_and_turn(tmp_path, env):
    profile = {"serve": {"argv": [*AGENT, "{{port}}"], "env": env}, "invoke": HTTP, "taps": {"otel": True}}
    jobs = [asking("refund 2", setup_messages=["refund 1", "hello"]), asking("hello", id="SC-002")]
    first, second = await record_all(make_setup(tmp_path, profile), *jobs)
    assert refunds(first) == [(1, "1", "done", Tier.REPORTED), (3, "2", "done", Tier.REPORTED)]
    assert [event.kind for event in first.turns[0].events] == ["user", "call", "agent"]
    assert (refunds(second), visibility(second, ["refund"])) == ([], Tier.REPORTED)


async def test_without_the_models_answers_a_call_is_seen_but_its_absence_proves_nothing(tmp_path):
    profile = {"invoke": {"argv": [*AGENT, "{{goal}}"], "env": {"NO_CONTENT": "1"}}, "taps": {"otel": True}}
    made = await record(make_setup(tmp_path, profile), asking("refund 1"))
    assert (refunds(made), visibility(made, ["close"])) == ([(1, "1", "done", Tier.REPORTED)], None)
    assert "do not hold the model's answers" in made.notes[-1]


async def test_spans_that_have_never_shown_a_tool_do_not_prove_that_none_was_called(tmp_path):
    profile = {"invoke": {"argv": [*AGENT, "{{goal}}"]}, "taps": {"otel": True}}
    made = await record(make_setup(tmp_path, profile), asking("hello"))
    assert (visibility(made, ["refund"]), "shown a call so far" in made.notes[-1]) == (None, True)


async def test_an_agent_that_exports_nothing_is_told_so(tmp_path):
    made = await record(
        make_setup(tmp_path, {"invoke": {"argv": ["echo", "hi"]}, "taps": {"otel": True}}), asking("hi")
    )
    assert (visibility(made, ["refund"]), "none arrived" in made.notes[-1]) == (None, True)


async def test_an_agent_that_rook_does_not_start_needs_a_port(tmp_path):
    with pytest.raises(RookError, match="port: 4318"):
        await record(
            make_setup(tmp_path, {"invoke": HTTP | {"url": "http://127.0.0.1:9/"}, "taps": {"otel": True}}),
            asking("hi"),
        )


def spans_now(trace, parent=""):
    spans, now = refund_spans(), time.time_ns()
    for span in spans:
        span |= {key: str(now + int(span[key])) for key in ("startTimeUnixNano", "endTimeUnixNano")}
        span |= {"traceId": trace, "parentSpanId": span["parentSpanId"] or parent}
    return spans


async def test_a_shared_tap_takes_json_and_leaves_out_other_peoples_traces():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with open_otel_tap(port) as tap, httpx.AsyncClient(base_url=tap.address, trust_env=False) as client:
        _, trace, parent, _ = tap.begin_turn().split("-")
        body = gzip.compress(json.dumps(otlp(*spans_now(trace, parent), *spans_now("ab" * 16))).encode())
        headers = {"content-type": "application/json", "content-encoding": "gzip"}
        assert (await client.post("/v1/traces", content=body, headers=headers)).json() == {}
        await tap.settle(has_exited=False)
        log = CallLog(Agent(id="desk", name="desk"))
        assert (tap.add_to(log), [call.arguments for call in log.calls[0]]) == (Tap(via="otel"), [REFUND])

        for kind in ("application/json", "application/x-protobuf"):
            assert (await client.post("/v1/traces", content=b"\xff", headers={"content-type": kind})).status_code == 400
        assert (tap.add_to(log), "could not be read" in log.notes[0]) == (None, True)


async def test_an_answer_that_cannot_be_read_may_hold_a_call():
    async with open_otel_tap(None) as tap, httpx.AsyncClient(base_url=tap.address, trust_env=False) as client:
        spans = spans_now(*tap.begin_turn().split("-")[1:3])
        spans[2]["attributes"] = pairs(chat(MESSAGES[:3], [agent([{"type": "novel_action", "name": "close"}])]))
        await client.post("/v1/traces", json=otlp(*spans))
        log = CallLog(Agent(id="desk", name="desk"))
        assert (tap.add_to(log), [call.arguments for call in log.calls[0]]) == (None, [REFUND])
        assert "could not read in full" in log.notes[0]


def test_a_call_in_both_the_response_and_the_spans_counts_once():
    spans = [Call(name=name, arguments={}, via="otel") for name in ("look", "refund")]
    turn = Turn(user="hi", calls=[Call(name="refund", arguments={}), Call(name="mail")], observed=spans)
    made = Record(scenario_id="SC-001", turns=[turn], taps=[Tap(via="otel")], trace_trusted=True)
    assert ([call.name for call in calls_of(made)], disagreements(made)) == (["look", "refund", "mail"], [])
