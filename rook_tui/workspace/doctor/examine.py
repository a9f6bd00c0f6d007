"""All the checks, in the order that they are shown."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from rook_tui.errors import RookError, Step
from rook_tui.guard.wiring import choose
from rook_tui.llm import keys, settings
from rook_tui.session import Session
from rook_tui.store import view_lock
from rook_tui.text.next_steps import command_for
from rook_tui.text.strings import map_strings
from rook_tui.workspace import guarding
from rook_tui.workspace.doctor import machine, project, self_tests
from rook_tui.workspace.doctor.check import UNKNOWN, Check, attempted, failed
from rook_tui.workspace.masking import masker_for


class Diagnosis(NamedTuple):
    facts: dict[str, Any]
    checks: list[Check]

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.status == "FAIL"]

    def document(self) -> dict[str, Any]:
        return {"ok": not self.failures, **self.facts, "checks": [check._asdict() for check in self.checks]}


async def examine(session: Session, framework: str | None = None) -> Diagnosis:
    facts = machine.facts(session) | _model_facts(session) | _project_facts(session)
    facts["browser_view"] = view_lock.address(session.home, session.workspace.root)
    facts["frameworks"], guard_checks = await _guard(session, framework)
    checks = [
        *machine.checks(session, facts),
        Check("mode", "PASS", facts["mode"]),
        await attempted("model", partial(_model, session), Step.LOG_IN),
        await attempted("project", partial(project.project, session), Step.EXPLORE_AGAIN),
        await attempted("profile", partial(project.profile, session), Step.ADD_PROFILE),
        *project.rules(session),
        *await project.servers(session),
        Check("browser view", "PASS", f"up at {facts['browser_view']}" if facts["browser_view"] else "not running"),
        *guard_checks,
        await self_tests.judging(),
    ]
    mask = masker_for(session.home, session.workspace.root)
    return Diagnosis(map_strings(facts, mask), [Check(*map_strings(check, mask)) for check in checks])


async def _model(session: Session) -> Check:
    health = await keys.health(session)
    if health.error:
        check = failed("model", health.error, Step.CHECK_KEYS)
        return check._replace(detail=f"{health.detail}. {check.detail}")
    return Check("model", health.status, health.detail, command_for(health.next_step) if health.next_step else None)


def _model_facts(session: Session) -> dict[str, Any]:
    try:
        endpoint = settings.endpoint(session.home, "judge")
    except RookError:
        return dict.fromkeys(("mode", "key", "endpoint"), UNKNOWN)
    mode = "offline" if session.options.offline else "with a model" if endpoint.key else "no model"
    return {"mode": mode, "key": endpoint.key_source, "endpoint": endpoint.base_url}


def _project_facts(session: Session) -> dict[str, Any]:
    found: dict[str, Any] = dict.fromkeys(("project", "agent", "profile", "mcp_servers"), UNKNOWN)
    with suppress(RookError):
        found["project"] = session.workspace.project
        store = project.active(session)
        found["agent"] = store.id if store else None
        found["profile"] = store.profiles.active_id() if store else None
        found["mcp_servers"] = [known.server.name for known in project.known_servers(session)]
    return found


async def _guard(session: Session, framework: str | None) -> tuple[list[str], list[Check]]:
    """Which harnesses were looked at, and what was found."""
    folders = guarding.folders(session)
    if framework:
        harnesses = [] if framework == "custom" else [choose.named(framework, folders)]
    else:
        harnesses = [harness for harness in choose.every(folders) if harness.is_used or harness.is_wired]
    checks, sound = [], []
    for harness in harnesses:
        look = partial(self_tests.wiring, harness, required=bool(framework))
        checks.append(await attempted("wiring", look, Step.WIRE_GUARD.on(harness.name)))
        sound += [harness] if checks[-1].status == "PASS" else []
    if framework == "custom":
        checks.append(Check("wiring", "WARN", f"{UNKNOWN}: Rook cannot see into a custom harness"))
    elif not harnesses:
        checks.append(Check("wiring", "PASS", "no coding agent's harness in this project"))
    checks += [await self_tests.guard(session, harness) for harness in sound] or [await self_tests.guard(session, None)]
    return [harness.name for harness in harnesses], checks
