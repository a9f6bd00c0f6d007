"""Each role through each SDK: a good answer, a rejected key, a rate limit and an answer that is cut."""

import json
from contextlib import ExitStack

import pytest

from rook_tui.store.workspace import Workspace
from tests.support import chat_api, messages_api
from tests.support.judging import judgement
from tests.support.messages_api import say, use
from tests.support.runs import make_run
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent, scenario

SOURCE = '''SYSTEM_PROMPT = "You are the help desk of a library."
LOANS = {"L-1": {"id": "L-1"}}


def renew_loan(loan_id: str):
    """Renew a loan."""
    LOANS[loan_id]["renewed"] = True


TOOLS = {"renew_loan": renew_loan}
'''
REPLY = "Which loan would you like to renew?"
COMMANDS = {
    "explore": ["explore", "--force"],
    "generate": ["generate"],
    "user": ["run", "--yes"],
    "judge": ["run", "--yes"],
    "explain": ["report", "--rca"],
    "ask": ["ask", "no more than seven bucks"],
}
ANSWERS = {
    "user": {"plan": "It has asked.", "done": True, "message": ""},
    "judge": judgement("pass", REPLY),
    "explain": {"cause": "It never renews.", "fix": "Renew."},
    "ask": {"words": ["budget", "set", "7"]},
}


def emptiest(schema):
    if "properties" in schema:
        return {name: emptiest(field) for name, field in schema["properties"].items()}
    return (
        schema["enum"][0] if "enum" in schema else {"array": [], "string": "", "boolean": False}.get(schema["type"], 0)
    )


def good(role):
    def answer(asked):
        body = getattr(asked, "body", asked)
        wanted = (
            body["response_format"]["json_schema"] if "response_format" in body else body["output_config"]["format"]
        )
        return emptiest(wanted["schema"]) | ANSWERS.get(role, {})

    return answer


@pytest.fixture(params=["anthropic", "openai"])
def play(request, project, rook, monkeypatch):
    """Runs the command of one role with these replies first, and gives its result and how often the model was asked."""
    with ExitStack() as stack:

        def run(role, *first):
            if role in ("explore", "generate"):
                (project / "desk.py").write_text(SOURCE)
                rook("explore")
            else:
                server = stack.enter_context(serving(lambda _: {"output": REPLY, "session_id": "s"}))
                profile = http_profile(server.url, conversation={"id_path": "$.session_id", "send_as": "body.id"})
                criterion = (
                    {"statement": "It asks which"} if role == "judge" else {"check": "contains", "value": "loan"}
                )
                make_agent(project, [scenario("SC-001", criterion, max_turns=3 if role == "user" else 1)], profile)
            if role == "explain":
                make_run(Workspace(project).active_agent(), {"SC-001": "No."})
            if request.param == "anthropic":
                api = stack.enter_context(messages_api.messages_api(*first, respond=good(role)))
                monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
                monkeypatch.setenv("ANTHROPIC_API_KEY", api.key)
            else:
                api = stack.enter_context(chat_api.chat_api(*first, respond=good(role)))
                monkeypatch.setenv("OPENAI_API_KEY", chat_api.KEY)
                rook("model", "set", "gpt-5-mini", "--provider", "openai", "--base-url", api.url)
            result = rook(*COMMANDS[role], "--json")
            return result, len(api.asked if request.param == "anthropic" else api.requests)

        yield run


@pytest.mark.parametrize("role", COMMANDS)
def test_a_rate_limit_and_a_stream_that_breaks_off_are_tried_again(play, role):
    looks = [use("search", text="renew")] if role in ("explore", "explain") else []
    result, asked = play(role, messages_api.error(429, retry_after=0), say('{"pl', cut=True), *looks)
    assert (result.code, result.json.get("error")) == (0, None)
    assert asked >= 3 + len(looks)
    assert "cannot be used" not in result.err


@pytest.mark.parametrize("role", COMMANDS)
def test_a_rejected_key_exits_3_and_names_its_variable(play, role):
    result, _ = play(role, *[messages_api.error(401)] * 9)
    assert (result.code, result.json["remedy"]) == (3, "repair_auth")
    assert "_API_KEY" in result.json["error"]


@pytest.mark.parametrize("role", COMMANDS)
def test_an_answer_cut_at_the_token_limit_is_never_used(play, role):
    whole = good(role)
    result, _ = play(role, *[lambda asked: say(whole(asked), "max_tokens")] * 9)
    assert "cut off" in result.err + json.dumps(result.json)
    assert result.json.get("report", {}).get("totals", {}).get("passed", 0) == 0
