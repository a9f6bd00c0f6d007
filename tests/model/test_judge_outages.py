"""A run whose judge never answered is not green, however many exact checks held."""

import pytest

from tests.support.judging import judgement
from tests.support.messages_api import error, refuse
from tests.support.servers import serving
from tests.support.workspaces import http_profile, make_agent, statuses, suite

KIND = {"statement": "The reply is kind"}
EXACT = {"check": "contains", "value": "ok"}


@pytest.fixture
def desk(project):
    with serving(lambda request: {"output": f"ok {request.json['input']}"}) as server:
        yield lambda scenarios: make_agent(project, scenarios, http_profile(server.url)) and server


@pytest.mark.parametrize(("reply", "code"), [(error(400), 1), (refuse(), 1), ("Sure!", 1), (error(401), 3)])
def test_every_call_to_the_judge_fails(desk, rook, model, reply, code):
    desk(suite(3, EXACT, KIND))
    model(respond=reply)
    result = rook("run", "--yes", "--json")
    assert (result.code, result.json["ok"]) == (code, False)
    assert rook("report", "--fail-on", "fail").code == code
    assert "<error" in rook("report", "--junit", "-").out


@pytest.mark.parametrize(("status", "code"), [(401, 3), (403, 3), (402, 4)])
@pytest.mark.parametrize("again", [["--resume", "last"], ["--run", "last", "--phases", "judge"]])
def test_a_rejected_key_outranks_nothing_decided_until_the_judge_is_back(desk, rook, model, status, code, again):
    server, replies = desk(suite(1, KIND)), [error(status)]
    model(respond=lambda asked: replies[-1])
    assert rook("run", "--yes").code == code
    replies.append(judgement("pass", "ok SC-001"))
    result = rook("run", "--yes", "--json", *again)
    assert (result.code, statuses(result.json), len(server.requests)) == (0, {"SC-001": "Pass"}, 1)


def test_one_unusable_answer_among_good_ones_is_no_outage(desk, rook, model):
    desk(suite(2, EXACT, KIND))
    model(respond=lambda asked: error(400) if "SC-001" in asked.text else judgement("pass", "ok SC-002"))
    assert rook("run", "--yes").code == 0
