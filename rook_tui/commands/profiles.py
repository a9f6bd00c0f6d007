"""The `profile` commands."""

from typing import TYPE_CHECKING, Annotated, Any

from rook_tui import limits
from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.variables import read_stdin
from rook_tui.commands.views import indented, joined, next_step, stack, table, text
from rook_tui.errors import RookError
from rook_tui.text.next_steps import command_for, with_its_step, with_step
from rook_tui.text.strings import as_text, clip, map_strings, one_line

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

    from rook_tui.domain.profile import Capabilities
    from rook_tui.domain.record import Failure, Turn
    from rook_tui.profiles.add import Added
    from rook_tui.profiles.check import Check
    from rook_tui.profiles.fix import Fixed
    from rook_tui.session import Session

_RAW_CHARACTERS = 4000
# Written out because help must not import the decoders. A test keeps the two lists the same.
_PROTOCOLS = tuple("openai responses anthropic gemini langgraph ai-sdk ag-ui a2a adk dify claude-code".split())

_Goal = Annotated[str | None, Param("--goal G", "The message to send, in place of a greeting.")]
_ProfileName = Annotated[str | None, Param("[NAME]", "A profile; the active one by default.", complete="profile")]


@command(
    "profile add",
    "Tell Rook how to reach the agent",
    details="Works out where the goal goes, and moves secrets to ${VAR}. Then it asks to send one greeting, to see "
    "where the reply, calls, usage and conversation come back. The new profile becomes the active one. If the greeting "
    "fails, the profile is kept and the exit code is 1.",
    examples=(
        "rook profile add staging --from call.txt",
        "rook profile add --command 'python agent.py {{goal}}'",
        'rook profile add --url http://127.0.0.1:8000/chat --body \'{"message": "hi"}\'',
        "rook profile add --url http://127.0.0.1:9999/ --protocol a2a",
        "rook profile add --object app.agent:root_agent --python .venv/bin/python",
    ),
)
async def add(
    session: "Session",
    *,
    name: Annotated[str | None, Param("[NAME]", "What to call the profile.")],
    file: Annotated[
        str | None, Param("--from FILE", "A file that holds a curl or a profile's YAML; - is stdin.", complete="path")
    ],
    text: Annotated[str | None, Param("--text TEXT", "The curl or the YAML itself.")],
    command: Annotated[
        str | None, Param("--command CMD", "The command that runs the agent. Without {{goal}}, the goal goes to stdin.")
    ],
    url: Annotated[str | None, Param("--url URL", "The agent's address: http, https, ws or wss.")],
    method: Annotated[str | None, Param("--method M", "With --url: the method (POST).")],
    headers: Annotated[list[str], Param("--header H", "With --url: a header, as 'Name: value'.")],
    body: Annotated[str | None, Param("--body BODY", "With --url: an example body, or one with {{goal}}.")],
    tool: Annotated[str | None, Param("--mcp SERVER.TOOL", "The MCP tool that is the agent.")],
    object_name: Annotated[
        str | None, Param("--object MODULE:NAME", "The Python function, or the framework's agent, to call.")
    ],
    python: Annotated[
        str | None, Param("--python PATH", "With --object: the interpreter to run it in.", complete="path")
    ],
    protocol: Annotated[
        str | None,
        Param("--protocol NAME", "The format that the agent speaks. With it, --url needs no --body.", _PROTOCOLS),
    ],
    draft: Annotated[bool, Param("--draft", "Use the way that `explore` found in the source.")],
    goal: _Goal,
    no_test: Annotated[bool, Param("--no-test", "Save it without calling the agent.")],
) -> Outcome:

    from rook_tui.profiles.add import HttpForm, PythonObject, add_profile
    from rook_tui.store.files import read_text, shown, typed_path
    from rook_tui.workspace.missing_steps import ready_agent

    if sum(way is not None for way in (file, text, url, command, tool, object_name, draft or None)) > 1:
        raise RookError("Give only one of --from, --text, --command, --url, --mcp, --object and --draft.")
    if url is None and (method or headers or body):
        raise RookError("--method, --header and --body go with --url.")
    if object_name is None and python:
        raise RookError("--python goes with --object.")
    if object_name is not None and protocol:
        raise RookError("--protocol does not go with --object: Rook reads a Python object's own events.")
    origin = "the pasted text"
    if file is not None:
        path = typed_path(session.cwd, file)
        text = await read_stdin() if file == "-" else read_text(path, limits.DEFINITION_BYTES)
        origin = "stdin" if file == "-" else file
    form = None if url is None else HttpForm(url, method, tuple(headers), body)
    added = await add_profile(
        session,
        await ready_agent(session),
        name=name,
        text=text,
        command=command,
        form=form,
        tool=tool,
        python_object=None if object_name is None else PythonObject(object_name, python),
        draft=draft,
        protocol=protocol,
        origin=origin,
        goal=goal,
        test=not no_test,
    )
    data = {
        "id": added.profile.id,
        "file": shown(added.path),
        "profile": added.profile.brief(),
        "notes": added.notes,
        "variables": added.secrets,
        "unset_variables": added.unset,
        "test": _tested(added.check) if added.check else None,
    }
    if added.check and added.check.failure:
        error = _failed_test(added.check.failure, "The profile was saved, but its test call failed. ")
        return Outcome.failed(error, data, _added_view(added))
    return Outcome(data, _added_view(added))


