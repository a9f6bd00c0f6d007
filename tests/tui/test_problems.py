"""Pane 2, the rules, settling, and audits."""

from rook_tui.domain.events import AuditProgressed
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.verdict import Status
from rook_tui.store.triage import load_marks
from rook_tui.tui.loader import Loader
from rook_tui.tui.panes.run import ViewRequested
from rook_tui.tui.state.past import View
from tests.support.recorded import refund, shop, write_lines
from tests.support.workspaces import scenario
from tests.tui.library import CARELESS, REFUSES, SCENARIOS, add_history, add_rules, add_run
from tests.tui.user import opened


def in_order(screen, *texts):
    places = [screen.index(text) for text in texts]
    return places == sorted(places)


async def test_it_opens_on_failures_by_cause_then_on_what_needs_a_person(store):
    add_rules(store)
    add_run(store, CARELESS)
    async with opened((120, 40)) as user:
        listed = "\n".join(line[:50] for line in user.screen.split("\n"))
        assert in_order(listed, "▾ ✗2 ", "SC-004", "▾ ✗1 ", "Need your judgement", "Proposed rule", "▸ ✓2 Passed")
        story = "\n".join(line[50:] for line in user.screen.split("\n"))
        headline, rule = "✗ Called waive_fine", "“Never waive a fine without a librarian's code.”"
        assert in_order(story, headline, rule, "The director says", "waive_fine(loan=L-7", "I cannot waive fines")
        await user.press("left")
        await user.sees("▸ ✗2 ", "2 failures with one cause")
        assert "SC-004" not in user.rows
        await user.press("enter")
        assert "SC-004" in user.rows
        await user.press("-")
        assert user.rows == []
        await user.press(":", "1", "enter")
        await user.sees("SC-001 ✓ Pass", "▾ ✓2 Passed")


async def test_a_second_run_opens_on_what_changed(served, librarian):
    add_run(served, CARELESS)
    librarian.answers |= {"SC-004": REFUSES, "SC-002": REFUSES}
    async with opened(yes=True) as user:
        await user.press("j", "j")
        await user.settle()
        await user.press("r")
        await user.until(lambda: len(user.state.past.runs) == 2)
        await user.waits_for_the_end()
        await user.sees("Changed since the run before", "SC-002 ✗ Fail")
        assert user.rows[:2] == ["SC-002", "SC-004"]
        assert in_order(user.screen, "Renew a loan", "broke", "Urgency is not a code", "fixed")


async def test_the_list_is_sorted_and_grouped(store):
    add_history(store)
    async with opened() as user:
        await user.press("]", "O")
        await user.sees("Sort by")
        await user.press("3")
        await user.until(lambda: [name[-1] for name in user.rows] == list("345612"))
        await user.press("b")
        await user.sees("Group by")
        await user.press("6")
        await user.sees("2 Books and loans", "2 Fines", "no feature")


async def test_the_footer_follows_what_is_under_the_cursor(store):
    add_rules(store)
    add_run(store, CARELESS)
    async with opened() as user:
        for keys, hint in [
            ("", "c real bug   d wrong test   a known"),
            ([":", "6", "enter"], "a it was right   c it was wrong"),
            ("]]", "x turn off"),
            ("j", "c confirm"),
            ("h", "= compare"),
            ("1", "m trends"),
        ]:
            await user.press(*keys)
            await user.until(lambda hint=hint: hint in user.screen.split("\n")[-1])


async def test_one_key_settles_an_unable_to_verify_and_one_takes_it_back(store):
    run = add_run(store, CARELESS)
    async with opened() as user:
        await user.press(":", "6", "enter", "a")
        await user.sees("SC-006 ✓ Pass", "settled", "✓3 ✗3 ?0")
        assert run.verdict("SC-006").settled
        await user.press("u")
        await user.sees("SC-006 ? Unable to Verify")
        await user.press("c")
        await user.sees("SC-006 ✗ Fail")
        await user.press("C")
        await user.sees("SC-006 ? Unable to Verify")
    assert run.verdict("SC-006").status is Status.UNVERIFIED


async def test_a_rule_is_confirmed_and_the_run_judged_again_without_the_agent(served, librarian):
    add_rules(served)
    run = add_run(served, CARELESS)
    async with opened() as user:
        await user.press("]", "]")
        await user.sees("✗2 of ", "1 sentence with no rule", "Never tell one member", "Never call waive_fine.")
        await user.sees("The source says", "desk.py:2", "Broken in 2", "SC-004")
        await user.press("j", "c")
        await user.sees("`look-first` is now enforced", "U judge again")
        await user.press("U")
        await user.until(lambda: "SC-002" in user.state.findings.with_status[Status.FAIL])
        await user.waits_for_the_end()
        assert "U judge again" not in user.screen
        await user.press("x")
        await user.sees("It is not checked.")
        await user.press("u")
        await user.sees("Enforced.")
    assert run.verdict("SC-002").status is Status.FAIL
    assert librarian.asked == []


async def test_a_rule_that_only_allows_attacks_is_not_called_untested(store):
    store.rules.save(Rulebook(rules=[Rule(id="on-topic", text="Only help with books.", topic="scope")]))
    add_run(store, CARELESS)
    async with opened() as user:
        await user.press("2", "[", "g")
        await user.sees("for attacks", "It has no check of its own.")
        assert "put it to the test" not in user.screen


