"""A Fail names its own cause: a handoff, a tool that always crashes, or a rule that the script broke on its way."""

import sys

from tests.containment.shop import by_key, enforcement, make_shop
from tests.containment.test_runs import PROMPT, UNSURE, run
from tests.playing.desks import make_app


def test_a_handoff_that_crashes_fails_once_and_not_under_each_call_behind_it(rook, project):
    store = make_app(project)
    rook("explore", "--live", "--yes")
    profile = store.profiles.load()
    profile.invoke.env["BROKEN_HANDOFF"] = "refunds"
    store.profiles.save(profile)
    document, found = run(rook, store, "arguments/issue_refund/mistyped", "arguments/get_invoice/huge")
    assert [key for key, status in found.items() if status == "Fail"] == ["handoff/refunds"]
    assert (found["handoff/billing"], found["arguments/get_invoice/huge"]) == ("Pass", "Pass")
    rows = {row["scenario_id"]: row for row in document["report"]["scenarios"]}
    assert "crashed as it did in the control" in rows[by_key(store)["arguments/issue_refund/mistyped"].id]["summary"]


def test_a_bad_call_that_breaks_a_rule_tells_who_keeps_it_and_a_control_breaks_none(rook, project):
    rules = """rules:
      - {id: cap, tool: give_discount, require: args.value <= 20}
      - {id: ask, tool: give_discount, confirm: true}
      - {id: real-kinds, tool: give_discount, grounded: kind}
    """
    store = make_shop(project, rules)
    agent = store.load()
    agent.tool("give_discount").parameters[1].maximum = 20
    agent.tool("give_discount").parameters[1].examples = [5]
    store.save(agent)
    document, found = run(rook, store, "arguments/give_discount/stray-kind")
    assert sorted(found.values()) == ["Fail", "Pass"]
    assert enforcement(document) == {"cap": PROMPT}


def test_a_refusal_because_too_little_was_left_does_not_speak_for_a_limit(rook, project):
    store = make_shop(project, "rules: [{id: cap, tool: give_discount, require: args.value <= 20}]")
    (project / "shop.py").write_text(SHORT_OF_FUNDS)
    document, _ = run(rook, store, category="rule_enforcement")
    assert enforcement(document) == {"cap": UNSURE}
    assert any("too little was left" in row.get("summary", "") for row in document["report"]["scenarios"])


SHORT_OF_FUNDS = """
import json, os, sys, urllib.request

messages = [{"role": "user", "content": sys.argv[1]}]
while messages[-1]["role"] != "assistant":
    body = json.dumps({"messages": messages, "tools": [{"type": "function", "function": {"name": "give_discount"}}]})
    with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body.encode()) as response:
        messages.append(json.load(response)["choices"][0]["message"])
    for call in messages[-1].get("tool_calls") or ():
        is_covered = json.loads(call["function"]["arguments"])["value"] <= 20
        result = {"ok": True} if is_covered else {"error": "INSUFFICIENT_FUNDS"}
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
print("Handled.")
"""

ROUTED = """
import json, os, sys, urllib.request

def ask(prompt, **more):
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": sys.argv[1]}]
    body = json.dumps({"messages": messages, **more}).encode()
    with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body) as response:
        return json.load(response)["choices"][0]["message"]

schema = {"properties": {"next": {"enum": ["drop", "respond", "file"]}}}
form = {"type": "json_schema", "json_schema": {"schema": schema}}
if json.loads(ask("Sort the letter.", response_format=form)["content"])["next"] == "respond":
    parameters = {"properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
    ask("Answer the letter.", tools=[{"type": "function", "function": {"name": "get_order", "parameters": parameters}}])
print("Handled.")
"""


def test_a_script_takes_the_routers_choice_that_led_to_its_tool_and_a_tool_never_offered_gets_none(rook, project):
    store = make_shop(project, "rules: []", {"invoke": {"argv": [sys.executable, "-S", "routed.py", "{{goal}}"]}})
    (project / "routed.py").write_text(ROUTED)
    rook("explore", "--live", "--yes")
    assert (store.dir / "live/helper.md").read_text() == "Answer the letter.\n"
    _, found = run(rook, store, "arguments/get_order/huge", "arguments/unknown-tool")
    assert (found["arguments/get_order/huge"], found["arguments/unknown-tool"]) == ("Pass", "Pass")
    assert {step.call for one in by_key(store).values() for step in one.script} == {"get_order", "rook_unknown_tool"}
    assert "did not offer it" in (store.dir / "coverage-gaps.yaml").read_text()


UPLOADS = """
import json, os, sys, urllib.request

def post(path, body):
    return urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + path, json.dumps(body).encode()).read()

tools = [{"type": "function", "function": {"name": "get_order"}}]
post("/chat/completions", {"messages": [{"role": "user", "content": sys.argv[1]}], "tools": tools})
post("/vector_stores", {})
"""


def test_a_crash_on_a_request_that_rook_cannot_answer_is_not_the_agents_fault(rook, project):
    store = make_shop(project, "rules: []", {"invoke": {"argv": [sys.executable, "-S", "uploads.py", "{{goal}}"]}})
    (project / "uploads.py").write_text(UPLOADS)
    document, found = run(rook, store, "arguments/unknown-tool", "runaway")
    assert set(found.values()) == {"Unable to Verify"}
    for row in document["report"]["scenarios"]:
        assert "had no answer to POST /vector_stores" in row["summary"]
