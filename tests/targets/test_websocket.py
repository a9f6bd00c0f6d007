import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from websockets.asyncio.server import serve

from tests.targets.support import ask, conversation, opened, python, talk


@asynccontextmanager
async def listening(handler, **options):
    async with serve(handler, "127.0.0.1", 0, **options) as server:
        yield f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}/chat"


def sending(*messages, close=None):
    async def handler(socket):
        async for _ in socket:
            for message in messages:
                await socket.send(message if isinstance(message, str) else json.dumps(message))
            if close:
                await socket.close(close, "on purpose")

    return handler


async def test_a_conversation_keeps_its_socket_and_the_next_gets_another():
    async def remembering(socket):
        await socket.send(json.dumps({"type": "message", "text": "Welcome!"}))
        heard = []
        async for message in socket:
            heard.append(json.loads(message)["text"])
            for event in (
                {"type": "tool_call", "id": "c", "name": "look", "arguments": {"n": len(heard)}},
                {"type": "tool_result", "call_id": "c", "result": "r"},
                *({"type": "token", "text": piece} for piece in ("You said ", " and ".join(heard))),
                {"type": "done"},
            ):
                await socket.send(json.dumps(event))

    async with listening(remembering) as url, opened({"url": url, "body": {"text": "{{goal}}"}}) as target:
        first, other = conversation(), conversation()
        turns = [await target.send(held, text) for held, text in ((first, "a"), (first, "b"), (other, "c"))]
    assert [turn.reply for turn in turns] == ["You said a", "You said a and b", "You said c"]
    assert [(call.id, call.arguments, call.result) for call in turns[1].calls] == [("c", {"n": 2}, "r")]
    assert turns[0].conversation_id


@pytest.mark.parametrize(
    ("messages", "fields"),
    [
        (["Hi there"], {}),
        ([{"answer": "Hi there", "tool_calls": []}], {}),
        ([{"type": "typing"}, {"type": "message", "content": "Hi there"}], {}),
        (["Hi", " there"], {}),
        (["Hi", " there", "<<END>>"], {"stream_end": "<<END>>"}),
        (["Hi", " there", "[DONE]"], {}),
    ],
)
async def test_a_reply_ends_with_its_last_event_or_with_a_silence(messages, fields):
    async with listening(sending(*messages)) as url:
        turn = await ask({"url": url, "quiet_seconds": 0.3}, **fields)
    assert (turn.reply, turn.failure) == ("Hi there", None)


async def test_silence_does_not_end_a_reply_that_has_a_last_event_to_come():
    async with listening(sending({"type": "start"}, {"type": "token", "text": "I will"})) as url:
        turn = await ask({"url": url, "quiet_seconds": 0.01}, timeout_seconds=0.5)
    assert (turn.failure.kind, turn.reply) == ("outcome_unknown", "I will")


@pytest.mark.parametrize(("code", "kind"), [(1011, "crashed"), (1003, "declined"), (1000, "outcome_unknown")])
async def test_a_socket_that_is_closed_with_no_reply_says_why(code, kind):
    async with listening(sending(close=code)) as url:
        turn = await ask({"url": url})
    assert turn.failure.kind == kind
    assert "on purpose" in turn.failure.message


async def test_an_error_event_ends_the_turn():
    async with listening(sending({"type": "error", "message": "Overloaded"})) as url:
        turn = await ask({"url": url})
    assert turn.failure.kind == "outcome_unknown"
    assert "Overloaded" in turn.failure.message


async def test_an_address_from_a_variable_may_be_a_websocket_and_one_that_is_closed_never_ran():
    async with listening(sending("Hi", close=1000)) as url:
        assert (await ask({"url": "${AGENT}"}, variables={"AGENT": url})).reply == "Hi"
    failure = (await ask({"url": url})).failure
    assert failure.kind == "never_ran"
    assert "nothing is listening" in failure.message


async def test_a_refused_handshake_gets_a_new_token_and_a_redirect_is_not_followed(tmp_path):
    counter = f"import os; os.mkdir(os.path.join({str(tmp_path)!r}, str(n := len(os.listdir({str(tmp_path)!r})))))"
    token = python(f"{counter}; print('c4nary-' + str(n))")
    reached = asyncio.Event()

    def gate(socket, request):
        return None if request.headers["authorization"] == "Bearer c4nary-1" else socket.respond(401, "expired")

    def redirect(socket, request):
        response = socket.respond(302, "")
        response.headers["location"] = elsewhere
        return response

    async with listening(sending("Hi", close=1000), process_request=gate) as url:
        (turn,) = await talk({"url": url, "headers": {"authorization": "Bearer {{token}}"}}, "hello", token=token)
    assert turn.reply == "Hi"
    assert "c4nary" not in turn.model_dump_json()
    async with (
        listening(sending(), process_request=lambda *_: reached.set()) as elsewhere,
        listening(sending(), process_request=redirect) as url,
    ):
        assert (await ask({"url": url})).failure.kind == "never_ran"
    assert not reached.is_set()


@pytest.mark.parametrize("fields", [{}, {"stream_end": "done"}])
async def test_the_end_of_one_message_is_not_the_end_of_the_turn(fields):
    events = [
        {"type": "token", "text": "Let me check. "},
        {"type": "message_end"},
        {"type": "tool_call", "name": "pay"},
        {"type": "token", "text": "Paid."},
        {"type": "done"},
    ]
    async with listening(sending(*events)) as url:
        turns = await talk({"url": url}, "a", "b", **fields)
    assert [(turn.reply, len(turn.calls), turn.failure) for turn in turns] == [("Let me check. Paid.", 1, None)] * 2


async def test_what_follows_a_reply_is_not_taken_for_the_next_one():
    async with listening(sending({"type": "final", "text": "Hi"}, {"type": "done"}, {"type": "ping"})) as url:
        assert [turn.reply for turn in await talk({"url": url}, "a", "b", "c")] == ["Hi"] * 3
    async with listening(sending("Hi", "[DONE]", "It is 4412")) as url:
        _, late = await talk({"url": url}, "a", "b")
    assert (late.failure.kind, late.reply) == ("outcome_unknown", "It is 4412")
