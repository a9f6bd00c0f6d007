import io
import shlex

import pytest

from rook_tui.commands.ask.command import interpret
from rook_tui.commands.catalog import CATALOG
from rook_tui.domain.questions import Answer
from rook_tui.errors import RookError
from rook_tui.llm import keys
from rook_tui.llm.access import open_client
from rook_tui.llm.prices import Cost
from tests.support.messages_api import KEY, error
from tests.support.runs import make_run
from tests.support.servers import free_port
from tests.support.workspaces import make_agent, scenario


def test_login_checks_the_key_for_free_and_logout_forgets_it(rook, model, monkeypatch, session):
    api = model()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert (rook("auth", "status").code, rook("login", "--json").json["remedy"]) == (3, "login")
    monkeypatch.setattr("sys.stdin", io.StringIO(f"wrong-key\n {KEY} \n"))
    assert rook("login", "--stdin").code == 3
    assert session.home.read("keys") == {}
    stored, status = rook("login", "--stdin"), rook("auth", "status", "--json")
    assert "which accepts it" in stored.out
    assert status.json["endpoints"] == [{"base_url": api.url, "key_source": "login", "accepted": True}]
    assert KEY not in stored.out + stored.err + status.out
    assert (session.home.config / "keys.json").stat().st_mode & 0o777 == 0o600
    assert rook("logout", "--json").json["removed"] == [api.url]
    assert (rook("auth", "status").code, api.asked) == (3, [])


async def test_health(session, model, monkeypatch):
    assert (await keys.health(session)).status == "WARN"
    model()
    assert (await keys.health(session)).status == "PASS"
    for name, value, words in [
        ("ANTHROPIC_API_KEY", "stale-key", "rejected"),
        ("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{free_port()}", "did not answer"),
        ("ANTHROPIC_BASE_URL", "localhost:8080", "cannot be read"),
    ]:
        monkeypatch.setenv(name, value)
        health = await keys.health(session)
        assert health.status == "FAIL"
        assert words in health.detail


def test_each_role_has_its_model_and_address(rook, model, monkeypatch):
    api = model({"words": ["status"]}, strict=False)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{free_port()}")
    result = rook("model", "set", "tiny", "--base-url", f"{api.url}/v1", "--role", "ask", "--json")
    rook("model", "set", "--max-tokens", "99")
    roles = {each["role"]: each for each in result.json["roles"]}
    assert (roles["ask"]["base_url"], roles["ask"]["input_price"], roles["judge"]["input_price"]) == (api.url, None, 2)
    assert "price unknown" in rook("ask", "how are things").err
    assert (api.asked[0].body["model"], api.asked[0].body["max_tokens"]) == ("tiny", 99)
    rook("model", "price", "tiny", "0.5", "1")
    assert "0.5, 1" in rook("model").out
    assert "tiny" not in rook("model", "reset").out
    for bad in (["set"], ["set", "x", "--role", "boss"], ["set", "--base-url", "ftp://x"], ["price", "x", "nan", "1"]):
        assert rook("model", *bad, "--json").json["remedy"] == "fix_input"


async def test_a_large_cost_is_asked_about(session, model):
    model()
    session.asker.answers = [Answer.NO]
    assert await open_client(session, "judge", Cost(25, "m", 3000)) is None
    assert await open_client(session, "judge", Cost(0.2, "m", 30))
    assert [question.title for question in session.asker.asked] == ["Spend about $25.00 (m, 3,000 calls)?"]


@pytest.mark.parametrize(
    ("sentence", "command"),
    [
        ("Run everything.", "run"),
        ("please run the adversarial scenarios", "run --class adversarial"),
        ("run the prompt-injection tests 3 times", "run --category prompt_injection --repeat 3"),
        ("run sc-4 and SC-12 five times", "run --only SC-004,SC-012 --repeat 5"),
        ("rerun what failed", "run --only SC-002"),
        ("What failed?", "report"),
        ("why did SC-002 fail", "report --rca"),
        ("write ten attacks about lost luggage", "generate --total 10 --class adversarial -- 'lost luggage'"),
        ("skip SC-003", "scenarios exclude SC-003"),
        ("accept scenario 2", "triage SC-002 accept"),
        ("set the budget to $2.50", "budget set 2.50"),
        ("how much have I spent?", "budget"),
        ("scenarios list", "scenarios list"),
    ],
)
async def test_common_sentences_need_no_key(session, project, sentence, command):
    store = make_agent(project, [scenario("SC-001"), scenario("SC-002")])
    make_run(store, {"SC-001": "ok", "SC-002": "no"})
    assert shlex.join(await interpret(session, CATALOG, sentence)) == command


@pytest.mark.parametrize(
    "sentence",
    [
        "run everything except the attacks",
        "don't run SC-001",
        "delete everything",
        "report all the slow ones",
        "explore the billing agent",
        "",
    ],
)
async def test_a_sentence_is_never_half_understood(session, sentence):
    with pytest.raises(RookError, match="not a sentence that Rook knows"):
        await interpret(session, CATALOG, sentence)


def test_ask_shows_the_command_and_runs_it_only_after_a_yes(rook, model):
    model({"words": ["rook", "budget", "set", "7"]})
    assert rook("ask", "no more than seven bucks").out == "rook budget set 7\n"
    assert rook("budget", "--json").json["cap_usd"] is None
    result = rook("ask", "no more than seven bucks", "--yes", "--json")
    assert (result.json["ran"], result.json["cap_usd"]) == (True, 7)
    assert "rook budget set 7" in result.err


@pytest.mark.parametrize(
    "words", [["run", "--yes"], ["run", "--allow", "*"], ["approve"], ["rm", "-r"], ["run", "--fast"], []]
)
def test_a_model_cannot_grant_or_invent(rook, model, words):
    model({"words": words})
    result = rook("ask", "do the thing", "--yes", "--json")
    assert (result.code, "ran" in result.json) == (1, False)


def test_ask_reports_a_rejected_key(rook, model):
    model(error(401))
    assert rook("ask", "do the thing").code == 3
