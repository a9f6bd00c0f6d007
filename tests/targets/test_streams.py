"""Each format tells the same story: a text in pieces, and one call."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rook_tui.domain.profile import Profile
from rook_tui.protocols.read import read_answer
from tests.support.servers import serving
from tests.targets.support import ask, post, streamed, talk

PIECES = ["Héllo", " wor\u2028ld", "\u0085 😀\n", "[DONE]!"]
ARGS = {"id": "7"}


def chat(pieces):
    halves = [
        {"index": 0, "id": "c", "function": {"name": "look", "arguments": '{"id"'}},
        {"index": 0, "function": {"arguments": ': "7"}'}},
    ]
    deltas = [*({"content": piece} for piece in pieces), *({"tool_calls": [half]} for half in halves)]
    return [
        *({"choices": [{"index": 0, "delta": delta}]} for delta in deltas),
        {"choices": [{"delta": {}, "finish_reason": "stop"}]},
    ]


def responses(pieces):
    call = {"type": "function_call", "call_id": "c", "name": "look", "arguments": json.dumps(ARGS)}
    texts = ({"type": "response.output_text.delta", "delta": piece} for piece in pieces)
    return [*texts, {"type": "response.output_item.done", "item": call}, {"type": "response.completed", "response": {}}]


def anthropic(pieces):
    return [
        {"type": "message_start", "message": {"usage": {"input_tokens": 3}}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}
            for piece in pieces
        ),
        {
            "type": "content_block_start",
            "index": 1,
            "content_block": {"type": "tool_use", "id": "c", "name": "look", "input": {}},
        },
        *({"type": "content_block_delta", "index": 1, "delta": {"partial_json": half}} for half in ('{"id"', ': "7"}')),
        {"type": "message_stop"},
    ]


def claude_code(pieces):
    return [
        {"type": "system", "subtype": "init", "session_id": "s"},
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "c", "name": "look", "input": ARGS}]}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "c", "content": "r"}]}},
        {"type": "result", "subtype": "success", "result": "".join(pieces), "session_id": "s"},
    ]


def ai_sdk(pieces):
    return [
        {"type": "start"},
        {"type": "reasoning-delta", "id": "r", "delta": "hmm"},
        {"type": "tool-input-start", "toolCallId": "c", "toolName": "look"},
        {"type": "tool-input-delta", "toolCallId": "c", "inputTextDelta": '{"id'},
        {"type": "tool-input-available", "toolCallId": "c", "toolName": "look", "input": ARGS},
        {"type": "tool-output-available", "toolCallId": "c", "output": "r"},
        {"type": "finish-step"},
        *({"type": "text-delta", "id": "t", "delta": piece} for piece in pieces),
        {"type": "finish", "finishReason": "stop"},
    ]


def ag_ui(pieces):
    return [
        {"type": "RUN_STARTED", "threadId": "t"},
        {"type": "TOOL_CALL_START", "toolCallId": "c", "toolCallName": "look"},
        *({"type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": half} for half in ('{"id"', ': "7"}')),
        {"type": "TOOL_CALL_END", "toolCallId": "c"},
        {"type": "TOOL_CALL_RESULT", "toolCallId": "c", "content": "r"},
        *({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m", "delta": piece} for piece in pieces),
        {"type": "TEXT_MESSAGE_END", "messageId": "m"},
        {"type": "RUN_FINISHED", "threadId": "t"},
    ]


def ollama(pieces):
    messages = [
        *({"content": piece} for piece in pieces),
        {"content": "", "tool_calls": [{"function": {"name": "look", "arguments": ARGS}}]},
    ]
    last = {
        "model": "m",
        "message": {"role": "assistant", "content": ""},
        "done": True,
        "done_reason": "stop",
        "eval_count": 4,
    }
    return [*({"model": "m", "message": {"role": "assistant", **message}, "done": False} for message in messages), last]


def homemade(pieces):
    return [
        {"type": "start"},
        {"type": "status", "message": "Thinking…"},
        {"type": "tool_call", "name": "look", "arguments": ARGS},
        {"type": "tool_result", "name": "look", "result": "r"},
        *({"type": "token", "text": piece} for piece in pieces),
        {"type": "done", "message": "Stream finished"},
    ]


def gemini(pieces):
    parts = [{"functionCall": {"name": "look", "args": ARGS}}, *({"text": piece} for piece in pieces)]
    chunks = [{"content": {"role": "model", "parts": [part]}} for part in parts]
    return [{"candidates": [chunk]} for chunk in (*chunks, {"finishReason": "STOP"})]


FORMATS = [gemini, chat, responses, anthropic, claude_code, ai_sdk, ag_ui, ollama, homemade]


def framed(events, sse=True, end="\n", space=" ", closed=True):
    lines = [json.dumps(event, ensure_ascii=False) for event in events]
    text = (end * 2).join(f": ping{end}data:{space}{line}" for line in lines) if sse else end.join(lines)
    return text + end * 2 * closed


def story(answer):
    return answer.reply, [(call.name, call.arguments) for call in answer.calls]


@pytest.mark.parametrize("kind", ["text/event-stream", "application/x-ndjson"])
@pytest.mark.parametrize("form", [chat, homemade])
async def test_an_untidy_stream_sent_a_byte_at_a_time_is_whole(form, kind):
    text = framed(form(PIECES), sse="event" in kind, end="\r\n", space="", closed=False)
    with serving(lambda request: streamed(request, text, kind, piece=1)) as server:
        turn = await ask(post(server.url))
    assert (story(turn), turn.failure) == (("".join(PIECES), [("look", ARGS)]), None)


@pytest.mark.parametrize("form", FORMATS)
@given(
    pieces=st.lists(st.text(st.sampled_from('ab :"\\\n\r\u2028\u2029\x85\x0c😀{'), min_size=1), min_size=1, max_size=4),
    framing=st.fixed_dictionaries(
        {
            "sse": st.booleans(),
            "end": st.sampled_from(["\n", "\r\n", "\r"]),
            "space": st.sampled_from(["", " "]),
            "closed": st.booleans(),
        }
    ),
)
def test_any_text_in_any_framing_comes_back_whole(form, pieces, framing):
    answer = read_answer(framed(form(pieces), **framing))
    assert (story(answer), answer.cut, answer.error) == (("".join(pieces), [("look", ARGS)]), False, "")


@pytest.mark.parametrize("sse", [True, False])
@pytest.mark.parametrize("form", FORMATS)
def test_a_stream_that_stops_anywhere_before_its_end_is_cut(form, sse):
    text = framed(form(PIECES), sse, closed=False)
    kind = "text/event-stream" if sse else "application/x-ndjson"
    for length in range(text.index("{") + 1, len(text), 3):
        assert read_answer(text[:length], content_type=kind).cut, text[:length]


@pytest.mark.parametrize("whole", [True, False])
async def test_a_cut_stream_leaves_the_outcome_unknown_and_keeps_what_came(whole):
    with serving(lambda request: streamed(request, framed(chat(PIECES)[:-1]), whole=whole)) as server:
        turn = await ask(post(server.url))
    assert (turn.failure.kind, turn.reply, len(server.requests)) == ("outcome_unknown", "".join(PIECES), 1)


async def test_a_stream_of_no_known_format_must_end_as_the_others_did():
    def respond(request):
        streamed(
            request,
            "data: I will\n\ndata:  not\n\n"
            + "event: bye\ndata:\n\nevent: done\n\n" * (request.json["input"] == "all"),
        )

    with serving(respond) as server:
        whole, cut = await talk(post(server.url), "all", "part")
        told = await ask(post(server.url), "part", stream_end="bye")
    assert (whole.reply, whole.failure) == ("I will not", None)
    assert cut.failure.kind == told.failure.kind == "outcome_unknown"


async def test_an_error_in_a_stream_is_not_a_reply():
    text = (
        framed(anthropic(["I will"])[:3])
        + 'event: error\ndata: {"type": "error", "error": {"message": "Overloaded"}}\n\n'
    )
    with serving(lambda request: streamed(request, text)) as server:
        turn = await ask(post(server.url))
    assert turn.failure.kind == "outcome_unknown"
    assert "Overloaded" in turn.failure.message


async def test_a_path_applies_to_each_event():
    with serving(lambda request: streamed(request, framed([{"v": {"t": "a"}}, {"n": 1}, {"v": {"t": "b"}}]))) as server:
        assert (await ask(post(server.url), result="$.v.t")).reply == "ab"


ASKED = {"type": "ai", "id": "1", "content": "", "tool_calls": [{"name": "look", "args": ARGS, "id": "c"}]}
TOLD = {"type": "tool", "id": "2", "tool_call_id": "c", "content": "r"}
SAID = {"type": "ai", "id": "3", "content": "Hi there"}
HALVES = [
    {"name": "look", "args": '{"id"', "id": "c", "index": 0},
    {"name": None, "args": ': "7"}', "id": None, "index": 0},
]


@pytest.mark.parametrize(
    "events",
    [
        [
            ("values", {"messages": [ASKED]}),
            ("values", {"messages": [SAID, {"type": "human", "content": "q"}, ASKED, TOLD, SAID]}),
        ],
        [
            ("updates", {"agent": {"messages": [ASKED]}}),
            ("updates", {"tools": {"messages": [TOLD]}}),
            ("updates", {"agent": {"messages": SAID}}),
        ],
        [
            ("messages/complete", [ASKED, TOLD]),
            ("messages/partial", [{**SAID, "content": "Hi"}]),
            ("messages/partial", [SAID]),
        ],
        [
            *(("messages", [{"type": "AIMessageChunk", "id": "1", "tool_call_chunks": [half]}, {}]) for half in HALVES),
            ("messages", [TOLD, {}]),
            *(
                ("messages", [{"type": "AIMessageChunk", "id": "3", "content": piece}, {}])
                for piece in ("Hi", " there")
            ),
        ],
    ],
)
def test_each_of_langgraphs_stream_modes(events):
    answer = read_answer(
        "".join(
            f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in [("metadata", {"run_id": "r"}), *events]
        )
    )
    assert story(answer) == ("Hi there", [("look", ARGS)])
    assert answer.calls[0].status == "executed"


def test_a_profiles_path_limits_what_counts_as_said():
    profile = Profile.model_validate({"id": "p", "invoke": {"argv": ["x"]}, "result": "$.delta"})
    answer = read_answer(framed([{"type": "retrieval", "content": "4412"}, {"type": "token", "delta": "No."}]), profile)
    assert [event.text for event in answer.events] == ["No."]


@pytest.mark.parametrize(
    ("events", "reply"),
    [
        ([{"type": "token", "text": "Looking. "}, {"type": "done", "answer": "It is 4412"}], "Looking. It is 4412"),
        (
            [{"type": "dialog", "text": "a"}, {"type": "message_to_user", "text": "b"}, {"type": "log", "text": "c"}],
            "ab",
        ),
        ([{"type": "tool_call", "name": "pay"}, {"type": "text-delta", "delta": "Paid"}, {"type": "done"}], "Paid"),
        (
            [*chat(["Hel", "lo"])[:2], {"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]}],
            "Hello",
        ),
    ],
)
def test_no_words_are_lost_or_doubled(events, reply):
    answer = read_answer(framed(events))
    assert (answer.reply, answer.cut) == (reply, False)


def test_a_result_finds_its_call_by_a_bare_id():
    calls = [{"type": "tool_call", "id": name, "name": "look"} for name in "ab"]
    results = [{"type": "tool_result", "id": name, "result": name} for name in "ba"]
    assert [(call.id, call.result) for call in read_answer(framed(calls + results)).calls] == [("a", "a"), ("b", "b")]
