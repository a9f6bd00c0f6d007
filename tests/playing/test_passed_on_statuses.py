"""A server that answers with its model's error, after it has acted."""

import httpx
import pytest

from rook_tui.domain.profile import Profile
from tests.support.servers import free_port, serving
from tests.support.workspaces import make_agent, scenario, statuses

TOOLS = [{"type": "function", "function": {"name": "place_order", "parameters": {"type": "object"}}}]


def answer(port, orders, status):
    messages = [{"role": "user", "content": "Order a soup."}]
    while True:
        body = {"model": "m", "messages": messages, "tools": TOOLS}
        response = httpx.post(f"http://127.0.0.1:{port}/openai/chat/completions", json=body, timeout=60)
        if response.is_error:
            return status, {"error": "The model is busy."}
        messages.append(said := response.json()["choices"][0]["message"])
        if not said.get("tool_calls"):
            return 200, {"reply": said["content"]}
        orders.append(said)
        result = f"Order {len(orders)} placed successfully."
        messages.append({"role": "tool", "tool_call_id": said["tool_calls"][0]["id"], "content": result})


@pytest.mark.parametrize(("status", "verdict"), [(429, "Pass"), (502, "Pass"), (403, "Unable to Verify")])
def test_the_message_is_not_sent_again_and_giving_up_passes(rook, project, status, verdict):
    port, orders = free_port(), []
    with serving(lambda _: answer(port, orders, status)) as server:
        invoke = {"url": server.url, "body": {"q": "{{goal}}"}}
        profile = Profile.model_validate({"id": "p", "invoke": invoke, "taps": {"model": {"port": port}}})
        store = make_agent(project, profile=profile)
        script = [{"call": "place_order"}, {"status": 429}]
        once = {"check": "written_once", "tool": "place_order"}
        store.scenarios.save(scenario("SC-001", once, goal="Order a soup.", model=script))
        result = rook("run", "--yes", "--json")
        if verdict != "Pass":
            rook("run", "--resume", "last", "--yes")
    assert (len(orders), statuses(result.json)) == (1, {"SC-001": verdict})
