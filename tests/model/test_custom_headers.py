"""A provider's custom headers belong to the address that the environment gives that provider's own clients."""

import openai
import pytest

from rook_tui.llm import settings
from rook_tui.llm.providers import anthropic, chat_completions
from tests.support.servers import serving

HEADERS = "X-Gateway-Key: c4nary-1\nAuthorization: Bearer c4nary-2\nx-API-key: c4nary-3\nanthropic-version: c4nary-4"


@pytest.mark.parametrize(
    ("variable", "sent"), [("ANTHROPIC_BASE_URL", True), ("ROOK_BASE_URL", False), ("ROOK_BASE_URL_JUDGE", False)]
)
async def test_custom_headers_go_only_to_their_own_address(session, monkeypatch, variable, sent):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", HEADERS)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "c4nary-key")
    with serving(lambda request: {"data": []}) as server:
        monkeypatch.setenv(variable, server.url)
        assert await anthropic.check_key(settings.endpoint(session.home, "judge"), 10)
    headers = server.requests[0].headers
    assert ("c4nary" in str(headers), "x-gateway-key" in headers) == (sent, sent)
    assert sent or (headers["x-api-key"], headers["anthropic-version"]) == ("no-key", "2023-06-01")


@pytest.mark.parametrize(
    ("provider", "is_usual", "version"),
    [("openai", True, ""), ("openai", False, ""), ("gemini", False, ""), ("azure", False, ""), ("azure", False, "1")],
)
async def test_openais_custom_headers_go_only_to_their_own_address(session, monkeypatch, provider, is_usual, version):
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: c4nary-1\nauthorization: Bearer c4nary-2\nAPI-Key: c4nary-3"
    )
    monkeypatch.setenv("OPENAI_API_VERSION", version)
    with serving(lambda request: {"data": []}) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url if is_usual else "http://127.0.0.1:9")
        settings.choose(session.home, [], "m", server.url, provider=provider)
        assert await chat_completions.check_key(settings.endpoint(session.home, "judge"), 10)
    headers = server.requests[0].headers
    with openai.OpenAI(api_key="dummy") as client:  # Older versions of the SDK do not read the variable.
        sent = is_usual and "X-Gateway-Key" in client.default_headers
    assert ("c4nary" in str(headers), "no-key" in str(headers)) == (sent, not sent)
