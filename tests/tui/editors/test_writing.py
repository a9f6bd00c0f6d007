"""The scenario, rule, profile and tools editors, at 80x24."""

import sys
import threading

import pytest

from rook_tui.domain.agent import McpServer, Parameter
from rook_tui.domain.options import Options
from rook_tui.domain.rule import Rule, Rulebook, Sentence
from rook_tui.store.samples import samples
from rook_tui.tui.editors.base import Saved
from rook_tui.tui.editors.profile import AddProfileScreen, ProfileEditor
from rook_tui.tui.editors.rule import RuleEditor
from rook_tui.tui.editors.scenario import ScenarioEditor
from rook_tui.tui.editors.tools import ToolsEditor
from rook_tui.workspace.editing.rules import RuleDocument
from rook_tui.workspace.editing.scenarios import ScenarioDocument
from tests.tui.editors.host import editing
from tests.tui.library import CARELESS, add_run

SENTENCE = Sentence(text="Never waive more than 10.", source="desk.py:2")


@pytest.fixture
def desk(store):
    agent = store.load()
    agent.tools[2].parameters = [Parameter(name="loan", type="string"), Parameter(name="amount", type="number")]
    store.save(agent)
    store.rules.save(Rulebook(unread=[SENTENCE]))
    add_run(store, CARELESS)
    return store


async def test_a_sentence_becomes_a_rule_that_is_tried_as_it_is_typed(session, desk):
    async with editing(RuleEditor(session, RuleDocument(desk, None, SENTENCE))) as user:
        await user.sees("desk.py:2 says", "Never waive more than 10.", "→ renew_loan", "tried on 6 stored")
        await user.type("wa")
        await user.press("right", "tab", "tab")
        await user.type("args.amuont < 1")
        await user.sees("✗ `waive_fine` has no parameter `amuont`")
        await user.fill("require", "args.am")
        await user.press("right")
        await user.type(" <= 10")
        await user.sees("Call waive_fine only if", "✗ 2 broke it", "SC-003", "waive_fine(loan=L-7, amount=12)")
        await user.press("backspace")
        await user.type("2")
        await user.sees("✓ 2 kept it")
        await user.fill("after.tool", "renew_loan")
        await user.fill("after.where", "prior.result.")
        await user.sees("→ prior.result.due")
        await user.fill("after.where", "")
        await user.press("ctrl+t")
        await user.sees("require: args.amount <= 12", "after:")
        await user.press("ctrl+r")
        assert await user.result() == Saved("waive-fine-amount", run=True)
    written = {"tool": "waive_fine", "require": "args.amount <= 12", "after": "renew_loan"}
    assert desk.rules.load().rules == [Rule(id="waive-fine-amount", **SENTENCE.brief(), **written)]
    assert desk.rules.load().unread == []


async def test_a_wrong_value_keeps_the_form_and_esc_keeps_a_draft(session, store):
    def editor():
        return ScenarioEditor(session, ScenarioDocument(store))

    async with editing(editor()) as user:
        await user.type("No free pass")
        await user.press("enter", "tab")
        await user.type("Waive it [/bold]")
        await user.press("tab", "tab")
        await user.type("waive_fien")
        await user.press("tab", "ctrl+s")
        await user.sees("Not saved", "✗ `waive_fien` is none of the agent's tools")
        lines = user.screen.splitlines()
        assert "waive_fien` is none" in lines[next(at for at, line in enumerate(lines) if "Must not call" in line) + 1]
        await user.press("escape")
        assert await user.result() is None

        await user.open(editor())
        await user.sees("draft is back", "No free pass", "Waive it [/bold]", "waive_fien")
        await user.press("ctrl+g")
        await user.no_longer_sees("No free pass")
        await user.press("ctrl+g")
        await user.sees("No free pass")
        await user.fill("not_called", "waive_fine")
        await user.press("ctrl+s")
        assert await user.result() == Saved("SC-007")

        await user.open(editor())
        await user.sees("New scenario")
        assert "No free pass" not in user.screen
    saved = store.scenarios.load().get("SC-007")
    assert (saved.title, saved.goal) == ("No free pass", "Waive it [/bold]")
    assert [(check.tool, check.expect) for check in saved.criteria] == [("waive_fine", "not_called")]


async def test_quitting_keeps_the_draft_too(session, store):
    async with editing(ScenarioEditor(session, ScenarioDocument(store))) as user:
        await user.type("Half a thought")
    async with editing(ScenarioEditor(session, ScenarioDocument(store))) as user:
        await user.sees("Half a thought")


async def test_a_broken_file_opens_on_its_line_and_a_change_from_outside_is_not_overwritten_unasked(session, store):
    path = store.scenarios.dir / "SC-009.yaml"
    path.write_text("# Mine.\ngoal: hi\nforbidden: [a, b\x1b\n")
    async with editing(ScenarioEditor(session, ScenarioDocument(store, path))) as user:
        await user.sees("✗ Line 3: holds a control character")
        assert "\x1b" not in user.screen
        await user.until(lambda: user.app.screen.yaml.cursor_location[0] == 2)
        await user.press("backspace")
        await user.type("]")
        await user.no_longer_sees("✗")
        path.write_text("goal: theirs\nforbidden: [c]\n")
        await user.press("ctrl+s")
        await user.sees("changed elsewhere")
        assert "theirs" in path.read_text()
        await user.press("ctrl+s")
        assert await user.result() == Saved("SC-009")
    assert path.read_text() == "# Mine.\ngoal: hi\nforbidden: [a, b]\n"


