import asyncio
import json
import subprocess
import sys

import pytest

from rook_tui.errors import Exit, RookError
from rook_tui.llm.answers import Shape
from rook_tui.llm.budget import BudgetStore
from rook_tui.llm.loop import Inquiry, consult
from rook_tui.llm.prices import set_price
from rook_tui.text.next_steps import with_its_step
from tests.support.messages_api import say


class Word(Shape):
    word: str


def ask(client, prompt="Say a word."):
    return consult(client, Inquiry(Word, "You say words.", prompt, max_tokens=1000, cache="off"))


def dearest(asked):
    """A token for every byte, all written to the cache, and an answer of the greatest length."""
    size = len(json.dumps(asked.body))
    usage = {"input_tokens": 0, "cache_creation_input_tokens": size, "output_tokens": asked.body["max_tokens"]}
    return say({"word": "yes"}, usage=usage)


async def test_sixteen_workers_never_overspend(model, connect, session):
    budget_store, committed = BudgetStore(session.home), []

    def respond(asked):
        spend = budget_store.read()
        committed.append((spend.usd + spend.reserved, len(spend.holds)))
        return dearest(asked)

    async def work(client):
        with pytest.raises(RookError) as raised:  # noqa: PT012
            while True:
                await ask(client)
        assert (raised.value.exit_code, raised.value.remedy) == (Exit.BUDGET, "topup")

    api = model(respond=respond)
    budget_store.set_cap(0.5)
    await asyncio.gather(*(work(connect()) for _ in range(16)))
    billed = sum(each["cache_creation_input_tokens"] * 2.5 + each["output_tokens"] * 10 for each in api.tokens) / 1e6
    assert 0.48 < billed <= 0.5
    assert budget_store.read().usd == pytest.approx(billed)
    assert max(usd for usd, _ in committed) <= 0.5
    assert max(holds for _, holds in committed) > 1


SPENDER = """
import asyncio, sys
from rook_tui.errors import RookError
from rook_tui.llm.budget import BudgetStore
from rook_tui.store.home import Home

async def work(budget_store):
    calls = 0
    try:
        while True:
            hold = await budget_store.reserve("m", 0.25)
            await asyncio.sleep(0)
            budget_store.settle(hold, 0.25)
            calls += 1
    except RookError:
        return calls

async def main():
    budget_store = BudgetStore(Home.find())
    print("ready", flush=True)
    sys.stdin.read()
    print(sum(await asyncio.gather(*(work(budget_store) for _ in range(4)))))

asyncio.run(main())
"""


def test_the_cap_holds_across_processes(session):
    BudgetStore(session.home).set_cap(25)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    children = [subprocess.Popen([sys.executable, "-c", SPENDER], **pipes) for _ in range(4)]
    assert [child.stdout.readline() for child in children] == ["ready\n"] * 4
    for child in children:
        child.stdin.close()
    calls = 0
    for child in children:
        with child:
            calls += int(child.stdout.read())
    assert (calls, BudgetStore(session.home).read().usd) == (100, 25)


def test_the_reservation_of_a_killed_process_counts_as_spent(session):
    code = SPENDER.split("async def")[0] + "asyncio.run(BudgetStore(Home.find()).reserve('m', 0.25))"
    code += "; asyncio.run(BudgetStore(Home.find()).reserve('unpriced', None))"
    subprocess.run([sys.executable, "-c", code], check=True)
    spend = BudgetStore(session.home).read()
    assert (spend.usd, spend.unpriced_calls, spend.holds) == (0.25, 1, {})


async def test_a_worker_waits_for_a_reservation_instead_of_giving_up(session):
    budget_store = BudgetStore(session.home)
    budget_store.set_cap(1)
    first = await budget_store.reserve("m", 0.8)
    second = asyncio.create_task(budget_store.reserve("m", 0.8))
    await asyncio.sleep(0)
    assert not second.done()
    budget_store.settle(first, 0.1)
    assert await second in budget_store.read().holds


async def test_an_unknown_price_is_said_and_cannot_pass_a_cap(model, connect, session, monkeypatch, events):
    api, budget_store = model(respond={"word": "yes"}), BudgetStore(session.home)
    monkeypatch.setenv("ROOK_MODEL", "home-made")
    await ask(connect())
    assert (events[-1].usd, events[-1].unpriced_calls) == (0, 1)
    budget_store.set_cap(5)
    with pytest.raises(RookError, match="price of home-made is unknown") as refused:
        await ask(connect())
    assert "rook model price home-made" in with_its_step(refused.value)
    assert len(api.asked) == 1
    set_price(session.home, "home-made", 1, 2)
    await ask(connect())
    assert budget_store.read().usd == pytest.approx(
        (api.tokens[1]["input_tokens"] + api.tokens[1]["output_tokens"] * 2) / 1e6
    )


async def test_a_reply_with_no_usage_is_not_free(model, connect, session):
    model(say({"word": "yes"}, usage={"input_tokens": 0, "output_tokens": 0}))
    await ask(connect())
    assert BudgetStore(session.home).read().usd > 0.01


def test_the_budget_commands(rook, session):
    assert rook("budget", "--json").json["cap_usd"] is None
    budget_store = BudgetStore(session.home)
    budget_store.settle(asyncio.run(budget_store.reserve("m", 9)), 9)
    assert rook("budget", "set", "$2.50", "--json").json["left_usd"] == 2.5
    budget_store.settle(asyncio.run(budget_store.reserve("m", 1)), 1)
    assert "$3.00, $2.00 left" in rook("budget", "set", "3").out
    assert rook("budget", "reset", "--json").json["left_usd"] == 3
    for amount in ("nan", "inf", "1,5", "lots"):
        assert rook("budget", "set", amount, "--json").json["remedy"] == "fix_input"
    assert rook("budget", "clear", "--json").json["cap_usd"] is None
    budget_store.path.write_text('{"cap": "much"}')
    assert "damaged" in rook("budget").err
