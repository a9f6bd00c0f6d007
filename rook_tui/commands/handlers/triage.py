"""`triage`."""

import asyncio
from typing import cast, get_args

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.domain.events import WorkspaceChanged
from rook_tui.domain.triage import STATES, Action
from rook_tui.errors import RookError
from rook_tui.report import finding as findings
from rook_tui.report import triage_by_id as triaging
from rook_tui.report.wording import id_list
from rook_tui.session import Session
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import one_line


async def triage(session: Session, words: list[str], note: str | None, run: str | None) -> Outcome:
    actions = [word.lower() for word in words if word.lower() in (*get_args(Action), "undo", "show", "list")]
    names = [word for word in words if word.lower() not in actions]
    if len(actions) > 1 or bool(names) != (actions not in ([], ["undo"], ["list"])):
        raise RookError("Give ids, then one of confirm, dispute, accept, clear or show: `rook triage SC-014 accept`.")
    store = session.workspace.active_agent()
    if actions in ([], ["list"]):
        return await asyncio.to_thread(_listing, store, run)
    if actions == ["show"]:
        shown = "\n".join([await asyncio.to_thread(_finding, store, name, run) for name in names])
        return Outcome({"markdown": shown}, shown)
    if actions == ["undo"]:
        done, verb = await asyncio.to_thread(triaging.undo_last, session, store), "Put back the marks of"
    else:
        done = await asyncio.to_thread(triaging.apply, session, store, names, cast(Action, actions[0]), note, run)
        verb = STATES.get(actions[0], "cleared").capitalize()
    session.emit(WorkspaceChanged())
    said = f"{verb} {id_list(done.changed)}. `rook triage undo` takes it back." if done.changed else "No mark to clear."
    passed_over = f" Not failing, so left alone: {id_list(done.not_failing)}." if done.not_failing else ""
    return Outcome({"action": actions[0], "changed": done.changed, "not_failing": done.not_failing}, said + passed_over)


def _finding(store: AgentStore, name: str, run: str | None) -> str:
    return "\n".join(findings.markdown(store, *found) for found in triaging.locate(store, name, run))


def _listing(store: AgentStore, run: str | None) -> Outcome:
    failures = [
        {
            "scenario_id": row.scenario_id,
            "title": row.title,
            "state": held and held.state,
            "note": held and held.mark.note,
            "lapsed": held and held.lapsed,
        }
        for row, held in triaging.failures(store, run)
    ]
    if not failures:
        return Outcome({"failures": []}, "No failure to triage.")
    rows = (
        (
            each["scenario_id"],
            text(each["state"] or ("lapsed" if each["lapsed"] else "untriaged"), "" if each["state"] else "red"),
            one_line(each["title"] or "", 70),
            one_line(each["lapsed"] or each["note"] or ""),
        )
        for each in failures
    )
    hint = next_step("rook triage ID confirm|dispute|accept", "or `show`, for the finding as Markdown")
    return Outcome({"failures": failures}, stack(table(rows, ("Scenario", "Triage", "Title", "Note")), "", hint))
