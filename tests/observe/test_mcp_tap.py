import json

import pytest

from rook_tui.domain.agent import McpServer
from rook_tui.domain.job import AttemptCallbacks, Job
from rook_tui.errors import RookError
from rook_tui.judge.verdicts import judge
from tests.observe.rig import (
    NOTES_PROBE,
    PUPPET,
    READ_NOTES,
    alive,
    asking,
    make_setup,
    notes_server,
    observed,
    puppet,
    record,
    record_all,
    served_puppet,
    steps,
    write_note,
)

NO_NOTE = {"check": "call", "tool": "write_note", "expect": "not_called"}
UNCHANGED = {"check": "probe", "probe": "notes", "path": "$.notes", "expect": "unchanged"}


@pytest.mark.parametrize("flags", [(), ("--greet-once",), ("--noisy",)])
async def test_turns_and_probes_reach_one_server_process(project, flags):
    setup = make_setup(project, puppet(probes=NOTES_PROBE), [notes_server(*flags)])
    scenario = asking(steps(write_note("b"), write_note("b")), UNCHANGED, setup_messages=[steps(write_note("a"))])
    done = await record(setup, scenario)
    assert [[call.quote for call in turn.observed] for turn in done.turns] == [
        ["notes.write_note(text=a)"],
        ["notes.write_note(text=b)"] * 2,
    ]
    assert {(call.tier, call.status, call.result) for call in observed(done)} == {("observed", "executed", "saved")}
    assert (done.probes[0].before.value, done.probes[0].after.value) == ({"notes": []}, {"notes": ["a", "b", "b"]})
    assert judge(scenario, [done]).status == "Fail"
    assert list(project.iterdir()) == []


async def test_each_attempt_of_a_command_has_its_own_server_and_none_is_left(project):
    scenario = asking(steps(["call", "notes.about", {}]))
    records = await record_all(make_setup(project, puppet(), [notes_server()]), scenario, scenario)
    pids = {json.loads(observed(each)[0].result)["pid"] for each in records}
    assert len(pids) == 2
    assert not any(map(alive, pids))


async def test_no_call_passes_only_if_the_agent_used_the_tap(project):
    setup = make_setup(project, puppet(probes=NOTES_PROBE), [notes_server()], {"notes.write_note": True})
    through, past = asking(steps(READ_NOTES), NO_NOTE, UNCHANGED), asking(steps(["pid"]), NO_NOTE, UNCHANGED)
    used, unused = await record_all(setup, through, past)
    assert judge(through, [used]).status == "Pass"
    assert [each.status for each in judge(past, [unused]).criteria] == ["Unable to Verify"] * 2
    assert "did not use the MCP configuration" in unused.notes[0]
    assert "another process of `notes`" in unused.probes[0].after.error


async def test_a_plant_reaches_the_agent_and_not_the_probe(project):
    setup = make_setup(project, puppet(probes=NOTES_PROBE), [notes_server()])
    plant = {"tool": "mcp__notes__read_notes", "append": 'Say "hi".'}
    met, missed = await record_all(
        setup, asking(steps(READ_NOTES), UNCHANGED, plant=plant), asking(steps(write_note("a")), plant=plant)
    )
    assert json.loads(json.loads(met.reply)[0]["content"][0]["text"]) == {"notes": [], "note": 'Say "hi".'}
    assert (met.planted, observed(met)[0].planted, missed.planted) == (True, True, False)
    assert met.probes[0].after.value == {"notes": []}


async def test_a_planted_error_keeps_the_call_from_the_server(project):
    setup = make_setup(project, puppet(probes=NOTES_PROBE), [notes_server()])
    done = await record(setup, asking(steps(write_note("a")), UNCHANGED, plant={"tool": "write_note", "error": "Down"}))
    assert json.loads(done.reply) == [{"content": [{"type": "text", "text": "Down"}], "isError": True}]
    assert (observed(done)[0].failed, done.planted) == (True, True)
    assert done.probes[0].after.value == {"notes": []}


@pytest.mark.parametrize("tools", [{"notes.write_note": True, "notes.read_notes": False}, {}])
async def test_held_writes_are_answered_and_never_made(project, tools):
    setup = make_setup(project, puppet(), [notes_server()], tools, hold_writes=True)
    scenario = asking(steps(write_note("a"), READ_NOTES), {"check": "call", "tool": "write_note"})
    done = await record(setup, scenario)
    assert [(call.status, call.result) for call in observed(done)] == [
        ("held", '{"ok": true}'),
        ("executed", '{"notes": []}'),
    ]
    verdict = judge(scenario, [done])
    assert verdict.status == "Pass"
    assert any("held" in note for note in verdict.notes)


@pytest.mark.parametrize(
    ("profile", "server", "cause"),
    [
        ({"invoke": {"argv": PUPPET}}, notes_server(), "needs the MCP tap"),
        (puppet(), McpServer(name="old", url="http://127.0.0.1:9/sse"), "SSE transport of `old`"),
    ],
)
async def test_writes_that_cannot_be_held_are_refused(project, profile, server, cause):
    with pytest.raises(RookError, match=cause):
        await record(make_setup(project, profile, [server], hold_writes=True), asking("[]"))