@command("profile list", "List the agent's profiles", default=True)
async def list_profiles(session: "Session") -> Outcome:
    from rook_tui.runner import capabilities
    from rook_tui.targets.context import literal_secrets

    store = session.workspace.active_agent()
    active, listed = store.profiles.active_id(), []
    for profile_id in store.profiles.ids():
        entry: dict[str, Any] = {"id": profile_id, "active": profile_id == active}
        try:
            profile = store.profiles.load(profile_id)
        except RookError as error:
            entry |= {"kind": None, "address": None, "works": False, "error": with_its_step(error)}
        else:
            works = capabilities.seen(session, store, profile).works
            entry |= {"kind": profile.kind, "address": literal_secrets(profile)(profile.address), "works": works}
        listed.append(entry)
    return Outcome({"agent_id": store.id, "active": active, "profiles": listed}, _listing_view(listed))


@command("profile use", "Make a profile the active one")
async def use(session: "Session", *, name: Annotated[str, Param("NAME", "A profile.", complete="profile")]) -> Outcome:
    from rook_tui.domain.events import WorkspaceChanged

    profiles = session.workspace.active_agent().profiles
    profile = profiles.load(name)
    profiles.use(profile.id)
    session.emit(WorkspaceChanged())
    return Outcome({"id": profile.id}, f"The active profile is now {profile.id}.")


@command("profile show", "Show a profile, and what its target has been seen to do")
async def show(session: "Session", *, name: _ProfileName) -> Outcome:
    from rook_tui.runner import capabilities
    from rook_tui.store.files import read_text, shown
    from rook_tui.targets.context import literal_secrets

    store = session.workspace.active_agent()
    profile = store.profiles.load(name)
    path, mask = store.profiles.path(profile.id), literal_secrets(profile)
    seen = capabilities.seen(session, store, profile)
    data = {
        "id": profile.id,
        "file": shown(path),
        "profile": map_strings(profile.brief(), mask),
        "capabilities": seen.data(),
    }
    return Outcome(data, stack(text(shown(path), "dim"), mask(read_text(path)), _seen_view(seen)))


@command(
    "profile test",
    "Call the agent, and show the raw exchange",
    details="Also says which kinds of check the profile allows, and how to get the rest.",
)
async def test(session: "Session", *, name: _ProfileName, goal: _Goal) -> Outcome:
    from rook_tui.profiles.check import check_profile

    store = session.workspace.active_agent()
    check = await check_profile(session, store, store.profiles.load(name), goal)
    data = {"id": check.profile.id, **_tested(check)}
    if failure := check.failure:
        return Outcome.failed(_failed_test(failure), data, _tested_view(check))
    return Outcome(data, _tested_view(check))


@command(
    "profile fix",
    "Find out why a profile no longer works, and repair it",
    details="Sends greetings only. A repair is tried first, and saved only if it works and you agree.",
)
async def fix(session: "Session", *, name: _ProfileName) -> Outcome:
    from rook_tui.profiles.fix import fix_profile

    fixed = await fix_profile(session, session.workspace.active_agent(), name)
    data = {
        "id": fixed.check.profile.id,
        "problem": fixed.problem,
        "repairs": [{"why": repair.why, "changes": repair.changes} for repair in fixed.repairs],
        "saved": fixed.saved,
        **_tested(fixed.check),
    }
    view = _fixed_view(fixed)
    return Outcome.failed(fixed.error, data, view) if fixed.error else Outcome(data, view)


def _failed_test(failure: "Failure", opening: str = "") -> RookError:
    """It points to `profile fix`, unless the failure has a command of its own to point to."""
    message = opening + with_step(failure.message, failure.next_step)
    if not (failure.next_step and command_for(failure.next_step)):
        message += " `rook profile fix` looks for the cause."
    return RookError(message, failure.remedy or "fix_input")


def _tested(check: "Check") -> dict[str, Any]:
    return {
        "works": check.failure is None,
        "failure": check.failure and _failure_data(check.failure),
        "protocol": check.protocol,
        "reply": check.turn.reply if check.turn else None,
        "turns": [_turn_data(turn) for turn in check.record.turns],
        "found": check.found,
        "checks": [ability._asdict() for ability in check.abilities],
    }


def _turn_data(turn: "Turn") -> dict[str, Any]:
    return {**turn.data(), "failure": _failure_data(turn.failure)} if turn.failure else turn.data()


def _failure_data(failure: "Failure") -> dict[str, Any]:
    data = {**failure.data(), "message": with_step(failure.message, failure.next_step)}
    data.pop("next_step", None)
    return data


