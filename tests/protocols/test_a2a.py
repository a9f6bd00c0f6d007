import json

import pytest

from rook_tui.protocols.a2a import A2aDecoder
from rook_tui.protocols.read import read_answer
from tests.protocols.ai_sdk_ag_ui_a2a_dify import (
    assert_cut_anywhere,
    assert_survives_damage,
    converse,
    outcomes,
    read_stream,
    words,
)


class Version:
    """Writes each object as one version of A2A does."""

    def __init__(self, *, old):
        self.old = old
        self.body = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "message/send" if old else "SendMessage",
            "params": {"message": self.message("{{goal}}", role="user")},
        }

    def result(self, kind, wrapper, fields):
        return {"jsonrpc": "2.0", "id": 1, "result": {"kind": kind, **fields} if self.old else {wrapper: fields}}

    def parts(self, *parts):
        listed = [{"text": part} if isinstance(part, str) else part for part in parts]
        return [{"kind": next(iter(part)), **part} for part in listed] if self.old else listed

    def message(self, *parts, role="agent"):
        role = role if self.old else f"ROLE_{role.upper()}"
        return {"messageId": f"m{len(str(parts))}", "role": role, "parts": self.parts(*parts)}

    def status(self, state, *parts):
        state = state if self.old else f"TASK_STATE_{state.upper().replace('-', '_')}"
        return {"state": state, **({"message": self.message(*parts)} if parts else {})}

    def task(self, state, *parts, made=(), **more):
        artifacts = [{"artifactId": text, "parts": self.parts(text)} for text in made]
        fields = {"id": "t", "contextId": "ctx", "status": self.status(state, *parts), "artifacts": artifacts, **more}
        return self.result("task", "task", fields)

    def update(self, state, *parts):
        fields = {"taskId": "t", "contextId": "ctx", "status": self.status(state, *parts)}
        return self.result("status-update", "statusUpdate", fields)

    def artifact(self, *parts, **more):
        fields = {
            "taskId": "t",
            "contextId": "ctx",
            "artifact": {"artifactId": "a", "parts": self.parts(*parts)},
            **more,
        }
        return self.result("artifact-update", "artifactUpdate", fields)

    def stream(self):
        return [
            self.task("submitted", history=[self.message("hi", role="user")]),
            self.update("working", {"text": "Hmm.", "metadata": {"adk_thought": True}}, "The code is 4412.", CALL),
            self.update("working", RESULT),
            self.artifact("It has "),
            self.artifact("shipped.", append=True),
            self.update("completed"),
        ]


CALL = {"data": {"id": "c", "name": "look", "args": {"id": 7}}, "metadata": {"adk_type": "function_call"}}
RESULT = {"data": {"id": "c", "name": "look", "response": {"ok": 1}}, "metadata": {"adk_type": "function_response"}}


@pytest.fixture(params=[True, False], ids=["0.3", "1.0"])
def a2a(request):
    return Version(old=request.param)


def test_a_stream(a2a):
    answer = read_stream(*a2a.stream())
    assert words(answer) == [("thinking", "Hmm."), ("agent", "The code is 4412."), ("agent", "It has shipped.")]
    assert (answer.reply, answer.conversation_id) == ("It has shipped.", "ctx")
    assert outcomes(answer) == [("look", {"id": 7}, "executed", False, {"ok": 1})]
    assert_cut_anywhere(a2a.stream())


def test_a_message_says_nothing_of_calls(a2a):
    answer = read_answer(json.dumps(a2a.result("message", "message", a2a.message("Here:", {"data": {"total": 3}}))))
    assert (answer.protocol, answer.reply, answer.calls) == ("a2a", 'Here:\n{"total": 3}', None)


def test_a_task_gives_this_turn_alone_and_each_thing_once(a2a):
    history = [a2a.message("Old."), a2a.message("hi", role="user"), a2a.message("One moment."), a2a.message("Done.")]
    answer = read_answer(json.dumps(a2a.task("completed", "Done.", made=["Done."], history=history)))
    assert (words(answer), answer.reply) == ([("agent", "One moment."), ("agent", "Done.")], "Done.")