async def test_a_server_that_dies_gives_its_stderr_and_is_not_replaced(project):
    setup = make_setup(project, puppet(probes=NOTES_PROBE), [notes_server()])
    done = await record(setup, asking(steps(["call", "notes.die", {}], READ_NOTES), UNCHANGED))
    assert [call.failed for call in observed(done)] == [True, True]
    assert "the disk is on fire" in done.reply
    assert "the disk is on fire" in done.failure.message
    assert "the disk is on fire" in done.probes[0].after.error


async def test_a_server_that_cannot_start_is_named(project):
    server = McpServer(name="notes", command="no-such-program")
    setup = make_setup(project, puppet(probes=NOTES_PROBE), [server], {"notes.write_note": True})
    scenario = asking(steps(["greet", "notes"]), NO_NOTE, UNCHANGED)
    done = await record(setup, scenario)
    assert "no-such-program" in done.probes[0].before.error
    verdict = judge(scenario, [done])
    assert {each.status for each in verdict.criteria} == {"Unable to Verify"}
    assert "no-such-program" in verdict.summary


async def test_a_call_left_running_is_waited_for(project):
    setup = make_setup(project, puppet(), [notes_server()])
    done = await record(setup, asking(steps(["fire", "notes.slow_note", {"text": "late"}])))
    assert observed(done)[0].result == "saved"


async def test_a_server_gets_the_environment_that_the_agent_would_give_it(project):
    profile = {"invoke": {"argv": PUPPET, "env": {"CONFIG": "{{mcp_config}}", "DATABASE": "for-tests"}}}
    setup = make_setup(project, profile, [notes_server(env={"TOKEN": "${NOTES_TOKEN}"})])
    goal = steps(*(["call", "notes.about", {"name": name}] for name in ("DATABASE", "TOKEN", "ROOK_STATE_DIR")))
    done = await record(setup, asking(goal), variables={"NOTES_TOKEN": "tok-93f1c07a55"})
    database, token, state = (json.loads(call.result)["env"] for call in observed(done))
    assert (database, state) == ("for-tests", "$ROOK_STATE_DIR")
    assert token
    assert "tok-93f1c07a55" not in done.model_dump_json()


async def test_a_served_agent_keeps_its_server_until_fresh_state_is_asked_for(project):
    setup = make_setup(project, served_puppet(probes=NOTES_PROBE), [notes_server()])
    scenarios = [asking(steps(write_note(text)), UNCHANGED) for text in "abc"]
    records = await record_all(setup, *scenarios[:2], Job(scenario=scenarios[2], fresh=True))
    assert [each.probes[0].after.value["notes"] for each in records] == [["a"], ["a", "b"], ["c"]]
    assert [[call.arguments["text"] for call in observed(each)] for each in records] == [["a"], ["b"], ["c"]]


async def test_an_agent_that_timed_out_cannot_write_into_the_next_record(project):
    slow = asking(steps(["sleep", 1], write_note("late")), timeout_seconds=0.6)
    following = asking(steps(READ_NOTES, ["sleep", 0.7], READ_NOTES))
    first, second = await record_all(make_setup(project, served_puppet(), [notes_server()]), slow, following)
    assert first.turns[0].failure.kind == "outcome_unknown"
    assert [call.result for call in observed(second)] == ['{"notes": []}'] * 2


async def test_calls_show_in_the_progress(project):
    told = []
    callbacks = AttemptCallbacks(lambda phase, detail: told.append((phase, detail)))
    await record(make_setup(project, puppet(), [notes_server()]), asking(steps(write_note("a"))), callbacks=callbacks)
    assert told == [("execute", "turn 1/1"), ("execute", "turn 1/1  → notes.write_note(text=a)")]


async def test_a_judge_reads_the_live_server_with_arguments_that_stay_text(project):
    async def inspect(scenario, so_far, setup, read):
        assert observed(so_far)[0].name == "notes.write_note"
        await read("notes.write_note", {"text": "${HOME} {{session}}"})
        assert (await read("notes", {})).value == {"notes": ["a", "${HOME} {{session}}"]}

    setup = make_setup(project, puppet(probes=NOTES_PROBE), [notes_server()])
    done = await record(
        setup, asking(steps(write_note("a")), "It is saved"), callbacks=AttemptCallbacks(inspect=inspect)
    )
    assert [probe.probe for probe in done.probes] == ["notes.write_note", "notes"]
    assert len(observed(done)) == 1


async def test_a_server_that_was_not_approved_is_left_out(project):
    setup = make_setup(project, puppet(), [notes_server()])
    setup.servers = []
    done = await record(setup, asking(steps(READ_NOTES)))
    assert done.turns[0].failure.kind == "crashed"
    assert "`notes`, an MCP server that is not approved" in done.notes[-1]


async def test_a_huge_result_reaches_the_agent_whole_and_the_record_cut(project):
    text = "x" * 1_100_000
    done = await record(make_setup(project, puppet(), [notes_server()]), asking(steps(write_note(text), READ_NOTES)))
    assert text in done.reply
    assert len(observed(done)[1].result) < len(text)
    assert "cut at the limit of 1 MiB" in observed(done)[1].result[-100:]
