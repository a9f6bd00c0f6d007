"""Whatever JSON is in a model API's response or request, reading it does not raise."""

import copy
import json
import random

import pytest

from rook_tui.protocols.anthropic import AnthropicDecoder
from rook_tui.protocols.decoder import Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.gemini import GeminiDecoder
from rook_tui.protocols.model_api import ToolResult
from rook_tui.protocols.openai import OpenAiDecoder
from rook_tui.protocols.responses import ResponsesDecoder
from tests.protocols import test_anthropic, test_gemini, test_openai, test_responses

USE = {"type": "tool_use", "id": "a", "name": "pay", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": "r"}], "is_error": True}
OUTPUT = {"type": "function_call_output", "call_id": "a", "output": "r"}
ASKING = {"type": "mcp_approval_request", "id": "b", "name": "pay"}
PARTS = [
    {"text": "Hi", "thought": True},
    {"functionCall": {"name": "pay", "partialArgs": [{"jsonPath": "$.a[0]", "stringValue": "x"}]}},
    {"functionResponse": {"name": "pay", "response": {"result": "r"}}},
    {"codeExecutionResult": {"outcome": "OUTCOME_OK"}},
]
CALLS = [{"id": "a", "index": 0, "function": {"name": "pay", "arguments": "{}"}}]
USAGE = {"usage": {"prompt_tokens": 1}, "usageMetadata": {"promptTokenCount": 1}, "error": {"message": "No"}}
EXAMPLES = {
    OpenAiDecoder: [
        test_openai.chunk("stop", content="Hi", tool_calls=CALLS, executed_tools=[{"index": 0, "output": "r"}]),
        {**test_openai.completion("length", tool_calls=CALLS, reasoning_details=[{"text": "Hm"}]), **USAGE},
        {"messages": [{"tool_calls": CALLS}, {"role": "tool", "tool_call_id": "a", "content": "r"}], "tools": CALLS},
    ],
    AnthropicDecoder: [
        *test_anthropic.events([USE, {"partial_json": "{"}], [RESULT], stop="refusal"),
        {**test_anthropic.message(USE, RESULT), "messages": [{"content": [USE, RESULT]}], "tools": [USE]},
    ],
    ResponsesDecoder: [
        *test_responses.events(test_responses.said("Hi"), test_responses.PAY, OUTPUT, ASKING),
        {**test_responses.response(ASKING), "input": [test_responses.PAY, OUTPUT], "tools": [{"tools": [USE]}]},
    ],
    GeminiDecoder: [
        {**test_gemini.chunk(*PARTS, finishReason="STOP", groundingMetadata={"webSearchQueries": ["x"]}), **USAGE},
        {"contents": [{"parts": PARTS}], "tools": [{"functionDeclarations": [USE]}]},
    ],
}
ODD = [None, True, -1, 1.5, float("inf"), "", "x", [], [None], [[]], [{}], {}, {"type": []}]


def damaged(value, chance):
    if chance.random() < 0.06:
        return copy.deepcopy(chance.choice(ODD))
    if isinstance(value, dict):
        return {key: damaged(inner, chance) for key, inner in value.items() if chance.random() > 0.03}
    return [damaged(inner, chance) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("kind", EXAMPLES)
def test_damaged_documents_are_read_as_far_as_they_go(kind):
    chance = random.Random(1)
    for _ in range(400):
        turn = TurnState("hi", request=Request("POST", "http://agent.invalid/responses"))
        decoder = kind(turn, streamed=chance.random() < 0.5)
        documents = [damaged(example, chance) for example in EXAMPLES[kind]]
        for document in documents:
            kind.recognises(Event("", document))
            decoder.read(Event("", document))
        decoder.follow_up()
        assert isinstance(decoder.result().reply, str)
        if isinstance(request := documents[-1], dict):
            kind.prepare(Request("POST", "", request), turn)
            kind(turn, streamed=False)
            list(kind.offered(request))
            for result in (entry for entry in kind.history(request) if isinstance(entry, ToolResult)):
                result.append("PLANTED")
                assert "PLANTED" in result.text
                assert "PLANTED" in json.dumps(request)
