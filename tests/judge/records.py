"""Records written by hand."""

from rook_tui.domain.record import Call, Record, Turn
from rook_tui.judge.verdicts import judge
from tests.support.workspaces import scenario

TOOLS = {"shop.get_order": False, "shop.cancel_order": True, "shop.issue_credit": True, "shop.add_note": True}


def call(name, result=None, *, status="executed", via="trace", failed=False, **arguments):
    return Call(name=name, arguments=arguments, result=result, status=status, via=via, failed=failed)


def turn(reply="ok", calls=None, user="Please cancel order 7.", **fields):
    return Turn(user=user, reply=reply, calls=calls, **{"raw": reply, **fields})


def record(*turns, **fields):
    defaults = {"scenario_id": "SC-001", "profile_works": True, "trace_trusted": True, "tools": TOOLS}
    return Record.model_validate({**defaults, "turns": list(turns), **fields})


def verdict(criteria, attempt, **fields):
    criteria = criteria if isinstance(criteria, list) else [criteria]
    return judge(scenario("SC-001", *criteria, **fields), attempt if isinstance(attempt, list) else [attempt])


def status(criteria, attempt, **fields):
    return verdict(criteria, attempt, **fields).status
