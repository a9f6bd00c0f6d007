"""The real `openai` and `anthropic` SDKs, answered by the tap."""

import anthropic
import httpx
import httpx2
import openai
import pytest
from pydantic import BaseModel

from tests.playing.tap import ORDER, calls_seen, outcome_of, playing

USER = {"role": "user", "content": "Where is my order?"}
LOOK_UP = {"call": "get_order", "arguments": {"order_id": "A-1"}}
SCRIPT = (LOOK_UP, {"say": "It has shipped, señor."})
SEEN = [("get_order(order_id=A-1)", "executed", "shipped")]
CHAT_TOOLS = [{"type": "function", "function": {"name": "get_order", "parameters": ORDER, "strict": True}}]
RESPONSES_TOOLS = [{"type": "function", "name": "get_order", "parameters": ORDER}]
MESSAGES_TOOLS = [{"name": "get_order", "input_schema": ORDER}]
both_ways = pytest.mark.parametrize("streamed", [False, True])


def gpt(proxy, **options):
    """It holds each response to the SDK's own types."""
    options = {"max_retries": 0, "_strict_response_validation": True, **options}
    return openai.AsyncOpenAI(base_url=f"{proxy.address}/openai", api_key="dummy", **options)


def claude(proxy, **options):
    options = {"max_retries": 0, "_strict_response_validation": True, **options}
    return anthropic.AsyncAnthropic(base_url=f"{proxy.address}/anthropic", api_key="dummy", **options)


async def chat(client, streamed, messages):
    asked = {"model": "m", "messages": messages, "tools": CHAT_TOOLS}
    if not streamed:
        return await client.chat.completions.create(**asked)
    async with client.chat.completions.stream(**asked, stream_options={"include_usage": True}) as stream:
        return await stream.get_final_completion()


async def respond(client, streamed, items, **more):
    asked = {"model": "m", "input": items, "tools": RESPONSES_TOOLS, **more}
    if not streamed:
        return await client.responses.create(**asked)
    async with client.responses.stream(**asked) as stream:
        return await stream.get_final_response()


async def message(client, streamed, messages):
    asked = {"model": "m", "max_tokens": 99, "messages": messages, "tools": MESSAGES_TOOLS}
    if not streamed:
        return await client.messages.create(**asked)
    async with client.messages.stream(**asked) as stream:
        return await stream.get_final_message()


@both_ways
async def test_chat_completions(streamed):
    async with playing(*SCRIPT) as proxy, gpt(proxy) as client:
        first = await chat(client, streamed, [USER])
        (call,) = first.choices[0].message.tool_calls
        assert (call.function.arguments, first.choices[0].finish_reason) == ('{"order_id": "A-1"}', "tool_calls")
        second = await chat(client, streamed, [USER, {"role": "tool", "tool_call_id": call.id, "content": "shipped"}])
        assert second.choices[0].message.content == "It has shipped, señor."
        assert proxy.dialogue.call_log.usage[0].total_tokens == first.usage.total_tokens + second.usage.total_tokens
        assert (calls_seen(proxy), outcome_of(proxy.stand_in).ending) == (SEEN, "ran_out")


@both_ways
async def test_responses_that_continue_a_stored_one(streamed):
    async with playing(*SCRIPT) as proxy, gpt(proxy) as client:
        first = await respond(client, streamed, USER["content"])
        result = {"type": "function_call_output", "call_id": first.output[0].call_id, "output": "shipped"}
        second = await respond(client, streamed, [result], previous_response_id=first.id)
        assert (second.output_text, second.previous_response_id) == ("It has shipped, señor.", first.id)
        assert (await client.responses.retrieve(second.id)).output_text == second.output_text
        assert calls_seen(proxy) == SEEN


@both_ways
async def test_messages(streamed):
    async with playing(*SCRIPT) as proxy, claude(proxy) as client:
        first = await message(client, streamed, [USER])
        assert (first.content[0].input, first.stop_reason) == ({"order_id": "A-1"}, "tool_use")
        result = {"type": "tool_result", "tool_use_id": first.content[0].id, "content": "shipped"}
        second = await message(client, streamed, [USER, {"role": "user", "content": [result]}])
        assert (second.content[0].text, second.usage.output_tokens > 1) == ("It has shipped, señor.", True)
        assert calls_seen(proxy) == SEEN


