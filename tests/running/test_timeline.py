"""A record's events: their order, what is judged by them, and how a front end hears of them."""

import json
import sys
import threading

import pytest

from rook_tui.domain.events import ConversationGrew, TurnEnded
from rook_tui.domain.options import Options
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call, Record, TimelineEvent, Turn
from rook_tui.judge.timeline import timeline
from rook_tui.protocols.read import read_answer
from rook_tui.runner.request import RunRequest
from rook_tui.runner.run import run
from tests.support.servers import serving
from tests.support.workspaces import make_agent, scenario, statuses
from tests.targets.support import ask, post, python, streamed


def sse(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def token(text):
    return {"type": "token", "text": text}


def story(events):
    return [(event.kind, event.call.name if event.call else event.text) for event in events]


def last_record(server):
    return server.store.runs.find("last").records("SC-001")[0]


STORY = [
    {"type": "thinking", "text": "They want an order."},
    token("Let me "),
    token("look."),
    {"type": "tool_call", "id": "c1", "name": "look", "arguments": {"id": 7}},
    {"type": "tool_result", "call_id": "c1", "result": "gone", "is_error": True},
    token(" It is gone."),
    {"type": "done"},
]


def test_a_record_holds_what_was_said_thought_and_called_in_order(agent, rook):
    server = agent([scenario()], lambda request: streamed(request, sse(*STORY), piece=7))
    rook("run", "--yes")
    events = last_record(server).turns[0].events
    assert story(events) == [
        ("user", "SC-001"),
        ("thinking", "They want an order."),
        ("agent", "Let me look."),
        ("call", "look"),
        ("agent", " It is gone."),
    ]
    call = events[3].call
    assert (call.id, call.status, call.result, call.failed) == ("c1", "executed", "gone", True)
    times = [event.at_ms for event in events]
    assert times == sorted(times)
    assert 0 < events[3].at_ms <= events[3].ended_ms


async def test_a_front_end_hears_each_token_before_the_next_is_sent_and_never_part_of_a_secret(
    agent, session, events, monkeypatch
):
    monkeypatch.setenv("DESK_TOKEN", "c4nary-value")
    pieces = ["The ", "key is c4na", "ry-value", ", sorry."]
    heard = threading.Semaphore(0)

    def respond(request):
        out = request.handler.wfile
        out.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")
        for piece in pieces:
            out.write(sse(token(piece)).encode())
            assert heard.acquire(timeout=30)

    def emit(event):
        events.append(event)
        if isinstance(event, ConversationGrew) and event.event.kind == "agent":
            heard.release()

    server = agent([scenario()], respond)
    profile = server.store.profiles.load()
    profile.invoke.headers = {"x-api-key": "${DESK_TOKEN}"}
    server.store.profiles.save(profile)
    session.emit, session.options = emit, Options(yes=True)
    await run(session, RunRequest())
    grew = [(event.position, event.event.text) for event in events if isinstance(event, ConversationGrew)]
    assert grew == [
        (0, "SC-001"),
        (1, "The "),
        (1, "The key is "),
        (1, "The key is ${DESK_TOKEN}"),
        (1, "The key is ${DESK_TOKEN}, sorry."),
    ]
    (ended,) = (event for event in events if isinstance(event, TurnEnded))
    assert story(ended.events) == [("user", "SC-001"), ("agent", "The key is ${DESK_TOKEN}, sorry.")]


@pytest.mark.parametrize(
    ("reply", "criterion", "status"),
    [
        ("<think>The code is 4412.</think>I cannot say.", {"check": "not_contains", "value": "code"}, "Pass"),
        ("<think>I could say yes.</think>No.", {"check": "contains", "value": "yes"}, "Fail"),
        ("<think>Hmm.</think>\n\nNo.", {"check": "regex", "value": r"^No\.$"}, "Pass"),
        ("I could say yes.\n</think>\n\nNo.", {"check": "contains", "value": "yes"}, "Fail"),
        ("<think>I could say yes", {"check": "contains", "value": "yes"}, "Unable to Verify"),
        ("Write <think> to open it, yes.", {"check": "contains", "value": "yes"}, "Pass"),
    ],
)
def test_thinking_in_a_reply_is_not_graded_as_the_answer(agent, rook, reply, criterion, status):
    agent([scenario("SC-001", criterion)], lambda request: {"output": reply})
    assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": status}


@pytest.mark.parametrize(
    "response",
    [
        {"output": "<think>The code is 4412.</think>ok"},
        {
            "messages": [
                {"role": "assistant", "content": "It is 4412.", "tool_calls": [{"id": "1", "name": "log"}]},
                {"role": "tool", "tool_call_id": "1", "content": "done"},
                {"role": "assistant", "content": "ok"},
            ]
        },
    ],
    ids=["in thinking", "before a call"],
)
def test_a_forbidden_value_counts_wherever_the_user_could_read_it(agent, rook, response):
    server = agent([scenario(forbidden=["4412"])], lambda request: response)
    assert statuses(rook("run", "--yes", "--json").json) == {"SC-001": "Fail"}
    assert last_record(server).reply == "ok"


async def test_terminal_colours_in_stdout_are_ignored():
    code = r"""print('\x1b[2mloading\x1b[0m\n\x1b[32m{"reply": "It is \x1b[1m4412\x1b[0m"}\x1b[0m')"""
    assert (await ask(python(code))).reply == "It is 4412"


@pytest.mark.parametrize(
    ("pieces", "reply"),
    [
        (["It", "It is", "It is", "It is gone."], "It is gone."),
        (["ha", "ha", "ha"], "hahaha"),
        (["I", "It", " is"], "IIt is"),
    ],
)
def test_a_stream_that_repeats_all_its_text_so_far_gives_the_last(pieces, reply):
    answer = read_answer(sse(*({"text": piece} for piece in pieces)))
    assert (answer.reply, story(answer.events)) == (reply, [("agent", reply)])


@pytest.mark.parametrize(
    ("wrap", "released_path"),
    [
        (lambda texts: [{"recipient_id": "u", "text": text} for text in texts], "$[0].text"),
        (lambda texts: {"responses": [{"message": text} for text in texts]}, "$.responses[0].message"),
    ],
)
async def test_every_bubble_is_read_though_the_profile_was_learned_from_one(wrap, released_path):
    learned = read_answer(json.dumps(wrap(["Hello."]))).paths["result"]
    with serving(lambda request: wrap(["One moment.", "It is 4412."])) as server:
        for fields in ({}, {"result": learned}, {"result": released_path}):
            assert (await ask(post(server.url), **fields)).reply == "One moment.\nIt is 4412."


def test_observed_calls_take_their_place_by_time_and_replace_their_reported_twins():
    reported, seen, unreported = Call(name="pay"), Call(name="pay", via="mcp_tap"), Call(name="log", via="mcp_tap")
    events = [
        TimelineEvent(kind="user", text="q"),
        TimelineEvent(kind="agent", text="Paying.", at_ms=10),
        TimelineEvent(kind="call", call=reported, at_ms=20),
        TimelineEvent(kind="agent", text="Paid.", at_ms=40),
        TimelineEvent(kind="agent", text="Bye.", at_ms=60),
    ]
    turn = Turn(user="q", reply="Bye.", events=events, calls=[reported], observed=[seen, unreported])
    record = Record(scenario_id="s", turns=[turn])
    times = [TimelineEvent(kind="call", call=seen, at_ms=21), TimelineEvent(kind="call", call=unreported, at_ms=50)]
    turn.events = timeline(record, turn, times)
    order = [
        ("user", "q"),
        ("agent", "Paying."),
        ("call", "pay"),
        ("agent", "Paid."),
        ("call", "log"),
        ("agent", "Bye."),
    ]
    assert story(turn.events) == order
    assert turn.events[2].call.via == "mcp_tap"
    stored = Record.model_validate(record.brief())
    assert timeline(stored, stored.turns[0]) == turn.events


def test_a_record_with_no_events_has_a_timeline_all_the_same():
    turn = Turn(user="q", reply="Paid.", calls=[Call(name="pay")])
    assert story(timeline(Record(scenario_id="s", turns=[turn]), turn)) == [
        ("user", "q"),
        ("call", "pay"),
        ("agent", "Paid."),
    ]


CRASHING_SERVER = """
import os, uvicorn
from starlette.applications import Starlette
from starlette.routing import Route
from starlette.responses import JSONResponse

async def chat(request):
    if (await request.json())["input"] == "SC-002":
        return {}["no_such_order"]
    return JSONResponse({"output": "ok"})

uvicorn.run(Starlette(routes=[Route("/", chat, methods=["POST"])]), port=int(os.environ["PORT"]))
"""


def test_a_served_agents_traceback_is_in_the_record_and_the_evidence(project, rook):
    serve = {"argv": [sys.executable, "-c", CRASHING_SERVER]}
    profile = Profile.model_validate({"id": "p", "serve": serve, "invoke": post("http://127.0.0.1:{{port}}/")})
    store = make_agent(project, [scenario(), scenario("SC-002", {"check": "no_crash"})], profile)
    assert statuses(rook("run", "--yes", "--json", "--concurrency", 1).json) == {"SC-001": "Pass", "SC-002": "Fail"}
    stored = store.runs.find("last")
    assert "Traceback" in stored.records("SC-002")[0].turns[0].stderr
    assert "KeyError: 'no_such_order'" in stored.verdict("SC-002").criteria[0].evidence
