import pytest

from tests.protocols.model_apis import story, stream, tokens, whole
from tests.support.servers import serving
from tests.targets.support import post, talk


def chunk(*parts, **candidate):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **candidate}]}


def test_a_stream_reads_the_same_as_events_and_as_an_array():
    usage = {"promptTokenCount": 3, "candidatesTokenCount": 4, "thoughtsTokenCount": 5, "totalTokenCount": 12}
    chunks = [
        chunk({"text": "Hm", "thought": True}, {"text": "One "}),
        chunk({"text": "moment."}, {"executableCode": {"language": "PYTHON", "code": "1/0"}}),
        chunk({"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "No"}}),
        {**chunk({"functionCall": {"name": "pay"}}, finishReason="STOP"), "usageMetadata": usage},
    ]
    calls = [("code_execution(language=PYTHON, code=1/0)", "failed", "No"), ("pay()", "requested", None)]
    for answer in (stream(*chunks), whole(chunks)):
        assert story(answer) == [("thinking", "Hm"), ("agent", "One moment."), *calls]
        assert (tokens(answer), answer.cut, answer.protocol) == ((3, 9, 12), False, "gemini")


def test_arguments_that_are_streamed_by_their_paths():
    def piece(path, **value):
        return chunk({"functionCall": {"partialArgs": [{"jsonPath": path, **value}], "willContinue": True}})

    answer = stream(
        chunk({"functionCall": {"name": "pay", "willContinue": True}}),
        piece("$.to.name", stringValue="A"),
        piece("$.to.name", stringValue="da"),
        piece("$.sums[0]", numberValue=0),
        piece("$.sums[1]", numberValue=5),
        chunk({"functionCall": {}}, finishReason="STOP"),
    )
    assert [call.arguments for call in answer.calls] == [{"to": {"name": "Ada"}, "sums": [0, 5]}]


def test_a_search_is_one_hosted_call_however_it_is_shown():
    grounding = {"groundingMetadata": {"webSearchQueries": ["x"]}}
    asked = {"toolCall": {"id": "a", "toolType": "GOOGLE_SEARCH_WEB", "args": {"queries": ["x"]}}}
    found = {"toolResponse": {"id": "a", "toolType": "GOOGLE_SEARCH_WEB", "response": {}}}
    for first in (chunk(**grounding), chunk(asked, found)):
        answer = stream(first, chunk(finishReason="STOP", **grounding))
        assert [(call.quote, call.status) for call in answer.calls] == [('google_search(queries=["x"])', "executed")]


def test_the_calls_that_the_python_sdk_ran_itself_in_this_turn():
    def exchange(question, name, response):
        yield {"role": "user", "parts": [{"text": question}]}
        yield {"role": "model", "parts": [{"text": None, "function_call": {"name": name, "args": {}}}]}
        yield {"role": "user", "parts": [{"function_response": {"name": name, "response": response}}]}

    history = [*exchange("one", "look", {}), *exchange("two", "pay", {"error": "No"})]
    answer = whole({**chunk({"text": "Sorry"}, finish_reason="STOP"), "automatic_function_calling_history": history})
    assert story(answer) == [("pay()", "failed", {"error": "No"}), ("agent", "Sorry")]


@pytest.mark.parametrize(
    ("response", "kind"),
    [
        ({"promptFeedback": {"blockReason": "OTHER"}}, "declined"),
        ({"candidates": [{"finishReason": "IMAGE_SAFETY"}]}, "declined"),
        ({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "outcome_unknown"),
        ({**chunk({"text": "I"}), "error": {"message": "Overloaded"}}, "outcome_unknown"),
    ],
)
def test_a_response_that_ends_badly(response, kind):
    for answer in (whole(response), stream(response)):
        assert (bool(answer.error), answer.error_kind) == (True, kind)


@pytest.mark.parametrize("reason", ["MAX_TOKENS", "RECITATION"])
def test_a_reply_that_was_stopped_part_way_has_a_note(reason):
    answer = whole(chunk({"text": "I"}, finishReason=reason))
    assert (answer.reply, answer.error, reason in answer.notes[0]) == ("I", "", True)


@pytest.mark.parametrize("role", [{}, {"role": "user"}])
@pytest.mark.parametrize("path", ["/models/m:generateContent", "/chat"])
async def test_later_turns_carry_the_history_even_if_the_request_names_no_role(role, path):
    body = {"contents": [{**role, "parts": [{"text": "{{goal}}"}]}]}
    with serving(lambda _: chunk({"text": "Hi"})) as server:
        await talk(post(server.url + path, body), "one", "two", "three")
    said = [(content["role"], content["parts"][0]["text"]) for content in server.requests[2].json["contents"]]
    assert said == [("user", "one"), ("model", "Hi"), ("user", "two"), ("model", "Hi"), ("user", "three")]
