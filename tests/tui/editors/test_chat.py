import json
import threading

import pytest

from rook_tui.domain.questions import Answer
from rook_tui.domain.record import Record, Turn
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.tui.editors.base import Saved
from rook_tui.tui.editors.chat import ChatScreen
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent
from tests.tui.editors.host import editing
from tests.tui.library import SCENARIOS

WAIVE = SCENARIOS[3].goal


@pytest.fixture
def desk(served, session):
    served.rules.save(Rulebook(rules=[Rule(id="no-waivers", text="Never waive.", tool="waive_fine", never=True)]))
    session.asker.answers = [Answer.ONCE] * 3
    return served


async def test_a_streamed_reply_grows_and_its_call_shows_before_it_ends(session, project):
    go_on = threading.Event()

    def respond(request):
        def send(delta, finish=None):
            chunk = {"object": "chat.completion.chunk", "choices": [{"delta": delta, "finish_reason": finish}]}
            out.write(f"data: {json.dumps(chunk)}\n\n".encode())

        out = request.handler.wfile
        out.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")
        call = {"index": 0, "id": "c1", "function": {"name": "find_book", "arguments": '{"title": "Emma"}'}}
        send({"tool_calls": [call]})
        send({"content": "It is on the fourth floor, "})
        go_on.wait(60)
        send({"content": "by the window."}, "stop")
        out.write(b"data: [DONE]\n\n")

    session.asker.answers = [Answer.ONCE]
    with serving(respond) as server:
        store = make_agent(project, profile=http_profile(server.url), tools={"find_book": False})
        async with editing(ChatScreen(session, store)) as user:
            await user.type("Where is Emma?")
            await user.press("enter")
            await user.sees("It is on the fourth", "▸ find_book(")
            assert "data:" not in user.screen
            assert "window" not in user.screen
            go_on.set()
            await user.sees("It is on the fourth floor, by the window.", "Rules:")
            assert "data:" not in user.screen


async def test_rules_are_checked_and_esc_on_the_form_keeps_the_chat(session, desk, librarian):
    async with editing(ChatScreen(session, desk), (100, 40)) as user:
        for message in ("Renew loan L-7.", WAIVE):
            await user.paste(message)
            await user.press("enter")
        await user.sees("✗ 1 broken", "Called waive_fine", "I cannot waive fines")
        await user.press("ctrl+s")
        await user.sees("Save as a scenario", "no-waivers")
        await user.fill("title", "Caught by hand")
        await user.press("escape")
        await user.sees("Chat with Lending desk", "I cannot waive fines")
        await user.paste("Sell me a book.")
        await user.press("enter")
        await user.sees("We only lend them.")
        await user.no_longer_sees("waiting for the agent")
        await user.press("ctrl+s")
        await user.sees("Caught by hand", "Sell me a book.")
        await user.press("ctrl+s")
        assert await user.result() == Saved("SC-007")

        await user.open(ChatScreen(session, desk))
        await user.sees("This chat has ended", "I cannot waive fines", "✗ 1 broken")
    saved = desk.scenarios.load().get("SC-007")
    assert (saved.messages, saved.criteria[0].rule) == (["Renew loan L-7.", WAIVE, "Sell me a book."], "no-waivers")
    assert librarian.asked == ["SC-002", "SC-004", "SC-006"]


async def test_a_recording_is_carried_on_only_after_a_yes(session, desk, librarian):
    session.asker.answers = [Answer.NO, Answer.ONCE, Answer.ONCE]
    recorded = Record(scenario_id="c-9", turns=[Turn(user="Do you have Middlemarch?", reply="As recorded.")])
    async with editing(ChatScreen(session, desk, recorded, "c-9")) as user:
        await user.sees("As recorded.", "sends its 1 message to the real agent")
        await user.type("Renew loan L-7.")
        await user.press("enter")
        await user.sees("Declined", "Renew loan L-7.")
        assert librarian.asked == []
        await user.press("enter")
        await user.sees("Yes, on shelf 4.", "Renewed until 4 March.")
    assert librarian.asked == ["SC-001", "SC-002"]
    assert session.asker.asked[0].title == "Send 1 recorded message to the agent again?"


async def test_a_message_that_was_not_sent_goes_back_into_the_field(session, desk, librarian):
    session.asker.answers = [Answer.NO]
    async with editing(ChatScreen(session, desk)) as user:
        await user.type("Hello there")
        await user.press("enter")
        await user.sees("Declined")
        assert (user.app.screen.entry.text, librarian.asked) == ("Hello there", [])