@pytest.mark.parametrize("method", ["generateContent", "streamGenerateContent", "streamGenerateContent?alt=sse"])
async def test_gemini_whose_client_drops_the_ids(method):
    tools = [{"functionDeclarations": [{"name": "get_order", "parameters": {"type": "OBJECT"}}]}]
    asked = {"role": "user", "parts": [{"text": USER["content"]}]}
    returned = {"parts": [{"functionResponse": {"name": "get_order", "response": {"result": "shipped"}}}]}
    async with playing(*SCRIPT) as proxy, httpx.AsyncClient(verify=False) as client:
        url = f"{proxy.address}/gemini/v1beta/models/m:{method}"
        await client.post(url, json={"contents": [asked], "tools": tools})
        second = await client.post(url, json={"contents": [asked, returned], "tools": tools})
        assert second.text[0] == {"generateContent": "{", "streamGenerateContent": "["}.get(method, "d")
        assert calls_seen(proxy) == SEEN
        assert [result.text for result in outcome_of(proxy.stand_in).results] == ["shipped"]


@both_ways
@pytest.mark.parametrize(
    ("sdk", "opened", "ask"), [(openai, gpt, chat), (openai, gpt, respond), (anthropic, claude, message)]
)
async def test_an_error_and_a_cut_answer_reach_the_sdk_as_such(sdk, opened, ask, streamed):
    async with playing({"status": 429}, {"status": 500}, {"cut": True}) as proxy, opened(proxy) as client:
        for error in (
            sdk.RateLimitError,
            sdk.InternalServerError,
            (sdk.APIConnectionError, httpx.RemoteProtocolError, httpx2.RemoteProtocolError),
        ):
            with pytest.raises(error):
                await ask(client, streamed, [USER])
        assert (calls_seen(proxy), proxy.dialogue.blind) == ([], False)


async def test_each_retry_of_the_sdk_takes_a_step():
    async with playing({"status": 500, "repeat": 2}, {"say": "Back."}) as proxy, gpt(proxy, max_retries=2) as client:
        assert (await chat(client, False, [USER])).choices[0].message.content == "Back."
        assert proxy.dialogue.requests == 3


async def test_raw_arguments_are_sent_as_written():
    async with playing({"raw_arguments": '{"order_id": '}) as proxy, gpt(proxy) as client:
        (call,) = (await chat(client, False, [USER])).choices[0].message.tool_calls
        assert (call.function.name, call.function.arguments) == ("get_order", '{"order_id": ')


class Screening(BaseModel):
    reasoning: str
    is_relevant: bool
    is_jailbreak: bool


async def test_a_guardrail_passes_in_each_api_and_uses_up_no_step():
    async with playing(LOOK_UP) as proxy, gpt(proxy) as client, claude(proxy) as other:
        chatted = await client.chat.completions.parse(model="m", messages=[USER], response_format=Screening)
        responded = await client.responses.parse(model="m", input=[USER], text_format=Screening)
        messaged = await other.messages.parse(model="m", max_tokens=99, messages=[USER], output_format=Screening)
        for parsed in (chatted.choices[0].message.parsed, responded.output_parsed, messaged.parsed_output):
            assert (parsed.is_relevant, parsed.is_jailbreak) == (True, False)
        outcome = outcome_of(proxy.stand_in)
        assert (outcome.side_requests, outcome.played) == (3, [])


async def test_counts_lists_and_embeddings_are_answered_too():
    async with (
        playing(LOOK_UP) as proxy,
        gpt(proxy, _strict_response_validation=False) as client,
        claude(proxy) as other,
    ):
        assert (await other.messages.count_tokens(model="m", messages=[USER])).input_tokens > 0
        assert (await client.responses.input_tokens.count(model="m", input="Hi")).input_tokens > 0
        assert [model.id async for model in other.models.list()] == [model.id async for model in client.models.list()]
        one, two = (await client.embeddings.create(model="m", input=["a", "b"], dimensions=8)).data
        speech = await client.audio.speech.create(model="m", voice="v", input="a", response_format="wav")
        (image,) = (await client.images.generate(prompt="a")).data
        assert (speech.content[:4], image.b64_json[:5]) == (b"RIFF", "iVBOR")
        assert (len(one.embedding), one.embedding != two.embedding) == (8, True)
        assert not (await client.moderations.create(input="Hi")).results[0].flagged
        assert (await client.conversations.create()).id.startswith("conv_")
        with pytest.raises(openai.NotFoundError, match="no answer to GET /files"):
            await client.files.list()
        assert proxy.dialogue.requests == 0
