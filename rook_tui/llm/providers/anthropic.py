"""The Messages API, through the `anthropic` SDK."""

from contextlib import suppress
from typing import Any

import anthropic
import httpx2

from rook_tui.errors import RookError
from rook_tui.llm import errors
from rook_tui.llm.addresses import foreign_headers, from_environment
from rook_tui.llm.prices import Tokens
from rook_tui.llm.providers.base import SILENCE_SECONDS, Meter, OnText
from rook_tui.llm.settings import Endpoint

# Loading the certificates takes longer than all the rest of a request.
_TLS = httpx2.create_ssl_context()
_API_VERSION = "2023-06-01"
_EFFORT = "low"
_without_effort: set[tuple[str, str]] = set()
"""The addresses and models that have refused that setting in this process."""
_KEPT = {
    "text": ("type", "text"),
    "tool_use": ("type", "id", "name", "input"),
    "thinking": ("type", "thinking", "signature"),
    "redacted_thinking": ("type", "data"),
}
_STREAM_ERRORS = {"overloaded_error": 529, "rate_limit_error": 429, "invalid_request_error": 400}


async def send(endpoint: Endpoint, body: dict[str, Any], meter: Meter, on_text: OnText) -> dict[str, Any]:
    """A model thinks unless it is told how hard to, and that counts towards `max_tokens`."""
    if (key := (endpoint.base_url, endpoint.model)) not in _without_effort:
        try:
            return await _send(
                endpoint,
                {**body, "output_config": {**body.get("output_config", {}), "effort": _EFFORT}},
                meter,
                on_text,
            )
        except errors.UnusableError as error:
            if meter.billable or "effort" not in error.cause:
                raise
            _without_effort.add(key)
    return await _send(endpoint, body, meter, on_text)


async def _send(endpoint: Endpoint, body: dict[str, Any], meter: Meter, on_text: OnText) -> dict[str, Any]:
    meter.billable = True
    try:
        async with _client(endpoint, SILENCE_SECONDS) as client, client.messages.stream(**body) as stream:
            kind = stream.response.headers.get("content-type", "no content type").split(";")[0]
            if kind != "text/event-stream":
                meter.billable = "html" not in kind
                raise errors.not_the_api(endpoint, kind)
            return await _read(endpoint, stream, meter, on_text)
    except anthropic.APIStatusError as error:
        meter.billable = error.status_code == 200
        raise _from_status(endpoint, error) from error
    except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
        meter.billable = not isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        raise errors.unreachable(endpoint, "broke off" if meter.billable else "cannot be reached") from error


async def check_key(endpoint: Endpoint, seconds: float) -> bool:
    """Ask for the list of models, which is free. False if the server has no such list to tell by."""
    try:
        async with _client(endpoint, seconds) as client:
            response = await client.models.with_raw_response.list(limit=1)
    except anthropic.APIStatusError as error:
        if error.status_code in (404, 405, 501):
            return False
        raise _from_status(endpoint, error) from error
    except anthropic.APIConnectionError as error:
        raise errors.unreachable(endpoint, "cannot be reached") from error
    if "json" not in (kind := response.headers.get("content-type", "no content type")):
        raise errors.not_the_api(endpoint, kind.split(";")[0])
    return True


def _client(endpoint: Endpoint, seconds: float) -> anthropic.AsyncAnthropic:
    """Retries are ours, as each needs its reservation. A redirect would take the prompt somewhere unannounced."""
    key = errors.usable_key(endpoint)
    # The SDK adds the environment's headers to every request. Each is left out, or given the value that Rook needs.
    needed = {"x-api-key": key, "anthropic-version": _API_VERSION, "content-type": "application/json"}
    headers: dict[str, Any] = {
        name: needed.get(name.lower(), anthropic.omit) for name in foreign_headers(endpoint.base_url)
    }
    if endpoint.key_source != "not needed" and (workspace := from_environment("ANTHROPIC_WORKSPACE_ID")):
        headers["anthropic-workspace-id"] = workspace
    return anthropic.AsyncAnthropic(
        api_key=key,
        base_url=endpoint.base_url,
        default_headers=headers,
        max_retries=0,
        timeout=anthropic.Timeout(seconds, connect=min(seconds, 10)),
        open_telemetry=False,
        http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False, verify=_TLS),
    )


async def _read(endpoint: Endpoint, stream: Any, meter: Meter, on_text: OnText) -> dict[str, Any]:
    ended = False
    try:
        async for event in stream:
            ended = ended or event.type == "message_stop"
            if event.type == "text":
                on_text(event.text)
        if not ended:
            raise errors.unreachable(endpoint, "broke off")
        message = stream.current_message_snapshot
        blocks = [block for block in message.content if block.type in _KEPT]
        content = [{name: getattr(block, name) for name in _KEPT[block.type]} for block in blocks]
    except (ValueError, LookupError, AttributeError, TypeError, RuntimeError) as error:
        # The SDK folds events into a message without checking them first.
        raise errors.UnusableError("its stream is malformed") from error
    meter.tokens = _tokens(message.usage)
    category = getattr(getattr(message, "stop_details", None), "category", None)
    return {"content": content, "stop_reason": message.stop_reason, **({"why": str(category)} if category else {})}


def _tokens(usage: Any) -> Tokens | None:
    with suppress(AttributeError, TypeError, ValueError):
        cached = (usage.cache_creation_input_tokens or 0, usage.cache_read_input_tokens or 0)
        tokens = Tokens(*map(int, (usage.input_tokens, usage.output_tokens, *cached)))
        if tokens.prompt and min(tokens) >= 0:
            return tokens
    return None


def _from_status(endpoint: Endpoint, error: anthropic.APIStatusError) -> RookError:
    status = _STREAM_ERRORS.get(str(error.type), 500) if error.status_code == 200 else error.status_code
    detail = error.api_message if isinstance(error.api_message, str) else ""
    if status == 429 and "enforced_spend_limit_reached" in str(error.body):
        status = 402  # Waiting does not help.
    return errors.from_status(endpoint, status, detail, error.response.headers.get("retry-after"))
