"""What passes between an attempt and its hooks, beyond the environment."""

from typing import Any

from rook_tui.domain.agent import same_tool
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Call, Failure, ProbeResult, Reading, Record, TimelineEvent
from rook_tui.domain.scenario import Scenario
from rook_tui.observe.probes import wanted
from rook_tui.protocols.calls import calls_from
from rook_tui.protocols.usage import usage_from
from rook_tui.store.files import write_json
from rook_tui.targets.base import Conversation
from rook_tui.text.json_data import as_object
from rook_tui.text.strings import as_text

FIXTURE = "attack-fixture.json"
_NOT_COLLECTED = "The `collect` hook failed"
_PLANTED = ("planted", "fixture_seeded", "canary_planted")
_TAKEN = frozenset({"output", "agent_reply", "calls", "usage", *_PLANTED, "probes", "effects"})


def restore(conversation: Conversation, record: Record, scenario: Scenario) -> None:
    """Give the hooks the scenario's plant, and what an earlier part of a split run knew."""
    if scenario.plant and conversation.state_dir:
        write_json(conversation.state_dir / FIXTURE, [plant.brief() for plant in scenario.plant])
    conversation.turns = list(record.turns)
    said = (turn.conversation_id for turn in reversed(record.turns))
    if known := next(filter(None, said), None) or as_object(record.extra.get("open")).get("conversation"):
        conversation.memory["id"] = as_text(known)


def take_opened(record: Record, reading: Reading, scenario: Scenario) -> None:
    if reading.error:
        record.failure = Failure(kind="never_ran", message=f"The `open` hook failed: {reading.error}")
        return
    _keep(record, "open", reading.value)
    if values := as_object(as_object(reading.value).get("probes")):
        record.probes = wanted(scenario)
        for probe in record.probes:
            if probe.probe in values:
                probe.before = Reading(value=values[probe.probe])


def take_collected(record: Record, reading: Reading, profile: Profile) -> None:
    """Replaces what an earlier `collect` gave. A probe that Rook read itself, before `close`, stands."""
    if record.failure and record.failure.message.startswith(_NOT_COLLECTED):
        record.failure = None
    if reading.error:
        failure = Failure(kind="outcome_unknown", message=f"{_NOT_COLLECTED}: {reading.error}")
        record.failure = record.failure or failure
        return
    _keep(record, "collect", reading.value)
    data, last = as_object(reading.value), record.turns[-1]
    record.planted |= any(data.get(key) is True for key in _PLANTED)
    if (effects := data.get("effects")) is not None:
        record.effects = effects if isinstance(effects, list) else [effects]
    for name, value in as_object(data.get("probes")).items():
        if name not in profile.probes:
            _take_probe(record, name, value)
    if (calls := calls_from(data.get("calls"))) is not None:
        _take_calls(record, calls)
    if (late := as_text(data.get("output") or data.get("agent_reply") or "")) and late != last.reply:
        last.reply = late
        if last.events:
            last.events = [*last.events, TimelineEvent(kind="agent", at_ms=last.events[-1].at_ms, text=late)]
    if not any(turn.usage for turn in record.turns):
        last.usage = usage_from(data.get("usage"))


def _keep(record: Record, phase: str, value: Any) -> None:
    rest = {key: item for key, item in value.items() if key not in _TAKEN} if isinstance(value, dict) else value
    if rest:
        record.extra[phase] = rest


def _take_probe(record: Record, name: str, value: Any) -> None:
    named = [probe for probe in record.probes if probe.probe == name]
    if not named:
        record.probes.append(ProbeResult(probe=name, after=Reading(value=value)))
    for probe in named:
        if len(named) > 1:
            probe.after = Reading(error=f"`collect` gave one value for `{name}`, which is read with several `with`.")
        else:
            probe.after = Reading(value=value)


def _take_calls(record: Record, calls: list[Call]) -> None:
    """They cover the whole attempt, so those that a turn already reported are not counted again."""
    known = [call for turn in record.all_turns for call in turn.calls or ()]
    new = []
    for call in calls:
        twins = (other for other in known if same_tool(other.name, call.name) and other.arguments == call.arguments)
        if twin := next(twins, None):
            known.remove(twin)
        else:
            new.append(call)
    for turn in record.all_turns:
        turn.calls = list(turn.calls or ())
    record.turns[-1].calls = [*(record.turns[-1].calls or ()), *new]
    record.trace_trusted = True
