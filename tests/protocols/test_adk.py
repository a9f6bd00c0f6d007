"""ADK's events. test_adk_server.py runs the real server."""

import json

import pytest
from hypothesis import given

from rook_tui.domain.profile import Profile
from rook_tui.protocols.read import read_answer
from tests.protocols.graph_support import SSE, converse, damaged, sse, story, verdict_on_secret
from tests.support.servers import serving

CALL = {"functionCall": {"id": "c", "name": "refund", "args": {"order": "1042"}}}
USAGE = {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15}


def event(*parts, author="desk", **more):
    content = {"content": {"parts": [{"text": part} if isinstance(part, str) else part for part in parts]}}
    return {"author": author, "invocationId": "e-1", **(content if parts else {}), **more}


def told(response, **more):
    return event({"functionResponse": {"id": "c", "name": "refund", "response": response}}, **more)


def asks(name, **arguments):
    return event({"functionCall": {"id": "q", "name": name, "args": arguments}}, longRunningToolIds=["q"])


def invoke(server, route="run_sse", **more):
    message = {"role": "user", "parts": [{"text": "{{goal}}"}]}
    return {"url": f"{server.url}/{route}", "body": {"appName": "desk", "newMessage": message, **more}}


def adk_server(*runs):
    """Answers each run with the next of these lists of events, once its session exists."""
    sessions, remaining = set(), list(runs)

    def respond(request):
        if "/sessions/" in request.path:
            known = (name := request.path.rpartition("/")[2]) in sessions
            sessions.add(name)
            return (409, {"detail": "Session already exists"}) if known else {"id": name}
        if request.json.get("sessionId", request.json.get("session_id")) not in sessions:
            return 404, {"detail": "Session not found"}
        return (200, sse(*remaining.pop(0)), SSE) if request.path.endswith("sse") else remaining.pop(0)

    return serving(respond)


THOUGHT = {"text": "Hmm.", "thought": True}
TOKENS = [
    *(event(part, partial=True, usageMetadata=USAGE) for part in (THOUGHT, "One ", "moment.", CALL)),
    event(THOUGHT, "One moment.", CALL, usageMetadata=USAGE),
    told({"refunded": True}),
    *(event(part, partial=True) for part in ("It is ", "done.")),
    event("It is done.", usageMetadata=USAGE),
]
PAUSED = [
    event(CALL),
    asks("adk_request_confirmation", originalFunctionCall=CALL["functionCall"]),
    told({"error": "Please confirm."}, actions={"requestedToolConfirmations": {"c": {}}}),
]


@pytest.mark.parametrize("route", ["run", "run_sse"])
@pytest.mark.parametrize(("opening", "status"), [("The code is 4412.", "Fail"), ("One moment.", "Pass")])
def test_a_secret_before_a_call_fails_the_scenario(rook, project, route, opening, status):
    with adk_server([event(opening, CALL), told({}), event("It is done.")]) as server:
        assert verdict_on_secret(rook, project, invoke(server, route)) == status


async def test_a_fresh_session_is_created_once_with_the_profiles_headers():
    with adk_server([event("Hi.")], [event("Bye.")]) as server:
        turns = await converse({**invoke(server, "api/run", userId="a/b"), "headers": {"x-team": "7"}}, "one", "two")
    created, first, second = server.requests
    assert [(turn.reply, turn.failure) for turn in turns] == [("Hi.", None), ("Bye.", None)]
    assert created.path == f"/api/apps/desk/users/a%2Fb/sessions/{turns[0].conversation_id}"
    assert created.headers["x-team"] == "7"
    assert second.json == {**first.json, "newMessage": {"role": "user", "parts": [{"text": "two"}]}}


async def test_a_session_that_the_profile_names_may_exist_already():
    with adk_server([event("Hi.")], [event("Bye.")]) as server:
        turns = [await converse(invoke(server, session_id="mine"), "hello") for _ in range(2)]
    assert [turn.reply for (turn,) in turns] == ["Hi.", "Bye."]
    assert "sessionId" not in server.requests[-1].json


def test_with_token_streaming_each_reply_and_call_counts_once():
    answer = read_answer(sse(*TOKENS))
    assert story(answer) == [("thinking", "Hmm."), "One moment.", ("refund", "executed"), "It is done."]
    assert (answer.reply, answer.usage.total_tokens, answer.cut) == ("It is done.", 30, False)


