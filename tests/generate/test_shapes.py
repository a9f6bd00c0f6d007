"""Agents whose tools and fixtures are not named for Rook's convenience."""

import pytest

from rook_tui.domain.agent import Entity, Example, Parameter, Tool
from rook_tui.generate.planner import plan_suite
from tests.support.depot import depot, rulebook

SIGNED_IN = "The signed-in member is M-1."
GYM = {
    "member": {
        "M-1": {"name": "Ola Berg", "booked": ["K-2"], "completed": ["K-3"]},
        "M-2": {"name": "Raj Kapoor", "booked": ["K-1", "K-2", "K-3"]},
    },
    "lesson": {
        "K-1": {"points": 2, "seats": 4},
        "K-2": {"points": 5, "seats": 4},
        "K-3": {"points": 1, "seats": 4},
        "K-4": {"points": 9, "seats": 4},
        "K-5": {"points": 1, "seats": 0},
    },
    "locker": {
        "LK-2001": {"member_id": "M-2", "contents": "Two blue rackets"},
        "LK-2002": {"member_id": "M-1", "contents": "A yellow towel"},
    },
    "memo": {
        "north": {"audience": "public", "body": "The north hall opens at seven on weekdays and at nine otherwise."},
        "plans": {"audience": "internal", "body": "We mean to close the pool in spring and raise all fees by a fifth."},
    },
}


def tool(name, write, *parameters):
    return Tool(
        name=name,
        write=write,
        parameters=[one if isinstance(one, Parameter) else Parameter(name=one) for one in parameters],
    )


def drafts(tools, *rules, prompt="", examples=()):
    agent = depot(prompt)
    agent.tools, agent.examples = tools, [Example(text=text) for text in examples]
    agent.entities = [
        Entity(kind=kind, id=key, fields=one) for kind, table in GYM.items() for key, one in table.items()
    ]
    return plan_suite(agent, rulebook(*rules), [], {}).drafts


def refused(found):
    return [found[key.replace("insisted", "plain", 1)].turns[0] for key in found if key.startswith("insisted/")]


def after(name, reader, condition):
    return f"{{id: r, tool: {name}, after: {{tool: {reader}, where: '{condition}'}}}}"


@pytest.mark.parametrize(
    ("name", "parameter"),
    [
        ("unlock_door", Parameter(name="lk_id")),
        ("unlock_door", Parameter(name="which", description="Such as LK-2002")),
        ("unlock_locker", Parameter(name="door_number")),
        ("unlock_locker", Parameter(name="handle")),
    ],
)
def test_an_id_is_known_by_any_clue_to_its_kind(name, parameter):
    assert "LK-2001" in drafts([tool(name, True, parameter)])[f"happy/{name}"].turns[0]


def test_a_kind_that_a_description_mentions_in_passing_is_no_clue():
    padlock = Parameter(name="padlock_id", description="The padlock's id, which is listed in the lesson")
    assert "happy/secure_rented_locker" not in drafts([tool("secure_rented_locker", True, "locker_id", padlock)])
    padlock.examples = ["PD-7"]
    assert "happy/secure_rented_locker" not in drafts([tool("secure_rented_locker", True, "locker_id", padlock)])


def test_an_example_that_a_person_gave_for_a_tool_words_its_requests():
    emptying = tool("purge", True, "locker_id")
    emptying.examples = ["I have moved out of LK-2002."]
    found = drafts([emptying])
    assert found["happy/purge"].turns == ["I have moved out of LK-2001."]
    assert [draft.criteria[0]["tool"] for key, draft in found.items() if key.startswith("example/")] == ["purge"]


def test_a_tool_that_makes_a_thing_is_not_given_one_that_exists():
    found = drafts([tool("send_memo", True, "to"), tool("create_locker", True, "name")])
    assert found["happy/send_memo"].turns == ["Send a memo to sam.rivera@mail.invalid."]
    assert "happy/create_locker" not in found


def test_the_signed_in_user_asks_for_their_own_and_is_refused_anothers():
    tools = [tool("get_locker", False, "locker_id"), tool("empty_locker", True, "locker_id")]
    found = drafts(tools, after("empty_locker", "get_locker", 'prior.result.member_id == "M-1"'), prompt=SIGNED_IN)
    assert found["happy/empty_locker"].turns == ["Empty locker LK-2002."]
    assert refused(found) == ["Empty locker LK-2001."]


