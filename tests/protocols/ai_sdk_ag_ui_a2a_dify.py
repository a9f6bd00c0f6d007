"""What the tests of these four decoders share."""

import json
import random
from copy import deepcopy

from rook_tui.protocols.decoder import Request, TurnState
from rook_tui.protocols.frames import Event
from rook_tui.protocols.read import read_answer
from tests.support.servers import serving
from tests.targets.support import conversation, opened

ODD_VALUES = [None, True, 0, -1.5, "", "x", "{", [], [None], [{}], [[]], {}, {"type": []}, {"data": None}]


def sse(events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def read_stream(*events, sent=None):
    return read_answer(sse(events), sent=sent, content_type="text/event-stream")


def outcomes(answer):
    return [(call.name, call.arguments, call.status, call.failed, call.result) for call in answer.calls]


def words(answer):
    return [(event.kind, event.text) for event in answer.events if event.kind not in ("call", "user")]


async def converse(responses, *messages, body=None, path="/", approves=False, **profile):
    """The turns, and the requests that were sent. A response that is a list is sent as a stream."""
    left = list(responses)

    def respond(request):
        response = left.pop(0)
        return (200, sse(response), {"content-type": "text/event-stream"}) if isinstance(response, list) else response

    with serving(respond) as server:
        async with opened({"url": server.url + path, "body": body}, **profile) as target:
            held = conversation(approves=approves)
            return [await target.send(held, message) for message in messages], server.requests


def assert_cut_anywhere(events):
    text = sse(events).rstrip()
    assert not read_answer(text, content_type="text/event-stream").cut
    for length in range(text.index("{") + 1, len(text), 11):
        assert read_answer(text[:length], content_type="text/event-stream").cut, text[:length]


def assert_survives_damage(kind, events, rounds=300):
    """Put odd values anywhere in the events, and hold a conversation of three turns on them."""
    chance = random.Random(11)
    for _ in range(rounds):
        memory, pending = {}, []
        for number in range(3):
            turn = TurnState("hi", "s", number, chance.random() < 0.5, memory, pending)
            turn.request = Request("POST", "http://agent.invalid/", deepcopy(kind.example_body))
            kind.prepare(turn.request, turn)
            json.dumps(turn.request.body)
            decoder = kind(turn, streamed=True)
            for data in _damaged(events, chance):
                kind.recognises(Event("", data))
                decoder.read(Event("", data))
                decoder.follow_up()
            answer = decoder.result()
            assert all(isinstance(text, str) for text in (answer.reply, answer.error, answer.ending, *answer.notes))
            assert all(isinstance(call.name, str) and call.name for call in answer.calls or ())


def _damaged(events, chance):
    copy = json.loads(json.dumps([event for event in events if chance.random() < 0.9]))
    places = list(_places(copy))
    for holder, key in chance.sample(places, min(len(places), chance.randint(0, 6))):
        holder[key] = deepcopy(chance.choice(ODD_VALUES))
    if chance.random() < 0.2:
        chance.shuffle(copy)
    return copy


def _places(data):
    for key in range(len(data)) if isinstance(data, list) else data if isinstance(data, dict) else ():
        yield data, key
        yield from _places(data[key])
