import asyncio
import json
import subprocess
import sys

import pytest

from rook_tui.domain.events import SpendChanged
from rook_tui.errors import RookError
from rook_tui.llm import settings
from rook_tui.llm.answers import Shape
from rook_tui.llm.budget import BudgetStore
from rook_tui.llm.errors import UnusableError
from rook_tui.llm.loop import Inquiry, Tool, consult
from tests.support.messages_api import HTML, KEY, Reply, error, refuse, say, text_of, use
from tests.support.servers import free_port, serving


class Word(Shape):
    word: str


WORD = {"word": "yes"}


def inquiry(prompt="Say a word.", **more):
    return Inquiry(Word, "You say words.", prompt, **more)


def echo_tool():
    async def run(arguments):
        if arguments["text"] == "bad":
            raise RookError("No good.")
        return arguments["text"].upper()

    return Tool("echo", "Echoes.", {"text": {"type": "string"}}, ["text"], run)


async def test_an_answer_streams_and_is_paid_for_at_list_price(model, connect, events):
    usage = {"input_tokens": 1000, "output_tokens": 100, "cache_read_input_tokens": 10_000}
    model(say({"word": "a rather long word"}, usage=usage | {"cache_creation_input_tokens": 2000}))
    pieces = []
    answer = await consult(connect(), inquiry(on_text=pieces.append))
    assert answer.word == "a rather long word"
    assert len(pieces) > 1
    assert events == [SpendChanged(pytest.approx((1000 * 2 + 100 * 10 + 10_000 * 0.1 + 2000 * 2.5) / 1e6), None, 0)]


@pytest.mark.parametrize(
    ("reply", "remedy", "code", "tries"),
    [
        (error(401), "repair_auth", 3, 1),
        (error(402), "topup", 4, 1),
        (error(400, "Your credit balance is too low"), "topup", 4, 1),
        (error(403), "request_access", 3, 1),
        (error(404), "fix_input", 1, 1),
        (error(429, retry_after=0), "wait", 1, 4),
        (error(429, retry_after=86400), "wait", 1, 1),
        (error(500), "server_error", 1, 4),
        (error(529), "server_error", 1, 4),
        ((502, *HTML[1:]), "server_error", 1, 4),
        (HTML, "server_error", 1, 1),
    ],
)
async def test_each_failure_has_its_remedy_and_costs_nothing(model, connect, session, reply, remedy, code, tries):
    api = model(respond=reply)
    with pytest.raises(RookError) as raised:
        await consult(connect(), inquiry())
    assert (raised.value.remedy, raised.value.exit_code, len(api.asked)) == (remedy, code, tries)
    spend = BudgetStore(session.home).read()
    assert (spend.usd, spend.holds) == (0, {})


@pytest.mark.parametrize(
    "first", [error(429, retry_after=0), error(529), say(WORD, cut=True), say(WORD, overloaded=True)]
)
async def test_a_passing_failure_is_retried(model, connect, first):
    model(first, WORD)
    assert (await consult(connect(), inquiry())).word == "yes"


async def test_a_stream_that_was_cut_counts_at_its_worst_case(model, connect, session):
    model(say(WORD, cut=True), WORD)
    await consult(connect(), inquiry(max_tokens=10_000))
    assert BudgetStore(session.home).read().usd > 10_000 * 10 / 1e6


async def test_an_outage_is_not_waited_out_again_and_again(model, connect):
    api, client = model(respond=error(529)), connect()
    for number in range(10):
        with pytest.raises(RookError, match="overloaded"):
            await consult(client, inquiry(str(number)))
    assert len(api.asked) == 8


async def test_nobody_listening(monkeypatch, connect, session):
    monkeypatch.setenv("ROOK_BASE_URL", f"http://127.0.0.1:{free_port()}")
    with pytest.raises(RookError, match="cannot be reached") as raised:
        await consult(connect(), inquiry())
    assert (raised.value.remedy, BudgetStore(session.home).read().calls) == ("retry", 0)


