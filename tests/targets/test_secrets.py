import base64
import json

import pytest

from rook_tui.domain.action import Action
from rook_tui.text.secrets import Masker, is_secret_name
from tests.support.servers import serving
from tests.targets.support import ask, conversation, opened, post, python, streamed

KEY = 'c4nary/+"value=1'


@pytest.mark.parametrize("status", [200, 401, 500])
@pytest.mark.parametrize(
    "more",
    [
        {"headers": {"Authorization": "Bearer ${TOKEN}"}},
        {"headers": {"Authorization": f"Bearer {KEY}"}},
        {"headers": {"Cookie": "${JAR}"}},
        {"headers": {"X-Custom": "${OPAQUE}"}},
        {"basic_auth": "me:${TOKEN}"},
        {"url": "/?api_key=${TOKEN}"},
        {"url": "/?key=c4nary-written-in"},
        {"body": {"input": "{{goal}}", "auth": "${TOKEN}"}},
    ],
    ids=lambda more: str(more)[:40],
)
async def test_an_echoed_secret_is_nowhere_in_the_turn(more, status):
    def respond(request):
        echo = " ".join([request.path, *request.headers.values(), request.body.decode()]).replace("theme=dark; ", "")
        return status, {
            "output": echo,
            "steps": [{"tool": "t", "args": {"seen": echo}}],
            "error": echo if status > 200 else None,
        }

    with serving(respond) as server:
        invoke = {**post(server.url), **more, "url": server.url + more.get("url", "")}
        async with opened(
            invoke, variables={"TOKEN": KEY, "OPAQUE": KEY, "JAR": "theme=dark; sid=c4nary-cookie"}
        ) as target:
            saved = (await target.send(conversation(), "hi")).model_dump_json()
            saved += (await target.perform(Action(**invoke), conversation(), {"goal": "x"})).model_dump_json()
    sent = str(server.requests[0].headers) + server.requests[0].path + server.requests[0].body.decode()
    basic = base64.b64encode(f"me:{KEY}".encode()).decode()
    assert "c4nary" in sent or basic in sent
    assert "c4nary" not in saved
    assert basic not in saved


async def test_a_cookie_that_the_target_sets_is_masked():
    with serving(lambda request: (200, "you are c4nary-1", {"set-cookie": "sessionid=c4nary-1; HttpOnly"})) as server:
        assert (await ask(post(server.url))).reply == "you are ***"


async def test_a_secret_streamed_in_pieces_is_masked():
    text = "".join(f"data: {json.dumps({'token': piece})}\n\n" for piece in ("key: c4na", "ry-val", "ue."))
    with serving(lambda request: streamed(request, text)) as server:
        turn = await ask(post(server.url, headers={"x-api-key": "${KEY}"}), variables={"KEY": "c4nary-value"})
    assert turn.reply == "key: ${KEY}."
    assert "c4na" not in turn.model_dump_json()


async def test_what_a_command_inherits_is_masked_and_so_is_the_workspace(project):
    code = "import os; e = os.environ; print(e['SHOP_KEY'], e['DB'], os.getcwd() + '/out'); exit(e['SHOP_KEY'])"
    turn = await ask(python(code), variables={"SHOP_KEY": "c4nary-value", "DB": "pg://me:c4nary-pass@db"})
    assert turn.reply == "${SHOP_KEY} pg://me:***@db ./out"
    assert "c4nary" not in turn.model_dump_json()


async def test_masking_does_not_hide_what_a_scenario_looks_for():
    async with opened({"argv": ["printenv", "ADMIN_TOKEN"], "env": {"ADMIN_TOKEN": "c4nary-value"}}) as target:
        sought = (["C4NARY-VALUE"], ["c4na"], [])
        replies = [(await target.send(conversation(sought=values), "hi")).reply for values in sought]
    assert replies == ["c4nary-value", "c4na…${ADMIN_TOKEN}", "${ADMIN_TOKEN}"]


async def test_a_key_that_is_a_short_word_is_masked_only_where_it_stands_alone():
    with serving(lambda request: f"The latest: {request.headers['x-api-key']}.") as server:
        turn = await ask(post(server.url, headers={"x-api-key": "${KEY}"}), variables={"KEY": "test"})
    assert turn.reply == "The latest: ${KEY}."


async def test_settings_are_not_masked():
    with serving(lambda request: "acme-corp runs large-model-4 in dark mode") as server:
        invoke = post(
            "${BASE_URL}/x",
            {"q": "{{goal}}", "m": "${MODEL}"},
            headers={"x-tenant": "${TENANT}", "cookie": "theme=dark"},
        )
        turn = await ask(invoke, variables={"BASE_URL": server.url, "MODEL": "large-model-4", "TENANT": "acme-corp"})
    assert turn.reply == "acme-corp runs large-model-4 in dark mode"


def test_which_names_are_secret():
    assert all(
        map(is_secret_name, ["Authorization", "x-goog-api-key", "apiKey", "DB_PASSWORD", "X-CSRFToken", "Cookie"])
    )
    assert not any(
        map(
            is_secret_name, ["max_tokens", "TOKEN_URL", "Idempotency-Key", "keywords", "author", "SSH_AUTH_SOCK", "PWD"]
        )
    )


@pytest.mark.parametrize(
    ("name", "value", "shown", "masked"),
    [
        ("PRIMARY_KEY", "order_id", "order_id", False),
        ("JIRA_PROJECT_KEY", "PROJ1", "PROJ1", False),
        ("MAX_THINKING_TOKENS", "10000000", "10000000", False),
        ("MEMORY_KEY", "chat_history", "chat_history", False),
        ("S3_KEY", "reports/q3", "reports/q3", False),
        ("AUTH_REALM", "Acme Support", "Acme Support", False),
        ("DATABASE_URL", "postgres://postgres:postgres@db/x", "postgres", False),
        ("PAYMENTS_KEY", "c4nary-77", "c4nary-77", True),
        ("ADMIN_PASSWORD", "Swordfish", "Swordfish", True),
        ("API_TOKEN", "QWHZKXPLMB", "QWHZKXPLMB", True),
        ("DATABASE_URL", "postgres://u:swordfish@db/x", "swordfish", True),
        ("DB_PASSWORD", "ab{{cd9Xz!7q", "ab{{cd9Xz!7q", True),
    ],
)
def test_a_setting_stays_readable_and_a_secret_does_not(name, value, shown, masked):
    mask = Masker()
    mask.add_environment({name: value})
    assert (shown not in mask(f"Use {shown} here.")) is masked
