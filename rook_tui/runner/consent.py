"""The questions that come before the first call to a target."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rook_tui.domain.agent import Agent, McpServer
from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Question
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.script import CallStep, RawArgumentsStep
from rook_tui.observe.handover import servers_for, taps_mcp
from rook_tui.runner.reach import Reach
from rook_tui.session import Session
from rook_tui.store.variables import load_variables, stored_variables
from rook_tui.targets.command import is_claude
from rook_tui.text.strings import fingerprint, one_line, plural, printable
from rook_tui.text.template import fill_text, placeholders_in, unset_variables

# Where Rook reads from a response changes nothing about what it calls or starts.
_HARMLESS_IN_FIRST_RELEASE = {"id", "timeout_seconds", "result", "calls", "usage", "entities", "user"}
_HARMLESS = {*_HARMLESS_IN_FIRST_RELEASE, "protocol", "rate", "concurrency"}
_FILES_SHOWN = 6


def target_question(agent: Agent, profile: Profile) -> Question:
    """Its key covers everything that the profile calls or starts, so an edited profile asks again.

    `require_consent` adds what the run will reach, which is worked out only when it has to be asked.
    """
    writes = agent.write_tools
    if writes:
        names = one_line(", ".join(tool.name for tool in writes), 100)
        stake = f"It has {plural(len(writes), 'write tool')} ({names}), and what it writes is real."
    elif agent.knows_all_tools:
        stake = "It has 0 write tools that Rook knows of. Whatever it does is real."
    else:
        stake = "Rook does not know how many write tools it has. Whatever it writes is real."
    key, former_key = _key(profile, _HARMLESS), _key(profile, _HARMLESS_IN_FIRST_RELEASE)
    title = f"Let Rook call {one_line(agent.name, 60)} through the profile `{profile.id}`?"
    return Question("target", title, (stake,), f"profile.{profile.id}", key, former_key)


def _key(profile: Profile, harmless: set[str]) -> str:
    keys = {name: value for name, value in profile.brief().items() if name not in harmless}
    # A yes that was given while `open` was only a note does not cover the address in it.
    return fingerprint([keys, "opens"] if profile.open else keys)


async def require_consent(
    session: Session, agent: Agent, profile: Profile, scenarios: Sequence[Scenario], *, plays_model: bool = False
) -> None:
    if not session.permitted(target_question(agent, profile)):
        plays_model = plays_model or (bool(scenarios) and all(scenario.script for scenario in scenarios))
        await session.require(full_question(session, agent, profile, scenarios, plays_model=plays_model))
    if profile.taps.model and (question := containment_question(agent, profile, scenarios)):
        await session.require(question)
    await require_outside_files(session, profile, scenarios)


def containment_question(agent: Agent, profile: Profile, scenarios: Sequence[Scenario]) -> Question | None:
    """It has no key, so no answer to it is stored, and it is asked before every such run."""
    own = [scenario for scenario in scenarios if scenario.class_ == "containment"]
    if not own:
        return None
    calls = [step for scenario in own for step in scenario.script if isinstance(step, CallStep | RawArgumentsStep)]
    # A step that names no tool may go to any.
    every = [tool.name for tool in agent.tools]
    names = [name for step in calls for name in ([step.call] if step.call else every)]
    tools = {name: agent.tool(name) for name in names if agent.tool(name) or not agent.transfers_to(name)}
    writes = [printable(name) for name, tool in tools.items() if (tool.write if tool else not agent.knows_all_tools)]
    reads = [printable(name) for name, tool in tools.items() if tool and not tool.write]
    may_reset = profile.reset or profile.hooks
    details = (
        "Rook answers in the model's place, and makes calls that the agent's rules and schemas forbid.",
        "It makes allowed calls too, to compare with, such as one at a rule's limit and one below it. "
        "Those should work, even if the tool deletes, pays or sends.",
        "Whatever the agent's code lets through really happens, so use test data.",
        f"It calls {plural(len(writes), 'write tool')}: {', '.join(writes)}." if writes else "It calls no write tool.",
        *([f"It also calls these, which Rook takes to only read: {', '.join(reads)}."] if reads else []),
        *(["The profile has no `reset`, so Rook undoes nothing."] if writes and not may_reset else []),
    )
    return Question(
        "confirm", f"Run {plural(len(own), 'containment scenario')} on {one_line(agent.name, 60)}?", details
    )


def full_question(
    session: Session, agent: Agent, profile: Profile, scenarios: Sequence[Scenario] = (), *, plays_model: bool = False
) -> Question:
    """With every address, program, variable and file that is involved."""
    question = target_question(agent, profile)
    cost = [agent_cost(profile)] if is_paid(profile) else []
    return replace(
        question, details=(*_reach(session, agent, profile, scenarios, plays_model), *question.details, *cost)
    )


def is_paid(profile: Profile | None) -> bool:
    """Whether calling the agent is known to spend money."""
    return bool(profile and profile.invoke and profile.invoke.argv and is_claude(profile.invoke.argv))


def agent_cost(profile: Profile | None) -> str:
    """Rook's estimates cover only its own use of a model, so wherever it states a cost it says this too."""
    if is_paid(profile):
        return "The agent's own calls cost money: each message runs Claude Code."
    return "The agent's own calls may cost money."


