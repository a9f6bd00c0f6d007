"""The command bar, pastes, the mouse, and what other programs write."""

import asyncio
import re
import time
from pathlib import Path

import pytest

from rook_tui.commands.catalog import CATALOG
from rook_tui.commands.execute import execute
from rook_tui.domain.questions import Question
from rook_tui.errors import RookError
from rook_tui.guard import approvals
from rook_tui.store.home import Home
from rook_tui.store.workspace import Workspace
from rook_tui.tui.bar.bar import is_curl
from rook_tui.tui.bar.command_line import read_line
from rook_tui.tui.bar.completion import suggest
from rook_tui.tui.bar.recall import Recall
from rook_tui.tui.pages.answer import Answer
from rook_tui.tui.widgets.reader import wrap
from tests.support.workspaces import make_agent, scenario
from tests.tui.library import add_history
from tests.tui.user import opened

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("gen", "generate "),
        ("profile u", "profile use "),
        ("run --on", "run --only "),
        ("run --only SC-1,", "run --only SC-1,scenario-1"),
        ("run --fail-on r", "run --fail-on regression "),
        ("agent use ", "agent use agent-1 "),
        ("run -- some te", None),
        ("which ones failed", None),
    ],
)
def test_completion_follows_the_declarations(typed, first):
    found = suggest(typed, lambda kind, _: [(f"{kind}-1", "")])
    assert (found[0].line if found else None) == first


def test_history_outlives_the_app_but_secrets_do_not():
    recall = Recall(Home.find())
    for line in ("run", "env  set TOKEN hunter2", "status"):
        recall.add(line)
    again = Recall(Home.find())
    assert [again.step(count, "dra") for count in (-1, -1, -1, 1, 1)] == ["status", "run", "run", "status", "dra"]


async def test_each_key_has_an_action_and_a_line_in_the_manual(project):
    manual = (ROOT / "docs/reference/app.md").read_text()
    async with opened() as user:
        for binding, widget in user.main_screen.declared_keys().items():
            name = binding.action.partition("(")[0]
            assert hasattr(user.app if name.startswith("app.") else widget, f"action_{name.removeprefix('app.')}")
            assert f"`{binding.key_display.split()[0]}`" in manual


def test_only_the_theme_names_colours():
    colour = re.compile(r"#[0-9a-f]{6}\b|\b(red|green|yellow|blue|magenta|cyan|white|black)\b(?! space)")
    files = (path for path in (ROOT / "rook_tui/tui").rglob("*.py") if path.name != "theme.py")
    assert [path.name for path in files if colour.search(path.read_text())] == []


async def test_a_key_that_cannot_act_says_why(project):
    async with opened() as user:
        for key in [*"nNtcdaCuR5sSxeoyY *fF:.pUA=mv>Q", "enter", "escape", "left"]:
            user.main_screen.status.clear()
            user.hit(key)
            await user.until(lambda: user.main_screen.status.text)
            assert "bug" not in user.main_screen.status.text.plain, key


async def test_commands_complete_and_sentences_are_shown_first(store):
    add_history(store)
    async with opened() as user:
        await user.type("/scenarios ex")
        await user.press("tab", "tab", "tab", "enter")
        await user.until(lambda: store.scenarios.load().get("SC-002").excluded)
        await user.command("rerun the failures")
        await user.sees("/ run --only SC-003,SC-004,SC-005")
        assert not user.main_screen.runner.jobs
        await user.press("escape", "/", "up", "up")
        await user.sees("/ scenarios exclude SC-002")
        await user.press("escape")
        await user.command("gnerate")
        await user.sees("Did you mean `generate`?")
        await user.command("help run")
        await user.sees("--concurrency")


async def test_a_pasted_curl_becomes_a_profile(served, librarian):
    async with opened(yes=True) as user:
        await user.press("/")
        await user.paste(
            f"curl {librarian.url}/ask \\\r  -H 'Authorization: Bearer s3cr3t-t0ken-value' \\\r"
            """  --json '{"input": "hi"}' """
        )
        await user.sees("Add a profile", "--json")
        await user.press("enter")
        await user.sees("$.output")
        pasted = served.profiles.load()
        assert pasted.invoke.body == {"input": "{{goal}}"}
        assert "s3cr3t" not in served.profiles.path(pasted.id).read_text()


async def test_a_curl_pasted_in_an_empty_folder_makes_an_agent_with_that_profile(project, librarian):
    async with opened(yes=True) as user:
        await user.paste(f"""curl {librarian.url}/ask --json '{{"input": "hi"}}'""")
        await user.sees("Add a profile", "--json")
        await user.press("enter")
        await user.sees("$.output")
    assert Workspace(project).active_agent().profiles.load().invoke.url == f"{librarian.url}/ask"


