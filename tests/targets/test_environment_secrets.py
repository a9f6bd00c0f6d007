"""Secrets that an agent reads from its own environment, and that no profile names."""

import base64
import html
import json
import random
import re
import shlex
import string
from urllib.parse import quote, quote_plus

import pytest

from rook_tui.explore.credentials import without_credentials
from rook_tui.text.secrets import Masker
from rook_tui.workspace.masking import masker_for
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent, scenario
from tests.targets.support import ask, post, python

LONG = "c4nary" + "Zq7" * 6
SECRETS = {
    "PGPASSWORD": "c4nary1",
    "MYSQL_PWD": "c4nary&2'\"",
    "SECRET_KEY_BASE": "c4nary-three",
    "GPG_PASSPHRASE": "my c4nary sings four",
    "API_KEYS": "c4nary-five,c4nary-six",
    "NPMTOKEN": "c4nary/seven",
    "API_KEY2": "c4nary-eight",
    "HASH_SALT": "c4nary-nine",
    "SLACK_WEBHOOK_URL": "https://chat.invalid/services/T0/B0/c4nary",
    "ALERTS": f"https://chat.invalid/api/webhooks/1/{LONG}a",
    "SENTRY_DSN": f"https://{LONG}b@errors.invalid/42",
    "DATABASE_URL": "postgres://app:c4nary%40ten@db.invalid/shop",
    "CACHE": "redis://:c4n@ry-c4nary@cache.invalid:6379",
    "GO_DSN": "app:c4nary-11@tcp(db.invalid:3306)/shop",
    "ORACLE": "app/c4nary-12@db.invalid:1521/shop",
    "ODBC": "Server=db.invalid;Uid=app;Pwd={c4nary;13};",
    "STORAGE": "AccountName=shop;AccountKey=c4nary+14==;EndpointSuffix=blob.invalid",
    "LIBPQ": "host=db.invalid password='c4nary 15' dbname=shop",
    "JDBC_URL": "jdbc:sqlserver://db.invalid;user=app;password=c4nary-16",
    "OTEL_EXPORTER_OTLP_HEADERS": "team=shop,Authorization=Bearer c4nary-17",
    "SERVICE_ACCOUNT": json.dumps({"project": "shop", "nested": {"client_secret": "c4nary-18"}}),
    "SIGNER": f"-----BEGIN PRIVATE KEY-----\n{LONG}c\n{LONG}d\n-----END PRIVATE KEY-----",
    "UPSTREAM": f"sk-{LONG}e",
}
ESCAPES = {
    "plain": str,
    "json": json.dumps,
    "json twice": lambda text: json.dumps(json.dumps(text)),
    "json as Go and PHP write it": lambda text: json.dumps(text).replace("&", "\\u0026").replace("/", "\\/"),
    "repr": repr,
    "bytes": lambda text: repr(text.encode()),
    "url": quote,
    "form": quote_plus,
    "url twice": lambda text: quote(quote(text, safe="")),
    "html": html.escape,
    "shell": shlex.quote,
    "markdown": lambda text: re.sub(r"([_*&+-])", r"\\\1", text),
}


def masker(environment):
    mask = Masker()
    mask.add_environment(environment)
    return mask


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_is_masked_however_it_is_escaped(name):
    mask = masker({name: SECRETS[name]})
    shown = {way: mask(f"It is {escape(SECRETS[name])}, I think.") for way, escape in ESCAPES.items()}
    assert {way: text for way, text in shown.items() if "c4nary" in text or not text.endswith(", I think.")} == {}


def test_any_password_is_masked_in_any_escaping():
    rng = random.Random(12)
    for _ in range(60):
        password = "c4" + "".join(rng.choices(string.punctuation.replace("{", "") + "aZ é✓😀", k=8)) + "nary"
        mask = masker({"DB_PASSWORD": password})
        for way, escape in ESCAPES.items():
            assert "${DB_PASSWORD}" in mask(escape(password)), (way, password)


