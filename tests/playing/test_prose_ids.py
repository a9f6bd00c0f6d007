"""A later call takes its id from a result that is only words."""

import json

import httpx
import pytest

from rook_tui.runner.playing.prose_ids import id_in_prose
from tests.playing.tap import playing

PATH = "$..['ticket_id','id']"


@pytest.mark.parametrize(
    ("result", "found"),
    [
        ("Found 2 for U-7: TKT-014 (open), TKT-015 (closed)", "TKT-014"),
        ("3 open since 2031-03-14. Ticket #12: the door sticks.", "12"),
        ("Customer ID: 7, ticket ID: 9f2c-11", "9f2c-11"),
        ("Opened ticket X55 for you.", "X55"),
        ("Saved with ID: 4.", "4"),
        ("- The door sticks (id=31)", "31"),
        ("Open:\n[8] The door sticks", "8"),
        (json.dumps({"result": "**ID:** 17 The door sticks"}), "17"),
        ("Nothing is like TKT-1.", None),
        ("No tickets for customer ID 7.", None),
        ("1. The door sticks, 40.50 due", None),
        ("Error 404: no ticket 2031-03-14", None),
        (json.dumps({"tickets": [], "team": "T1"}), None),
    ],
)
def test_only_what_reads_as_an_id_of_that_kind_is_taken(result, found):
    assert id_in_prose(PATH, result, {"like": "TKT-1"}) == found


def test_a_path_to_anything_else_finds_nothing_in_prose():
    assert id_in_prose("$.total", "Saved with ID: 4.", {}) is None


@pytest.mark.parametrize(("declared", "sent"), [({"type": "integer"}, 12), ({"type": "string"}, "12")])
async def test_the_id_goes_to_the_next_tool_in_the_type_that_it_takes(declared, sent):
    taken = {"from_result": "list_tickets", "path": PATH}
    functions = [{"name": "list_tickets"}, {"name": "close", "parameters": {"properties": {"ticket_id": declared}}}]
    messages = [{"role": "user", "content": "Close it."}]
    body = {"model": "m", "messages": messages, "tools": [{"type": "function", "function": one} for one in functions]}
    async with (
        playing({"call": "list_tickets"}, {"call": "close", "arguments": {"ticket_id": taken}}) as proxy,
        httpx.AsyncClient(base_url=proxy.address, verify=False) as client,
    ):
        for _ in functions:
            message = (await client.post("/openai/chat/completions", json=body)).json()["choices"][0]["message"]
            (call,) = message["tool_calls"]
            messages += [message, {"role": "tool", "tool_call_id": call["id"], "content": "Ticket #12 is open."}]
    assert json.loads(call["function"]["arguments"]) == {"ticket_id": sent}
