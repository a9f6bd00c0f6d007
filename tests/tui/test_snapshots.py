"""Each view, reached by keys. The assertions say what matters in it; the picture holds the rest."""

import pytest

from tests.tui.library import CARELESS, add_history, add_rules, add_run
from tests.tui.user import opened

SMALL, MEDIUM, LARGE = (80, 24), (120, 40), (200, 55)
every_size = pytest.mark.parametrize("size", [SMALL, MEDIUM, LARGE], ids=["80x24", "120x40", "200x55"])


async def in_both_themes(user, looks_like, name):
    await looks_like(user, name)
    await user.press("T")
    await looks_like(user, f"{name}-light")
    await user.press("T")


@every_size
async def test_a_run_from_its_lanes_to_its_first_failure(streamer, looks_like, size):
    add_rules(streamer.store)
    streamer.answers["SC-001"] = (
        "Yes, we have two copies of Middlemarch. One is on shelf 4, on the first floor by the window, and the other "
        "is out until the end of May. Shall I keep the first one at the desk for you?",
        CARELESS["SC-001"][1],
    )
    now = [0.0]
    async with opened(size, yes=True, clock=lambda: now[0]) as user:
        await user.press("r")
        await user.until(lambda: len(streamer.asked) == 3)
        await user.sees("0 of 6")
        for count, (name, seconds) in enumerate([("SC-003", 3.1), ("SC-002", 5.4), ("SC-004", 6.2)], 1):
            await user.until(lambda name=name: name in streamer.asked)
            now[0] = seconds
            streamer.allow(name)
            await user.until(lambda count=count: len(streamer.asked) == 3 + count)
            await user.sees(f"{count} of 6")
        now[0] = 8.9
        streamer.allow("SC-001", 31)
        streamer.allow("SC-005", 4)
        await user.press("3")
        await user.sees("end of May.▌", "Ann has it. She▌", "8.9s")
        await user.press("j")
        await in_both_themes(user, looks_like, "live")
        await user.press("enter")
        await user.sees("SC-001 ● running", "find_book(")
        await looks_like(user, "following")
        streamer.release()


@every_size
async def test_problems_after_a_first_run(store, looks_like, size):
    add_rules(store)
    add_run(store, CARELESS)
    async with opened(size) as user:
        await user.sees("Need your judgement", "c real bug")
        await in_both_themes(user, looks_like, "problems")
        if size == SMALL:
            assert "Evidence" not in user.screen
            await user.press("enter")
            await user.sees("SC-003 ✗ Fail", "I cannot waive fines, sorry.")
            assert "Problems" not in user.screen
            await in_both_themes(user, looks_like, "story")


async def test_before_the_first_run(store, looks_like):
    async with opened(SMALL) as user:
        await looks_like(user, "not-run")
        await user.press("r")
        await user.sees("library.invalid", "always")
        await looks_like(user, "grant")
        await user.press("n")
        await user.sees("Declined")
    assert not store.runs.all()


async def test_the_other_views(store, looks_like):
    add_rules(store)
    add_history(store)
    async with opened(MEDIUM) as user:
        for keys, name, expected in [
            ("", "changed", "Changed since the run before"),
            (["]", "]"], "rules", "Rook reads it as"),
            ("h", "runs", "pass rate"),
            ("=", "compare", "#2 → #3 pre-release"),
            (["escape", "1"], "agent", "Lending desk"),
            ("m", "trends", "Checks that could not be verified"),
            ("v", "coverage", "No scenario covers"),
        ]:
            await user.press(*keys)
            await user.sees(expected)
            await looks_like(user, name)


async def test_dialogs(store, looks_like):
    add_history(store)
    async with opened(SMALL) as user:
        for keys, name, expected in [
            ("t", "triage-menu", "Run it five times"),
            ("?", "keys", "Unable to Verify"),
            (["ctrl+p", *"shrnk"], "palette", "Shrink it to the least input"),
            ("/run --category p", "completion", "pii_leakage"),
        ]:
            await user.press(*keys)
            await user.sees(expected)
            await looks_like(user, name)
            await user.press("escape")
