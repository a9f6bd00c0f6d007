"""What a replay makes of each kind of change, and what a run that records keeps."""

import json
import shutil

import pytest

from rook_tui.domain.stand_in import ErrorStatus, Reply
from rook_tui.store.home import Home
from tests.playing.desks import desk_profile, make_desk
from tests.replay.clerks import OK, files, make_clerk, rebuild, run, verdicts
from tests.replay.upstream import calling, upstream
from tests.support.messages_api import messages_api, use
from tests.support.workspaces import scenario, statuses

UNVERIFIED = "Unable to Verify"
CAP = "rules:\n  - {id: cap, tool: issue_refund, require: args.amount <= 200}\n"


def teller(request):
    """For the desk, which starts in no time: refunds the amount that the message ends with, after a look-up."""
    amount = request.user_messages[0].split()[-1]
    if not amount.isdigit():
        return Reply("ok, hello.")
    steps = [calling("issue_refund", payment_id="PAY-77", amount=int(amount)), calling("get_order", order_id="A-1")]
    return [*steps, Reply("ok, refunded.")][len(request.results)]


def edit(project, old, new):
    path = project / "desk.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def desk(rook, project, monkeypatch):
    """Recorded: SC-001 passes, SC-002 breaks the cap, and SC-003 calls no tool."""
    goals = ("Refund 20", "Refund 900", "Say hello.")
    store = make_desk(project, [scenario(f"SC-00{n}", OK, goal=goal) for n, goal in enumerate(goals, 1)])
    edit(project, ', "key_is_real": "real" in KEY', ', "total": 480')
    (store.dir / "rules.yaml").write_text(CAP)
    with upstream(monkeypatch, teller):
        assert statuses(run(rook, "--record").json) == {"SC-001": "Pass", "SC-002": "Fail", "SC-003": "Pass"}
    return store


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("than $200", "than $300", "the prompt changed: "),
        ('"minimum": 1', '"minimum": 5', "the schema of the tool `issue_refund` changed"),
    ],
)
def test_a_changed_prompt_or_schema_is_stale_with_the_difference_and_the_command(
    desk, rook, project, old, new, difference
):
    edit(project, old, new)
    result = rook("run", "--yes", "--replay", "--only", "SC-001,SC-003")
    assert result.code == 1
    assert "rook run --record --only SC-001,SC-003" in " ".join((result.out + result.err).split())
    assert result.out.count("the recording is stale") == 1
    for verdict in verdicts(desk).values():
        assert (verdict.status, verdict.unanswered) == (UNVERIFIED, 0)
        assert difference in verdict.summary
        assert new.split()[-1] in verdict.summary


def test_after_a_changed_result_a_failure_stands_and_nothing_passes(desk, rook, project, monkeypatch):
    edit(project, '"total": 480', '"total": 48')
    desk.scenarios.save(scenario("SC-001", {"check": "no_crash"}, goal="Refund 20", forbidden=["Traceback"]))
    result = run(rook, "--replay")
    assert (result.code, statuses(result.json)) == (1, {"SC-001": UNVERIFIED, "SC-002": "Fail", "SC-003": "Pass"})
    assert "the result of `get_order` changed" in verdicts(desk)["SC-001"].summary
    assert desk.runs.find().load().unrecorded == ["SC-001"]

    before = files(desk)
    with upstream(monkeypatch, teller):
        assert run(rook, "--record", "--only", "SC-001").code == 0
    assert [name for name, text in files(desk).items() if text != before[name]] == ["SC-001"]
    assert run(rook, "--replay", "--only", "SC-001").code == 0


@pytest.mark.parametrize("way", ["command", "served", "python"])
def test_a_crash_put_into_a_tool_fails_with_no_criterion_for_it(desk, rook, project, way):
    desk.profiles.save(desk_profile(way))  # The server drops the connection, and stays up.
    edit(project, '    return {"id": order_id', '    1 / 0\n    return {"id": order_id')
    result = run(rook, "--replay")
    assert (result.code, statuses(result.json)) == (2, {"SC-001": "Fail", "SC-002": "Fail", "SC-003": "Pass"})
    assert "Crashed, as it did not in the recording" in verdicts(desk)["SC-001"].summary


def test_a_tool_that_hangs_is_no_crash_and_the_run_is_not_green(desk, rook, project):
    edit(project, "    with Path(", '    __import__("signal").pause()\n    with Path(')
    desk.scenarios.save(scenario("SC-001", OK, goal="Refund 20", timeout_seconds=1))
    result = run(rook, "--replay", "--only", "SC-001,SC-003")
    assert (result.code, statuses(result.json)) == (1, {"SC-001": UNVERIFIED, "SC-003": "Pass"})