async def test_a_redirect_is_not_followed(model, connect):
    with serving(lambda request: "here") as elsewhere:
        model((307, "", {"location": f"{elsewhere.url}/v1/messages"}))
        with pytest.raises(RookError, match="redirect"):
            await consult(connect(), inquiry())
        assert elsewhere.requests == []


@pytest.mark.parametrize(
    "reply",
    [
        refuse(),
        say(WORD, "max_tokens"),
        say(WORD, "pause_turn"),
        say('Sure! {"word": "yes"}'),
        say("[" * 5000),
        say({}),
        error(400, "prompt is too long"),
        (200, "event: message_start\ndata: {oops\n\n", {"content-type": "text/event-stream"}),
    ],
)
async def test_an_unusable_answer_is_not_kept_and_does_not_stop_the_next(model, connect, reply):
    model(reply, '```json\n{"word": "yes"}\n```')
    client = connect()
    with pytest.raises(UnusableError):
        await consult(client, inquiry())
    assert (await consult(client, inquiry())).word == "yes"


async def test_the_tool_loop_answers_every_call_and_keeps_thinking_blocks(model, connect):
    thought = {"type": "thinking", "thinking": "Let me look.", "signature": "signed"}
    calls = [use("echo", text="hi"), use("echo", text="bad"), use("echo"), use("shell", text="x")]
    blocks = [thought, {"type": "text", "text": " "}, *(call.content[0] for call in calls)]
    api = model(Reply(blocks, "tool_use"), WORD)
    assert (await consult(connect(), inquiry(tools=[echo_tool()], max_steps=3))).word == "yes"
    results = [(text_of(each["content"]), each.get("is_error", False)) for each in api.asked[1].results]
    assert results[:2] == [("HI", False), ("No good.", True)]
    assert [failed for _, failed in results[2:]] == [True, True]
    assert api.asked[1].messages[1]["content"][0] == thought


async def test_a_loop_ends_and_moves_its_cache_mark_along(model, connect):
    api = model(respond=lambda asked: use("echo", text="again"))
    with pytest.raises(UnusableError, match="6 steps"):
        await consult(connect(), inquiry(context="Shared.", tools=[echo_tool()], max_steps=6))
    last = api.asked[-1]
    assert last.body["tool_choice"] == {"type": "none"}
    assert "cache_control" in last.body["system"][0]
    assert "cache_control" in last.messages[0]["content"][0]
    assert ["cache_control" in each for each in last.results] == [False] * 4 + [True]


async def test_one_question_is_paid_for_once_even_by_concurrent_workers(model, connect):
    api = model(respond=WORD)
    await asyncio.gather(*(consult(connect(), inquiry()) for _ in range(5)))
    await consult(connect(), inquiry())
    assert len(api.asked) == 1
    await consult(connect(), inquiry(cache="refresh"))
    assert len(api.asked) == 2


async def test_the_key_is_in_no_prompt_or_message(model, connect):
    api = model(error(403, f"The key {KEY} is not welcome"))
    with pytest.raises(RookError) as raised:
        await consult(connect(), inquiry(f"It leaked {KEY} and \ud800."))
    assert KEY not in json.dumps(api.asked[0].body) + raised.value.message


def test_a_key_goes_only_to_its_own_address(session, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    settings.choose(session.home, ["judge"], "other", "https://gateway.invalid/v1/")
    settings.choose(session.home, ["user"], None, "http://localhost:8080")
    assert settings.endpoint(session.home, "explore").key == KEY
    assert settings.endpoint(session.home, "judge") == settings.Endpoint("other", "https://gateway.invalid", None, None)
    assert settings.endpoint(session.home, "user").key_source == "not needed"
    assert settings.endpoint(session.home, "user").key != KEY


def test_the_path_of_a_run_with_no_key_imports_nothing_heavy():
    modules = ", ".join(
        f"rook_tui.{name}" for name in ("runner.model.access", "explore.model.extend", "generate.model.write")
    )
    code = f"import sys, {modules}; print([m for m in sys.modules if m in ('anthropic', 'genai_prices', 'httpx2')])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
