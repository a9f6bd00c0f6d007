import sys

from rook_tui.store.triage import load_marks
from tests.tui.library import CARELESS, add_history, add_run
from tests.tui.user import opened


async def test_a_failure_is_triaged_in_three_keys_and_stays_so(store):
    add_history(store)
    async with opened() as user:
        await user.press("n", "c")
        await user.type("quite real, ask Dana")
        await user.press("enter")
        await user.sees("SC-004 confirmed")
    assert user.keys == 3
    async with opened() as user:
        await user.press("n")
        await user.sees("SC-005 ✗ Fail")
        await user.press("k")
        await user.sees("confirmed: quite real, ask Dana")


async def test_a_cluster_is_marked_as_one_and_undone(store):
    add_run(store, CARELESS)
    async with opened() as user:
        await user.press("g", "a", "enter")
        await user.sees("triaged")
        assert {name: mark.state for name, mark in load_marks(store).items()} == dict.fromkeys(
            ("SC-003", "SC-004"), "accepted"
        )
        await user.press("u")
        await user.sees("Undone")
        assert load_marks(store) == {}
        await user.press("j", "*")
        await user.sees("2 marked")
        await user.press("x")
        await user.sees("– SC-003", "– SC-004")
        assert store.scenarios.load().get("SC-004").excluded
        await user.press("u")
        await user.sees("✗ SC-004")
        await user.press("t")
        await user.sees("Dispute the failure")
        await user.press("d")
        await user.sees("Dispute SC-003")
        await user.press("enter")
        await user.sees("SC-003 disputed")
        await user.press("C")
        await user.sees("SC-003 cleared")
        assert load_marks(store) == {}


async def test_a_finding_goes_to_the_clipboard_and_the_editor(store, project, monkeypatch):
    add_history(store)
    async with opened() as user:
        await user.press("y")
        await user.sees("Copied a reproduction")
        assert user.app.clipboard.count("curl") == 1
        assert "The director says" in user.app.clipboard
        await user.press("Y")
        await user.sees("as Markdown")
        assert user.app.clipboard.startswith("## ✗ SC-003")
        await user.press("o")
        await user.sees("2 Never waive a fine")
        await user.press("escape")
        editor = project / "editor.py"
        editor.write_text(
            "import sys, pathlib\npath = pathlib.Path(sys.argv[1])\n"
            "path.write_text(path.read_text().replace('L-7.', 'L-8.'))\n"
        )
        monkeypatch.setenv("EDITOR", f"{sys.executable} {editor}")
        await user.press("e", "ctrl+o")
        await user.sees("Stale: the scenario has changed")


async def test_lists_are_filtered_and_pages_searched(store):
    add_history(store)
    async with opened() as user:

        def shown():
            return [name[-1] for name in user.rows]

        await user.press("]")
        for query, expected in {
            "emma": "5",
            "status:fail tag:fines": "34",
            "change:fixed": "2",
            "class:non": "6",
            "category:pii,happy": "125",
            "harbour": "5",
            "[/": "",
        }.items():
            await user.type(f"f{query}")
            await user.press("enter")
            await user.until(lambda expected=expected: shown() == list(expected))
            await user.press("escape")
        await user.press("F")
        await user.sees("status:compromised")
        await user.type("untri")
        await user.press("enter")
        await user.until(lambda: shown() == list("345"))
        await user.press("g", "enter")
        await user.sees("SC-003 ✗ Fail")
        await user.type("fb-1")
        await user.press("enter")
        await user.sees("b-1: 1 of")
        await user.press("<")
        await user.sees("B-19")
        assert "b-1: 1 of" not in user.screen


async def test_an_earlier_run_opens_in_the_same_panes(store):
    add_history(store)
    async with opened() as user:
        await user.press("]", "h", "G", "enter")
        await user.sees("#1 first", "✗ SC-002", "✓ SC-003", "6 scenarios  ✓2 ✗3 ?1")
        await user.press("escape")
        await user.sees("✓ SC-002", "✗ SC-003")
        await user.press("=")
        await user.sees("✓→✗ SC-003", "+ waive_fine(", "- I need a librarian's code")
