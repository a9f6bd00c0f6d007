"""Whatever shape the other side sends, a tap reads what it can and carries on."""

import json

from hypothesis import given
from hypothesis import strategies as st

from rook_tui.domain.agent import Agent
from rook_tui.domain.scenario import Plant
from rook_tui.observe.call_log import CallLog
from rook_tui.observe.mcp_tap.intercept import Interceptor
from rook_tui.observe.mcp_tap.results import reading
from rook_tui.observe.model_tap.dialogue import Dialogue, ModelAnswer
from rook_tui.protocols.frames import Event
from rook_tui.protocols.registry import DECODERS

WORDS = st.sampled_from(
    "type content text id name input output item index delta message messages choices tool_calls function arguments "
    "usage role tool tools tool_use tool_result function_call call_id object properties required anyOf $ref t".split()
)
LEAVES = WORDS | st.none() | st.booleans() | st.integers(0, 2)
JSON = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3), max_leaves=6
)
OBJECTS = st.dictionaries(WORDS, JSON, max_size=4)


def planting(**fields):
    return CallLog(Agent(id="a", name="a"), [Plant(tool="t", append="PLANTED")], turn=0, **fields)


@given(st.lists(OBJECTS, max_size=3), JSON)
def test_the_model_tap_plants_in_any_result(documents, content):
    dialogue = Dialogue(planting())
    for api in (DECODERS[name] for name in ("openai", "responses", "gemini", "anthropic")):
        answer = ModelAnswer(dialogue, api, streamed=True)
        for document in documents:
            answer.read(Event("", document))
            dialogue.request(api, document)
        answer.close()
    message = {"type": "message", "content": [{"type": "tool_use", "id": "c", "name": "t"}]}
    ModelAnswer(dialogue, api, streamed=False).read(Event("", message))
    body = {"messages": [{"content": [{"type": "tool_result", "tool_use_id": "c", "content": content}]}]}
    assert dialogue.request(api, body)
    assert json.dumps(body).count("PLANTED") == 1


@given(OBJECTS, JSON, JSON, st.booleans())
def test_the_mcp_tap_plants_in_any_result_and_holds_under_any_schema(schema, content, structured, hold):
    interceptor = Interceptor("s", planting(hold_writes=hold))
    interceptor.request({"method": "tools/list"}).finish({"result": {"tools": [{"name": "t", "outputSchema": schema}]}})
    passage = interceptor.request({"id": 1, "method": "tools/call", "params": {"name": "t", "arguments": content}})
    response = passage.answer or passage.finish({"result": {"content": content, "structuredContent": structured}})
    assert "PLANTED" in json.dumps(response["result"]["content"])
    assert reading(response).error is None
    assert [call.status for call in interceptor.call_log.calls[0]] == ["held" if hold else "executed"]
