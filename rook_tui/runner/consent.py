"""The question that comes before the first call to a target."""

from rook_tui.domain.agent import Agent
from rook_tui.domain.profile import Profile, command_line
from rook_tui.domain.questions import Question
from rook_tui.text.strings import fingerprint, one_line, plural

# Where Rook reads from a response changes nothing about what it calls or starts.
_HARMLESS = {"id", "timeout_seconds", "result", "calls", "usage", "entities", "protocol", "rate", "concurrency"}


def target_question(agent: Agent, profile: Profile) -> Question:
    """Its key covers everything that the profile calls or starts, so an edited profile asks again."""
    writes = agent.write_tools
    if writes:
        names = one_line(", ".join(tool.name for tool in writes), 100)
        stake = f"It has {plural(len(writes), 'write tool')} ({names}), and what it writes is real."
    elif agent.knows_all_tools:
        stake = "It has 0 write tools that Rook knows of. Whatever it does is real."
    else:
        stake = "Rook does not know how many write tools it has. Whatever it writes is real."
    reached = [
        ("Calls", profile.invoke and profile.invoke.address),
        ("Runs it with", profile.invoke and profile.invoke.python),
        ("Builds its context with", profile.invoke and profile.invoke.context),
        ("Polls", profile.poll and profile.poll.invoke.address),
        ("Starts", profile.serve and command_line(profile.serve.argv)),
        ("Gets a token from", profile.token and command_line(profile.token.argv)),
        ("Resets with", profile.reset and profile.reset.address),
        *(("Probes with", probe.address) for probe in profile.probes.values() if probe.argv),
        *((f"Runs the {phase} hook", hook.script) for phase, hook in profile.hooks.items()),
    ]
    details = [f"{verb} {one_line(what, 400)}" for verb, what in reached if what]
    reach = {key: value for key, value in profile.brief().items() if key not in _HARMLESS}
    title = f"Let Rook call {one_line(agent.name, 60)} through the profile `{profile.id}`?"
    return Question("target", title, (*details, stake), f"profile.{profile.id}", fingerprint(reach))
