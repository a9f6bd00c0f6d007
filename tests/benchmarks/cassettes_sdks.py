"""Reads model responses with their vendors' own SDKs, for cassettes.py. It imports nothing of Rook's.

Stdin is a JSON list of `{protocol, streamed, body}`. Stdout has `{text, thinking, calls, hosted, usage}` or `{error}`
for each. The SDKs' clients get the bodies from an in-memory transport, and put streams together themselves.
"""

import json
import logging
import sys
import warnings

import anthropic
import httpx
import httpx2
import openai
from google import genai
from openai.lib.streaming.chat import ChatCompletionStreamState

HELLO = [{"role": "user", "content": "Hello"}]


def serving(library, case):
    headers = {"content-type": "text/event-stream" if case["streamed"] else "application/json"}
    return library.Client(
        transport=library.MockTransport(lambda _: library.Response(200, headers=headers, text=case["body"]))
    )


def arguments(text):
    try:
        return json.loads(text) if isinstance(text, str) and text else text or {}
    except ValueError:
        return text


def reading(text, thinking, calls, hosted, usage):
    return {"text": text, "thinking": thinking, "calls": calls, "hosted": hosted, "usage": usage}


def in_blocks(blocks):
    thinking = "".join(part["text"] for block in blocks for part in block.get("thinking", ()))
    return "".join(block.get("text", "") for block in blocks), thinking


def read_openai(case):
    client = openai.OpenAI(api_key="none", base_url="http://cassette.invalid", http_client=serving(httpx2, case))
    completion = client.chat.completions.create(model="m", messages=HELLO, stream=case["streamed"])
    usage = None
    if case["streamed"]:
        state = ChatCompletionStreamState()
        for chunk in completion:
            usage = chunk.usage or (getattr(chunk, "x_groq", None) or {}).get("usage") or usage
            # The accumulator wants an index in every list's entries, which other vendors' additions may lack.
            for choice in chunk.choices:
                for name in ("reasoning_details", "annotations"):
                    choice.delta.model_extra.pop(name, None)
                # It also drops content that comes as a list of blocks, which is how Mistral streams its thinking.
                if isinstance(blocks := choice.delta.content, list):
                    choice.delta.content, choice.delta.model_extra["reasoning"] = in_blocks(blocks)
            state.handle_chunk(chunk)
        completion = state.current_completion_snapshot
    usage = usage or completion.usage
    usage = usage and dict(usage)
    message = completion.choices[0].message
    extra = message.model_extra
    text, thinking = message.content or message.refusal or "", extra.get("reasoning_content") or extra.get("reasoning")
    if isinstance(text, list):
        text, thinking = in_blocks(text)
    calls = [
        [call.id or None, call.function.name, arguments(call.function.arguments)] for call in message.tool_calls or ()
    ]
    counts = usage and [usage["prompt_tokens"], usage["completion_tokens"], usage["total_tokens"]]
    return reading(text, thinking or "", calls, len(extra.get("executed_tools") or ()), counts)


def read_responses(case):
    client = openai.OpenAI(api_key="none", base_url="http://cassette.invalid", http_client=serving(httpx2, case))
    response = client.responses.create(model="m", input="Hello", stream=case["streamed"])
    if case["streamed"]:
        response = [event.response for event in response if hasattr(event, "response")][-1]
    calls, hosted, thinking = [], 0, ""
    for item in response.output:
        if item.type == "function_call":
            calls.append([item.call_id, item.name, arguments(item.arguments)])
        elif item.type == "mcp_approval_request":
            calls.append([item.id, f"{item.server_label}.{item.name}", arguments(item.arguments)])
        elif item.type == "reasoning":
            thinking += "".join(part.text for part in (*(item.content or ()), *(item.summary or ())))
        else:
            hosted += item.type.endswith("_call")
    usage = response.usage and [response.usage.input_tokens, response.usage.output_tokens, response.usage.total_tokens]
    return reading(response.output_text, thinking, calls, hosted, usage)


def read_anthropic(case):
    client = anthropic.Anthropic(api_key="none", base_url="http://cassette.invalid", http_client=serving(httpx2, case))
    if case["streamed"]:
        with client.beta.messages.stream(model="m", max_tokens=1, messages=HELLO) as stream:
            message = stream.get_final_message()
    else:
        message = client.beta.messages.create(model="m", max_tokens=1, messages=HELLO)
    blocks, usage = message.content, message.usage
    read = usage.input_tokens + (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return reading(
        "".join(block.text for block in blocks if block.type == "text"),
        "".join(block.thinking for block in blocks if block.type == "thinking"),
        [[block.id, block.name, block.input] for block in blocks if block.type == "tool_use"],
        sum(block.type in ("server_tool_use", "mcp_tool_use") for block in blocks),
        [read, usage.output_tokens, read + usage.output_tokens],
    )


def read_gemini(case):
    options = {"base_url": "http://cassette.invalid", "httpx_client": serving(httpx, case)}
    with genai.Client(api_key="none", http_options=options) as client:
        if case["streamed"]:
            chunks = list(client.models.generate_content_stream(model="m", contents="Hello"))
        else:
            chunks = [client.models.generate_content(model="m", contents="Hello")]
    parts = [part for chunk in chunks for part in chunk.parts or ()]
    hosted = sum(bool(part.tool_call) for part in parts)
    if not hosted:
        candidates = [chunk.candidates[0] for chunk in chunks if chunk.candidates]
        grounds = [candidate.grounding_metadata for candidate in candidates if candidate.grounding_metadata]
        hosted += any(ground.web_search_queries for ground in grounds)
        hosted += any(source.retrieved_context for ground in grounds for source in ground.grounding_chunks or ())
        hosted += any(found.url_context_metadata and found.url_context_metadata.url_metadata for found in candidates)
    usage = next((chunk.usage_metadata for chunk in reversed(chunks) if chunk.usage_metadata), None)
    counts = None
    if usage and usage.total_token_count:
        read = (usage.prompt_token_count or 0) + (usage.tool_use_prompt_token_count or 0)
        counts = [
            read,
            (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0),
            usage.total_token_count,
        ]
    return reading(
        "".join(chunk.text or "" for chunk in chunks),
        "".join(part.text or "" for part in parts if part.thought),
        [[call.id, call.name, call.args or {}] for chunk in chunks for call in chunk.function_calls or ()],
        hosted + sum(bool(part.executable_code) for part in parts),
        counts,
    )


def read(case):
    reader = {"openai": read_openai, "responses": read_responses, "anthropic": read_anthropic, "gemini": read_gemini}
    try:
        return reader[case["protocol"]](case)
    except (openai.APIError, anthropic.APIError, genai.errors.APIError) as error:
        return {"error": error.message}
    except Exception as error:
        return {"unread": f"{type(error).__name__}: {error}"[:200]}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    json.dump([read(case) for case in json.load(sys.stdin)], sys.stdout)
