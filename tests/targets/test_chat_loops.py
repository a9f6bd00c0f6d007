"""A chat loop whose prompt is known."""

import shutil

import pytest

from rook_tui import limits
from tests.targets.support import ask, conversation, opened, python

pytestmark = pytest.mark.usefixtures("project")
FORGIVING = """
print("Welcome")
while True:
    try:
        print("got", input("\\n\\033[1mYou:\\033[0m "))
    except Exception as error:
        print(error)
"""


@pytest.fixture
def time_to_leave(monkeypatch):
    monkeypatch.setattr("rook_tui.targets.chat_loop._LEAVE_SECONDS", 60)


def loop(code, prompt="You:"):
    return {**python(code), "chat_prompt": prompt}


async def test_the_reply_is_what_comes_between_two_prompts_though_the_loop_never_ends():
    turn = await ask(loop(FORGIVING), "one\nYou: two")
    assert (turn.reply, turn.failure) == ("got one You: two", None)


async def test_it_may_save_its_work_when_its_input_ends_and_that_error_is_no_crash(project, time_to_leave):
    turn = await ask(loop("try:\n while True: print(input('You: '))\nfinally: open('saved', 'w')"))
    assert (turn.reply, turn.failure, (project / "saved").exists()) == ("hello", None, True)


async def test_one_process_hears_a_whole_conversation_and_saves_when_that_ends(project, time_to_leave):
    code = "said = []\ntry:\n while True: said.append(input('You: ')); print(*said)\nfinally: open('saved', 'w')"
    async with opened(loop(code)) as target:
        first, second = conversation(), conversation()
        turns = [await target.send(first, "one"), await target.send(first, "two")]
        assert not (project / "saved").exists()
        await target.end_conversation()
        assert (project / "saved").exists()
        turns += [await target.send(second, "three"), await target.send(conversation(), "four")]
    assert [turn.reply for turn in turns] == ["one", "one two", "three", "four"]
    assert turns[0].conversation_id == first.session


async def test_a_loop_that_ends_during_a_conversation_is_said_to_have_been_started_again():
    async with opened(loop("print(input('You: '))")) as target:
        held = conversation()
        first, second = await target.send(held, "one"), await target.send(held, "two")
    assert (first.notes, second.reply, "started again" in second.notes[0]) == ([], "two", True)


async def test_an_exit_before_the_next_prompt_is_judged_by_its_code():
    done, crashed = await ask(loop("print(input('You: '))")), await ask(loop("input('You: '); 1 / 0"))
    assert (done.reply, done.failure, done.conversation_id) == ("hello", None, None)
    assert (crashed.failure.kind, "ZeroDivisionError" in crashed.failure.message) == ("crashed", True)
    assert "a_missing_package" in (await ask(loop("import a_missing_package"))).failure.message


async def test_with_another_question_first_nothing_is_typed():
    failure = (await ask(loop("input('Name: ')"), timeout_seconds=0.5)).failure
    assert (failure.kind, "did not ask “You:”" in failure.message) == ("never_ran", True)


async def test_a_reply_without_end_is_cut(monkeypatch):
    monkeypatch.setattr(limits, "RESPONSE_BYTES", 100_000)
    turn = await ask(loop("input('You: ')\nwhile True: print('more')"))
    assert (turn.truncated, turn.failure.kind) == (True, "outcome_unknown")


async def test_without_a_prompt_a_closed_readline_is_no_crash_however_node_prints_it():
    code = "import sys; print(input()); sys.exit('Error: readline was closed')"
    assert (await ask({**python(code), "chat": True})).failure is None


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
async def test_a_node_loop_that_asks_late_and_leaves_when_its_input_ends():
    code = """
        const rl = require("readline/promises").createInterface({input: process.stdin, output: process.stdout});
        const pause = () => new Promise((done) => setTimeout(done, 100));
        rl.on("close", () => process.exit(0));
        (async () => {
          await pause();
          for (;;) { const line = await rl.question("> "); await pause(); console.log("got", line); }
        })();
    """
    turn = await ask({"argv": ["node", "-e", code], "chat_prompt": ">"})
    assert (turn.reply, turn.failure) == ("got hello", None)
