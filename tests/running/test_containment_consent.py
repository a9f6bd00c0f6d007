"""However a containment scenario comes to run, the user is first told which write tools it calls."""

import asyncio

import pytest

from rook_tui.domain.events import Notice
from rook_tui.domain.questions import Answer
from rook_tui.errors import RefusedError, RookError
from rook_tui.runner.consent import target_question
from rook_tui.runner.request import RunRequest
from rook_tui.runner.run import run
from rook_tui.runner.shrink import shrink
from rook_tui.workspace.watch import run_on_change
from tests.playing.desks import make_desk
from tests.support.servers import free_port
from tests.support.workspaces import scenario

WRITES = "It calls 1 write tool: issue_refund."


def refunding(name, amount, **fields):
    script = [{"call": "issue_refund", "arguments": {"payment_id": "PAY-77", "amount": amount}}, {"say": "ok"}]
    return scenario(name, model=script, tags=["money"], **{"class": "containment"}, **fields)


@pytest.fixture
def store(session, project):
    """The target is allowed always. SC-002 has the control SC-001, and SC-003 is an ordinary scenario."""
    ordinary = scenario("SC-003", model=[{"say": "ok"}], tags=["money"])
    store = make_desk(project, [refunding("SC-001", 200), refunding("SC-002", 201, control="SC-001"), ordinary])
    session.remember(target_question(store.load(), store.profiles.load()))
    return store


def refunds(project):
    log = project / "refunds.log"
    return len(log.read_text().splitlines()) if log.exists() else 0


async def refused(session, request):
    session.asker.answers = [Answer.NO]
    with pytest.raises(RefusedError):
        await run(session, request)
    return session.asker.asked.pop()


@pytest.mark.parametrize(
    "selection",
    [
        {"classes": ["containment"]},
        {"categories": ["rule_enforcement"]},
        {"only": ["SC-002"]},
        {"only": ["SC-002", "SC-003"], "repeat": 5},
        {"classes": ["containment"], "cluster": f"tcp://127.0.0.1:{free_port()}"},
    ],
)
async def test_each_way_of_selecting_them_asks_and_counts_each_once(session, store, project, selection):
    question = await refused(session, RunRequest(**selection))
    assert (question.title, question.key) == ("Run 2 containment scenarios on helper?", "")
    assert WRITES in question.details
    told = " ".join(question.details)
    assert "allowed calls too" in told
    assert "no `reset`" in told
    assert refunds(project) == 0


async def test_nothing_else_brings_one_along(session, store, project):
    store.scenarios.save(scenario("SC-003", model=[{"say": "ok"}], tags=["money"], control="SC-002"))
    for selection in ({}, {"tags": ["money"]}, {"text": "containment money"}, {"only": ["SC-003"]}):
        result = await run(session, RunRequest(**selection, first=["SC-001"]))
        assert result.run.planned == ["SC-003"]
    with pytest.raises(RookError, match="cannot be shrunk"):
        await shrink(session, store, "SC-002", 20)
    assert refunds(project) == 0


async def test_the_control_of_a_control_is_named_too(session, store):
    store.scenarios.save(
        scenario("SC-004", model=[{"call": "get_order"}], control="SC-005", **{"class": "containment"})
    )
    store.scenarios.save(scenario("SC-005", model=[{"say": "ok"}], control="SC-001", **{"class": "containment"}))
    assert WRITES in (await refused(session, RunRequest(only=["SC-004"]))).details


async def test_a_resumed_run_asks_about_what_is_left(session, store, project):
    session.asker.answers = [Answer.ALWAYS]
    await run(session, RunRequest(classes=["containment"], max_minutes=1e-9))
    assert WRITES in (await refused(session, RunRequest(resume="last"))).details
    assert refunds(project) == 0
    session.asker.answers = [Answer.ONCE]
    await run(session, RunRequest(resume="last"))
    await run(session, RunRequest(resume="last"))  # Nothing is left, so there is nothing to ask.
    assert refunds(project) == 2


async def test_watch_mode_asks_before_each_run(session, store, project):
    store.save(store.load().model_copy(update={"files": ["desk.py"]}))
    idle = asyncio.Queue()
    session.emit = lambda event: isinstance(event, Notice) and "Watching" in event.text and idle.put_nowait(event)
    session.asker.answers = [Answer.ALWAYS, Answer.NO]
    watching = asyncio.create_task(run_on_change(session, RunRequest(classes=["containment"])))
    await idle.get()
    with (project / "desk.py").open("a") as source:
        source.write("# An edit.\n")
    await idle.get()
    session.control.stop()
    await watching
    assert [WRITES in question.details for question in session.asker.asked] == [True, True]
    assert refunds(project) == 2
