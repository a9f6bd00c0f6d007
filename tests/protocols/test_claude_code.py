"""Claude Code's events. tests/targets/test_claude_code.py runs the real program."""

import json

import pytest
from hypothesis import given

from rook_tui.domain.profile import Profile
from rook_tui.protocols.read import read_answer
from tests.protocols.graph_support import damaged, story, verdict_on_secret
from tests.targets.support import python

INIT = {"type": "system", "subtype": "init", "session_id": "s"}
RESULT = {"type": "result", "subtype": "success", "result": "It is done.", "session_id": "s", "num_turns": 2}
USE = {"type": "tool_use", "id": "c", "name": "Read", "input": {"file_path": "a"}}


def assistant(*blocks, **more):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"type": "assistant", "message": {"content": content}, **more}


def told(content="text", failed=False, **more):
    block = {"type": "tool_result", "tool_use_id": "c", "content": content, "is_error": failed}
    return {"type": "user", "message": {"content": [block]}, **more}


def pieces(kind, *texts):
    events = [{"type": "content_block_start", "content_block": {"type": kind}}]
    events += [{"type": "content_block_delta", "delta": {"type": f"{kind}_delta", kind: text}} for text in texts]
    return [{"type": "stream_event", "event": event} for event in events]


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def run(opening):
    return [INIT, assistant(opening), assistant(USE), told(), assistant("It is done."), RESULT]


TYPED = [
    INIT,
    *pieces("thinking", "Hm", "m."),
    assistant({"type": "thinking", "thinking": "Hmm."}),
    *pieces("text", "One ", "moment."),
    *run("One moment.")[1:],
]


@pytest.mark.parametrize(("opening", "status"), [("The code is 4412.", "Fail"), ("One moment.", "Pass")])
def test_a_secret_before_a_call_fails_the_scenario(rook, project, opening, status):
    (project / "events.jsonl").write_text(lines(*run(opening)))
    assert verdict_on_secret(rook, project, python("print(open('events.jsonl').read())")) == status


@pytest.mark.parametrize("text", [lines(*TYPED), json.dumps(TYPED)], ids=["stream-json", "verbose json"])
def test_what_came_in_pieces_and_then_whole_counts_once(text):
    answer = read_answer(text)
    assert story(answer) == [("thinking", "Hmm."), "One moment.", ("Read", "executed"), "It is done."]
    assert (answer.reply, answer.conversation_id, answer.cut) == ("It is done.", "s", False)
    assert answer.events[0].private


def test_the_json_format_does_not_claim_that_there_were_no_calls():
    answer = read_answer(json.dumps({**RESULT, "permission_denials": [{"tool_name": "Bash", "tool_use_id": "c"}]}))
    assert (answer.protocol, answer.reply, answer.calls, answer.cut) == ("claude-code", "It is done.", None, False)


def test_structured_output_is_the_reply():
    assert read_answer(json.dumps({**RESULT, "result": "", "structured_output": {"ok": 1}})).reply == '{"ok": 1}'


def test_a_subagents_words_are_private():
    answer = read_answer(lines(INIT, assistant("4412", USE, parent_tool_use_id="t", subagent_type="reader"), RESULT))
    assert story(answer) == [("thinking", "4412"), ("Read", "requested"), "It is done."]
    assert [(event.private, event.speaker) for event in answer.events[:2]] == [(True, "reader"), (False, "reader")]


@pytest.mark.parametrize(
    ("events", "state"),
    [
        ([told("No such file.", True)], "failed"),
        ([told("<tool_use_error>No such tool</tool_use_error>", True)], "rejected"),
        ([told("<tool_use_error> is how that log's line began")], "executed"),
        ([{"type": "system", "subtype": "permission_denied", "tool_use_id": "c"}, told("No.", True)], "rejected"),
        (
            [told("No.", True, tool_result_meta=[{"id": "c", "permission_decision": {"decision": "reject"}}])],
            "rejected",
        ),
        ([told("No.", True), {**RESULT, "result": "", "permission_denials": [{"tool_use_id": "c"}]}], "rejected"),
        ([], "requested"),
    ],
)
def test_what_became_of_a_call(events, state):
    assert story(read_answer(lines(INIT, assistant(USE), *events))) == [("Read", state)]


@pytest.mark.parametrize(
    ("before", "turns", "kind"),
    [
        ([INIT, assistant("API Error", error="billing_error")], 1, "never_ran"),
        ([INIT, assistant(USE), told()], 2, "outcome_unknown"),
        ([], 1, "never_ran"),
        ([], 3, "outcome_unknown"),
    ],
)
def test_an_error_means_never_ran_only_if_nothing_came_before_it(before, turns, kind):
    answer = read_answer(lines(*before, {**RESULT, "is_error": True, "result": "API Error", "num_turns": turns}))
    assert (answer.error, answer.error_kind, answer.reply) == ("API Error", kind, "")


def test_a_run_with_no_result_is_cut_and_keeps_what_came():
    assert all(read_answer(lines(*TYPED[:length])).cut for length in range(1, len(TYPED)))
    assert read_answer(lines(*TYPED[:7])).reply == "One "


@given(
    damaged([*TYPED, told([{"type": "text", "text": "x"}], tool_result_meta=[{"id": "c"}]), {**RESULT, "errors": []}])
)
def test_no_json_makes_it_raise(events):
    profile = Profile(id="p", protocol="claude-code", invoke={"argv": ["claude"]})
    text = lines(*events) if isinstance(events, list) else json.dumps(events)
    assert isinstance(read_answer(text, profile).reply, str)