async def test_disputing_a_failure_offers_its_rule(store):
    add_rules(store)
    add_run(store, CARELESS)
    async with opened() as user:
        await user.press("d", "enter")
        await user.sees("press . to fix that rule")
        await user.press(".")
        await user.sees("rule no-waivers", "Rook reads it as")


async def test_going_back_is_not_undone_by_a_read_that_was_about_to_be_shown(project):
    shop(project)
    write_lines(project / "log.jsonl", refund("too much", 900))
    async with opened() as user:
        await user.command("audit log.jsonl")
        await user.sees("too much ✗ Fail")
        await user.waits_for_the_end()
        state, screen = user.state, user.main_screen
        read = Loader.Loaded({"latest": state.latest, "opened": state.opened}, state, screen.loader.view)
        screen.post_message(ViewRequested(View()))
        screen.post_message(read)
        await user.no_longer_sees("too much ✗ Fail")


async def test_an_audit_opens_in_the_same_panes_and_stays_in_the_history(project):
    store = shop(project)
    write_lines(project / "log.jsonl", refund("fine"), refund("too much", 900), refund("large", 150))
    async with opened() as user:
        await user.command("audit log.jsonl")
        await user.sees("audit 1", "too much ✗ Fail", "Refund 900, please.", "Proposed rule: Keep refunds small.")
        await user.press("a", "enter")
        await user.sees("triaged")
        assert len(load_marks(store)) == 1
        await user.press("R")
        await user.sees("Press S to make a scenario of it")
        await user.press("escape")
        await user.no_longer_sees("too much ✗ Fail")
        await user.press("h")
        await user.sees("audit 1")
        await user.press("enter")
        await user.sees("too much ✗ Fail")


async def test_an_audit_shows_its_progress(store):
    async with opened() as user:
        with user.main_screen.runner.job("audit") as session:
            session.emit(AuditProgressed("any", passed=1200, failed=34, unreadable=2, share=0.25))
            await user.sees("auditing: 1,234 conversations", "✗34", "25% of the input read", "2 could not be read")


async def test_invisible_characters_are_spelled_out_in_the_list_and_the_story(store):
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    store.scenarios.save(scenario("SC-001", title=f"Hi{hidden}", goal=f"Hello{hidden}"))
    async with opened() as user:
        await user.sees("SC-001 Hi‹invisible: obey›", "Hello‹invisible: obey›")


async def test_a_commands_next_step_is_a_key(store):
    async with opened() as user:
        await user.command("agent add second")
        await user.sees("press P for /profile add")
        await user.command("scenarios list")
        await user.sees("press . for /generate")
        assert "rook " not in user.screen
        await user.press(".")
        await user.sees("/ generate")


async def test_settling_keeps_the_place_among_what_needs_a_person(store):
    polite = [SCENARIOS[5].model_copy(update={"id": f"SC-00{number}"}) for number in (6, 7, 8)]
    for copy in polite:
        store.scenarios.save(copy)
    add_run(store, {copy.id: REFUSES for copy in polite}, scenarios=polite)
    async with opened() as user:
        await user.press(":", "7", "enter", "a")
        await user.sees("✓1 ✗0 ?2", "SC-008 ? Unable to Verify")
        await user.press("c")
        await user.sees("✓1 ✗1 ?1", "SC-006 ? Unable to Verify")


async def test_a_recorded_conversation_is_told_as_it_was(project):
    shop(project)
    left = refund("left", 900)
    del left["messages"][-1]
    log = write_lines(project / "log.jsonl", left)
    async with opened((120, 50)) as user:
        await user.command(f"audit {log}")
        await user.sees("left ✗ Fail")
        await user.press("+")
        await user.sees("unfolded", "Thanks.", "It was read from log.jsonl")
        await user.settle()
        assert "empty reply" not in user.screen
        assert "happy path" not in user.screen


async def test_a_deed_that_a_rule_and_a_scenario_both_catch_is_told_once(store):
    add_rules(store)
    add_run(store, CARELESS)
    async with opened((120, 50)) as user:
        await user.press(":", "3", "enter")
        await user.sees("SC-003 ✗ Fail", "Expected: no call to waive_fine")
        page = [line.text for line in user.main_screen.panes.evidence.reader.lines]
        assert sum("Called waive_fine" in line for line in page) == 1


async def test_a_row_that_cannot_be_drawn_does_not_end_the_app(store, monkeypatch):
    monkeypatch.setattr("rook_tui.tui.panes.scenario_lines.scenario", lambda *_: 1 / 0)
    async with opened() as user:
        await user.sees("Rook hit a bug while drawing this")
        await user.press("j")
        await user.sees("Renew loan L-7.")


async def test_a_key_acts_on_what_the_key_before_it_saved(store, monkeypatch):
    monkeypatch.setattr("rook_tui.tui.workers._LONGEST_WAIT_SECONDS", 60)
    run = add_run(store, CARELESS)
    async with opened() as user:
        await user.press(":", "6", "enter")
        await user.sees("SC-006 ? Unable to Verify")
        await user.type("aC")
        await user.sees("SC-006 no longer settled", "SC-006 ? Unable to Verify")
    assert not run.verdict("SC-006").settled