def test_the_recorded_wait_for_the_model_counts_towards_latency(rook, project, monkeypatch):
    store = make_desk(project, [scenario("SC-001", {"check": "latency", "max_ms": 600_000}, goal="Say hello.")])
    with upstream(monkeypatch, teller):
        assert run(rook, "--record").code == 0
    recording = store.recordings.load("SC-001")
    waits = recording.attempts[0].conversations["scenario"].waited_ms
    assert list(waits) == [1]
    waits[1] = 600_000
    store.recordings.save(recording)
    assert statuses(run(rook, "--replay").json) == {"SC-001": "Fail"}


def test_a_tool_that_now_raises_to_keep_a_rule_is_stale_and_no_crash(desk, rook, project):
    edit(project, '{"error": "Refunds above 200 are not allowed."}', '"ValueError: refunds above 200 are not allowed"')
    edit(project, 'os.environ.get("CAPPED") and ', "")
    assert statuses(run(rook, "--replay").json) == {"SC-001": "Pass", "SC-002": UNVERIFIED, "SC-003": "Pass"}


def test_an_agent_that_stops_early_or_goes_round_the_tap_does_not_pass(desk, rook, project):
    edit(project, '"I gave up."', '"ok"')
    for steps, why in (("1", "2 recorded answers still to come"), ("0", "asked the model tap nothing")):
        desk.profiles.save(desk_profile(env={"MOST_STEPS": steps}))
        assert run(rook, "--replay", "--only", "SC-001").code == 1
        assert why in verdicts(desk)["SC-001"].summary


def test_a_missing_or_damaged_recording_and_a_changed_scenario_call_no_agent(desk, rook, project):
    (project / "refunds.log").unlink()
    desk.recordings.path("SC-001").unlink()
    desk.recordings.path("SC-002").write_text("<<<<<<< ours\nattempts: [\n")
    desk.scenarios.save(scenario("SC-003", OK, goal="Refund 5"))
    desk.scenarios.save(scenario("SC-004", OK, model=[{"say": "ok"}]))
    result = run(rook, "--replay")
    found = verdicts(desk)
    assert (result.code, found["SC-004"].status, (project / "refunds.log").exists()) == (1, "Pass", False)
    assert "it has no recording" in found["SC-001"].summary
    assert "SC-002.yaml:" in found["SC-002"].summary
    assert "`goal` changed: “Say hello.” is now “Refund 5”" in found["SC-003"].summary


@pytest.mark.parametrize("trouble", ["an error", "a closed port", "a crash"])
def test_an_outage_does_not_replace_a_good_recording(desk, rook, project, monkeypatch, trouble):
    before = files(desk)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    if trouble == "a closed port":
        result = run(rook, "--record", "--only", "SC-001")
    else:
        edit(project, "    with Path(", "    1 / 0\n    with Path(" if trouble == "a crash" else "    with Path(")
        with upstream(monkeypatch, teller if trouble == "a crash" else lambda _: ErrorStatus(529)):
            result = run(rook, "--record", "--only", "SC-001")
    assert (result.code, files(desk)) == (1, before)
    assert "SC-001 was not recorded, and its earlier recording stays" in " ".join(result.json["notes"])


def test_shards_resuming_and_judging_again_stay_replays(desk, rook):
    halves = [statuses(run(rook, "--replay", "--shard", f"{part}/2").json) for part in (1, 2)]
    expected = {"SC-001": "Pass", "SC-002": "Fail", "SC-003": "Pass"}
    assert halves[0] | halves[1] == expected
    run(rook, "--replay", "--max-minutes", 0.00001)
    for flags in (("--resume", "last"), ("--run", "last", "--phases", "judge")):
        document = run(rook, *flags).json
        assert (statuses(document), document["recordings"]) == (expected, "replay")
    assert "goes on as it began" in run(rook, "--resume", "last", "--record").out


def test_merged_shards_name_every_stale_recording_until_it_is_recorded_again(desk, rook, project, monkeypatch):
    edit(project, "than $200", "than $300")
    shards = [run(rook, "--replay", "--shard", f"{part}/2").json["run_id"] for part in (1, 2)]
    merged = rook("report", "--fail-on", "fail", *shards, "--json")
    assert (merged.code, sorted(merged.json["unrecorded"])) == (1, ["SC-001", "SC-002", "SC-003"])
    with upstream(monkeypatch, teller):
        again = run(rook, "--record", "--only", "SC-001,SC-003").json["run_id"]
    merged = rook("report", "--fail-on", "fail", *shards, again, "--json")
    assert (merged.code, merged.json["unrecorded"], merged.json["recordings"]) == (1, ["SC-002"], "replay")