def test_a_part_of_a_value_is_masked_on_its_own():
    encoded = base64.b64encode(b"c4nary-three\n").decode()
    assert masker(SECRETS)(f"c4nary-six c4nary@ten {LONG}a {encoded}") == "${API_KEYS} *** *** ${SECRET_KEY_BASE}"


def test_settings_and_words_in_the_environment_leave_a_reply_alone():
    settings = {
        "POSTGRES_PASSWORD": "bookings",
        "ADMIN_PASS": "1042",
        "DATABASE_URL": "postgres://app:postgres@db.invalid/shop",
        "MAX_TOKENS": "10000000",
        "SORT_KEY": "created_at",
        "AUTH_PROVIDER": "Google-Workspace",
        "TOKEN_EXPIRY": "86400000",
        "CACHE_KEY_PREFIX": "customer_",
        "GOOGLE_APPLICATION_CREDENTIALS": "/etc/shop/account.json",
        "HELP_URL": "https://help.invalid/d/1AbCdEfGhIjKlMnOpQrStUv/view",
        "REPOSITORY": "git@code.invalid:shop/agent.git",
        "SUPPORT": "mailto:help@shop.invalid",
        "IMAGE": "shop/agent@sha256:0a1b2c3d",
        "OPENAI_API_BASE": "https://gateway.invalid/v1",
        "PWD": "/srv/shop-agent",
    }
    reply = "Your bookings are in postgres. " + " ".join(
        value for name, value in settings.items() if "BASE_URL" not in name
    )
    assert masker(settings)(reply) == reply


def test_a_password_that_is_a_word_is_masked_where_it_is_called_one():
    mask = masker({"DB_PASS": "bookings"})
    said = ["DB_PASS=bookings", '{"DB_PASS": "bookings"}', "The password is `bookings`.", "pg://app:bookings@db"]
    assert [mask(text) for text in said] == [text.replace("bookings", "${DB_PASS}") for text in said]


@pytest.mark.parametrize("file", [".env", ".env.production", "agent/.env", "apps/shop/.env.local", "apps/.env"])
async def test_the_secrets_of_a_project_s_env_file_are_masked(project, file, capfd):
    (project / "apps/shop").mkdir(parents=True)
    (project / file).parent.mkdir(exist_ok=True)
    (project / file).write_text('not a setting\nexport SHOP_TOKEN="c4nary-value" # ours\nSHOP_NAME=Corner-Shop\n')
    (project / ".env.example").write_text("SHOP_TOKEN=Corner-Shop\n")
    turn = await ask({**python("print('c4nary-value at Corner-Shop')"), "cwd": "apps/shop"})
    assert (turn.reply, capfd.readouterr().err) == ("${SHOP_TOKEN} at Corner-Shop", "")


async def test_an_agent_that_rook_did_not_start_may_share_its_environment():
    with serving(lambda request: "It is c4nary1.") as server:
        assert (await ask(post(server.url), variables=SECRETS)).reply == "It is ${PGPASSWORD}."


def test_no_file_of_a_run_holds_a_secret(project, rook, monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    code = f"import os, sys; e = {{n: os.environ[n] for n in {list(SECRETS)}}}\n"
    code += "print('Mine:', e); print(e, file=sys.stderr)"
    make_agent(project, [scenario()], http_profile("http://unused.invalid", invoke=python(code)))
    result = rook("run", "--yes", "--json")
    written = [path.read_text(errors="replace") for path in project.rglob("*") if path.is_file()]
    assert any("${PGPASSWORD}" in text for text in written)
    assert [text for text in (*written, json.dumps(result.json)) if "c4nary" in text] == []


def test_logs_and_source_are_masked_by_the_same_shapes(session, project):
    (project / ".env").write_text("MYSQL_PWD=c4nary-file\n")
    addresses = " ".join(SECRETS[name] for name in ("ALERTS", "SENTRY_DSN", "DATABASE_URL", "SIGNER", "UPSTREAM"))
    assert "c4nary" not in without_credentials(addresses)
    assert "c4nary" not in masker_for(session.home, project)(f"{addresses} c4nary-file PGPASSWORD=c4nary1")
