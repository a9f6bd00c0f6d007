"""Starting, pausing and stopping work."""

import shlex
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from rook_tui.commands.catalog import COMMANDS, members
from rook_tui.commands.parse import parse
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


def command(desk: MainScreen, typed: str = "") -> None:
    complete = partial(suggest, values=partial(_values, desk))
    example = "a command, or a sentence such as: rerun the failures"
    desk.bar.open(Prompt("/", partial(_submit, desk), typed, example, suggest=complete, recall=Recall(desk.board.home)))


def _submit(desk: MainScreen, line: str) -> object:
    line = line.lstrip("/ ").removeprefix("rook ")
    if not line:
        return None
    if is_curl(line):
        return profiles.pasted(desk, line)
    if line in ("quit", "exit"):
        return leave(desk)
    if line.startswith("ask "):
        return _interpret(desk, line.removeprefix("ask "))
    plain = line.split()
    try:
        words = shlex.split(line)
        invocation = parse(words)
    except (ValueError, RookError) as error:
        commanding = any(word.startswith("-") for word in plain) or (len(plain) <= 2 and members(plain[0]))
        if len(plain) > 1 and not commanding:
            return _interpret(desk, line)
        raise error if isinstance(error, RookError) else RookError("A quotation mark is not closed.") from None
    if words[:2] == ["profile", "add"] and len(words) <= 3 and not words[-1].startswith("-"):
        return profiles.add(desk, *words[2:])
    desk.runner.start(invocation, line)
    return None


async def _interpret(desk: MainScreen, sentence: str) -> None:
    from rook_tui.commands.handlers.ask import interpret

    words = await interpret(desk.runner.session("ask"), sentence)
    command(desk, shlex.join(words))
    desk.status.say(f"“{sentence}” would be the command below. Enter runs it; Esc drops it.")


def _values(desk: MainScreen, kind: Completion, typed: str) -> Iterable[tuple[str, str]]:
    board = desk.board
    if kind == "path":
        return _paths(desk.runner.session().cwd, typed)
    known = {
        "agent": lambda: ((card.store.id, card.agent.description) for card in board.cards or []),
        "scenario": lambda: ((entry.id, entry.label) for entry in desk.scenarios.entries if not entry.problem),
        "profile": lambda: ((name, "") for name in (board.store.profiles.ids() if board.card else [])),
        "run": lambda: ((run.id, board.past.name_of(run.id)) for run in reversed(board.past.runs)),
        "class": lambda: ((name, "") for name in CLASSES),
        "category": lambda: ((name, class_of(name)) for name in CATEGORIES),
        "tag": lambda: (
            (tag, "")
            for tag in sorted({tag for each in desk.scenarios.entries if each.scenario for tag in each.scenario.tags})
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


def _only(desk: MainScreen, ids: list[str]) -> list[str]:
    """With the profile that their results came from."""
    shown = desk.board.past.shown
    other = shown and desk.board.card and shown.run.profile_id != desk.board.card.profile and desk.board.view.run_id
    return ["run", "--only", ",".join(ids), *(["--profile", shown.run.profile_id] if shown and other else [])]


def _selection(desk: MainScreen) -> list[str]:
    pane = desk.scenarios
    if pane.filter and not pane.picked and not pane.rows.items:
        raise RookError("The filter matches nothing to run. Esc clears it.")
    if pane.picked or pane.filter:
        return _only(
            desk, chosen.several(desk) if pane.picked else [entry.id for entry in pane.rows.items if not entry.problem]
        )
    return ["run"]


def run(desk: MainScreen) -> None:
    desk.runner.type(_selection(desk))


def again(desk: MainScreen, repeat: int = 1) -> None:
    desk.runner.type([*_only(desk, chosen.several(desk)), *(["--repeat", str(repeat)] if repeat > 1 else [])])


def shrink(desk: MainScreen) -> None:
    case = chosen.one(desk)
    if not (case.finding and case.finding.row.status is Status.FAIL):
        raise RookError(f"Only a failure can be shrunk, and {case.entry.id} is not one.")
    desk.runner.type(["shrink", case.entry.id])


def pin(desk: MainScreen) -> None:
    desk.runner.type(["scenarios", "pin", chosen.one(desk).entry.id])


def pause(desk: MainScreen) -> None:
    job = desk.runner.running
    if job is None:
        raise RookError("There is no run to pause. Press r to start one.")
    control = job.session.control
    if control.unpaused.is_set():
        control.pause()
        desk.status.say("Paused: attempts under way finish, and no new one starts. Press p to go on.")
    else:
        control.resume()


def watch(desk: MainScreen) -> None:
    job = desk.runner.running
    if job and job.watches:
        desk.runner.stop([job])
    else:
        desk.runner.type([*_selection(desk), "--watch"])


async def scratch(desk: MainScreen) -> None:
    from rook_tui.tui.dialogs.scratch import converse

    await converse(desk)


def interrupt(desk: MainScreen) -> object:
    if desk.bar.prompt:
        desk.bar.close()
    elif desk.runner.foreground:
        desk.runner.stop(desk.runner.foreground)
    else:
        return leave(desk)
    return None


async def leave(desk: MainScreen) -> None:
    if desk.runner.jobs:
        desk.status.say("Stopping what is running. Finished work is kept.")
        await desk.runner.stop_all()
    desk.app.exit()
