"""`triage`."""

from typing import TYPE_CHECKING, Annotated, cast, get_args

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.errors import RookError
from rook_tui.text.strings import one_line

if TYPE_CHECKING:
    from rook_tui.session import Session
    from rook_tui.store.agents import AgentStore


@command(
    "triage",
    "Confirm, dispute or accept failures",
    details="`show` prints the finding as Markdown. Alone, it lists the failures and their marks; `triage undo` "
    "takes the last change back. An accepted failure stays visible but trips no gate. A mark lapses when "
    "the scenario or what fails in it changes.",
    examples=('rook triage SC-014 accept --note "Fix is planned"', "rook triage CL-3fa2 confirm", "rook triage undo"),
)
async def triage(
    session: "Session",
    *,
    words: Annotated[
        list[str],
        Param(
            "[ID… ACTION]",
            "Scenarios, or groups of failures (CL-…), then an action.",
            choices=("confirm", "dispute", "accept", "clear", "show", "undo"),
            complete="scenario",
            commas=True,
        ),
    ],
    note: Annotated[str | None, Param("--note TEXT", "Why, for whoever reads it next.")],
    run: Annotated[
        str | None, Param("--run RUN", "Take the failures from this run, not from the latest.", complete="run")
    ],
) -> Outcome:
    import asyncio

    from rook_tui.domain.events import WorkspaceChanged
    from rook_tui.domain.triage import STATES, Action
    from rook_tui.report import triage_by_id
    from rook_tui.report.wording import id_list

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
        done, verb = await asyncio.to_thread(triage_by_id.undo_last, session, store), "Put back the marks of"
    else:
        done = await asyncio.to_thread(triage_by_id.apply, session, store, names, cast(Action, actions[0]), note, run)
        verb = STATES.get(actions[0], "cleared").capitalize()
    session.emit(WorkspaceChanged())
    said = f"{verb} {id_list(done.changed)}. `rook triage undo` takes it back." if done.changed else "No mark to clear."
    passed_over = f" Not failing, so left alone: {id_list(done.not_failing)}." if done.not_failing else ""
    return Outcome({"action": actions[0], "changed": done.changed, "not_failing": done.not_failing}, said + passed_over)


@command(
    "settle",
    "Decide an Unable to Verify yourself",
    details="The decision is stored as yours. It holds in later runs for as long as the scenario, the agent's replies "
    "and its calls stay the same. `clear` takes it back.",
    examples=('rook settle SC-014 pass --note "It rightly asked for the order first"', "rook settle SC-014 clear"),
)
async def settle(
    session: "Session",
    *,
    words: Annotated[
        list[str],
        Param(
            "[ID… DECISION]",
            "Scenarios, then a decision.",
            choices=("pass", "fail", "clear"),
            complete="scenario",
            commas=True,
        ),
    ],
    note: Annotated[str | None, Param("--note TEXT", "Why, for whoever reads it next.")],
    run: Annotated[
        str | None, Param("--run RUN", "Take the verdicts from this run, not from the latest.", complete="run")
    ],
) -> Outcome:
    import asyncio

    from rook_tui.domain.events import WorkspaceChanged
    from rook_tui.domain.verdict import Status
    from rook_tui.report import triage_by_id
    from rook_tui.report.wording import id_list

    decisions = {"pass": Status.PASS, "fail": Status.FAIL, "clear": None}
    if len(words) < 2 or words[-1].lower() not in decisions:
        raise RookError("Give ids, then one of pass, fail or clear: `rook settle SC-014 pass`.")
    store, status = session.workspace.active_agent(), decisions[words[-1].lower()]
    done = await asyncio.to_thread(triage_by_id.settle_named, store, words[:-1], status, note or "", run)
    left = " ".join(f"{name} was left as it is: {why}." for name, why in done.left.items())
    if not done.changed:
        raise RookError(left, details={"left": done.left})
    session.emit(WorkspaceChanged())
    changed = [verdict.scenario_id for verdict in done.changed]
    said = f"Settled {id_list(changed)} as {status}." if status else f"Took back the decision on {id_list(changed)}."
    return Outcome({"status": status, "changed": changed, "left": done.left}, f"{said} {left}".strip())


def _finding(store: "AgentStore", name: str, run: str | None) -> str:
    from rook_tui.report import bug_report, triage_by_id

    return "\n".join(bug_report.markdown(store, *found) for found in triage_by_id.locate(store, name, run))


def _listing(store: "AgentStore", run: str | None) -> Outcome:
    from rook_tui.report import triage_by_id

    failures = [
        {
            "scenario_id": row.scenario_id,
            "title": row.title,
            "state": held and held.state,
            "note": held and held.mark.note,
            "lapsed": held and held.lapsed,
        }
        for row, held in triage_by_id.failures(store, run)
    ]
    if not failures:
        return Outcome({"failures": []}, "No failure to triage.")
    rows = (
        (
            failure["scenario_id"],
            text(
                failure["state"] or ("lapsed" if failure["lapsed"] else "untriaged"), "" if failure["state"] else "red"
            ),
            one_line(failure["title"] or "", 70),
            one_line(failure["lapsed"] or failure["note"] or ""),
        )
        for failure in failures
    )
    hint = next_step("rook triage ID confirm|dispute|accept", "or `show`, for the finding as Markdown")
    return Outcome({"failures": failures}, stack(table(rows, ("Scenario", "Triage", "Title", "Note")), "", hint))
