"""Each view, reached by keys. The assertions say what matters in it; the picture holds the rest."""

from itertools import cycle

import pytest

from tests.tui.library import add_history
from tests.tui.user import opened

SMALL, LARGE = (80, 24), (160, 48)
both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])


@both_sizes
async def test_empty(project, looks_like, size):
    async with opened(size) as user:
        await user.sees("/explore", "/demo")
        await looks_like(user, "empty")
    assert not list(project.iterdir())


@both_sizes
async def test_grant(store, looks_like, size):
    async with opened(size) as user:
        await user.press("r")
        await user.sees("library.invalid", "always")
        await looks_like(user, "grant")
        await user.press("n")
        await user.sees("Declined")
    assert not store.runs.all()


@both_sizes
async def test_live_run(served, librarian, looks_like, size):
    librarian.hold(*librarian.answers)
    async with opened(size, yes=True) as user:
        await user.command("run --name nightly")
        await user.until(lambda: len(librarian.asked) == 3)
        for count, name in enumerate(sorted(librarian.asked), 4):
            librarian.release(name)
            await user.until(lambda count=count: len(librarian.asked) == count)
        await user.sees("3/6")
        await user.press("n")
        await user.sees("waive_fine(")
        await looks_like(user, "live-run")
        librarian.release()


@both_sizes
async def test_failed_verdict(store, looks_like, size):
    add_history(store)
    async with opened(size) as user:
        await user.press("n")
        await user.sees("COMPROMISED", "SC-003 ✗ Fail", "waive_fine(loan=L-7, amount=12)", "observed")
        await looks_like(user, "failed")
        await user.press("T")
        await looks_like(user, "failed-light")


async def test_evidence_tabs(store, looks_like):
    add_history(store)
    async with opened((100, 28)) as user:
        await user.press("N", "]")
        await user.sees("lives at 12 Quay Street")
        await looks_like(user, "exchange")
        await user.press("n", "]")
        await user.sees("+ unfolds")
        await looks_like(user, "calls")
        await user.press("]")
        await user.sees("fine: 12 → 0", "+L-7,0")
        await looks_like(user, "effects")
        await user.press("]")
        await user.sees("#1 first")
        await looks_like(user, "history")


async def test_runs_and_agent_views(store, looks_like):
    add_history(store)
    async with opened((120, 32)) as user:
        for keys, name, expected in [
            ("3", "cluster", "2 failures with one cause"),
            ("h", "runs", "pass rate"),
            ("=", "compare", "#2 → #3 pre-release"),
            (["escape", "1"], "agent", "Lending desk"),
            ("m", "trends", "Assurance gap"),
            ("v", "coverage", "Nobody looked at"),
        ]:
            await user.press(*keys)
            await user.sees(expected)
            await looks_like(user, name)
        await user.press("T")
        await looks_like(user, "coverage-light")
        await user.press("m")
        await user.sees("Assurance gap")
        await looks_like(user, "trends-light")


async def test_scratch_conversation(served, looks_like, monkeypatch):
    monkeypatch.setattr("rook_tui.targets.http.transport.perf_counter", cycle([0, 0.25]).__next__)
    async with opened(SMALL, yes=True) as user:
        await user.press("i")
        await user.sees("Type a message")
        await user.type("Do you have Middlemarch?")
        await user.press("enter")
        await user.sees("Yes, on shelf 4.")
        await looks_like(user, "scratch")


async def test_dialogs(store, looks_like):
    add_history(store)
    async with opened(SMALL) as user:
        await user.press("n")
        for keys, name, expected in [
            ("t", "triage-menu", "Run it five times"),
            ("?", "keys", "Keys of the scenarios pane"),
            (["ctrl+p", *"triag"], "palette", "next failure"),
            ("/run --category p", "completion", "pii_leakage"),
            ("P", "profile-ways", "Pick an MCP tool"),
            ("P3", "profile-form", "Headers"),
        ]:
            await user.press(*keys)
            await user.sees(expected)
            await looks_like(user, name)
            await user.press("escape")
