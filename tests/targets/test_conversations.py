import pytest

from tests.support.servers import serving
from tests.targets.support import conversation, opened, post, talk

USER = {"role": "user", "content": "{{goal}}"}
SYSTEM = {"role": "system", "content": "Be brief."}
CHAT = {"choices": [{"message": {"role": "assistant", "content": "{{goal}} ${X}"}}]}
HISTORY = [{"role": "user", "content": "one"}, {"role": "assistant", "content": "{{goal}} ${X}"}]
TWO = {"role": "user", "content": "two"}


async def second_request(body, response, path="", **fields):
    with serving(lambda request: response) as server:
        turns = await talk(post(server.url + path, body), "one", "two", **fields)
    assert all(turn.conversation_id for turn in turns)
    return server.requests[1]


@pytest.mark.parametrize(
    ("body", "response", "second"),
    [
        ({"q": "{{goal}}"}, {"reply": "r", "sessionId": "s7"}, {"q": "two", "sessionId": "s7"}),
        (
            {"q": "{{goal}}", "conversation_id": ""},
            {"answer": "r", "conversation_id": "c"},
            {"q": "two", "conversation_id": "c"},
        ),
        ({"q": "{{goal}}"}, {"reply": "r", "chat_id": 7}, {"q": "two", "chat_id": 7}),
        ({"messages": [SYSTEM, USER]}, CHAT, {"messages": [SYSTEM, *HISTORY, TWO]}),
        ({"messages": "{{messages}}"}, CHAT, {"messages": [*HISTORY, TWO]}),
        ({"q": "{{goal}}", "past": "{{history}}"}, CHAT, {"q": "two", "past": HISTORY}),
        ({"input": {"messages": [USER]}}, CHAT, {"input": {"messages": [*HISTORY, TWO]}}),
        (
            {"input": "{{goal}}"},
            {
                "object": "response",
                "output": [{"type": "message", "content": [{"type": "output_text", "text": "{{goal}} ${X}"}]}],
            },
            {"input": [*HISTORY, TWO]},
        ),
        (
            {"contents": [{"role": "user", "parts": [{"text": "{{goal}}"}]}]},
            {"candidates": [{"content": {"parts": [{"text": "r"}]}}]},
            {
                "contents": [
                    {"role": role, "parts": [{"text": text}]}
                    for role, text in (("user", "one"), ("model", "r"), ("user", "two"))
                ]
            },
        ),
    ],
)
async def test_the_way_to_carry_on_is_inferred(body, response, second):
    assert (await second_request(body, response)).json == second


@pytest.mark.parametrize(
    ("send_as", "read"),
    [
        ("body.config.thread", lambda request: request.json["config"]["thread"]),
        ("header.X-Thread", lambda request: request.headers["x-thread"]),
        ("query.t", lambda request: request.path.removeprefix("/?a=1&t=")),
    ],
)
async def test_an_id_goes_back_where_the_profile_says(send_as, read):
    way = {"id_path": "$.meta.ref", "send_as": send_as}
    assert (
        read(await second_request(None, {"output": "r", "meta": {"ref": "t9"}}, "/?a=1&t=", conversation=way)) == "t9"
    )


async def test_an_id_in_a_header_goes_back_in_it():
    assert (await second_request(None, (200, {"output": "r"}, {"X-Session-Id": "h1"}))).headers["x-session-id"] == "h1"


async def test_cookies_belong_to_one_conversation():
    with serving(lambda request: (200, "hi", {"set-cookie": f"sid={request.json['input']}; Path=/"})) as server:
        async with opened(post(server.url, headers={"cookie": "theme=dark"})) as target:
            first, other = conversation(), conversation()
            for held, message in ((first, "a"), (other, "b"), (first, "c")):
                await target.send(held, message)
    assert [request.headers["cookie"] for request in server.requests] == [
        "theme=dark",
        "theme=dark",
        "theme=dark; sid=a",
    ]


async def test_an_agent_with_no_way_to_carry_on_names_no_conversation():
    with serving(lambda request: {"output": "r"}) as server:
        assert (await talk(post(server.url), "one"))[0].conversation_id is None


@pytest.mark.parametrize("paths", [{}, {"result": "$.messages[*].content", "calls": "$.messages[*].tool_calls"}])
async def test_a_replayed_thread_yields_the_last_reply_and_each_call_once(paths):
    threads = {}

    def respond(request):
        thread = threads.setdefault(request.path, [])
        (said,) = [message["content"] for message in request.json["input"]["messages"]]
        asked = [{"name": "look", "args": {"q": said}, "id": "call_1"}] if said != "thanks" else []
        thread.append({"type": "human", "content": said})
        thread += [
            {"type": "ai", "content": "", "tool_calls": asked},
            {"type": "tool", "tool_call_id": "call_1", "content": "seen"},
        ] * len(asked)
        thread.append({"type": "ai", "content": f"re: {said}", "tool_calls": [], "usage_metadata": {"total_tokens": 5}})
        return {"messages": thread}

    with serving(respond) as server:
        invoke = post(server.url + "/threads/{{session}}/runs/wait", {"input": {"messages": [USER]}})
        turns = await talk(invoke, "a", "a", "thanks", **paths)
        await talk(invoke, "b")
    assert [turn.reply for turn in turns] == ["re: a", "re: a", "re: thanks"]
    assert [[(call.quote, call.result, call.status) for call in turn.calls] for turn in turns] == [
        [("look(q=a)", "seen", "executed")]
    ] * 2 + [[]]
    assert [turn.usage.total_tokens for turn in turns] == [5, 5, 5]
    assert len(threads) == 2
