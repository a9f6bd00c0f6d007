"""Adding a profile from a form, even where there is no agent yet."""

import shlex
from dataclasses import replace
from typing import Any

from rook_tui.domain.options import Options
from rook_tui.domain.profile import Profile
from rook_tui.domain.questions import Answer, Question
from rook_tui.errors import RookError
from rook_tui.explore.update import explore
from rook_tui.profiles.add import Added, HttpForm, PythonObject, add_profile, is_yaml
from rook_tui.profiles.importing import sources
from rook_tui.profiles.importing.curl import is_curl
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.store.documents import parse_model
from rook_tui.store.profiles import DIALECT
from rook_tui.workspace import agents
from rook_tui.workspace.editing.documents import Problem, Values, problem_in

WAYS: dict[str, tuple[str, ...]] = {
    "curl": ("text",),
    "command": ("command",),
    "HTTP": ("url", "method", "headers", "body"),
    "Python": ("object", "python"),
    "MCP": ("tool",),
    "draft": (),
}
"""Each way's fields. The first must be filled in."""


class _Nobody:
    interactive = False

    async def ask(self, question: Question) -> Answer:
        return Answer.NO

    async def read(self, prompt: str, *, secret: bool = False, multiline: bool = False) -> str | None:
        return None


def looking_only(session: Session) -> Session:
    """A session that asks nothing, says nothing, uses no model, and starts only what was approved for good."""
    return replace(session, emit=lambda event: None, asker=_Nobody(), options=Options(offline=True), granted=set())


def _source(values: Values) -> dict[str, Any]:
    """What `add_profile` takes for the chosen way."""
    typed = {field: values[field].strip() for field in WAYS[values["way"]]}
    match values["way"]:
        case "HTTP":
            headers = tuple(line for line in typed["headers"].splitlines() if line.strip())
            return {"form": HttpForm(typed["url"], typed["method"] or None, headers, typed["body"] or None)}
        case "Python":
            return {"python_object": PythonObject(typed["object"], typed["python"] or None)}
        case "draft":
            return {"draft": True}
    return dict(typed)


def is_whole_curl(text: str) -> bool:
    """Whether a shell would run it now, and not wait for another line."""
    try:
        return is_curl(text) and bool(shlex.split(text.rstrip()))
    except ValueError:
        return False


def preview(session: Session, values: Values) -> list[str] | Problem:
    """What Rook makes of the form so far, or why it cannot use it. Nothing is called or saved."""
    field = next(iter(WAYS[values["way"]]), "way")
    if not values[field].strip():
        return Problem("Fill this in.", 1, field)
    source, cwd = _source(values), session.cwd.resolve()
    line = source.get("text") or source.get("command") or ""
    try:
        if "text" in source and is_yaml(line):
            return [f"Calls {parse_model(Profile, line, '', DIALECT, default_id='-').address}"]
        if "form" in source:
            return sources.from_form(source["form"], cwd).notes
        if "python_object" in source:
            return sources.from_object(source["python_object"], cwd).notes
        if line and "://" not in line.split()[0]:
            return (sources.from_curl if is_curl(line) else sources.from_command)(line, cwd).notes
    except RookError as error:
        problem = problem_in(error.message)
        where = f"Line {problem.line}: " if problem.message != error.message else ""
        return Problem(where + problem.message, problem.line, field)
    return []


async def agent_to_reach(session: Session) -> AgentStore:
    """The active agent; with none, the one in the source; with none there, a new one named after the folder."""
    if not session.workspace.agents():
        try:
            await explore(looking_only(session))
        except RookError as error:
            if error.remedy != "explore_agents":
                raise
            name = session.workspace.root.name
            agents.add(session, name if any(sign.isascii() and sign.isalnum() for sign in name) else "agent")
    return session.workspace.active_agent()


async def add_from_form(session: Session, store: AgentStore | None, values: Values, *, test: bool) -> Added:
    store = store or await agent_to_reach(session)
    return await add_profile(session, store, name=values["name"].strip() or None, test=test, **_source(values))