def _mark(good: bool) -> "Text":
    return text("✓", "green") if good else text("–", "dim")


def _added_view(result: "Added") -> "RenderableType":
    from rook_tui.store.files import shown

    profile, check = result.profile, result.check
    notes = list(result.notes)
    if result.secrets:
        notes.append(f"Secrets were moved to {', '.join(result.secrets)}, kept outside the project (`rook env list`).")
    parts: list[RenderableType | None] = [
        joined("Added the profile ", text(profile.id, "bold"), ", now active: ", text(profile.address)),
        text(shown(result.path), "dim"),
        indented(table(("•", note) for note in notes)) if notes else None,
    ]
    if check and check.failure:
        return stack(*parts)
    if check:
        return stack(
            *parts, "", _found(check), "", next_step("rook run", "or `rook profile test` for the raw exchange")
        )
    step = f"rook env set {result.unset[0]}" if result.unset else "rook profile test"
    return stack(*parts, text(result.untried, "yellow") if result.untried else None, next_step(step))


def _found(check: "Check") -> "RenderableType":
    turn = check.record.turns[0]
    calls = ", ".join(call.name for call in turn.observed or turn.calls or ())
    found = {"protocol": check.protocol, **check.found} if check.protocol else dict(check.found)
    if taps := check.record.taps:
        found["calls"] = "seen in the framework's events" if taps[0].via == "framework" else "seen through the tap"
    seen = {
        "reply": f'"{one_line(turn.reply, 44)}"',
        "calls": one_line(calls, 60) or "none this time",
        "usage": f"{turn.usage.total_tokens:,} tokens" if turn.usage else "",
    }
    rows = [
        (name, joined(text(where), "  ", text(seen.get(name, ""), "dim")) if where else text("not found", "dim"))
        for name, where in found.items()
    ]
    return table(rows)


def _exchange(turn: "Turn") -> "RenderableType":
    ended = (
        f"HTTP {turn.status_code}" if turn.status_code else "" if turn.exit_code is None else f"exit {turn.exit_code}"
    )
    raw = clip(turn.raw.strip(), _RAW_CHARACTERS)
    more = f"({len(turn.raw):,} characters in all; `--json` has them)" if len(turn.raw) > _RAW_CHARACTERS else ""
    return stack(
        text("→ sent", "bold"),
        indented(text(clip(turn.request or turn.user, _RAW_CHARACTERS))),
        joined(("← received", "bold"), text(f"  {ended}{', ' if ended else ''}{turn.latency_ms:,.0f} ms", "dim")),
        indented(text(raw) if raw else text("nothing", "dim")),
        indented(text(more, "dim")) if more else None,
        indented(text(f"stderr: {turn.stderr.strip()[-1000:]}", "dim")) if turn.stderr.strip() else None,
        "",
    )


def _tested_view(check: "Check") -> "RenderableType":
    exchanges = [_exchange(turn) for turn in check.record.turns]
    if not check.abilities:
        return stack(*exchanges)
    rows = [
        (_mark(ability.possible), ability.checks, text(ability.detail, "" if ability.possible else "dim"))
        for ability in check.abilities
    ]
    return stack(*exchanges, _found(check), "", text("What can be checked", "bold"), table(rows))


def _listing_view(profiles: list[dict[str, Any]]) -> "RenderableType":
    if not profiles:
        return stack("This agent has no profile.", next_step("rook profile add"))
    rows = [
        (
            text(f"{'▸' if profile['active'] else ' '} {profile['id']}", "bold" if profile["active"] else "none"),
            profile["kind"] or text("broken", "red"),
            profile["address"] or profile["error"],
            _mark(profile["works"]),
        )
        for profile in profiles
    ]
    return table(rows, ("  profile", "kind", "reaches", "seen to work"))


def _seen_view(known: "Capabilities") -> "RenderableType":
    if not known.works:
        return next_step("rook profile test", "it has not been seen to work yet")
    shows = {"replies": True, "calls": known.calls, "usage": known.usage, "several turns": known.turns}
    return text(f"Seen so far: {', '.join(name for name, does in shows.items() if does)}.", "dim")


def _fixed_view(result: "Fixed") -> "RenderableType | None":
    if not result.problem:
        return stack(
            text(f"✓ The profile {result.check.profile.id} works. There is nothing to fix.", "green"),
            _found(result.check),
        )
    if result.check.failure:
        return stack(*(text(f"Tried, without success: {why}", "dim") for why in result.tried)) if result.tried else None
    parts: list[RenderableType] = [text(f"✗ {result.problem}", "red")]
    for repair in result.repairs:
        changes = [(key, "removed" if value is None else as_text(value)) for key, value in repair.changes.items()]
        parts += [text(f"→ {repair.why}"), *([indented(table(changes))] if changes else [])]
    return stack(
        *parts, text("✓ It works again." if result.saved else "With that it works.", "green"), _found(result.check)
    )
