"""With the model tap on, an agent's key and prompts go only where they went before."""

import pytest

from rook_tui.observe.model_tap.upstreams import left_alone, upstreams
from tests.observe.rig import asking, make_setup, record
from tests.observe.test_model_tap import profile_with, tapping
from tests.support.servers import serving

GATEWAY, OTHER = "http://gateway.invalid/v1", "http://other.invalid/v1"


def of_provider(found, provider):
    return {name: url for name, url in found.items() if name.startswith(provider)}


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"OPENAI_API_BASE": GATEWAY}, {"openai_api_base": GATEWAY}),
        ({"OPENAI_API_BASE": GATEWAY, "OPENAI_BASE_URL": OTHER}, {"openai_api_base": GATEWAY, "openai": OTHER}),
        ({"OPENAI_API_BASE": f"{GATEWAY}?team=a"}, {}),
        ({"OPENAI_API_BASE": "http://127.0.0.1:9120/openai"}, {"openai": "https://api.openai.com/v1"}),
    ],
)
def test_each_variable_leads_where_it_did_and_none_is_set_over_a_gateway(variables, expected):
    assert of_provider(upstreams(profile_with({"port": 9120}), variables), "openai") == expected
    assert of_provider(upstreams(profile_with({"port": 9120}, **variables), {}), "openai") == expected


def test_langsmiths_gateway_is_not_bypassed():
    assert "anthropic" not in upstreams(profile_with(True), {"LANGSMITH_GATEWAY": "true"})
    assert "anthropic" in upstreams(profile_with(True), {"LANGSMITH_GATEWAY": "false"})


def test_azure_is_tapped_only_where_its_address_is_known():
    assert of_provider(upstreams(profile_with(True), {}), "azure") == {}
    assert upstreams(profile_with({"azure": GATEWAY}), {}) == {"azure": GATEWAY, "azure_litellm": GATEWAY}


@pytest.mark.parametrize("file", [".env", ".env.local", "agent/.env"])
@pytest.mark.parametrize("line", [f"OPENAI_BASE_URL={GATEWAY}", f'export OPENAI_API_BASE = "{GATEWAY}"'])
def test_a_gateway_in_the_agents_own_env_file_is_not_overridden(tmp_path, file, line):
    (tmp_path / "agent").mkdir()
    (tmp_path / file).write_text(f"# ANTHROPIC_BASE_URL={OTHER}\nGOOGLE_GEMINI_BASE_URL=\n{line}\n")
    assert list(upstreams(profile_with(True), {}, tmp_path)) == ["anthropic", "gemini", "gemini_litellm"]
    assert "`taps.model.openai`" in left_alone(profile_with(True), {}, tmp_path)[0]
    assert upstreams(profile_with({"openai": OTHER}), {}, tmp_path) == {"openai": OTHER}


async def test_a_request_reaches_the_path_that_its_variable_held():
    with serving(lambda _: {}) as api:
        routes = {"azure": f"{api.url}/openai/v1", "gemini": f"{api.url}/google"}
        async with tapping(routes) as (proxy, _, client):
            assert proxy.environment["AZURE_OPENAI_ENDPOINT"].endswith("/openai/v1")
            for address in proxy.environment.values():
                await client.get(f"{address}/models?a=1")
    assert [request.path for request in api.requests] == ["/openai/v1/models?a=1", "/google/models?a=1"]


async def test_the_record_says_why_an_agent_went_round_the_tap(project, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    (project / ".env").write_text(f"OPENAI_BASE_URL={GATEWAY}\n")
    argv = ["{{python}}", "-S", "-c", "import os; print(os.environ.get('OPENAI_BASE_URL', 'unset'))"]
    done = await record(make_setup(project, {"invoke": {"argv": argv}, "taps": {"model": True}}), asking("Hello"))
    assert (done.reply, done.taps) == ("unset", [])
    assert "did not set OPENAI_BASE_URL, because a .env file sets it" in done.notes[0]


async def test_an_agents_own_variable_leads_through_the_tap_to_where_it_did(project, monkeypatch):
    code = "import os, urllib.request; print(urllib.request.urlopen(os.environ['LLM_URL'] + '/models').geturl())"
    with serving(lambda _: {}) as api:
        monkeypatch.setenv("LLM_URL", f"{api.url}/v1")
        taps = {"model": {"openai": "${LLM_URL}", "variable": "LLM_URL"}}
        setup = make_setup(project, {"invoke": {"argv": ["{{python}}", "-S", "-c", code]}, "taps": taps})
        done = await record(setup, asking("Hello"))
    assert done.reply.endswith("/openai/models")
    assert [request.path for request in api.requests] == ["/v1/models"]
    assert "exactly one provider" in str(profile_with({"variable": "LLM_URL"}).misfit())
