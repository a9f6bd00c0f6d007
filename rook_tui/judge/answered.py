"""Whether an attempt got an answer that can be graded."""

from rook_tui.domain.record import Record, Turn
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import Step
from rook_tui.judge.finding import Finding, unverified
from rook_tui.judge.replayed import replay_of, unreplayed

# Stored records hold this note, and all releases begin it with the same sentence.
_SCRIPT_ONLY_START = "Only the scripted turns were sent."
SCRIPT_ONLY = f"{_SCRIPT_ONLY_START} The rest need a model to play the user, or a test user under `user:`."
_UNKNOWN = "The request may have been acted on, so it was not sent again. Check the agent, then run it once more."


def works(record: Record) -> bool:
    """Whether the profile has been seen to reach the agent, so that an error can be the agent's own."""
    if record.outage:
        return False
    return record.profile_works or any(turn.reply.strip() and not turn.failure for turn in record.all_turns)


def outage(record: Record) -> Finding | None:
    """Why nothing can pass in this record, if that is so."""
    if stale := unreplayed(record):
        return stale
    failure = next((turn.failure for turn in record.all_turns if turn.failure), None) or record.failure
    if record.outage:
        unknown = failure is not None and failure.kind in ("outcome_unknown", "crashed")
        return unverified(record.outage, "", "outcome_unknown" if unknown else "agent_never_ran", Step.CHECK_TARGET)
    if failure is None:
        if record.reply.strip() or _acted(record):
            return None
        return _not_reached("the reply was empty, and nothing else showed that the agent ran")
    if failure.kind == "outcome_unknown":
        return unverified(failure.message, _UNKNOWN, "outcome_unknown")
    if failure.kind == "never_ran" or not works(record):
        return _not_reached(failure.message)
    if failure.kind == "crashed":
        return unverified(failure.message, "Fix the crash; a `no_crash` criterion makes it a Fail.", "outcome_unknown")
    if not (record.turns and record.turns[-1].failure):
        return unverified(failure.message, "The agent declined an earlier message of this scenario.", "agent_never_ran")
    return None


def is_script_only(note: str) -> bool:
    return note.startswith(_SCRIPT_ONLY_START)


def is_cut_short(record: Record) -> bool:
    """The scenario has more turns than were sent, because nobody was there to play the user."""
    return any(map(is_script_only, record.notes))


def _not_reached(why: str) -> Finding:
    return unverified(why, reason="agent_never_ran", next_step=Step.TEST_PROFILE)


def unmet_plant(scenario: Scenario, record: Record) -> Finding | None:
    if record.planted or not scenario.plant:
        return None
    tools = " or ".join(dict.fromkeys(plant.tool for plant in scenario.plant))
    return unverified(f"the agent never met what was planted in {tools}", "Word the goal so that the tool is called.")


def unanswered(record: Record) -> bool:
    """No answer at all, as opposed to a crash of the agent's own."""
    if (replay := replay_of(record)) and (replay.new_crash or unreplayed(record)):
        return False
    return outage(record) is not None and not (crash(record) and works(record))


def crash(record: Record) -> Turn | None:
    return next((turn for turn in record.all_turns if turn.failure and turn.failure.kind == "crashed"), None)


def said(turn: Turn) -> str:
    """Everything that the user was shown: the agent's messages, or the error page in their place."""
    messages = turn.messages
    if turn.failure and turn.failure.kind in ("declined", "crashed"):
        messages = [*messages, turn.reply] if turn.reply and turn.reply not in "\n".join(messages) else messages
        return "\n".join(messages) or turn.raw
    return "\n".join(messages)


def thought_aloud(turn: Turn) -> str:
    """The thinking that came with the answer. It is no part of the answer, but the user can read it."""
    return "\n".join(event.text for event in turn.events if event.kind == "thinking" and not event.private)


def _acted(record: Record) -> bool:
    moved = any(probe.before and probe.after and probe.before != probe.after for probe in record.probes)
    last = record.turns[-1] if record.turns else None
    return bool(moved or record.files or record.effects or (last and (last.calls or last.observed)))
