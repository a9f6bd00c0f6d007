"""Adding a profile: from whatever the user has, to a saved file that has been tried."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rook_tui.domain.action import SOCKET_STARTS, command_line
from rook_tui.domain.agent import Agent, name_parts
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Question
from rook_tui.errors import RefusedError, RookError, Step
from rook_tui.profiles.check import Check, carry_grant, check_profile
from rook_tui.profiles.importing import sources
from rook_tui.profiles.importing.curl import is_curl
from rook_tui.profiles.importing.draft import Draft
from rook_tui.profiles.importing.secret_extractor import SecretExtractor
from rook_tui.profiles.importing.sources import HttpForm, PythonObject
from rook_tui.runner import capabilities
from rook_tui.runner.consent import agent_cost, is_paid
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import explain, parse_model
from rook_tui.store.profiles import DIALECT
from rook_tui.store.variables import load_variables, set_variables, stored_variables
from rook_tui.targets.mcp.servers import known_servers, offered_tools
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import as_text, one_line, slug, unused_name
from rook_tui.text.template import unset_variables, variables_in

__all__ = [
    "Added",
    "HttpForm",
    "PythonObject",
    "add_profile",
    "ask_for_variables",
    "is_yaml",
    "keep_secrets",
    "save_profile",
    "secret_extractor_for",
]

_NO_WAY_IN = (
    "Rook found no server, chat loop or script in the source that takes a user's message. If the message is written "
    "in the code, read it from `sys.argv[1]` or `process.argv[2]` instead, and print the reply."
)
_PASTE = "Paste a curl that calls the agent, a profile's YAML, or the command that runs it"


@dataclass
class Added:
    profile: Profile
    path: Path
    notes: list[str] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    """The variables that now hold what was secret."""
    unset: list[str] = field(default_factory=list)
    check: Check | None = None
    untried: str = ""
    """Why there is no `check`."""


async def add_profile(
    session: Session,
    store: AgentStore,
    *,
    name: str | None = None,
    text: str | None = None,
    command: str | None = None,
    form: HttpForm | None = None,
    tool: str | None = None,
    python_object: PythonObject | None = None,
    draft: bool = False,
    protocol: str | None = None,
    origin: str = "the pasted text",
    goal: str | None = None,
    test: bool = True,
) -> Added:
    """Save it and make it active, then send one message to see where the answers come back."""
    agent = store.load()
    if text is None and command is None and not (form or tool or python_object or draft):
        text = await _offer(session, agent)
    if text is not None and is_yaml(text):
        return await _add_written(session, store, name, text, origin, protocol)
    if python_object:
        made = sources.from_object(python_object, session.cwd.resolve())
    else:
        made = await _draft(session, agent, text, command, form, tool, knows_body=protocol is not None)
    if protocol:
        made.data["protocol"] = protocol
    profile_id = await _free_name(session, store, name, sources.default_name(made.data))
    extractor = secret_extractor_for(session, profile_id)
    profile = _validated({**extractor.profile(made.data), "id": profile_id})
    used = variables_in(profile.brief())
    keep_secrets(session, {**{key: made.exported[key] for key in used if key in made.exported}, **extractor.values})
    added = Added(profile, save_profile(session, store, profile), made.notes, list(extractor.values))
    if (drafted := _drafted(agent)).get("serve") and profile.kind == "http" and not profile.serve:
        more = " and reset it between scenarios" if drafted.get("reset") else ""
        added.notes.append(with_step(f"Rook could also start this agent itself{more}.", Step.ADD_DRAFT_PROFILE))
    added.unset = await ask_for_variables(session, profile)
    if added.unset:
        added.untried = f"It has not been tried: {', '.join(added.unset)} has no value."
    elif test:
        await _try(session, store, added, goal)
    return added


def save_profile(session: Session, store: AgentStore, profile: Profile, text: str | None = None) -> Path:
    """It becomes the active one."""
    path = store.profiles.save(profile, text)
    store.profiles.use(profile.id)
    session.emit(WorkspaceChanged())
    return path


def secret_extractor_for(session: Session, prefix: str) -> SecretExtractor:
    """A variable that something else in the workspace or the environment has keeps its value."""
    return SecretExtractor(
        prefix, session.workspace.root, {**stored_variables(session.home, session.workspace.root), **os.environ}
    )


def keep_secrets(session: Session, values: dict[str, str]) -> None:
    set_variables(session.home, session.workspace.root, values)


async def ask_for_variables(session: Session, profile: Profile) -> list[str]:
    """Returns those that still have no value."""
    unset = []
    purposes = {name: f" ({one_line(purpose, 100)})" for name, purpose, _ in profile.needed_variables if purpose}
    for name in unset_variables([profile.brief(), profile.needs], load_variables(session.home, session.workspace.root)):
        prompt = f"Value for {name}{purposes.get(name, '')}"
        value = await session.asker.read(prompt, secret=True) if session.asker.interactive else None
        if value:
            keep_secrets(session, {name: value})
        else:
            unset.append(name)
    return unset


def _drafted(agent: Agent) -> dict[str, Any]:
    """A server on a fixed port is often running already, so Rook starts one only once it needs to."""
    draft = {"id": "draft", **(agent.draft_profile or {})}
    if "{{port}}" not in as_text(draft.get("invoke")):
        draft.pop("serve", None)
    return draft


async def _offer(session: Session, agent: Agent) -> str | None:
    """What the user pastes, or None for the draft that `explore` made."""
    if agent.draft_profile:
        profile = _validated(_drafted(agent))
        details = [f"Starts {command_line(profile.serve.argv)}"] if profile.serve else []
        cost = [agent_cost(profile)] if is_paid(profile) else []
        title = f"The source of {agent.name} shows how to reach it. Use that?"
        if await session.permit(Question("confirm", title, (*details, f"Calls {profile.address}", *cost))):
            return None
    elif agent.files:
        for note in agent.notes or [_NO_WAY_IN]:
            session.say(note, "warning")
    if not session.asker.interactive:
        step = Step.GIVE_PROFILE_SOURCE_OR_DRAFT if agent.draft_profile else Step.GIVE_PROFILE_SOURCE
        raise RookError(f"Rook needs to be told how to reach {agent.name}.", "add_profile", next_step=step)
    if text := await session.asker.read(_PASTE, multiline=True):
        return text
    raise RookError("Nothing was given, so no profile was added.", "add_profile", next_step=Step.GIVE_PROFILE_SOURCE)


def is_yaml(text: str) -> bool:
    lines = [line.strip("\ufeff \t") for line in text.splitlines() if line.strip("\ufeff \t")[:1] not in ("", "#")]
    if not lines:
        raise RookError("That is empty.", next_step=Step.GIVE_PROFILE_SOURCE)
    first = lines[0].split()[0]
    return not is_curl(text) and (first.startswith(("{", "---", "- ")) or first.endswith(":") or len(lines) > 3)


async def _draft(
    session: Session,
    agent: Agent,
    text: str | None,
    command: str | None,
    form: HttpForm | None,
    tool: str | None,
    *,
    knows_body: bool,
) -> Draft:
    cwd = session.cwd.resolve()
    if text is not None and is_curl(text):
        return sources.from_curl(text, cwd)
    if (line := command if text is None else text) is not None:
        if line.strip().startswith(("http://", "https://", *SOCKET_STARTS)):
            return sources.from_form(HttpForm(line.strip()), cwd, knows_body=knows_body)
        return sources.from_curl(line, cwd) if is_curl(line) else sources.from_command(line, cwd)
    if form:
        return sources.from_form(form, cwd, knows_body=knows_body)
    if tool:
        return await _from_tool(session, agent, tool)
    if not agent.draft_profile:
        message = f"The source of {agent.name} does not show how to reach it."
        raise RookError(message, "add_profile", next_step=Step.GIVE_PROFILE_SOURCE)
    return Draft(_validated(_drafted(agent)).brief(), ["Made from the agent's source."])


async def _from_tool(session: Session, agent: Agent, name: str) -> Draft:
    # A tool's own name may hold a dot, so what comes before one is a server only if there is such a server.
    dotted = ".".join(name_parts(name))
    servers = {known.server.name for known in known_servers(session, agent)}
    offered = await offered_tools(session, agent, {own for own in servers if dotted.startswith(f"{own}.")} or None)
    if found := next((tool for tool in offered if dotted in (tool.full_name, tool.name)), None):
        return sources.from_tool(found)
    cause = f"No approved MCP server offers `{name}`."
    if not offered:
        raise RookError(cause, next_step=Step.FIND_SERVER)
    raise RookError(f"{cause} Choose from: {', '.join(tool.full_name for tool in offered)}.")


async def _add_written(
    session: Session, store: AgentStore, name: str | None, text: str, origin: str, protocol: str | None
) -> Added:
    """A file that a person wrote is kept as it is, comments and all, unless something must be taken out of it."""
    written = parse_model(Profile, text, origin, DIALECT, default_id="-")
    name = name or (written.id if written.id != "-" else None)
    profile_id = await _free_name(session, store, name, sources.default_name(written.brief()))
    extractor = secret_extractor_for(session, profile_id)
    cleaned = extractor.profile(written.brief()) | ({"protocol": protocol} if protocol else {})
    profile = _validated({**cleaned, "id": profile_id})
    keep_secrets(session, extractor.values)
    as_it_is = cleaned == written.brief() and written.id in ("-", profile_id)
    added = Added(
        profile, save_profile(session, store, profile, text if as_it_is else None), [], list(extractor.values)
    )
    added.unset = await ask_for_variables(session, profile)
    return added


def _validated(data: dict[str, Any]) -> Profile:
    try:
        return Profile.model_validate(data)
    except ValidationError as error:
        raise RookError(f"That does not make a profile: {explain(error)}") from error


async def _free_name(session: Session, store: AgentStore, name: str | None, default: str) -> str:
    taken = {profile_id.lower(): profile_id for profile_id in store.profiles.ids()}
    if not name:
        return unused_name(default, taken)
    name = name if name.replace("_", "").replace("-", "").isalnum() and len(name) <= 60 else slug(name, default)
    if name.lower() in taken:
        await session.require(Question("confirm", f"Replace the profile `{name}`?"))
    return taken.get(name.lower(), name)


async def _try(session: Session, store: AgentStore, added: Added, goal: str | None) -> None:
    try:
        added.check = check = await check_profile(session, store, added.profile, goal, second_turn=False)
    except RefusedError:
        added.untried = "It has not been tried, as Rook had no permission to call the agent."
        return
    if learned := {key: value for key, value in check.learned.items() if getattr(added.profile, key) is None}:
        pinned = _validated({**added.profile.brief(), **learned})
        carry_grant(session, store.load(), added.profile, pinned)
        capabilities.learn(session, store, pinned, capabilities.seen(session, store, pinned), check.record)
        added.profile, added.path = pinned, save_profile(session, store, pinned)
