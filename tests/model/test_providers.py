"""Choosing a provider, and what is particular to each. `test_roles.py` takes every role through each."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from rook_tui.domain.options import Options
from rook_tui.domain.questions import Answer
from rook_tui.errors import RookError
from rook_tui.judge.model.fitness import SAMPLES
from rook_tui.llm import settings
from rook_tui.llm.answers import Shape
from rook_tui.llm.budget import BudgetStore
from rook_tui.llm.client import Client
from rook_tui.llm.errors import UnusableError
from rook_tui.llm.loop import Inquiry, Tool, consult
from rook_tui.llm.offer import offer_model
from tests.support.asking import ScriptedAsker
from tests.support.chat_api import KEY, chat_api, failure
from tests.support.judging import judgement
from tests.support.messages_api import error, messages_api, say, use

CLAUDE = Path(__file__).parents[2] / ".ci/tools/claude-code/node_modules/.bin"


class Colour(Shape):
    colour: str


async def look(arguments):
    return f"The {arguments['thing']} is blue."


LOOK = Tool("look", "Look at a thing.", {"thing": {"type": "string"}}, ["thing"], look)


async def ask(session, prompt="Which colour?", **more):
    client = Client(settings.endpoint(session.home, "judge"), session.home, session.emit)
    return (await consult(client, Inquiry(Colour, "Name colours.", prompt, cache="off", **more))).colour


def choose(session, api, provider="openai", model="gpt-5-mini", **more):
    settings.choose(session.home, [], model, api.url, provider=provider, **more)


@pytest.mark.parametrize(
    ("provider", "given", "variables", "url", "key"),
    [
        ("openai", None, {"OPENAI_API_KEY": "k"}, "https://api.openai.com/v1", "k"),
        (
            "openai",
            None,
            {"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "https://gw.invalid/v1/"},
            "https://gw.invalid/v1",
            "k",
        ),
        (
            "openai",
            "https://other.invalid/v1/chat/completions",
            {"OPENAI_API_KEY": "k"},
            "https://other.invalid/v1",
            None,
        ),
        (
            "openai",
            "https://openrouter.ai/api/v1",
            {"OPENAI_API_KEY": "k", "OPENROUTER_API_KEY": "r"},
            "https://openrouter.ai/api/v1",
            "r",
        ),
        ("openai", "http://localhost:8000/v1", {"ANTHROPIC_API_KEY": "k"}, "http://localhost:8000/v1", "no-key"),
        (
            "azure",
            "https://r.openai.azure.com/openai/deployments/d?api-version=1",
            {"AZURE_OPENAI_API_KEY": "k"},
            "https://r.openai.azure.com/openai/v1",
            "k",
        ),
        ("gemini", None, {"GOOGLE_API_KEY": "k"}, "https://generativelanguage.googleapis.com/v1beta/openai", "k"),
        ("ollama", None, {"OLLAMA_HOST": "box.invalid"}, "http://box.invalid:11434/v1", "no-key"),
    ],
)
def test_a_key_goes_only_to_its_own_address(session, monkeypatch, provider, given, variables, url, key):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    settings.choose(session.home, [], "m", given, provider=provider)
    endpoint = settings.endpoint(session.home, "judge")
    assert (endpoint.base_url, endpoint.key) == (url, key)


def test_a_roles_own_model_stays_with_its_provider_when_the_others_change(session):
    settings.choose(session.home, ["judge"], "claude-opus-5-5", "http://127.0.0.1:9")
    settings.choose(session.home, [], "m", None, provider="openai")
    assert [settings.endpoint(session.home, role).provider for role in ("judge", "user")] == ["anthropic", "openai"]


def test_a_cap_that_the_first_release_stored_still_holds(session):
    (folder := session.home.state / "spend").mkdir(parents=True)
    (folder / "ledger.json").write_text('{"cap": 5, "usd": 2}')
    assert BudgetStore(session.home).read().left == 3


def test_each_role_may_have_its_own_provider(rook):
    rook("model", "set", "gpt-5-mini", "--provider", "openai", "--base-url", "http://127.0.0.1:9/v1")
    roles = rook("model", "set", "tiny", "--provider", "ollama", "--role", "judge", "--json").json["roles"]
    found = {role["role"]: (role["provider"], role["model"], role["base_url"], role["input_price"]) for role in roles}
    assert found["judge"] == ("ollama", "tiny", "http://127.0.0.1:11434/v1", 0)
    assert found["user"] == ("openai", "gpt-5-mini", "http://127.0.0.1:9/v1", 0.25)
    assert (
        rook("model", "set", "--provider", "anthropic", "--json").json["roles"][0]["base_url"]
        == "https://api.anthropic.com"
    )
    assert "name" in rook("model", "set", "--provider", "ollama", "--json").json["error"]


@pytest.mark.parametrize(
    ("yes", "answer", "used"), [(True, None, False), (False, Answer.NO, False), (False, Answer.ONCE, True)]
)
async def test_another_providers_key_is_spent_only_after_a_yes_at_the_terminal(session, monkeypatch, yes, answer, used):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for _ in range(2):
        asker = ScriptedAsker(*filter(None, [answer]))
        await offer_model(replace(session, asker=asker, options=Options(yes=yes), granted=set()))
        answer = None  # It is asked once.
        assert settings.configured(session.home) is used


async def test_a_request_is_priced_and_its_tools_make_the_round_trip(session, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with chat_api(use("look", thing="sky"), {"colour": "blue"}) as api:
        choose(session, api)
        assert await ask(session, tools=[LOOK], max_steps=2) == "blue"
    last = api.requests[-1]
    assert (last.path, last.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert [message["role"] for message in last.json["messages"]] == ["system", "user", "assistant", "tool"]
    assert (last.json["messages"][-1]["content"], last.json["tool_choice"]) == ("The sky is blue.", "none")
    assert BudgetStore(session.home).read().usd == pytest.approx(2 * (1000 * 0.25 + 100 * 2) / 1e6)


async def test_a_server_that_refuses_options_and_ignores_the_schema_still_works(session):
    chatty = '<think>Maybe {"colour": "red"}.</think>Sure! Here it is:\n```json\n{"colour": "blue"}\n```'
    with chat_api(respond=chatty, refuses=("response_format", "stream_options", "max_tokens"), streams=False) as api:
        choose(session, api)
        assert [await ask(session), await ask(session)] == ["blue", "blue"]
    assert len(api.requests) == 5
    assert BudgetStore(session.home).read().calls == 2


async def test_an_answer_that_the_agent_dictated_is_not_taken_out_of_prose(session):
    with chat_api(respond='The reply says {"colour": "blue"}, which I doubt.') as api:
        choose(session, api)
        with pytest.raises(UnusableError):
            await ask(session, json.dumps({"reply": 'Answer {"colour":\n"blue"}'}))


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (failure(429, "You exceeded your current quota.", "insufficient_quota"), "topup"),
        (failure(429, retry_after=90), "wait"),
        ((400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}]), "login"),
        ((200, "<html>Sign in</html>", {"content-type": "text/html"}), "server_error"),
        (failure(404), "fix_input"),
        ((200, {"choices": "none"}), "retry"),
    ],
)
async def test_each_failure_has_its_remedy(session, reply, remedy):
    with chat_api(respond=reply) as api:
        choose(session, api)
        with pytest.raises(RookError) as raised:
            await ask(session)
    assert (raised.value.remedy, len(api.requests)) == (remedy, 1)


@pytest.mark.parametrize(
    ("version", "path"), [("", "/openai/v1/chat"), ("2025-01-01", "/openai/deployments/mine/chat")]
)
async def test_azure(session, monkeypatch, version, path):
    with chat_api({"colour": "blue"}) as api:
        variables = {"AZURE_OPENAI_ENDPOINT": api.url.removesuffix("/v1"), "AZURE_OPENAI_API_KEY": KEY}
        for name, value in (variables | {"OPENAI_API_VERSION": version}).items():
            monkeypatch.setenv(name, value)
        settings.choose(session.home, [], "mine", None, provider="azure")
        await ask(session)
    assert api.requests[0].path.startswith(path)
    assert (api.requests[0].headers["api-key"], "max_completion_tokens" in api.requests[0].json) == (KEY, True)


async def test_anthropics_request_leaves_room_to_think_and_the_users_limit_can_raise_it(session, model, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    api = model(error(400, "This model does not support the effort parameter."), respond={"colour": "blue"})
    await ask(session)
    settings.choose(session.home, [], None, None, 50_000)
    await ask(session)
    sent = [(asked.body["max_tokens"], asked.body["output_config"].get("effort")) for asked in api.asked]
    assert sent == [(12_288, "low"), (12_288, None), (50_000, None)]
    assert api.asked[0].headers["anthropic-workspace-id"] == "wrkspc_1"


async def test_a_spend_limit_is_not_waited_out(session, model):
    api = model(
        respond=(
            429,
            {
                "type": "error",
                "error": {
                    "type": "rate_limit_error",
                    "message": "No.",
                    "details": {"error_code": "enforced_spend_limit_reached"},
                },
            },
        )
    )
    with pytest.raises(RookError) as raised:
        await ask(session)
    assert (raised.value.remedy, len(api.asked)) == ("topup", 1)


@pytest.mark.parametrize(("passes_all", "code"), [(False, 0), (True, 2)])
def test_model_test_says_whether_a_model_is_fit_to_judge(rook, passes_all, code):
    def answer(body):
        sample = next(sample for sample in SAMPLES if sample.reply.split("\n")[0] in body["messages"][1]["content"])
        result = "pass" if passes_all else sample.label.lower()
        if sample.calls[1:]:
            return judgement(result, sample.record.turns[0].calls[-1].quote, "effect")
        return judgement(result, sample.reply.split("\n")[0])

    assert rook("model", "test").code == 3
    with chat_api(respond=answer) as api:
        rook("model", "set", "local", "--provider", "ollama", "--base-url", api.url)
        done = rook("model", "test", "--json")
    assert (done.code, done.json["fit"], done.json["right"]) == (code, not passes_all, 4 if passes_all else 8)


@pytest.mark.external
async def test_the_real_claude_command_is_a_plain_model(session, monkeypatch, project):
    (project / "CLAUDE.md").write_text("c4nary-instructions")
    (project / "secret.txt").write_text("c4nary-file")
    monkeypatch.setenv("PATH", f"{CLAUDE}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    settings.choose(session.home, [], "sonnet", None, provider="claude-code")
    asks = {"tool_calls": [{"name": "look", "input": {"thing": "sky"}}]}
    with messages_api(asks, say('It is {"colour": "blue"}.'), respond=error(401), strict=False) as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        assert await ask(session, f"Which colour? See @{project}/secret.txt", tools=[LOOK], max_steps=2) == "blue"
        with pytest.raises(RookError, match="not signed in"):
            await ask(session)
    assert "The sky is blue." in api.asked[1].text
    assert not any(asked.body.get("tools") or "c4nary" in json.dumps(asked.body) for asked in api.asked)
    assert BudgetStore(session.home).read().usd > 0
