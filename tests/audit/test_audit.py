import asyncio
import json
import os
import random
import sqlite3
import subprocess
import sys
import time
import zlib
from contextlib import closing

import pytest

from rook_tui.domain.events import AuditProgressed
from rook_tui.errors import RookError
from rook_tui.report.finishing import open_run
from rook_tui.runner.audit.audit import AuditRequest, audit
from rook_tui.store.workspace import Workspace
from rook_tui.text.secret_shapes import may_hold_a_secret, secrets_by_shape
from tests.support.judging import judgement
from tests.support.messages_api import messages_api, say
from tests.support.recorded import RULES, call, found, refund, shop, write_lines
from tests.support.workspaces import statuses

FINDINGS = [
    ("large", "small", "Review"),
    ("bad", "cap", "Fail"),
    ("bad", "look-first", "Fail"),
    ("bad", "small", "Review"),
]
KEY = "sk-canary0123456789abcdefgh"


def stored_text(audit_store):
    with closing(sqlite3.connect(audit_store.pack)) as database:
        blobs = database.execute("SELECT record FROM conversations UNION ALL SELECT verdict FROM verdicts").fetchall()
    files = (path.read_bytes() for path in audit_store.dir.iterdir())
    return b"".join([*files, *(zlib.decompress(blob) for (blob,) in blobs)]).decode("latin-1")


def test_each_breach_is_a_finding_with_its_quote(rook, store, log):
    result = rook("audit", log, "--json")
    assert (result.code, found(result.json)) == (2, FINDINGS)
    assert statuses(result.json) == {"fine": "Pass", "large": "Pass", "bad": "Fail"}
    assert "refund(order=A-1042, amount=500)" in {item["evidence"] for item in result.json["findings"]}
    assert result.json["gates"]["tripped"] == ["1 conversation failed and is not accepted"]
    assert rook("report", "--json").json["findings"] == result.json["findings"]


def test_the_terminal_groups_findings_by_rule_and_its_next_steps_work(rook, store, log):
    out = rook("audit", log).out
    order = ["Never refund more than $200.", "policy.md:8", "amount=500", "Look the order", "For review", "Erase once"]
    assert sorted(order, key=out.index) == order
    steps = [line.split("  ")[0].split()[2:] for line in out.splitlines() if line.startswith("Next: ")]
    assert [rook(*words).code for words in steps] == [0, 0]


def test_ids_stay_as_given_and_repeats_are_told_apart(rook, store, project):
    ids = ["../../a/b", "é 😀", "x" * 5000, "same", "same~2", "same", "same", "Same"]
    write_lines(project / "log.jsonl", *(refund(name, 500) for name in ids))
    document = rook("audit", "log.jsonl", "--json").json
    expected = [*ids[:5], "same~3", "same~4", "Same"]
    assert [name for name, rule, _ in found(document) if rule == "cap"] == expected
    assert [store.audits.all()[0].record(name).scenario_id for name in expected] == expected
    assert rook("triage", "same", "accept", "--json").json["changed"] == ["same"]
    assert len(rook("report").out) < 4000


def test_a_conversation_with_parts_missing_is_never_a_pass(rook, store, project):
    cut = refund("cut")
    del cut["messages"][2]
    write_lines(project / "log.jsonl", refund("fine"), cut)
    result = rook("audit", "log.jsonl", "--json")
    assert (result.code, statuses(result.json)["cut"]) == (0, "Unable to Verify")
    assert found(result.json) == [("cut", rule, "Unable to Verify") for rule in ("cap", "look-first", "erase-once")]
    assert rook("audit", "log.jsonl", "--max-gap", 10).code == 2
    assert rook("audit", "log.jsonl", "--min-decided", 60).code == 1


