"""Finding out why a profile no longer works. A repair is tried before it is offered, and only greetings are sent."""

import shlex
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any

from pydantic import ValidationError

from rook_tui.domain.action import Action
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Question
from rook_tui.errors import NextStep, RookError, Step
from rook_tui.profiles.add import ask_for_variables, keep_secrets
from rook_tui.profiles.check import Check, check_profile
from rook_tui.profiles.importing.secret_extractor import variable_name
from rook_tui.profiles.repairs import Clues, Repair, origin_of, repairs
from rook_tui.protocols.answer import member
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import editing_yaml
from rook_tui.store.variables import load_variables
from rook_tui.targets.base import Conversation, TargetConfig
from rook_tui.targets.mcp.servers import offered_tools
from rook_tui.targets.target import open_target
from rook_tui.text.next_steps import with_step
from rook_tui.text.secrets import is_secret_name
from rook_tui.text.strings import as_text, one_line
from rook_tui.text.template import variables_in

_MOST_TRIES = 8


class _Stage(IntEnum):
    """How far a call got."""

    NOT_STARTED = auto()
    STARTED = auto()
    CONNECTED = auto()
    ROUTED = auto()
    LET_IN = auto()
    PARSED = auto()
    ANSWERED = auto()
    WORKS = auto()


_STAGE_OF_STATUS = {
    **dict.fromkeys((401, 403), _Stage.ROUTED),
    415: _Stage.LET_IN,
    **dict.fromkeys((400, 422, 500), _Stage.PARSED),
    **dict.fromkeys((200, 202), _Stage.ANSWERED),
}


@dataclass
class Fixed:
    check: Check
    """Of the profile with every repair that helped."""
    problem: str | None = None
    repairs: list[Repair] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    saved: bool = False
    error: RookError | None = None


async def fix_profile(session: Session, store: AgentStore, name: str | None = None) -> Fixed:
    profile = store.profiles.load(name)
    await ask_for_variables(session, profile)
    fixed = Fixed(await check_profile(session, store, profile, second_turn=False))
    fixed.problem = _cause(fixed.check) if fixed.check.failure else None
    while len(fixed.tried) < _MOST_TRIES and await _improve(session, store, fixed):
        fixed.problem = fixed.problem or "The agent answers, but the profile looks for part of that in the wrong place."
    if failure := fixed.check.failure:
        advice, next_step = _advice(fixed.check)
        fixed.error = RookError(f"{_cause(fixed.check)} {advice}", failure.remedy or "fix_input", next_step=next_step)
    elif fixed.repairs:
        await _save(session, store, profile, fixed)
    return fixed


async def _improve(session: Session, store: AgentStore, fixed: Fixed) -> bool:
    """Try repairs until one gets further. A profile can have several faults, each hiding the next."""
    check = fixed.check
    candidates = [*await _new_key(session, check), *repairs(await _clues(session, store, check))]
    for repair in candidates:
        if repair.why in fixed.tried or (profile := _repaired(check.profile, repair)) is None:
            continue
        if repair.guessed_route and not await _may_try(session, profile, repair.guessed_route):
            continue
        fixed.tried.append(repair.why)
        session.say(f"Trying a repair. {repair.why}")
        after = await check_profile(session, store, profile, second_turn=False)
        if repair.certain or after.failure is None or _progress(after) > _progress(check):
            fixed.check = after
            fixed.repairs.append(repair)
            return True
    return False


async def _may_try(session: Session, profile: Profile, route: str) -> bool:
    detail = "Rook is only guessing that the agent is there now. Another route may act on whatever it is sent."
    title = f"Try {one_line(profile.address, 200)}?"
    question = Question("confirm", title, (detail,), f"route:{route}", by_name=True)
    if await session.permit(question):
        return True
    step = Step.ALLOW_CALL.on(shlex.quote(question.shape))
    session.say(
        f"The agent may have moved to {one_line(route)}. That is a guess, so it was not tried.", "warning", step
    )
    return False


def _progress(check: Check) -> _Stage:
    turn = check.turn
    if check.failure is None:
        return _Stage.WORKS
    if turn is None or (turn.status_code is None and turn.exit_code is None):
        return _Stage.STARTED if turn else _Stage.NOT_STARTED
    if turn.status_code:
        return _STAGE_OF_STATUS.get(turn.status_code, _Stage.CONNECTED)
    return _Stage.CONNECTED if turn.exit_code else _Stage.ANSWERED


