"""A server on which each conversation is made before its first message."""

import pytest

from rook_tui.domain.profile import Profile
from rook_tui.targets.reproduce import reproduction
from tests.support.servers import serving
from tests.support.workspaces import scenario
from tests.targets.support import conversation, opened, post, talk

pytestmark = pytest.mark.usefixtures("project")


def threads(url):
    return {"invoke": post(url + "/threads/{{conversation}}/messages"), "open": {"url": url + "/threads", "body": {}}}


def answering(made):
    return serving(lambda request: made if request.path == "/threads" else {"id": "message-1", "reply": "Hello."})


@pytest.mark.parametrize(
    ("made", "fields"),
    [
        ((201, {"id": "request-1", "threadId": "77"}), {}),
        ({"ok": True, "data": {"id": 77}}, {}),
        ("77", {}),
        ({"id": "request-1", "key": "77"}, {"conversation": {"id_path": "key"}}),
    ],
)
async def test_each_conversation_is_opened_once(made, fields):
    with answering(made) as server:
        async with opened(**threads(server.url), **fields) as target:
            first = conversation()
            turns = [await target.send(held, "Hi") for held in (first, first, conversation())]
    assert [(turn.reply, turn.conversation_id) for turn in turns] == [("Hello.", "77")] * 3
    said = "/threads/77/messages"
    assert [request.path for request in server.requests] == ["/threads", said, said, "/threads", said]


@pytest.mark.parametrize(("made", "cause"), [((500, "No database"), "No database"), ({"ok": True}, "id_path")])
async def test_no_message_is_sent_without_an_id(made, cause):
    with answering(made) as server:
        given = threads(server.url)
        (turn,) = await talk(given["invoke"], "Hi", open=given["open"])
    assert (turn.failure.kind, cause in turn.failure.message, len(server.requests)) == ("never_ran", True, 1)


def test_the_reproduction_opens_one_too():
    lines = reproduction(Profile.model_validate({"id": "a", **threads("http://127.0.0.1:1")}), scenario())
    assert lines.index("/threads ") < lines.index('/threads/"${CONVERSATION}"/messages')