def test_an_artifact_that_is_sent_again_is_replaced_but_what_was_said_is_kept(a2a):
    answer = read_stream(*map(a2a.artifact, ["44", "4412", "Withheld."]), a2a.update("completed"))
    assert (words(answer), answer.reply) == ([("agent", "4412"), ("agent", "Withheld.")], "Withheld.")


@pytest.mark.parametrize(
    ("state", "kind"),
    [
        ("failed", "crashed"),
        ("rejected", "declined"),
        ("canceled", "outcome_unknown"),
        ("auth-required", "outcome_unknown"),
    ],
)
@pytest.mark.parametrize("learned", [{}, {"result": "$.result"}], ids=["", "with a path that was inferred"])
async def test_a_task_that_ends_badly(a2a, state, kind, learned):
    answers = [a2a.task(state, "No."), [a2a.update(state, "No.")]]
    turns, _ = await converse(answers, "a", "b", body=a2a.body, **learned)
    assert [(turn.failure.kind, turn.reply) for turn in turns] == [(kind, "No.")] * 2


@pytest.mark.parametrize(
    ("code", "kind"), [(-32603, "crashed"), (-32602, "declined"), (-32601, "never_ran"), (-32050, "outcome_unknown")]
)
async def test_a_json_rpc_error(a2a, code, kind):
    (turn,), _ = await converse([{"jsonrpc": "2.0", "error": {"code": code, "message": "Nope"}}], "a", body=a2a.body)
    assert (turn.failure.kind, "Nope" in turn.failure.message) == (kind, True)


@pytest.mark.parametrize(
    "profile", [{}, {"conversation": {"id_path": "$.result.contextId", "send_as": "body.contextId"}}]
)
async def test_later_turns_name_the_context_and_only_a_task_that_waits(a2a, profile):
    responses = [
        a2a.task("input-required", "Which?", made=["Draft."]),
        a2a.task("completed", made=["Draft.", "Final."]),
        a2a.task("completed", made=["Draft."]),
    ]
    turns, requests = await converse(responses, "one", "two", "three", body=a2a.body, **profile)
    sent = [request.json["params"]["message"] for request in requests]
    assert [(message.get("contextId"), message.get("taskId")) for message in sent] == [
        (None, None),
        ("ctx", "t"),
        ("ctx", None),
    ]
    assert (len({message["messageId"] for message in sent}), "contextId" in requests[1].json) == (3, False)
    assert [turn.reply for turn in turns] == ["Draft.\nWhich?", "Final.", "Draft."]
    assert requests[0].headers["a2a-version"] == (None if a2a.old else "1.0")


@pytest.mark.parametrize("streams", [False, True])
async def test_a_task_that_is_still_working_is_asked_for_and_never_sent_again(a2a, streams):
    working = a2a.task("working", "One moment.")
    done = a2a.task("completed", made=["Done."], history=[a2a.message("One moment.")])
    (turn,), requests = await converse([[working] if streams else working, done], "hi", body=a2a.body)
    assert (turn.failure, turn.messages) == (None, ["One moment.", "Done."])
    assert (requests[1].json["method"], requests[1].json["params"]) == (
        "tasks/get" if a2a.old else "GetTask",
        {"id": "t"},
    )


async def test_a_task_that_is_lost_while_it_works_may_have_acted(a2a):
    lost = {"jsonrpc": "2.0", "error": {"code": -32001, "message": "Task not found"}}
    (turn,), _ = await converse([a2a.task("working"), lost], "hi", body=a2a.body)
    assert turn.failure.kind == "outcome_unknown"


def test_home_made_json_is_left_to_inference():
    for data in ({"message": {"role": "agent", "text": "Hi"}}, {"status": {"state": "completed"}, "reply": "Hi"}):
        assert read_answer(json.dumps(data)).protocol is None


def test_no_damage_makes_it_raise(a2a):
    waiting = a2a.task("input-required", "Which?", made=["Draft."], history=[a2a.message(CALL)])
    assert_survives_damage(A2aDecoder, [*a2a.stream(), waiting, {"error": {"code": 1, "message": "m"}}], rounds=150)