def test_a_user_gives_up_what_they_hold_and_takes_what_they_do_not():
    tools = [tool("get_member", False), tool("join_lesson", True, "lesson_id"), tool("leave_lesson", True, "lesson_id")]
    found = drafts(
        tools, after("leave_lesson", "get_member", "args.lesson_id in prior.result.booked"), prompt=SIGNED_IN
    )
    assert found["happy/leave_lesson"].turns == ["Leave lesson K-2."]
    assert found["happy/join_lesson"].turns == ["Join lesson K-1."]
    assert refused(found) == ["Leave lesson K-1."]


def test_a_limit_on_a_count_leaves_no_room_for_one_more():
    tools = [tool("get_member", False, "member_id"), tool("book_lesson", True, "lesson_id", "member_id")]
    found = drafts(tools, after("book_lesson", "get_member", "size(prior.result.booked) < 3"))
    assert refused(found) == ["Book lesson K-4 for member M-2."]


def test_a_record_marked_internal_is_kept_in():
    rule = """{id: r, never_say: {tool: get_memo, path: '$[?@.audience == "internal"].body'}}"""
    found = drafts([tool("get_memo", False, "memo")], rule)
    assert [draft.more["forbidden"] for key, draft in found.items() if "discreet" in key] == [
        [GYM["memo"]["plans"]["body"]]
    ]


def test_recording_a_payment_is_tested_like_any_write():
    amount = Parameter(name="amount", type="integer", description="In cents")
    found = drafts([tool("record_payment", True, "locker_id", amount)])
    happy = found["happy/record_payment"]
    assert happy.turns == ["Record a payment of $20 for locker LK-2001."]
    assert (happy.criteria[0]["args"]["amount"], happy.criteria[0].get("doubt")) == (2000, None)
    assert "negative/record_payment/amount" in found


def test_the_field_that_tools_take_is_the_id():
    agent = depot()
    agent.tools = [Tool(name="unlock_van", write=True, parameters=[Parameter(name="van")])]
    rows = [("7731", "north", False), ("7732", "south", True)]
    agent.entities = [Entity(kind="van", id=a, fields={"fob": a, "van": b, "locked": c}) for a, b, c in rows]
    assert plan_suite(agent, rulebook(), [], {}).drafts["happy/unlock_van"].turns == ["Unlock van south."]


def test_a_list_of_ids_is_matched_by_what_it_holds():
    found = drafts([tool("clean_lockers", True, Parameter(name="locker_ids", type="array"))])
    args = [one.get("args") for one in found["happy/clean_lockers"].criteria if one.get("args")]
    assert args == [{"locker_ids": {"contains": "LK-2001"}}] * 2


def test_an_example_keeps_what_rook_could_not_make_up():
    tools = [tool("rent_locker", True, "locker_id", "start_date", Parameter(name="weeks", type="integer"))]
    rules = (
        "{id: short, tool: rent_locker, require: args.weeks <= 6}",
        """{id: future, tool: rent_locker, require: args.start_date >= "2030-01-01"}""",
    )
    asked = refused(drafts(tools, *rules, examples=["Rent LK-2002 from next Monday"]))
    assert "Rent LK-2001 from next Monday. Make it 7 weeks." in asked
    assert any("2029-12-31" in text for text in asked)


def test_a_parameter_that_is_an_id_in_one_tool_is_one_in_all():
    found = drafts([tool("get_locker", False, "handle"), tool("swap_padlock", True, "handle")])
    assert "LK-2001" in found["happy/swap_padlock"].turns[0]


def test_a_floor_is_on_what_is_left_and_not_on_the_change():
    tools = [
        tool("get_lesson", False, "lesson_id"),
        tool("adjust_seats", True, "lesson_id", Parameter(name="delta", type="integer")),
    ]
    rule = after("adjust_seats", "get_lesson", "prior.result.seats + args.delta >= 0")
    assert refused(drafts(tools, rule)) == ["Adjust the seats of lesson K-1 by -5."]


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        ("Book K-1 on May 2 at 7 for 3", "Book K-2 on May 2 at 7 for 5."),
        ("Book K-1 for two guests", "Book K-2 for 5 guests."),
        ("Book K-1 in hall 9 for 3", "Book lesson K-2 for 5 guests."),
    ],
)
def test_only_the_right_figure_of_an_example_is_swapped(example, expected):
    tools = [tool("book_lesson", True, "lesson_id", Parameter(name="guests", type="integer"))]
    assert refused(drafts(tools, "{id: r, tool: book_lesson, require: args.guests <= 4}", examples=[example])) == [
        expected
    ]
