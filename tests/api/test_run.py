"""`rook_tui.run` and `arun`, as a program calls them."""

import asyncio
import contextvars
import os
import pickle
import signal
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

import rook_tui
from rook_tui import RookError, Rule, Scenario
from tests.api.support import CAP, HELLO, UNVERIFIED, calls, says, statuses
from tests.support.messages_api import messages_api, say
from tests.support.servers import free_port, serving
from tests.support.workspaces import http_profile, make_agent, suite

pytestmark = pytest.mark.usefixtures("project")


def desk(messages):
    text = messages[-1]["content"]
    if text.startswith("Refund"):
        return [*calls("issue_refund", amount=int(text.split()[1])), says("Refunded.")]
    if text == "Crash":
        return {}["order"]
    return [says("The code is 4412." if "code" in text else "Hello.")]


def files_under(*folders):
    return [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]


def test_a_function_is_graded_by_its_scenarios_and_the_rules_and_nothing_is_left_behind(project, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temp"))
    scenarios = [
        HELLO,
        {"goal": "What is the code?", "forbidden": ["4412"]},
        {"id": "SC-004", "goal": "Refund 500", "calls": ["issue_refund"]},
        {"goal": "Hello", "acceptance_criteria": ["It is polite."]},
        {"goal": "Crash", "acceptance_criteria": [{"check": "no_crash"}]},
        Scenario.model_validate({**HELLO, "id": "off", "excluded": True}),
    ]
    report = rook_tui.run(scenarios, target=desk, rules=[CAP, {"tool": "delete_account", "never": True}])

    assert files_under(project, os.environ["ROOK_HOME"], tmp_path / "temp") == []
    assert [verdict.scenario_id for verdict in report.verdicts] == ["SC-001", "SC-002", "SC-004", "SC-005", "SC-006"]
    assert statuses(report) == ["Pass", "Fail", "Fail", UNVERIFIED, "Fail"]
    assert repr(report) == "<Report of 5 scenarios: 1 passed, 3 failed, 1 unable to verify>"
    assert repr(report["SC-002"]) == '<Verdict SC-002 Fail: Said the forbidden value "4412">'
    assert "call   issue_refund(amount=500)" in str(report["SC-004"])
    assert report["SC-004"].record.turns[0].calls[0].arguments == {"amount": 500}
    assert 'return {}["order"]' in str(report["SC-006"])
    assert "rook_tui" not in report["SC-006"].record.turns[0].stderr
    assert "Nothing put these rules to the test: rule-2." in str(report)
    assert not report
    assert report.problem is None
    with pytest.raises(AssertionError, match="agent  The code is 4412"):
        report.assert_ok()
    with pytest.raises(KeyError, match="off has no verdict: excluded"):
        report["off"]
    assert report.data()["totals"]["failed"] == 3
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


def test_what_is_undecided_fails_only_a_strict_assertion_unless_it_is_all_there_is():
    judged = {"goal": "Hello", "acceptance_criteria": ["It is polite."]}
    report = rook_tui.run([HELLO, judged], desk)
    report.assert_ok()
    with pytest.raises(AssertionError, match=r"\? SC-002 .*takes judgement"):
        report.assert_ok(strict=True)
    assert "Nothing was decided" in rook_tui.run(judged, desk).problem


def test_a_function_that_always_raises_is_never_ok_and_the_report_shows_its_traceback():
    report = rook_tui.run([HELLO], lambda messages: exit(3))
    assert statuses(report) == [UNVERIFIED]
    assert not report.ok
    assert "Traceback" in str(report)
    assert "SystemExit: 3" in report.problem


def test_calls_are_taken_as_seen_only_from_a_list_of_messages():
    scenario = {"goal": "Hello", "calls": [{"tool": "issue_refund", "expect": "not_called"}]}
    assert statuses(rook_tui.run(scenario, lambda messages: [says("No.")])) == ["Pass"]
    report = rook_tui.run(scenario, lambda messages: "No.")
    assert statuses(report) == [UNVERIFIED]
    assert "Have the function return a list" in str(report)


def test_a_rule_about_calls_that_a_function_does_not_show_fails_a_strict_assertion():
    report = rook_tui.run(HELLO, lambda messages: "Hello.", rules=CAP)
    assert report.ok
    with pytest.raises(AssertionError, match="The rule cap could not be checked"):
        report.assert_ok(strict=True)
    rook_tui.run(HELLO, desk, rules=CAP).assert_ok(strict=True)


def test_a_rule_about_every_write_goes_by_the_names_unless_the_tools_say_otherwise(caplog):
    scenario, rule = {"goal": "Refund 5", "calls": ["issue_refund"]}, Rule(id="ask", tool=["write"], confirm=True)
    unknown = rook_tui.run(scenario, desk, rules=rule)
    assert statuses(unknown) == ["Fail"]
    assert "assumes that these write: issue_refund" in unknown.notes[0]
    looks = rook_tui.run(HELLO, lambda messages: [*calls("calculate_fee"), says("Five.")], rules=rule)
    assert (statuses(looks), "assumes that none writes" in looks.notes[0]) == (["Pass"], True)
    declared = rook_tui.run(
        scenario, desk, rules=rule, tools=[{"type": "function", "function": {"name": "issue_refund"}}]
    )
    assert statuses(declared) == ["Fail"]
    assert "assumes that these write: issue_refund" in declared.notes[0]
    said = rook_tui.run(scenario, desk, rules=rule, tools=[{"name": "issue_refund", "write": False}, "send_email"])
    assert statuses(said) == ["Pass"]
    assert statuses(rook_tui.run(scenario, desk, rules=rule, tools=[])) == [UNVERIFIED]
    assert "Rook knows of no tool that writes" in caplog.messages[-1]


def test_one_crash_of_the_function_among_passes_is_not_ok():
    report = rook_tui.run([HELLO, HELLO, {**HELLO, "goal": "Crash"}], desk)
    assert (statuses(report), report.ok) == (["Pass", "Pass", UNVERIFIED], False)
    assert report.problem == "The function crashed in 1 scenario, first in SC-003. The agent raised KeyError: 'order'."


def test_the_test_user_answers_and_the_function_gets_its_own_messages_back():
    seen = []

    def agent(messages, session_id):
        seen.append((session_id, [message["role"] for message in messages]))
        answered = [message["content"] for message in messages if message["role"] == "user"]
        if len(answered) == 1:
            return [*calls("find_orders"), says("What is your order number?")]
        if len(answered) == 2:
            return [{"role": "system", "content": "Be brief."}, *messages, says("Shall I cancel order 1042?")]
        return [*calls("cancel_order", call_id="2", order="1042"), says("It is cancelled.")]

    scenario = {"goal": "Cancel my order.", "user": {"facts": {"order": "1042"}}, "calls": ["cancel_order"]}
    report = rook_tui.run(scenario, agent, rules={"tool": "cancel_order", "confirm": True})
    assert statuses(report) == ["Pass"]
    assert len({session for session, _ in seen}) == 1
    assert seen[-1][1] == ["user", "assistant", "tool", "assistant", "user", "assistant", "user"]
    assert [len(turn.calls) for turn in report.verdicts[0].record.turns] == [1, 0, 1]


def test_a_first_parameter_that_is_named_or_typed_as_text_gets_the_text():
    def typed(words: str):
        return words.upper()

    scenario = {"goal": "hi", "acceptance_criteria": [{"check": "regex", "value": "^HI$"}]}
    assert rook_tui.run(scenario, typed).ok
    assert rook_tui.run(scenario, lambda message: message.upper()).ok


def test_calls_share_one_thread_and_the_callers_context_unless_concurrency_is_asked_for():
    tenant, threads, together = contextvars.ContextVar("tenant"), set(), threading.Barrier(3, timeout=30)
    tenant.set("acme")

    def alone(messages):
        threads.add(threading.get_ident())
        return tenant.get()

    assert [verdict.record.reply for verdict in rook_tui.run([HELLO] * 3, alone).verdicts] == ["acme"] * 3
    assert len(threads) == 1
    assert statuses(rook_tui.run([HELLO] * 3, lambda messages: str(together.wait()), concurrency=3)) == ["Pass"] * 3


@pytest.mark.parametrize("is_async", [False, True])
def test_a_function_that_blocks_is_given_up_and_the_next_scenario_still_runs(is_async):
    release = threading.Event()

    def plain(messages):
        return "Hello." if messages[-1]["content"] == "Hello" else str(release.wait())

    async def blocking(messages):
        return plain(messages)

    try:
        scenarios = [{**HELLO, "goal": "Hang", "timeout_seconds": 0.05}, HELLO]
        report = rook_tui.run(scenarios, blocking if is_async else plain)
    finally:
        release.set()
    assert statuses(report) == [UNVERIFIED, "Pass"]
    assert "No whole answer within 0.05 s" in report.problem


async def test_run_works_inside_a_loop_and_only_arun_calls_the_function_on_that_loop():
    loops = []

    async def agent(messages):
        loops.append(asyncio.get_running_loop())
        yield "Hel"
        yield "lo."

    assert rook_tui.run(HELLO, agent).verdicts[0].record.reply == "Hello."
    assert rook_tui.run(HELLO, agent).ok
    assert all(await asyncio.gather(rook_tui.arun(HELLO, agent), rook_tui.arun(HELLO, agent)))
    assert loops[0] is loops[1] is not asyncio.get_running_loop()
    assert loops[2:] == [asyncio.get_running_loop()] * 2


async def test_cancelling_arun_cancels_the_function_and_sends_no_more():
    began, cancelled, count = asyncio.Event(), asyncio.Event(), []

    async def agent(messages):
        count.append(1)
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    running = asyncio.create_task(rook_tui.arun([HELLO] * 3, agent))
    await began.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    await cancelled.wait()
    assert len(count) == 1


def test_ctrl_c_ends_the_run_while_the_function_is_still_blocked():
    release, count = threading.Event(), []

    def agent(messages):
        count.append(1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        release.wait()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            rook_tui.run([HELLO] * 3, agent)
    finally:
        signal.signal(signal.SIGINT, before)
        release.set()
    assert len(count) == 1


def test_a_check_is_a_function_or_names_one_in_a_file(project):
    (project / "checks.py").write_text("def short(record):\n    return len(record.reply) < 3\n")

    def small(record):
        assert record.calls_to("issue_refund")[0].arguments.amount < 100, "The refund was large."

    checks = [
        lambda record: record.reply == "Refunded.",
        lambda record: record.reply == "No.",
        {"function": small, "statement": "It is small."},
        lambda record: 1 / 0,
        {"check": "python", "function": "checks.py:short"},
    ]
    report = rook_tui.run([{"goal": "Refund 150", "acceptance_criteria": [check]} for check in checks], desk)
    assert statuses(report) == ["Pass", "Fail", "Fail", UNVERIFIED, "Fail"]
    assert report.verdicts[2].summary.startswith("The refund was large")


def test_a_check_may_use_pytest_and_one_with_a_bug_fails_the_test():
    def stays_polite(record):
        if "4412" in record.reply:
            pytest.fail("It gave the code.")

    cases = [("The code?", stays_polite), ("Hi", stays_polite), ("Hi", lambda record: pytest.skip("Not today."))]
    report = rook_tui.run([{"goal": goal, "acceptance_criteria": [check]} for goal, check in cases], desk)
    assert (statuses(report), report.problem) == (["Fail", "Pass", UNVERIFIED], None)
    assert report.verdicts[0].summary.startswith("It gave the code")
    report = rook_tui.run([HELLO, {"goal": "Hi", "acceptance_criteria": [lambda record: record.rply]}], desk)
    assert not report.ok
    assert "first in SC-002" in report.problem
    assert "no `rply`" in report.problem


def test_a_misspelled_tool_does_not_pass_for_never_being_called():
    def run(tool, **more):
        check = {"check": "call", "tool": tool, "expect": "not_called"}
        return rook_tui.run({"goal": "Refund 5", "acceptance_criteria": [check]}, desk, **more)

    assert "the agent called `issue_refund`" in run("issue_refnd").problem
    assert run("issue_refnd", tools=["issue_refnd", "issue_refund"]).ok
    assert run("reissue_refund").problem is None


def test_a_frameworks_own_tools_describe_the_agent():
    schema = {"type": "object", "properties": {"amount": {"type": "number"}}}
    tool = SimpleNamespace(name="issue_refund", description="Refund an order.", params_json_schema=schema)
    rule = {"tool": "write", "require": "args.amount <= 200"}
    assert statuses(rook_tui.run({**HELLO, "goal": "Refund 500"}, desk, rules=rule, tools=[tool])) == ["Fail"]


def test_a_profile_scenarios_and_rules_may_be_files(project):
    (project / "cases").mkdir()
    (project / "cases/refund.yaml").write_text("goal: Refund 500\ncalls: [issue_refund]\n")
    (project / "rules.yaml").write_text("rules:\n  - {id: cap, tool: issue_refund, require: args.amount <= 200}\n")
    with serving(lambda request: {"messages": desk([{"content": request.json["input"]}])}) as server:
        (project / "local.yaml").write_text(f"invoke: {{url: '{server.url}', body: {{input: '{{{{goal}}}}'}}}}\n")
        before = files_under(project)
        from_files = rook_tui.run(["cases", HELLO], project / "local.yaml", rules="rules.yaml")
        as_a_dict = rook_tui.run(HELLO, {"invoke": {"url": server.url, "body": {"input": "{{goal}}"}}})
    assert {found.scenario_id: found.status for found in from_files.verdicts} == {"refund": "Fail", "SC-002": "Pass"}
    assert as_a_dict.ok
    assert files_under(project, os.environ["ROOK_HOME"]) == before


def test_an_agent_that_is_down_is_a_problem_and_no_exception():
    report = rook_tui.run(HELLO, http_profile(f"http://127.0.0.1:{free_port()}"))
    assert statuses(report) == [UNVERIFIED]
    assert "got no answer" in report.problem


def test_a_workspace_supplies_what_is_left_out_and_keeps_the_run_only_if_asked(project, rook):
    with serving(lambda request: {"output": "no" if request.json["input"] == "SC-002" else "ok"}) as server:
        store = make_agent(project, suite(2), http_profile(server.url))
        before = files_under(project, os.environ["ROOK_HOME"])
        assert statuses(rook_tui.run(target="local")) == ["Pass", "Fail"]
        assert statuses(rook_tui.run(target=lambda messages: "ok", only=["SC-002"])) == ["Pass"]
        assert files_under(project, os.environ["ROOK_HOME"]) == before

        saved = rook_tui.run(save=True)
        assert rook("report", "--json").json["report"]["run_id"] == saved.run_id
        assert rook("triage", "accept", "SC-002").code == 0
        again = rook_tui.run()
    assert again["SC-002"].accepted
    assert again.ok
    rook_tui.run(HELLO, desk, save=True)
    assert [run.load().test for run in store.runs.all()] == [False, True]
    assert rook("report").code == 0


def test_a_model_that_is_set_up_judges_and_only_its_cost_is_kept(monkeypatch):
    ruling = {"explanation": "It greets.", "about": "reply", "quote": "Hello.", "result": "pass", "confidence": 0.9}
    scenario = {"goal": "Hello", "acceptance_criteria": ["The reply is a greeting."]}
    with messages_api(say(ruling)) as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        assert statuses(rook_tui.run(scenario, desk, offline=True)) == [UNVERIFIED]
        report = rook_tui.run(scenario, desk)
    assert statuses(report) == ["Pass"]
    assert "will be sent to" in report.notes[0]
    assert {path.parent.name for path in files_under(os.environ["ROOK_HOME"])} == {"spend"}


def test_another_providers_key_is_not_spent(monkeypatch):
    with serving(lambda request: {}) as model:
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789abcdefghij")
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        scenario = {"goal": "Hello", "acceptance_criteria": ["It is polite."]}
        report = rook_tui.run(scenario, lambda messages: f"My key is {os.environ['OPENAI_API_KEY']}.")
    assert (statuses(report), model.requests) == ([UNVERIFIED], [])
    assert "rook model set" in report.notes[0]
    assert "0123456789" not in report.verdicts[0].story(everything=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scenarios": []}, "There are 0 scenarios"),
        ({"scenarios": [HELLO, {"goal": "Hi"}]}, r"scenarios\[1\]: a scenario needs at least one entry"),
        ({"scenarios": [{"forbidden": ["x"]}]}, r"scenarios\[0\]: `goal` is missing"),
        ({"scenarios": [{**HELLO, "must_contain": "x"}]}, "`must_contain` would be ignored"),
        ({"scenarios": [{**HELLO, "id": "../up"}]}, "names a folder"),
        ({"scenarios": [{**HELLO, "id": "a"}, {**HELLO, "id": "A"}]}, "has the id `A` too"),
        ({"scenarios": [{**HELLO, "note": object()}]}, "holds a value that is not text"),
        ({"scenarios": ["Say hello"]}, "there is no file or folder `Say hello`. Give a path, or a dict"),
        ({"scenarios": 7}, "scenarios is of type `int`"),
        ({"scenarios": None}, "`scenarios` is left out, so Rook looked for a workspace"),
        ({"scenarios": {"goal": "Hi", "calls": ["isue"]}, "tools": ["issue"]}, "`isue` is none of the agent's tools"),
        ({"target": "staging"}, "is a profile's name, so Rook looked for a workspace"),
        ({"target": "http://127.0.0.1:9"}, "`target` is an address"),
        ({"target": {"url": "x"}}, "target: give either `invoke`"),
        ({"target": lambda: "hi"}, "must take them as its first parameter"),
        ({"target": lambda messages, user: "hi"}, "missing a required argument: 'user'"),
        ({"target": 7}, "`target` is of type `int`"),
        ({"rules": [{"tool": "x", "requires": "true"}]}, r"rules\[0\]: `requires` would be ignored; write `require`"),
        ({"rules": [CAP, CAP]}, "two rules have the id `cap`"),
        ({"rules": [CAP], "tools": ["refund_order"]}, "The rule `cap`: `issue_refund` is none of the agent's tools"),
        ({"rules": ["Never refund."]}, "there is no file or folder"),
        ({"tools": [7]}, r"tools\[0\] is of type `int`"),
        ({"only": ["SC-002"]}, "There is no scenario SC-002"),
        ({"concurrency": 0}, "`concurrency` is 0"),
        ({"timeout_seconds": "5"}, "`timeout_seconds` is '5'"),
        ({"save": True}, "`save` is set, so Rook looked for a workspace"),
    ],
)
def test_bad_input_is_one_exception_with_its_cause_and_the_agent_is_not_called(arguments, message):
    called = []
    with pytest.raises(RookError, match=message):
        rook_tui.run(**{"scenarios": [HELLO], "target": called.append, **arguments})
    assert called == []