def _repaired(profile: Profile, repair: Repair) -> Profile | None:
    data = profile.brief()
    repair.apply(data)
    with suppress(ValidationError):
        return Profile.model_validate(data)
    return None


async def _clues(session: Session, store: AgentStore, check: Check) -> Clues:
    agent, profile, draft = store.load(), check.profile, None
    with suppress(ValidationError):
        draft = Profile.model_validate({"id": "draft", **agent.draft_profile}) if agent.draft_profile else None
    server = profile.invoke.server if profile.invoke and check.failure else None
    lost = check.turn and check.turn.status_code in (404, 405)
    return Clues(
        profile,
        session.workspace.root,
        check.failure,
        check.turn,
        draft,
        routes=await _routes(session, profile) if lost else {},
        tools=await offered_tools(session, agent, {server}) if server else [],
    )


async def _routes(session: Session, profile: Profile) -> dict[str, Any]:
    """What the agent's own server says of itself, if it has an OpenAPI document."""
    root, invoke = session.workspace.root, profile.invoke
    assert invoke is not None
    # It goes the way that the agent's requests go, through the same proxy or socket.
    way = {name: value for name, value in invoke.brief().items() if name not in ("body", "form", "files", "multipart")}
    index = Action.model_validate({**way, "method": "GET", "url": origin_of(invoke.url or "") + "/openapi.json"})
    with suppress(RookError):
        async with open_target(TargetConfig(profile, root, load_variables(session.home, root))) as target:
            return member((await target.perform(index, Conversation("fix"), {})).value, "paths")
    return {}


def _credentials(profile: Profile) -> list[str]:
    invoke = profile.invoke.brief() if profile.invoke else {}
    signed = [value for name, value in invoke.get("headers", {}).items() if is_secret_name(name)]
    return variables_in([signed, invoke.get("basic_auth")]) or list(filter(is_secret_name, variables_in(invoke)))


async def _new_key(session: Session, check: Check) -> list[Repair]:
    """Only the user can supply one."""
    if not (check.turn and check.turn.status_code in (401, 403) and session.asker.interactive):
        return []
    names = _credentials(check.profile)
    name = names[0] if names else variable_name(check.profile.id, "token")
    prompt = (
        f"The agent refused the call. A new value for {name}" if names else "The agent wants a key. Its bearer token"
    )
    if not (value := await session.asker.read(prompt, secret=True)):
        return []
    keep_secrets(session, {name: value})
    changes = {} if names else {"invoke.headers.Authorization": f"Bearer ${{{name}}}"}
    return [Repair(f"{name} has a new value.", changes)]


def _cause(check: Check) -> str:
    """The failure, less any advice to do what is being done now."""
    assert check.failure is not None
    step = check.failure.next_step
    return with_step(check.failure.message, None if step is Step.FIX_PROFILE else step)


def _advice(check: Check) -> tuple[str, NextStep | None]:
    turn = check.turn
    if turn and turn.status_code in (401, 403):
        if names := _credentials(check.profile):
            return "The key is wrong or has expired.", Step.RENEW_VARIABLE.on(names[0])
        return 'The profile sends no key. Add `Authorization: "Bearer ${TOKEN}"` to it.', Step.SET_VARIABLE.on("TOKEN")
    if turn and turn.status_code in (429, 502, 503, 504):
        return "The profile reaches the agent's server, which is busy or down. Try again later.", None
    return "Rook found no repair.", Step.REPLACE_PROFILE.on(check.profile.id)


async def _save(session: Session, store: AgentStore, profile: Profile, fixed: Fixed) -> None:
    changes = {key: value for repair in fixed.repairs for key, value in repair.changes.items()}
    details = [repair.why for repair in fixed.repairs]
    details += [f"{key}: {'removed' if value is None else as_text(value)}" for key, value in changes.items()]
    if changes and not await session.permit(Question("confirm", "That repair works. Save it?", tuple(details))):
        fixed.error = RookError("The repair was not saved.", "grant", next_step=Step.SAVE_REPAIR)
        return
    if changes:
        with editing_yaml(store.profiles.path(profile.id)) as document:
            for repair in fixed.repairs:
                repair.apply(document)
        session.emit(WorkspaceChanged())
    fixed.saved = True
