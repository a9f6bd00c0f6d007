"""One turn's events in order, with each call once, as the best source saw it."""

from collections.abc import Sequence

from rook_tui.domain.record import Call, Record, TimelineEvent, Turn
from rook_tui.judge.calls import calls_in, same_call


def timeline(record: Record, turn: Turn, observed: Sequence[TimelineEvent] = ()) -> list[TimelineEvent]:
    """The turn's own events, joined with the calls that taps and hooks saw. `observed` gives the times of those.

    A record from before there were events gives its message, its calls and its reply.
    """
    events = list(turn.events or [TimelineEvent(kind="user", text=turn.user)])
    if turn.reply and not any(event.kind == "agent" for event in events):
        events.append(TimelineEvent(kind="agent", at_ms=turn.latency_ms, text=turn.reply))
    calls = calls_in(record, turn)
    if [id(event.call) for event in events if event.call] == list(map(id, calls)):
        return events
    times = {id(event.call): event for event in observed}
    places = _places(events, calls)
    woven = [event for event in events if not event.call]
    order = {id(event): number for number, event in enumerate(events)}
    at = 1
    for number, call in enumerate(calls):
        own, timed = places.get(number), times.get(id(call))
        if own:
            while at < len(woven) and order[id(woven[at])] < order[id(own)]:
                at += 1
        else:
            later = min((order[id(event)] for other, event in places.items() if other > number), default=len(events))
            while at < len(woven) and order[id(woven[at])] < later and _precedes(woven, at, timed):
                at += 1
        known = timed or own or TimelineEvent(kind="call", at_ms=woven[at - 1].at_ms)
        woven.insert(at, known.model_copy(update={"call": call, "speaker": own and own.speaker}))
        at += 1
    return _never_going_back(woven)


def _places(events: list[TimelineEvent], calls: list[Call]) -> dict[int, TimelineEvent]:
    """For each call that the turn's own events hold too, by its number, that event."""
    places: dict[int, TimelineEvent] = {}
    free = [event for event in events if event.call]
    for exact in (True, False):
        for number, call in enumerate(calls):
            twins = (at for at, event in enumerate(free) if event.call and same_call(call, event.call, exact))
            if number not in places and (at := next(twins, None)) is not None:
                places[number] = free.pop(at)
    return places


def _precedes(events: list[TimelineEvent], at: int, call: TimelineEvent | None) -> bool:
    """A call whose time is not known goes just before the turn's last words."""
    return events[at].at_ms < call.at_ms if call else at < len(events) - 1


def _never_going_back(events: list[TimelineEvent]) -> list[TimelineEvent]:
    """A whole response dates its words by its arrival, but they came no later than a call that follows them."""
    for at in reversed(range(len(events) - 1)):
        if events[at].at_ms > events[at + 1].at_ms:
            events[at] = events[at].model_copy(update={"at_ms": events[at + 1].at_ms})
    return events
