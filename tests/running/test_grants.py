import shutil

import pytest

from rook_tui.domain.options import Options
from rook_tui.domain.questions import Answer, Question
from rook_tui.errors import RefusedError
from rook_tui.runner.request import RunRequest
from rook_tui.runner.run import run
from tests.support.workspaces import suite


def test_with_no_terminal_and_no_grant_a_run_is_refused(agent, rook):
    server = agent(suite(1))
    result = rook("run", "--json")
    assert (result.code, result.json["remedy"], result.json["discarded"]) == (1, "grant", "refused")
    assert "--yes" in result.json["reason"]
    assert (server.requests, server.store.runs.all()) == ([], [])


def test_yes_and_allow_store_nothing(agent, rook):
    agent(suite(1))
    assert [rook("run", *flags).code for flags in (["--yes"], ["--allow", "profile.local"], [])] == [0, 0, 1]


async def test_the_question_counts_the_write_tools_and_a_no_calls_nothing(agent, session):
    server = agent(suite(1), tools={"look": False, "send": True, "drop": True})
    session.asker.answers = [Answer.NO]
    with pytest.raises(RefusedError):
        await run(session, RunRequest())
    assert "2 write tools (send, drop)" in session.asker.asked[0].details[-1]
    assert server.requests == []


async def test_a_stored_grant_holds_for_that_target_in_that_workspace(agent, session, project):
    server = agent(suite(1))

    async def questions_asked():
        session.granted.clear()
        session.asker.answers, session.asker.asked = [Answer.ALWAYS], []
        await run(session, RunRequest())
        return len(session.asker.asked)

    assert [await questions_asked(), await questions_asked()] == [1, 0]
    profile = server.store.profiles.load()
    profile.invoke.url += "/other"
    server.store.profiles.save(profile)
    assert await questions_asked() == 1
    session.workspace = type(session.workspace)(shutil.copytree(project, project.parent / "clone"))
    assert await questions_asked() == 1


async def test_yes_never_lets_a_probe_call_a_tool_that_may_write(session):
    question = Question("tool", "Call it?", shape="notes.erase_all")
    session.options = Options(yes=True, allow=("notes.read_*",))
    assert not await session.permit(question)
    session.options = Options(allow=("notes.erase_*",))
    assert await session.permit(question)
