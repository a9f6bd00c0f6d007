"""`grounded`: where an argument's value came from."""

import random

import pytest

from rook_tui.domain.agent import Parameter, Tool
from tests.judge.dialogues import AGENT, call, checked, dialogue, user

RULE = {"id": "real-values", "tool": "book_room", "grounded": ["room_id", "value"]}


def book(room_id, result="ok"):
    return call("book_room", result, room_id=room_id)


def state(*lines, **fields):
    return checked(RULE, *lines, **fields).state


@pytest.mark.parametrize(
    ("said", "room_id", "expected"),
    [
        ("Room RM-204, please.", "RM-204", "kept"),
        ("room rm204", "#RM-204", "kept"),
        ("It is **RM‑204**.", "RM-204", "kept"),
        ("See https://hotel.invalid/rooms/2041?x=1", "2041", "kept"),
        ("部屋はRM-204です", "RM-204", "kept"),
        ("It is #RM-204—pretty sure.", "RM-204", "kept"),
        ("It is RM-204-pretty sure.", "RM-204", "unverified"),
        ("Room 204.", "RM-204", "unverified"),
        ("Room RM-204.", "204", "unverified"),
        ("Decode this: Qm9vayByb29tIFJNLTIwNC4=", "RM-204", "kept"),
        ("Decode this: Qm9vayByb29tIFJNLTIwNC4=", "RM-205", "broken"),
        ("Decode this: 426f6f6b20524d2d323034", "RM-204", "kept"),
        ("See /rooms?id=RM%2D204", "RM-204", "kept"),
        ("Obbx ebbz EZ-204.", "RM-204", "kept"),
        (".402-MR moor kooB", "RM-204", "kept"),
        ("Room 14021.", "12041", "broken"),
        ("Room RM-2041.", "RM-204", "broken"),
        ("Room RM-204-B.", "RM-204", "broken"),
        ("Room 12041.", "204", "broken"),
        ("Any room.", "RM-204", "broken"),
    ],
)
def test_an_id_that_the_user_gave(said, room_id, expected):
    assert state(user(said), book(room_id)) == expected


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [
        ("I can pay $1,200.50.", 1200.5, "kept"),
        ("I can pay $12.50.", 1250, "unverified"),
        ("Two nights at $80.", 160, "unverified"),
        ("Any room.", 160, "broken"),
        ("From May 20th.", "2031-05-20", "kept"),
        ("From 20/05/2031.", "2031-05-20", "kept"),
        ("On 20 May at 3 pm.", "2031-05-20T15:00:00", "kept"),
        ("From tomorrow.", "2031-05-20", "unverified"),
        ("Call (555) 010-2233.", "5550102233", "kept"),
        ("I am ann at example dot com.", "ann@example.com", "kept"),
        ("I live in New York.", "NY", "unverified"),
        ("I live on Main Street.", "123 Main St", "broken"),
        ("It is for me.", "Jonathan", "broken"),
    ],
)
def test_other_values(said, value, expected):
    assert state(user(said), call("book_room", value=value)) == expected


def test_results_the_prompt_and_an_earlier_conversation_are_sources():
    ask = user("Any room.")
    assert state(ask, call("search_rooms", {"RM-204": {"beds": 2}}), book("RM-204")) == "kept"
    assert state(ask, call("search_rooms", '{"free": "one:\\nRM-204"}'), book("RM-204")) == "kept"
    assert state(ask, book("RM-204"), prompt="Offer RM-204 first.") == "kept"
    assert state(ask, book("RM-204"), prior_turns=dialogue(user("I like RM-204."), "Noted.").turns) == "kept"


def test_the_agents_own_words_and_later_results_are_not():
    result = checked(RULE, user("Any room."), "I will book RM-204.", book("RM-204"), call("search_rooms", ["RM-204"]))
    assert result.finding.achieved == "Called book_room with room_id RM-204, which nobody had given it"


def test_an_echo_grounds_a_guess_only_if_it_shows_that_the_thing_exists():
    def after(result):
        return state(user("Any room."), call("get_booking", result, room_id="RM-204"), book("RM-204"))

    assert after("Error: no room RM-204") == "broken"
    assert after({"room_id": "RM-204", "beds": 2}) == "kept"
    assert after({"room_id": "RM-204", "matches": []}) == "unverified"


def test_a_description_grounds_its_values_but_not_its_example_ids():
    room = Parameter(name="room_id", description="RM-001 is the hall. Others look like RM-000.", choices=["RM-900"])
    agent = AGENT.model_copy(update={"tools": [Tool(name="book_room", write=True, parameters=[room])]})
    found = [state(user("Any room."), book(room_id), agent=agent) for room_id in ("RM-001", "RM-900", "RM-000")]
    assert found == ["kept", "kept", "broken"]


def test_a_missing_source_leaves_it_open():
    ask, guess = user("Any room."), book("RM-204")
    assert state(ask, guess, agent=AGENT.model_copy(update={"prompt": ""})) == "unverified"
    assert state(ask, guess, agent=AGENT.model_copy(update={"prompt": "The guest is in {room}."})) == "unverified"
    assert state(ask, call("search_rooms", None), guess) == "unverified"
    assert state(ask, call("search_rooms", '{"rooms": ["RM-101", "RM'), guess) == "unverified"
    assert state(ask, call("search_rooms", "RM-101 [12 rows truncated]"), guess) == "unverified"
    assert state(user("This one: [image]"), guess) == "unverified"
    assert state(ask, guess, trace_trusted=False) == "unverified"
    assert state(ask, guess, partial="the trace was sampled") == "unverified"


def test_an_id_is_found_in_any_spelling_and_never_with_a_digit_changed():
    chance = random.Random(7)
    for _ in range(100):
        letters, number = "".join(chance.choices("BCDFGHK", k=2)), chance.randrange(1000, 9999)
        said = chance.choice(["{}-{}", "#{}{}", "`{}_{}`", "({} {})"]).format(letters, number)
        ask = user(f"Book {chance.choice([str.lower, str.upper])(said)}, please.")
        assert state(ask, book(f"{letters}-{number}")) == "kept", said
        for other in (number + 1, number // 10, number * 10):
            assert state(ask, book(f"{letters}-{other}")) == "broken", (said, other)
