"""Any server of the Chat Completions API, through the `openai` SDK."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import httpx
import httpx2
import openai

from rook_tui.errors import RookError
from rook_tui.llm import errors
from rook_tui.llm.addresses import foreign_headers, from_environment, usual_url
from rook_tui.llm.prices import Tokens
from rook_tui.llm.providers.base import SILENCE_SECONDS, Meter, OnText
from rook_tui.llm.providers.loose_answers import own_answer
from rook_tui.llm.settings import Endpoint
from rook_tui.text.json_data import parse_json

# Loading the certificates takes longer than all the rest of a request.
_TLS = httpx2.create_ssl_context()
# Version 2 of the SDK is built on httpx, and version 3 on httpx2.
_NEVER_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx.ConnectError, httpx.ConnectTimeout)
_STOPS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}
# Servers differ in what they take. Each entry is a part of the request, and how a server's refusal of it reads.
_OPTIONAL = {
    "stream_options": r"stream_options|include_usage",
    "response_format": r"response_format|json_schema|json mode|structured output|schema|guided|grammar",
    "length": r"max_(?:completion_)?tokens",
    "stream": r"\bstream",
}
_refused: dict[tuple[str, str], set[str]] = {}
"""For each address and model, the optional parts that it has refused in this process."""


async def send(endpoint: Endpoint, body: dict[str, Any], meter: Meter, on_text: OnText) -> dict[str, Any]:
    refused = _refused.setdefault((endpoint.base_url, endpoint.model), set())
    while True:
        known = set(refused)
        try:
            return await _send(endpoint, body, _request(endpoint, body, known), meter, on_text)
        except openai.APIStatusError as error:
            meter.billable, said = False, _detail(error)
            parts = (part for part, words in _OPTIONAL.items() if part not in known and re.search(words, said, re.I))
            if error.status_code not in (400, 422) or (part := next(parts, None)) is None:
                raise _from_status(endpoint, error) from error
            refused.add(part)
        except (openai.APIConnectionError, httpx2.HTTPError, httpx.HTTPError) as error:
            meter.billable = not isinstance(error.__cause__, _NEVER_CONNECTED)
            raise errors.unreachable(endpoint, "broke off" if meter.billable else "cannot be reached") from error
        except openai.APIError as error:  # An error in the middle of a stream.
            raise errors.from_status(endpoint, 500, error.message) from error


async def check_key(endpoint: Endpoint, seconds: float) -> bool:
    try:
        async with _client(endpoint, seconds) as client:
            response = await client.models.with_raw_response.list()
    except openai.APIStatusError as error:
        if error.status_code in (404, 405, 501):
            return False
        raise _from_status(endpoint, error) from error
    except openai.APIConnectionError as error:
        raise errors.unreachable(endpoint, "cannot be reached") from error
    if "json" not in (kind := response.headers.get("content-type", "no content type")):
        raise errors.not_the_api(endpoint, kind.split(";")[0])
    return True


def _client(endpoint: Endpoint, seconds: float) -> openai.AsyncOpenAI:
    """A redirect would take the prompt somewhere unannounced."""
    key = errors.usable_key(endpoint)
    options: dict[str, Any] = {
        "api_key": key,
        "max_retries": 0,
        "timeout": openai.Timeout(seconds, connect=min(seconds, 10)),
        "http_client": openai.DefaultAsyncHttpxClient(follow_redirects=False, verify=_TLS),
    }
    is_azure = endpoint.provider == "azure"
    own = {"authorization": f"Bearer {key}"} | ({"api-key": key} if is_azure else {})
    headers: dict[str, Any] = {
        name: own.get(name.lower(), openai.omit) for name in foreign_headers(endpoint.base_url, "openai")
    }
    if endpoint.provider != "openai" or endpoint.base_url != usual_url("openai"):
        headers |= dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
    if is_azure and (version := from_environment("OPENAI_API_VERSION")):
        resource = endpoint.base_url.removesuffix("/openai/v1")
        return openai.AsyncAzureOpenAI(azure_endpoint=resource, api_version=version, default_headers=headers, **options)
    headers |= {"api-key": key} if is_azure else {}
    return openai.AsyncOpenAI(base_url=endpoint.base_url, default_headers=headers, **options)


def _request(endpoint: Endpoint, body: dict[str, Any], refused: set[str]) -> dict[str, Any]:
    system = {"role": "system", "content": "\n\n".join(block["text"] for block in body["system"])}
    request: dict[str, Any] = {"model": body["model"], "messages": [system, *_messages(body["messages"])]}
    # OpenAI's own recent models refuse the older name, and many other servers ignore the newer one.
    is_newer = endpoint.provider == "azure" or urlsplit(endpoint.base_url).hostname == "api.openai.com"
    request["max_completion_tokens" if is_newer != ("length" in refused) else "max_tokens"] = body["max_tokens"]
    if "stream" not in refused:
        request |= {"stream": True} | (
            {} if "stream_options" in refused else {"stream_options": {"include_usage": True}}
        )
    if "tools" in body:
        request["tools"] = [{"type": "function", "function": _function(tool)} for tool in body["tools"]]
        request |= {"tool_choice": "none"} if "tool_choice" in body else {}
    # With a schema to keep to, these two providers make no call.
    may_call = "tools" in body and "tool_choice" not in body and endpoint.provider in ("ollama", "gemini")
    if "response_format" not in refused and not may_call:
        schema = {"name": "answer", "strict": True, "schema": body["output_config"]["format"]["schema"]}
        request["response_format"] = {"type": "json_schema", "json_schema": schema}
    return request


def _function(tool: dict[str, Any]) -> dict[str, Any]:
    return {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}


def _messages(messages: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for message in messages:
        blocks = message["content"]
        for block in (block for block in blocks if block["type"] == "tool_result"):
            content = f"Error: {block['content']}" if block.get("is_error") else block["content"]
            yield {"role": "tool", "tool_call_id": block["tool_use_id"], "content": content}
        text = "\n\n".join(block["text"] for block in blocks if block["type"] == "text")
        calls = [_call(block) for block in blocks if block["type"] == "tool_use"]
        if calls:
            yield {"role": "assistant", "content": text or None, "tool_calls": calls}
        elif text:
            yield {"role": message["role"], "content": text}


def _call(block: dict[str, Any]) -> dict[str, Any]:
    function = {"name": block["name"], "arguments": json.dumps(block["input"], ensure_ascii=False)}
    # Gemini wants its signature of the call back.
    signed = {"extra_content": block["extra_content"]} if "extra_content" in block else {}
    return {"id": block["id"], "type": "function", "function": function, **signed}


async def _send(
    endpoint: Endpoint, body: dict[str, Any], request: dict[str, Any], meter: Meter, on_text: OnText
) -> dict[str, Any]:
    meter.billable, answer = True, _Answer(on_text)
    async with (
        _client(endpoint, SILENCE_SECONDS) as client,
        client.chat.completions.with_streaming_response.create(**request) as response,
    ):
        kind = response.headers.get("content-type", "no content type").split(";")[0]
        try:
            if kind == "text/event-stream" and "stream" in request:
                async for chunk in await response.parse():
                    answer.add(chunk.to_dict(warnings=False), "delta")
            elif "json" in kind:  # Some servers answer whole, whatever was asked for.
                answer.add(await response.json(), "message")
            else:
                meter.billable = "html" not in kind
                raise errors.not_the_api(endpoint, kind)
        except (ValueError, LookupError, AttributeError, TypeError) as error:
            raise errors.UnusableError("its response is malformed") from error
    if answer.finish is None:
        raise errors.unreachable(endpoint, "broke off")
    meter.tokens = answer.tokens
    return answer.reply(body)


class _Answer:
    """The first choice of a response, put together from its chunks."""

    def __init__(self, on_text: OnText) -> None:
        self._on_text, self._text, self._refusal = on_text, "", False
        self._calls: list[dict[str, Any]] = []
        self.finish: str | None = None
        self.tokens: Tokens | None = None

    def add(self, chunk: dict[str, Any], key: str) -> None:
        self.tokens = _tokens(chunk.get("usage")) or self.tokens
        for choice in (chunk["choices"] if key == "message" else chunk.get("choices") or [])[:1]:
            part = choice.get(key) or {}
            if text := part.get("content"):
                self._text += text
                self._on_text(text)
            self._refusal |= bool(part.get("refusal"))
            for call in part.get("tool_calls") or ():
                self._add_call(call)
            self.finish = choice.get("finish_reason") or self.finish or ("stop" if key == "message" else None)

    def _add_call(self, piece: dict[str, Any]) -> None:
        """Some servers number every call 0, and some none, so a new id starts a new call too."""
        function = piece.get("function") or {}
        same = (call for call in reversed(self._calls) if call["index"] == piece.get("index"))
        call = next(same, None)
        if call is None or (piece.get("id") or call["id"]) != call["id"] or (function.get("name") and not call["id"]):
            call = {"index": piece.get("index"), "id": piece.get("id"), "name": "", "arguments": "", "extra": {}}
            self._calls.append(call)
        arguments = function.get("arguments") or ""
        call["name"] = function.get("name") or call["name"]
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
        call["extra"] |= {"extra_content": piece["extra_content"]} if piece.get("extra_content") else {}

    def reply(self, body: dict[str, Any]) -> dict[str, Any]:
        stop = "refusal" if self._refusal else _STOPS.get(self.finish or "", "end_turn")
        content: list[dict[str, Any]] = [
            {"type": "text", "text": self._text if self._calls else own_answer(self._text, body)}
        ]
        for number, call in enumerate(self._calls):
            arguments = parse_json(call["arguments"] or "{}")
            block = {"type": "tool_use", "id": call["id"] or f"call_{number}", "name": call["name"], **call["extra"]}
            content.append(block | {"input": arguments if isinstance(arguments, dict) else None})
        return {"content": content, "stop_reason": "tool_use" if self._calls and stop == "end_turn" else stop}


def _tokens(usage: Any) -> Tokens | None:
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        prompt, output = int(usage["prompt_tokens"]), int(usage["completion_tokens"])
        cached = min(prompt, int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0))
        # Gemini counts thinking in the total alone.
        tokens = Tokens(prompt - cached, max(output, int(usage.get("total_tokens") or 0) - prompt), cache_read=cached)
        if tokens.prompt and min(tokens) >= 0:
            return tokens
    return None


def _detail(error: openai.APIStatusError) -> str:
    body = error.body[0] if isinstance(error.body, list) and error.body else error.body
    body = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(body, dict):
        return body if isinstance(body, str) and "<html" not in body.lower() else ""
    message = body.get("message") or json.dumps(body.get("detail") or "").strip('"')
    return " ".join(
        str(part) for part in (message, body.get("param"), body.get("code")) if isinstance(part, str) and part
    )


def _from_status(endpoint: Endpoint, error: openai.APIStatusError) -> RookError:
    return errors.from_status(endpoint, error.status_code, _detail(error), error.response.headers.get("retry-after"))