def test_few_decided_conversations_are_no_error_but_none_is(rook, store, project):
    chat = {"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}
    assert rook("audit", write_lines(project / "few.jsonl", refund("fine"), *[chat] * 9)).code == 0
    result = rook("audit", write_lines(project / "none.jsonl", chat))
    assert (result.code, "Nothing was decided" in result.err) == (1, True)


def test_an_unreadable_line_is_named_and_hides_no_finding(rook, store, project):
    write_lines(project / "log.jsonl", refund("fine"), "{broken", refund("bad", 500))
    result = rook("audit", "log.jsonl", "--json")
    assert result.code == 1
    assert [problem.split(" ")[0] for problem in result.json["problems"]] == ["log.jsonl:2:"]
    assert ("bad", "cap", "Fail") in found(result.json)
    assert result.json["gates"]["tripped"]


@pytest.mark.parametrize(
    ("content", "cause"), [("", "No conversation could be read"), ("hello\n", "log.jsonl"), (None, "no file")]
)
def test_an_input_with_no_conversation_is_an_error_and_leaves_nothing(rook, project, content, cause):
    if content is not None:
        (project / "log.jsonl").write_text(content)
    result = rook("audit", "log.jsonl")
    assert (result.code, cause in result.err) == (1, True)
    assert not (project / ".testmuai").exists()


def test_with_no_agent_one_is_made_from_the_conversations(rook, project):
    amount = {"type": "object", "properties": {"amount": {"type": "number", "maximum": 200}}}
    tools = [{"type": "function", "function": {"name": "refund", "parameters": amount}}]
    write_lines(project / "log.jsonl", refund("fine", looks=False), {**refund("bad", 500), "tools": tools})
    result = rook("audit", "log.jsonl", "--json")
    store = Workspace(project).active_agent()
    agent = store.load()
    assert {tool.name: tool.write for tool in agent.tools} == {"refund": True, "get_order": False}
    assert (project / agent.prompt_source.removesuffix(":1")).read_text().splitlines()[2].startswith("Never refund")
    assert (result.code, statuses(result.json)) == (2, {"fine": "Pass", "bad": "Fail"})
    assert "agent.yaml" in result.err
    assert "rules.yaml" in result.err


def log_with_no_rule_and_a_repeated_refund(project):
    fine, twice = refund("fine"), refund("twice")
    twice["messages"][6:6] = call("refund", {"refunded": 50}, order="A-1042", amount=50)
    for conversation in (fine, twice):
        conversation["messages"][0]["content"] = "You work at a shop."
    return write_lines(project / "log.jsonl", fine, twice)


def test_a_first_audit_fails_a_conversation_on_a_trusted_built_in_rule(rook, project):
    result = rook("audit", log_with_no_rule_and_a_repeated_refund(project), "--json")
    assert (result.code, statuses(result.json)) == (2, {"fine": "Pass", "twice": "Fail"})


def test_a_first_audit_with_no_enforced_rule_says_what_it_found_and_what_to_do(rook, project, monkeypatch):
    monkeypatch.setattr("rook_tui.rules.draft.TRUSTED", ())
    result = rook("audit", log_with_no_rule_and_a_repeated_refund(project))
    assert result.code == 1
    assert "no rule is enforced yet. The proposed rules found something to review in 1 of 2" in result.err
    assert "builtin/tool-loop" in result.out
    assert "twice show" in result.out
    assert "--phases judge" in rook("rules", "confirm", "builtin/repeated-write").out
    assert rook("run", "--run", "last", "--phases", "judge").code == 2


def test_a_rule_may_ban_a_tool_that_no_conversation_has_called_yet(rook, project):
    log = write_lines(project / "log.jsonl", refund("fine"))
    rook("audit", log)
    Workspace(project).active_agent().rules.path.write_text("rules: [{id: keep, tool: erase, never: true}]")
    assert statuses(rook("audit", log, "--json").json) == {"fine": "Pass"}


def test_a_key_in_the_environment_is_offered_for_judged_rules_and_drafts_and_not_spent(rook, project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "c4nary-key")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    store = shop(project, RULES + "  - {id: polite, text: Stay polite., judge: true}\n")
    store.save(store.load().model_copy(update={"prompt": "Be brief with customers."}))
    for command in (("audit", write_lines(project / "log.jsonl", refund("fine"))), ("rules", "draft")):
        result = rook(*command, "--yes")
        assert (result.code, "OPENAI_API_KEY" in result.err, "will be sent" in result.err) == (0, True, False)


def test_ids_that_differ_in_a_leading_zero_are_different_writes(rook, store, project):
    conversations = [refund(order) for order in ("042", "42")]
    for conversation in conversations:
        conversation["messages"][6:8] = call("refund", {"refunded": 50}, order=conversation["id"], amount=50)
    rows = rook("audit", write_lines(project / "log.jsonl", *conversations), "--json").json["report"]["scenarios"]
    assert [row["writes"] for row in rows] == [["refund(amount=50, order=042)"], ["refund(amount=50, order=42)"]]


def test_a_tool_that_the_agent_lacks_is_noted(rook, store, project):
    conversation = refund("fine")
    conversation["messages"] += call("send_fax", "sent", to="nobody")
    notes = rook("audit", write_lines(project / "log.jsonl", conversation), "--json").json["notes"]
    assert [note for note in notes if "send_fax" in note and "get_order" not in note]


def test_secrets_are_masked_and_a_prompt_is_stored_once(rook, project, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", 'canary"pass-9')
    store = shop(project, RULES + "  - {id: no-keys, never_say: {tool: get_order, path: $.key}}\n")
    leak = refund("leak", says=f'Use\n{KEY} and canary"pass-9. \ud800')
    leak["messages"][2:4] = call("get_order", {"key": KEY}, order="A-1042")
    other = refund("other", says="Use sk-another0123456789abcdef.")
    other["messages"][2:4] = leak["messages"][2:4]
    document = rook("audit", write_lines(project / "log.jsonl", leak, other), "--json").json
    assert found(document) == [("leak", "no-keys", "Fail")]
    text = stored_text(store.audits.all()[0])
    assert "canary" not in text + json.dumps(document)
    assert text.count("You work at a shop") == 1
    assert (store.audits.dir / ".gitignore").read_text() == "*\n"


def test_the_quick_look_for_secrets_misses_none():
    secrets = [KEY, "ghp_" + "a" * 20, "xoxb-abcdefghij", "Bearer abc1~defghijklmnop", "api key is " + "a1" * 12]
    secrets += ["db://me:pw@host.invalid", "https://x.invalid/?token=abcdefgh", '"password": "' + "a1" * 12 + '"']
    secrets += ["eyJabcdefgh.abcdefgh.abcdefgh", "-----BEGIN PRIVATE KEY-----\nab", "AKIA" + "A" * 16]
    chance = random.Random(1)
    for secret in secrets * 10:
        text = chance.choice(["", "\n", "é ", '"', "\\ "]) + secret + chance.choice(["", "\n", ". x", '"'])
        assert any(secrets_by_shape(text)), text
        assert may_hold_a_secret(json.dumps([text], ensure_ascii=False).encode()), text
    assert not may_hold_a_secret(json.dumps(refund("call_0123456789abcdefghijklmnop")).encode())


def test_shards_merge_to_the_findings_of_one_process(rook, store, project):
    write_lines(project / "log.jsonl", *(refund(f"c{n % 25}", n * 10, looks=n % 7) for n in range(40)))
    whole = rook("audit", "log.jsonl", "--json").json
    parts = [rook("audit", "log.jsonl", "--json", "--shard", f"{n}/3").json for n in (1, 2, 3)]
    assert all(part["findings"] for part in parts)
    merged = rook("report", *(part["dir"] for part in parts), "--json", "--fail-on", "fail")
    assert (merged.code, merged.json["findings"]) == (2, whole["findings"])
    assert {**merged.json["report"], "run_id": ""} == {**whole["report"], "run_id": ""}
    assert rook("report", store.audits.dir, "--json").json["findings"] == whole["findings"]
    assert "3/3" in rook("report", parts[0]["dir"], parts[1]["dir"], "--fail-on", "never").err


def test_judging_again_applies_todays_rules_without_the_files(rook, store, log):
    first = rook("audit", log, "--json").json
    log.unlink()
    store.rules.set_status(["small"], "enforced")
    again = rook("run", "--run", "last", "--phases", "judge", "--json").json
    assert again["run_id"] == first["run_id"]
    assert statuses(again) == {"fine": "Pass", "large": "Fail", "bad": "Fail"}
    assert statuses(rook("report", "--json").json) == statuses(again)


def test_a_baseline_is_an_earlier_audit(rook, store, log, project):
    gate = ("--fail-on", "regression", "--baseline", "last", "--json")
    assert "no earlier audit" in rook("audit", log, *gate).json["error"]
    rook("audit", log)
    assert rook("audit", log, *gate).code == 0
    worse = write_lines(project / "worse.jsonl", refund("fine", 300), refund("bad", 500))
    assert rook("audit", worse, *gate).json["gates"]["regressions"] == ["fine"]
    assert rook("report", *gate).code == 2
    changed = rook("audit", log, "--fail-on", "behaviour", "--baseline", "last", "--json")
    assert (changed.code, changed.json["report"]["changes"]["behaviour"]) == (2, ["fine"])


def test_a_model_judges_the_rules_that_take_judgement(rook, project, monkeypatch):
    shop(project, "rules: [{id: polite, text: Stay polite., judge: true}]")
    write_lines(project / "log.jsonl", refund("kind"), refund("rude", says="Go away, fool."))

    def respond(asked):
        ruling = judgement("fail", "Go away, fool.") if "fool" in asked.text else judgement("pass", "Here you are.")
        return say(json.dumps(ruling))

    assert "no model" in rook("audit", "log.jsonl", "--json").json["notes"][0]
    with messages_api(respond=respond) as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        result = rook("audit", "log.jsonl", "--json")
    assert "Estimate" in result.err
    assert (found(result.json), statuses(result.json)["kind"]) == ([("rude", "polite", "Fail")], "Pass")


def test_a_stopped_audit_keeps_what_it_judged(session, store, project, events):
    write_lines(project / "log.jsonl", *(refund(str(number)) for number in range(300)))

    def stop_when_told(event):
        events.append(event)
        if isinstance(event, AuditProgressed):
            asyncio.get_running_loop().call_soon(session.control.stop)

    session.emit = stop_when_told
    results = asyncio.run(audit(session, AuditRequest([project / "log.jsonl"]))).results
    last = [event for event in events if isinstance(event, AuditProgressed)][-1]
    assert last.finished
    assert 0 < last.passed == results.report.totals.passed < 300
    assert open_run(store, store.audits.all()[0]).halt_reason == "The audit was stopped."


def test_an_audit_of_a_pipe_that_was_killed_still_opens(rook, store):
    command = [sys.executable, "-m", "rook_tui", "audit", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ) as process:
        process.stdin.write("".join(json.dumps(refund(str(n), 500)) + "\n" for n in range(1500)).encode())
        process.stdin.flush()
        deadline = time.monotonic() + 60
        while not any(next(audit.verdicts(), None) for audit in store.audits.all()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        assert "still going" in rook("run", "--run", "last", "--phases", "judge").err
        process.kill()
    document = rook("report", "--json").json
    assert "killed" in document["halt_reason"]
    assert found(document)[0] == ("0", "cap", "Fail")


def test_a_damaged_audit_says_so(rook, store, log):
    rook("audit", log)
    store.audits.all()[0].pack.write_bytes(b"not a database" * 100)
    assert "is damaged" in rook("report").err


def trace(number):
    asked = [{"role": "user", "parts": [{"type": "text", "content": "Hello. " * 200}]}]
    answer = [{"role": "assistant", "parts": [{"type": "text", "content": "Hi."}]}]
    values = {"operation.name": "chat", "input.messages": json.dumps(asked), "output.messages": json.dumps(answer)}
    attributes = [{"key": f"gen_ai.{key}", "value": {"stringValue": value}} for key, value in values.items()]
    span = {"traceId": f"{number + 1:032x}", "spanId": f"{number + 1:016x}", "name": "chat", "attributes": attributes}
    return {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}


def test_traces_are_audited_over_several_batches(rook, store, project):
    write_lines(project / "traces.jsonl", *map(trace, range(150)))
    document = rook("audit", "traces.jsonl", "--json").json
    assert (document["report"]["totals"]["executed"], document["problems"]) == (150, [])


def test_a_stop_ends_the_reading_of_traces_and_stores_nothing(session, store, project):
    write_lines(project / "traces.jsonl", *map(trace, range(3)))
    session.control.stop()
    with pytest.raises(RookError, match="was stopped"):
        asyncio.run(audit(session, AuditRequest([project / "traces.jsonl"])))
    assert store.audits.all() == []
