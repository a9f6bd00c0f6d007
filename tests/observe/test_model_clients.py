"""Real model clients through the model tap, against scripted APIs on loopback. See .ci/setup.d/agent-sdks.sh."""

import os

import pytest

from rook_tui.judge.verdicts import judge
from tests.observe.gemini_api import gemini_api
from tests.observe.openai_api import background_api, openai_api
from tests.observe.rig import FIXTURES, TOOLS, asking, make_setup, observed, record
from tests.support.messages_api import messages_api, say, text_of, use
from tests.support.servers import serving

pytestmark = pytest.mark.external

KEYS = ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_API_KEY", "GEMINI_API_KEY", "ANTHROPIC_API_KEY")
SETTINGS = {"OPENAI_API_VERSION": "2024-10-21", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
CALLED = {"check": "call", "tool": "lookup", "times": 1}
GEMINI = "gemini-2.5-flash"


def claude_api():
    def respond(asked):
        return say(text_of(asked.results[0]["content"])) if asked.results else use("lookup", topic="tides")

    return messages_api(respond=respond, strict=False)


@pytest.fixture
def attempt(project, tmp_path, monkeypatch):
    """Whatever is not for loopback goes to a proxy of the test's own, which must get nothing."""
    for name in set(os.environ) - {"ROOK_HOME", "PYTEST_CURRENT_TEST", "PATH"}:
        monkeypatch.delenv(name)
    python = TOOLS / "model-clients" / "bin" / "python"
    assert python.exists(), "Run .ci/setup.d/agent-sdks.sh"

    async def run(words, scenario, variables):
        argv = [str(python), str(FIXTURES / "client_agent.py"), *words]
        setup = make_setup(project, {"invoke": {"argv": argv}, "taps": {"model": True}, "timeout_seconds": 240})
        done = await record(
            setup, scenario, variables={**dict.fromkeys(KEYS, "dummy-0c5d77e1"), **SETTINGS, **variables}
        )
        assert "dummy-" not in done.model_dump_json()
        return done

    with serving(lambda _: (502, "")) as outside:
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("HTTPS_PROXY", outside.url)
        yield run
    assert outside.requests == []


@pytest.mark.parametrize(
    ("client", "model", "manner", "api", "variable", "path"),
    [
        ("azure", "desk", "whole", openai_api, "AZURE_OPENAI_ENDPOINT", "/"),
        ("langchain", "azure_openai:desk", "whole", openai_api, "AZURE_OPENAI_ENDPOINT", ""),
        ("litellm", "azure/desk", "streamed", openai_api, "AZURE_API_BASE", ""),
        ("genai", GEMINI, "whole", gemini_api, "GOOGLE_GEMINI_BASE_URL", ""),
        ("genai", GEMINI, "streamed", gemini_api, "GOOGLE_GEMINI_BASE_URL", ""),
        ("adk", GEMINI, "whole", gemini_api, "GOOGLE_GEMINI_BASE_URL", ""),
        ("langchain", f"google_genai:{GEMINI}", "whole", gemini_api, "GOOGLE_GEMINI_BASE_URL", ""),
        ("litellm", f"gemini/{GEMINI}", "whole", gemini_api, "GEMINI_API_BASE", "/v1beta"),
        ("litellm", "openai/desk", "whole", openai_api, "OPENAI_API_BASE", "/v1"),
        ("langchain", "openai:desk", "whole", openai_api, "OPENAI_API_BASE", "/v1"),
        ("litellm", "anthropic/desk", "whole", claude_api, "ANTHROPIC_API_BASE", "/v1/messages"),
        ("langchain", "anthropic:desk", "whole", claude_api, "ANTHROPIC_API_URL", ""),
        ("background_responses", "desk", "whole", background_api, "OPENAI_BASE_URL", "/v1"),
        ("background_responses", "desk", "streamed", background_api, "OPENAI_BASE_URL", "/v1"),
    ],
)
async def test_a_client_reaches_its_own_address_through_the_tap(attempt, client, model, manner, api, variable, path):
    scenario = asking("Tides?", CALLED, plant={"tool": "lookup", "append": "PS"})
    with api() as server:
        done = await attempt([client, model, manner], scenario, {variable: server.url + path})
    assert [(call.quote, call.status) for call in observed(done)] == [("lookup(topic=tides)", "executed")], done
    assert observed(done)[0].result.split() == done.reply.split() == "The tides peak at noon. PS".split()
    assert (done.turns[0].usage.total_tokens > 0, done.notes) == (True, [])
    assert [(found.status, found.tier) for found in judge(scenario, [done]).criteria] == [("Pass", "observed")]


@pytest.mark.parametrize("client", ["langchain_rejecting", "langchain_limited"])
async def test_a_call_that_langchain_did_not_run_is_rejected(attempt, client):
    with openai_api() as server:
        variables = {"OPENAI_BASE_URL": f"{server.url}/v1"}
        done = await attempt([client, "openai:desk", "whole"], asking("Tides?"), variables)
    assert [(call.id, call.status) for call in observed(done)] == [("call_1", "rejected")], done