async def test_edits_show_at_once(store, project):
    add_history(store)
    async with opened() as user:
        await user.until(lambda: store.scenarios.dir in user.main_screen.loader.follower.watching)
        store.scenarios.save(scenario("SC-007", title="Written elsewhere"))
        (store.scenarios.dir / "SC-008.yaml").write_text("goal: [unclosed\n")
        await user.sees("Written elsewhere", "! SC-008.yaml")
        await user.press("g", "j")
        await user.sees("SC-008.yaml:", "Press e to fix it")
        (project / "desk.py").write_text("PROMPT = ''\n")
        await user.press("n")
        await user.sees("Stale: the agent's source has changed")


async def test_a_blocked_call_appears_and_is_granted_only_on_purpose(project):
    folder = approvals.folder(Home.find())
    blocked = approvals.Approval(
        "destructive-action:1a2b3c4d",
        str(project),
        ".",
        "Bash",
        "rm -r [/build",
        "delete",
        "It deletes a tree.",
        time.time() + 600,
        "1a2b3c4d" * 8,
    )
    async with opened() as user:
        approvals.save(folder, blocked)
        await user.sees("1 blocked call")
        await user.press("A")
        await user.sees("rm -r [/build")
        await user.press("escape")
        assert approvals.pending(folder, project) == [blocked]
        await user.press("A")
        await user.sees("rm -r [/build")
        await user.press("y")
        await user.no_longer_sees("1 blocked call")
    assert approvals.spend(folder, blocked)


async def test_the_mouse_works(store):
    add_history(store)
    async with opened() as user:

        async def click(text):
            y, line = next((y, line) for y, line in enumerate(user.screen.split("\n")) if text in line)
            await user.pilot.click(offset=(line.index(text) + 1, y))

        await click("Urgency")
        await user.sees("SC-004 ✗ Fail")
        await click("n next")
        await user.sees("SC-005 ✗ Fail")
        await click("History ")
        await user.sees("#1 first")


async def test_a_question_waits_until_a_note_is_typed(store):
    add_history(store)
    async with opened() as user:
        await user.press("n", "c")
        asking = asyncio.create_task(user.main_screen.runner.session().permit(Question("target", "May I?", key="k")))
        await user.type("yay")
        await user.sees("Note: yay")
        await user.press("enter")
        await user.sees("May I?")
        await user.press("n")
        assert await asking is False


async def test_an_error_ends_with_its_next_step_as_a_key(store):
    async with opened() as user:
        await user.command("report")
        await user.sees("Press r to start one.")
        await user.command("budget set nothing")
        await user.settle()
        assert "rook " not in user.screen


async def test_a_file_with_a_space_in_the_home_folder_is_completed_and_imported(project, tmp_path, monkeypatch):
    make_agent(project)
    (tmp_path / "Dana's files").mkdir()
    (tmp_path / "Dana's files/my cases.csv").write_text("goal,contains\nWhere is Emma?,shelf\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    async with opened((80, 24)) as user:
        await user.sees("Or bring your own: /scenarios import")
        await user.type("/scenarios import ~/Dan")
        await user.press("tab", "tab", "enter")
        await user.until(lambda: user.rows == ["SC-001"])


async def test_a_page_of_the_manual_is_laid_out_to_the_width_of_the_screen(session):
    outcome = await execute(CATALOG.parse(["docs", "concepts"]), session)
    lines = [line.text.strip() for line in wrap(lambda: Answer(outcome.view), 60)]
    assert "Concepts" in "".join(lines[: lines.index("")])  # Older versions of Rich draw a box around the title.
    last_word = re.findall(r"\w+", outcome.data["text"].split("\n\n")[1])[-1]
    assert last_word in " ".join(lines[: lines.index("", lines.index("") + 1)])


@pytest.mark.parametrize("text", ["$ curl x.invalid", "KEY=1 /usr/bin/curl x.invalid", "export KEY=1\ncurl x.invalid"])
def test_whatever_the_importer_reads_as_a_curl_can_be_pasted(text):
    assert is_curl(text)
    assert not is_curl("docs curl")


async def test_what_a_command_said_on_the_way_outlasts_its_long_answer(store):
    add_history(store)
    async with opened((80, 24)) as user:
        await user.command("report --csv results.csv")
        await user.sees("esc close")
        await user.press("escape")
        await user.no_longer_sees("esc close")
        assert "Wrote results.csv." in user.screen


def test_a_files_name_with_a_bare_space_is_a_faulty_command_and_no_sentence():
    with pytest.raises(RookError, match=r"cases\.csv"):
        read_line("scenarios import my cases.csv")
