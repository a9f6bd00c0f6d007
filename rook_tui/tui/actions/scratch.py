"""Trying goals against the agent by hand, and keeping one as a scenario."""

import asyncio

from rook_tui.domain.record import Record
from rook_tui.errors import RookError
from rook_tui.runner import chat as scratch
from rook_tui.runner.trial import open_trial
from rook_tui.text.next_steps import COMMAND_BAR, explained
from rook_tui.tui.dialogs.form import Field, Form
from rook_tui.tui.dialogs.scratch import ScratchDialog
from rook_tui.tui.main_screen import MainScreen


async def converse(screen: MainScreen) -> None:
    store, profile = screen.state.store, screen.state.active.profile
    if profile is None:
        raise RookError("Rook does not know how to reach this agent. Press P to add a profile.")
    job = screen.runner.begin("try")
    dialog = ScratchDialog(f"Try {store.id}")

    opened = asyncio.Event()

    async def talk() -> None:
        async with open_trial(job.session, store) as trial:
            opened.set()
            await scratch.chat(trial, dialog.listen, dialog.heard)

    def ended(_: object) -> None:
        opened.set()
        dialog.finish(None)

    talking, stopped = asyncio.create_task(talk()), asyncio.create_task(job.session.control.stopping.wait())
    for task in (talking, stopped):
        task.add_done_callback(ended)
    try:
        await opened.wait()
        keep = not (talking.done() or stopped.done()) and await dialog.answer(screen.app)
    finally:
        for task in (talking, stopped):
            task.cancel()
        await asyncio.wait((talking, stopped))
        screen.runner.end(job)
    if not talking.cancelled():
        talking.result()
    if keep and dialog.record:
        await _save(screen, dialog.record)


async def _save(screen: MainScreen, record: Record) -> None:
    """The form comes back, as it was filled in, until what it says can be saved."""
    labels = (
        "Title",
        "Tools that it must call",
        "Tools that it must not call",
        "Text that the reply must contain",
        "Text that it must never say",
    )
    values: list[str] | None = list(
        scratch.Expectations(record.turns[-1].user[:80] if record.turns else "", scratch.called(record))
    )
    problem = ""
    while values := await Form(
        "Save as a scenario", *map(Field, (problem + labels[0], *labels[1:]), values or ())
    ).answer(screen.app):
        try:
            saved = await asyncio.to_thread(scratch.save, screen.state.store, record, scratch.Expectations(*values))
        except RookError as error:
            problem = f"{explained(error, COMMAND_BAR)}\n"
        else:
            screen.loader.reload("suite")
            screen.status.say(f"Saved as {saved.id}.")
            return