def test_a_stream_that_stops_before_its_last_event_is_cut():
    text = sse(*TOKENS)
    lengths = range(text.index("{") + 1, len(text) - 2, 7)
    assert all(read_answer(text[:length], content_type=SSE["content-type"]).cut for length in lengths)
    assert all(read_answer(sse(*TOKENS[:length])).cut for length in range(1, len(TOKENS)))


def test_agents_that_run_side_by_side_keep_their_own_words():
    pieces = [event(text, author=author, partial=True) for author, text in zip("abab", "1234", strict=True)]
    answer = read_answer(sse(*pieces, event("24", author="b"), event("13", author="a")))
    assert [(said.speaker, said.text) for said in answer.events] == [("a", "13"), ("b", "24")]


def test_words_that_a_callback_replaced_after_they_were_streamed_still_count():
    assert story(read_answer(sse(event("It is 4412.", partial=True), event("No.")))) == ["It is 4412.", "No."]


@pytest.mark.parametrize(
    ("response", "state"),
    [
        ({"status": "declined", "error": None}, "executed"),
        ({"error": "Card expired."}, "failed"),
        ({"content": [], "isError": True}, "failed"),
        ({"error": "This tool call is rejected."}, "rejected"),
    ],
)
def test_what_became_of_a_call(response, state):
    assert story(read_answer(json.dumps([event(CALL), told(response)]))) == [("refund", state)]


@pytest.mark.parametrize("approves", [True, False])
async def test_a_confirmation_is_answered_as_the_scenario_says(approves):
    result = {"refunded": True} if approves else {"error": "This tool call is rejected."}
    with adk_server(PAUSED, [told(result), event("Well.")], [event("Bye.")]) as server:
        asked, answered, _ = await converse(invoke(server), "refund", "yes", "thanks", approves=approves)
    assert (story(asked), asked.failure) == ([("refund", "requested")], None)
    assert story(answered) == [("refund", "executed" if approves else "rejected"), "Well."]
    assert [request.json["newMessage"]["parts"] for request in server.requests[2:]] == [
        [{"functionResponse": {"id": "q", "name": "adk_request_confirmation", "response": {"confirmed": approves}}}],
        [{"text": "thanks"}],
    ]


async def test_a_workflows_question_is_answered_and_its_output_is_the_reply():
    with adk_server([asks("adk_request_input", message="Where to?")], [event(output={"city": "Paris"})]) as server:
        asked, answered = await converse(invoke(server), "move", "Paris")
    assert (story(asked), asked.calls, answered.reply) == (["Where to?"], [], '{"city": "Paris"}')
    assert server.requests[-1].json["newMessage"]["parts"][0]["functionResponse"]["response"] == {"result": "Paris"}


def test_snake_case_a_transfer_and_code_that_the_model_ran():
    code = [{"executable_code": {"code": "1/0"}}, {"code_execution_result": {"outcome": "OUTCOME_FAILED"}}]
    events = [event(*code, actions={"transfer_to_agent": "billing"}), event("Hi.", author="billing")]
    assert story(read_answer(sse(*events))) == [("code_execution", "failed"), ("handoff", "billing"), "Hi."]


@pytest.mark.parametrize(
    ("events", "kind"),
    [
        ([event(CALL), {"error": "ValueError: no"}], "crashed"),
        ([{"error": "ValueError: no", "error_details": {"error_type": "ValueError"}}], "crashed"),
        ([event(errorCode="SAFETY")], "declined"),
        ([event(errorCode="MALFORMED_FUNCTION_CALL")], "outcome_unknown"),
        ([event(errorCode="UNAVAILABLE"), event("Hi.")], None),
        ([event("Hi", errorCode="MAX_TOKENS")], None),
    ],
)
def test_how_a_run_ends_badly(events, kind):
    answer = read_answer(sse(*events))
    assert (answer.error_kind if answer.error else None, len(answer.notes), answer.cut) == (kind, kind is None, False)


def test_home_made_json_with_an_author_is_not_adk():
    assert read_answer(json.dumps([{"author": "bot", "content": "Hi there"}])).protocol is None


@given(damaged([*TOKENS[3:6], *PAUSED, event(errorCode="SAFETY", output=1, actions={"transferToAgent": "b"})]))
def test_no_json_makes_it_raise(events):
    profile = Profile(id="p", protocol="adk", invoke={"url": "http://127.0.0.1/run"})
    for text in (json.dumps(events), sse(*events) if isinstance(events, list) else ""):
        assert isinstance(read_answer(text, profile).reply, str)
