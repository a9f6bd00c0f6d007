import json

from pydantic.alias_generators import to_camel

from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call, TimelineEvent, Turn
from tests.support.servers import serving
from tests.support.workspaces import http_profile, scenario, statuses

FIND, PAY = ("find", {"order": 7}), ("pay", {})


def content(text):
    return {"parts": [{"text": text}]}


def evaluation_set(key=str, state=None):
    uses = [{"name": name, "args": args} for name, args in (FIND, PAY)]
    first = {key("user_content"): content("Pay 7"), key("intermediate_data"): {key("tool_uses"): uses}}
    second = {key("user_content"): content("Thanks"), key("intermediate_data"): {key("invocation_events"): []}}
    first[key("final_response")], second[key("final_response")] = (
        content("Order 7 is paid."),
        content("You are welcome"),
    )
    case = {key("eval_id"): "pay", "conversation": [first, second], key("session_input"): {"state": state or {}}}
    return json.dumps({key("eval_cases"): [case]})


def turns(*calls, reply="Order 7 is paid!", later=()):
    def turn(text, made):
        return Turn(user="", reply=text, calls=[Call(name=name, arguments=args) for name, args in made])

    return turn(reply, calls), turn("You are welcome.", later)


def test_every_form_gives_the_same_scenario(imported, suite):
    uses = [{"tool_name": name, "tool_input": args} for name, args in (FIND, PAY)]
    older = [
        {"query": "Pay 7", "expected_tool_use": uses, "reference": "Order 7 is paid."},
        {"query": "Thanks", "expected_tool_use": [], "reference": "You are welcome"},
    ]
    assert imported("a.test.json", evaluation_set())["added"] == ["pay"]
    definition = suite()["pay"].definition
    for text in (evaluation_set(to_camel), json.dumps([{"name": "pay", "data": older}]), json.dumps(older)):
        assert imported("a.test.json", text)["assertions"] == {
            "total": 3,
            "carried": 3,
            "need_model": 0,
            "approximate": 0,
        }
        assert [each.definition for each in suite().values()] == [definition]


def test_the_criteria_decide_how_calls_and_replies_are_compared(imported, suite, status, project):
    conversations = [
        turns(FIND, PAY),
        turns(FIND, ("log", {}), PAY),
        turns(PAY, FIND),
        turns(("find", {"order": 7, "all": True}), PAY),
        turns(FIND, PAY, later=[PAY]),
        turns(FIND, PAY, reply="It went through."),
        turns(("find", {"order": "7"}), PAY),
    ]
    calls = "tool_trajectory_avg_score"
    for criteria, expected in (
        (None, "✓✗✗✗✗✗✗"),
        ({calls: {"threshold": 1, "matchType": "IN_ORDER"}}, "✓✓✗✗✓✓✗"),
        ({calls: {"threshold": 1, "match_type": "ANY_ORDER", "ignore_args": True}}, "✓✓✓✓✓✓✓"),
        ({calls: 0.5, "response_match_score": 0.6}, "✓✓✓✓✓✗✓"),
        ({calls: 1, "final_response_match_v2": 0.8, "my_metric": 0.5}, "?✗✗✗✗?✗"),
    ):
        if criteria:
            (project / "test_config.json").write_text(json.dumps({"criteria": criteria}))
        document = imported("a.test.json", evaluation_set())
        assert "".join(status(suite()["pay"], *each) for each in conversations) == expected, criteria
    assert [entry["type"] for entry in document["not_carried"]] == ["my_metric"]


def test_each_turn_counts_as_it_does_in_adk(imported, suite, status, project):
    older = [{"query": "Pay 7", "expected_tool_use": [{"tool_name": "pay"}]}, {"query": "Thanks"}]
    document = imported("a.test.json", json.dumps(older))
    assert "`response_match_score` is not checked" in document["notes"][1]["note"]
    assert [status(suite()["SC-001"], *turns(PAY, later=later)) for later in ([], [PAY])] == ["✓", "✗"]
    first, second = turns(PAY)
    second.events = [TimelineEvent(kind="handoff", text="billing")]
    assert status(suite()["SC-001"], first, second) == "✗"

    uses = [{"tool_name": "transfer_to_agent", "tool_input": {"agent_name": "billing"}}, {"tool_name": "pay"}]
    imported("b.test.json", json.dumps([{"query": "Pay 8", "expected_tool_use": uses}]))
    handoff, pay = second.events[0], TimelineEvent(kind="call", call=first.calls[0])
    orders = (first.model_copy(update={"events": events}) for events in ([handoff, pay], [pay, handoff], [pay]))
    assert [status(suite()["SC-002"], turn) for turn in orders] == ["✓", "✗", "?"]

    # Two turns that expect nothing and one of the other two make three of four.
    criteria = {"tool_trajectory_avg_score": {"threshold": 0.75, "match_type": "IN_ORDER"}}
    (project / "test_config.json").write_text(json.dumps({"criteria": criteria}))
    imported("a.test.json", json.dumps(older * 2))
    assert [status(suite()["SC-001"], *turns(*calls), *turns()) for calls in ([PAY], [])] == ["✓", "✗"]


def test_calls_that_were_not_seen_settle_nothing(status):
    def sequence(order, *steps):
        return scenario("S", {"check": "call_sequence", "call_order": order, "sequence": list(steps)})

    assert status(sequence("exact"), "Hello") == "?"
    assert status(sequence("in_order", {"tool": "find"}), "Hello") == "?"
    unnamed_arguments = Turn(user="", reply="ok", calls=[Call(name="find")])
    assert status(sequence("exact", {"tool": "find", "exact_args": {"order": 7}}), unnamed_arguments) == "?"
    both = sequence("any_order", {"tool": "find"}, {"tool": "find", "args": {"order": 7}})
    assert [status(both, turns(*calls)[0]) for calls in ([FIND, ("find", {})], [FIND])] == ["✓", "✗"]


def test_the_session_starts_with_the_case_s_state(rook, imported, store):
    def respond(request):
        if "/sessions/" in request.path:
            return {}
        if request.json["newMessage"]["parts"][0]["text"] == "Thanks":
            return [{"author": "shop", "invocationId": "2", "content": {"role": "model", **content("You are welcome")}}]
        parts = [{"functionCall": {"id": name, "name": name, "args": args}} for name, args in (FIND, PAY)]
        parts += [
            {"functionResponse": {"id": name, "name": name, "response": {"done": True}}} for name, _ in (FIND, PAY)
        ]
        parts.append({"text": "Order 7 is paid."})
        return [
            {"author": "shop", "invocationId": "1", "content": {"role": "model", "parts": [part]}} for part in parts
        ]

    imported("a.test.json", evaluation_set(state={"userName": "Ada", "id": 7}))
    with serving(respond) as agent:
        store.profiles.save(http_profile(agent.url))
        assert "session_state" in rook("scenarios", "list", "--json").json["scenarios"][0]["unrunnable"]
        body = {"appName": "shop", "newMessage": {"role": "user", "parts": [{"text": "{{goal}}"}]}}
        store.profiles.save(Profile(id="local", protocol="adk", invoke={"url": f"{agent.url}/run", "body": body}))
        assert statuses(rook("run", "--yes", "--json").json) == {"pay": "Pass"}
    sessions = [request.json for request in agent.requests if "/sessions/" in request.path]
    assert sessions[-1] == {"userName": "Ada", "id": 7}