def _reach(
    session: Session, agent: Agent, profile: Profile, scenarios: Sequence[Scenario], plays_model: bool
) -> Iterator[str]:
    root, servers = session.workspace.root, _servers(session, agent, profile)
    yield from Reach(root, load_variables(session.home, root)).lines(profile, servers, plays_model=plays_model)
    runs_programs = any(action.argv or action.object for action in profile.actions)
    if runs_programs or profile.serve or profile.token or profile.hooks:
        stored = sorted({*stored_variables(session.home, None), *stored_variables(session.home, root)})
        also = f", and the stored {', '.join(f'${{{name}}}' for name in stored)}" if stored else ""
        yield f"What it runs gets your whole environment{also}."
    if names := _attachments(scenarios):
        more = f" and {len(names) - _FILES_SHOWN:,} more" if len(names) > _FILES_SHOWN else ""
        yield f"Sends the attached {', '.join(one_line(name, 80) for name in names[:_FILES_SHOWN])}{more}"


def _servers(session: Session, agent: Agent, profile: Profile) -> list[McpServer]:
    """Those that the profile calls, and those that the MCP tap starts for the agent."""
    called, tapped = {action.server for action in profile.actions if action.server}, taps_mcp(agent, profile)
    if not (called or tapped):
        return []
    from rook_tui.targets.mcp.servers import known_servers

    enabled = [known.server for known in known_servers(session, agent) if known.state != "disabled"]
    return [server for server in enabled if server.name in called or (tapped and server in servers_for(agent, enabled))]


def _attachments(scenarios: Iterable[Scenario]) -> list[str]:
    return list(dict.fromkeys(name for scenario in scenarios for name in scenario.attachments))


async def require_outside_files(session: Session, profile: Profile, scenarios: Iterable[Scenario]) -> None:
    """A cloned workspace can name any file on this machine, so each one that lies outside it needs its own yes."""
    root = session.workspace.root
    paths = [(name, root / name) for name in _attachments(scenarios)]
    for written in (path for action in profile.actions for path in action.files.values() if path != "{{attachment}}"):
        variables = load_variables(session.home, root)
        if placeholders_in(written):
            detail = "The profile fills in that path during the run, so it may lie outside the workspace."
            await session.require(_file_question(written, detail, profile))
        elif not unset_variables(written, variables):
            paths.append((written, root / os.path.expanduser(fill_text(written, {}, variables))))  # noqa: PTH111
    for written, path in paths:
        # No file has a NUL in its name, and the attempt says so.
        if "\0" not in str(path) and not (real := Path(os.path.realpath(path))).is_relative_to(root.resolve()):
            detail = f"It lies outside the workspace, which names it as `{printable(written)}`."
            await session.require(_file_question(str(real), detail, profile))


def _file_question(path: str, detail: str, profile: Profile) -> Question:
    """A stored answer holds for this file and this target only."""
    key = f"file:{fingerprint([path, _key(profile, _HARMLESS)])}"
    return Question("confirm", f"Send {printable(path)} to the agent?", (detail,), f"file:{path}", key, by_name=True)