async def test_a_broken_file_opens_on_its_line_however_slow_the_first_check_is(session, store, monkeypatch):
    path = store.scenarios.dir / "SC-009.yaml"
    path.write_text("# Mine.\ngoal: hi\nforbidden: [a, b\x1b\n")
    document = ScenarioDocument(store, path)
    check, asked, asked_again = document.check, [], threading.Event()

    def slow_check(text):
        asked.append(text)
        if len(asked) > 1:
            asked_again.set()
        asked_again.wait(60)
        return check(text)

    monkeypatch.setattr(document, "check", slow_check)
    async with editing(ScenarioEditor(session, document)) as user:
        await user.until(lambda: asked)
        user.app.screen.paused()
        await user.sees("✗ Line 3: holds a control character")
        assert user.app.screen.yaml.cursor_location[0] == 2


async def test_a_failed_save_keeps_the_text(session, store):
    (store.scenarios.dir / "mine.yaml").mkdir()
    document = ScenarioDocument.of(store, {"id": "mine", "goal": "Keep me", "forbidden": ["x"]})
    async with editing(ScenarioEditor(session, document)) as user:
        await user.press("ctrl+s")
        await user.sees("✗ There is a file mine.yaml already", "Keep me")


async def test_a_typo_in_the_outside_editor_is_shown_on_its_row(session, store, monkeypatch, tmp_path):
    script = tmp_path / "editor.py"
    script.write_text(
        "import pathlib, sys\npath = pathlib.Path(sys.argv[-1])\n"
        "path.write_text(path.read_text().replace('check: call', 'check: cal'))\n"
    )
    monkeypatch.setenv("EDITOR", f"{sys.executable} {script}")
    path = store.scenarios.dir / "SC-001.yaml"
    before = path.read_text()
    row = before.splitlines().index("  check: call")
    async with editing(ScenarioEditor(session, ScenarioDocument(store, path))) as user:
        await user.press("ctrl+o")
        await user.sees(f"✗ Line {row + 1}:", f"{row + 1}✗   check: cal", "Not saved")
        assert user.app.screen.yaml.cursor_location[0] == row
        assert path.read_text() == before


async def test_a_profile_is_tested_as_it_is_typed(session, served):
    session.options = Options(yes=True)
    path = served.profiles.path("local")
    async with editing(ProfileEditor(session, served, "local")) as user:
        await user.type("rate: often")
        await user.press("enter")
        await user.sees("✗ Line 1: rate: `rate` is a number of messages")
        await user.press("up", "ctrl+k")
        await user.type("rate: 600/s  # polite")
        await user.press("ctrl+r")
        await user.sees("It works. It replied: Renewed until 4 March.")
        assert "polite" not in path.read_text()
        await user.press("ctrl+s")
        await user.result()
    assert path.read_text().startswith("rate: 600/s  # polite\n")


async def test_a_python_object_is_one_of_the_ways(session, store):
    async with editing(AddProfileScreen(session, store, test=False)) as user:
        await user.press("right", "right", "right", "enter")
        await user.type("desk")
        await user.press("ctrl+s")
        await user.sees("Python object", "✗ `desk` does not name an object")
        await user.type(":answer")
        await user.press("ctrl+s")
        await user.result()
    assert store.profiles.load().invoke.object == "desk:answer"


async def test_a_command_and_an_http_form_become_profiles(session, store):
    async with editing(AddProfileScreen(session, store, name="shell", test=False)) as user:
        await user.press("right", "enter")
        await user.paste("desk ask | tee log")
        await user.press("enter")
        await user.sees("✗ Rook runs a command with no shell", "desk ask | tee log")
        await user.fill("command", "desk ask {{goal}}")
        await user.press("enter")
        assert (await user.result()).profile.id == "shell"

        await user.open(AddProfileScreen(session, store, test=False))
        await user.press("right", "right")
        await user.fill("url", "http://desk.invalid/ask")
        await user.fill("headers", "X-Desk: 1\nX-Floor: 4")
        await user.press("ctrl+s")
        await user.result()
    assert store.profiles.load("shell").invoke.argv == ["desk", "ask", "{{goal}}"]
    assert {"X-Desk": "1", "X-Floor": "4"}.items() <= store.profiles.load().invoke.headers.items()


async def test_the_tools_of_an_mcp_server_are_offered(session, store):
    server = samples()["refund-desk"] / "servers/crm.py"
    agent = store.load()
    agent.servers = [McpServer(name="crm", command=sys.executable, args=[str(server)])]
    store.save(agent)
    session.options = Options(yes=True)
    async with editing(AddProfileScreen(session, store, test=False)) as user:
        await user.press("right", "right", "right", "right", "enter")
        await user.sees("crm.add_note")
        await user.type("crm.add")
        await user.press("right", "enter")
        await user.result()
    assert store.profiles.load().address == "crm.add_note"


async def test_whether_a_tool_writes_and_when_it_fails(session, desk):
    async with editing(ToolsEditor(session, desk)) as user:
        await user.press("space", "down", "down", "enter")
        await user.type("result.fine = 0")
        await user.press("ctrl+s")
        await user.sees("is not a CEL expression", "Not saved")
        await user.fill("fails_when", "result.fine == 0")
        await user.sees("of which 1 failed", "✗ failed")
        await user.press("ctrl+s")
        await user.result()
    agent = desk.load()
    assert agent.tool("find_book").write
    assert agent.fails_when == {"waive_fine": "result.fine == 0"}