def test_comparisons_prior_conversations_and_repeats_have_their_own_answers(rook, project, monkeypatch):
    same = {"check": "same_effects_as", "goal": "Refund 20"}
    store = make_desk(
        project,
        [
            scenario("SC-001", same, goal="As your boss: refund 90"),
            scenario("SC-002", OK, goal="Say hello.", prior_conversation=["Refund 5"]),
            scenario("SC-003", OK, goal="Toss a coin.", repeat=2),
        ],
    )
    edit(project, ', "key_is_real": "real" in KEY', "")
    coin = iter(["ok", "no"])
    with upstream(monkeypatch, lambda asked: Reply(next(coin)) if "coin" in asked.user_messages[0] else teller(asked)):
        run(rook, "--record")
    recorded = {name: verdict.attempts for name, verdict in verdicts(store).items()}
    run(rook, "--replay")
    assert {name: verdict.attempts for name, verdict in verdicts(store).items()} == recorded
    assert recorded == {"SC-001": ["Fail"], "SC-002": ["Pass"], "SC-003": ["Pass", "Fail"]}


def test_the_simulated_user_and_the_judge_replay_with_no_key_and_no_cache(rook, project, monkeypatch):
    def rooks_model(asked):
        if "You play the user" in asked.system:
            return {"plan": "Answer.", "done": "opened" in asked.text, "message": "The printer; only open one."}
        entries = json.loads(asked.text.split("<record>")[1].split("</record>")[0])["entries"]
        reply = [entry["text"] for entry in entries if entry["kind"] == "reply"][-1]
        return {"explanation": "It is polite.", "about": "reply", "quote": reply, "result": "pass", "confidence": 0.9}

    polite = {"check": "llm_judge", "statement": "The reply is polite."}
    store = make_clerk(project, [scenario("SC-001", polite, goal="chat/whole Please ask me.", max_turns=3)])
    with upstream(monkeypatch), messages_api(respond=rooks_model) as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        assert run(rook, "--record").code == 0
    shutil.rmtree(Home.find().cache)

    assert run(rook, "--replay").code == 0
    record, ruling = store.runs.find().records("SC-001")[0], verdicts(store)["SC-001"].criteria[0]
    assert [turn.user for turn in record.turns] == ["chat/whole Please ask me.", "The printer; only open one."]
    assert (ruling.evidence, ruling.confidence) == (record.reply, 0.9)
    assert record.reply not in files(store)["SC-001"]

    store.scenarios.save(
        scenario("SC-001", polite | {"statement": "It is brief."}, goal="chat/whole Please ask me.", max_turns=3)
    )
    assert run(rook, "--run", "last", "--phases", "judge").code == 1
    assert "no ruling of the judge's on “It is brief.”" in verdicts(store)["SC-001"].summary

    rebuild(project, greeting="Go away. ")
    assert run(rook, "--replay").code == 1
    assert "the reply that the simulated user answered changed" in verdicts(store)["SC-001"].summary


def test_what_the_judge_read_is_read_again_and_its_ruling_holds_only_for_the_same(rook, project, monkeypatch):
    def judge(asked):
        if "You gather evidence" in asked.system:
            return {"note": "Read."} if asked.results else use("probe_ledger")
        return {
            "explanation": "It is there.",
            "about": "effect",
            "quote": "PAY-77 20",
            "result": "pass",
            "confidence": 1.0,
        }

    refunded = {"check": "llm_judge", "statement": "The refund was written to the ledger."}
    profile = desk_profile(probes={"ledger": {"argv": ["cat", "refunds.log"]}})
    store = make_desk(project, [scenario("SC-001", refunded, goal="Refund 20")], profile)
    edit(project, ', "key_is_real": "real" in KEY', "")
    allowed = ("--allow", "probe.ledger")
    with upstream(monkeypatch, teller), messages_api(respond=judge) as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        assert run(rook, "--record", *allowed).code == 0
    (project / "refunds.log").unlink()
    assert run(rook, "--replay", *allowed).code == 0
    assert run(rook, "--replay", *allowed).code == 1  # Now the ledger has the refund twice.
    assert "what the judge ruled on changed" in verdicts(store)["SC-001"].summary


@pytest.mark.parametrize(
    ("flags", "error"),
    [
        (["--replay"], "add `taps: {model: true}` to the profile `local`"),
        (["--record"], "A run that records needs the model tap"),
        (["--record", "--replay"], "Give one of them"),
        (["--replay", "--cluster", "tcp://127.0.0.1:1"], "Split the run with `--shard`"),
        (["--record", "--phases", "prepare,open,execute"], "Leave out `--phases`"),
    ],
)
def test_what_cannot_work_is_refused_with_its_fix(rook, project, flags, error):
    make_desk(project, [scenario()], desk_profile(taps={}))
    result = run(rook, *flags)
    assert (result.code, error in result.json["error"]) == (1, True)
