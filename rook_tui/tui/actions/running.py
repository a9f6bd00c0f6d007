"""Starting, pausing and stopping work."""

import shlex
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from rook_tui.commands.catalog import CATALOG, COMMANDS
from rook_tui.commands.spec import Completion
from rook_tui.domain.taxonomy import CATEGORIES, CLASSES, class_of
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.store.samples import samples
from rook_tui.tui.actions import chosen, profiles
from rook_tui.tui.bar.bar import Prompt, is_curl
from rook_tui.tui.bar.completion import suggest
from rook_tui.tui.bar.recall import Recall
from rook_tui.tui.main_screen import MainScreen


def command(screen: MainScreen, typed: str = "") -> None:
    complete = partial(suggest, values=partial(_values, screen))
    example = "a command, or a sentence such as: rerun the failures"
    screen.bar.open(
        Prompt("/", partial(_submit, screen), typed, example, suggest=complete, recall=Recall(screen.state.home))
    )


def _submit(screen: MainScreen, line: str) -> object:
    line = line.lstrip("/ ").removeprefix("rook ")
    if not line:
        return None
    if is_curl(line):
        return profiles.pasted(screen, line)
    if line in ("quit", "exit"):
        return leave(screen)
    if line.startswith("ask "):
        return _interpret(screen, line.removeprefix("ask "))
    plain = line.split()
    try:
        words = shlex.split(line)
        invocation = CATALOG.parse(words)
    except (ValueError, RookError) as error:
        commanding = any(word.startswith("-") for word in plain) or (len(plain) <= 2 and CATALOG.members(plain[0]))
        if len(plain) > 1 and not commanding:
            return _interpret(screen, line)
        raise error if isinstance(error, RookError) else RookError("A quotation mark is not closed.") from None
    if words[:2] == ["profile", "add"] and len(words) <= 3 and not words[-1].startswith("-"):
        return profiles.add(screen, *words[2:])
    screen.runner.start(invocation, line)
    return None


async def _interpret(screen: MainScreen, sentence: str) -> None:
    from rook_tui.commands.ask.command import interpret

    words = await interpret(screen.runner.session("ask"), CATALOG, sentence)
    command(screen, shlex.join(words))
    screen.status.say(f"“{sentence}” would be the command below. Enter runs it; Esc drops it.")


def _values(screen: MainScreen, kind: Completion, typed: str) -> Iterable[tuple[str, str]]:
    state = screen.state
    if kind == "path":
        return _paths(screen.runner.session().cwd, typed)
    known = {
        "agent": lambda: ((card.store.id, card.agent.description) for card in state.cards or []),
        "scenario": lambda: ((entry.id, entry.label) for entry in screen.scenarios.entries if not entry.problem),
        "profile": lambda: ((name, "") for name in (state.store.profiles.ids() if state.card else [])),
        "run": lambda: ((run.id, state.past.name_of(run.id)) for run in reversed(state.past.runs)),
        "class": lambda: ((name, "") for name in CLASSES),
        "category": lambda: ((name, class_of(name)) for name in CATEGORIES),
        "tag": lambda: (
            (tag, "")
            for tag in sorted({tag for each in screen.scenarios.entries if each.scenario for tag in each.scenario.tags})
        ),
        "sample": lambda: ((name, "") for name in samples()),
        "command": lambda: ((name, each.summary) for name, each in COMMANDS.items()),
    }
    return known[kind]() if kind in known else ()  # type: ignore[no-untyped-call]


def _paths(cwd: Path, typed: str) -> list[tuple[str, str]]:
    folder, slash, start = typed.rpartition("/")
    try:
        found = sorted((cwd / (folder + slash)).iterdir())
    except (OSError, ValueError):
        return []
    shown = (path for path in found if path.name.startswith(start) and (start or path.name[0] != "."))
    return [(folder + slash + path.name + "/" * path.is_dir(), "") for path in shown]


def _only(screen: MainScreen, ids: list[str]) -> list[str]:
    """With the profile that their results came from."""
    shown = screen.state.past.shown
    other = (
        shown and screen.state.card and shown.run.profile_id != screen.state.card.profile and screen.state.view.run_id
    )
    return ["run", "--only", ",".join(ids), *(["--profile", shown.run.profile_id] if shown and other else [])]


def _selection(screen: MainScreen) -> list[str]:
    pane = screen.scenarios
    if pane.filter and not pane.picked and not pane.rows.items:
        raise RookError("The filter matches nothing to run. Esc clears it.")
    if pane.picked or pane.filter:
        return _only(
            screen,
            chosen.several(screen) if pane.picked else [entry.id for entry in pane.rows.items if not entry.problem],
        )
    return ["run"]


def run(screen: MainScreen) -> None:
    screen.runner.type(_selection(screen))


def again(screen: MainScreen, repeat: int = 1) -> None:
    screen.runner.type([*_only(screen, chosen.several(screen)), *(["--repeat", str(repeat)] if repeat > 1 else [])])


def shrink(screen: MainScreen) -> None:
    case = chosen.one(screen)
    if not (case.finding and case.finding.row.status is Status.FAIL):
        raise RookError(f"Only a failure can be shrunk, and {case.entry.id} is not one.")
    screen.runner.type(["shrink", case.entry.id])


def pin(screen: MainScreen) -> None:
    screen.runner.type(["scenarios", "pin", chosen.one(screen).entry.id])


def pause(screen: MainScreen) -> None:
    job = screen.runner.running
    if job is None:
        raise RookError("There is no run to pause. Press r to start one.")
    control = job.session.control
    if control.unpaused.is_set():
        control.pause()
        screen.status.say("Paused: attempts under way finish, and no new one starts. Press p to go on.")
    else:
        control.resume()


def watch(screen: MainScreen) -> None:
    job = screen.runner.running
    if job and job.watches:
        screen.runner.stop([job])
    else:
        screen.runner.type([*_selection(screen), "--watch"])


def interrupt(screen: MainScreen) -> object:
    if screen.bar.prompt:
        screen.bar.close()
    elif screen.runner.foreground:
        screen.runner.stop(screen.runner.foreground)
    else:
        return leave(screen)
    return None


async def leave(screen: MainScreen) -> None:
    if screen.runner.jobs:
        screen.status.say("Stopping what is running. Finished work is kept.")
        await screen.runner.stop_all()
    screen.app.exit()
