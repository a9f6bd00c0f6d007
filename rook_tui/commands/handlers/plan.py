"""`rook plan`."""

import asyncio

from rook_tui.commands import views
from rook_tui.commands.outcome import Outcome
from rook_tui.llm import estimates as costs
from rook_tui.session import Session
from rook_tui.workspace import plan as engine


async def plan(session: Session) -> Outcome:
    steps = await asyncio.to_thread(engine.plan, session)
    needed = [step for step in steps if step.needed]
    cost = costs.total(*(step.cost for step in needed))
    documents = [
        {
            "command": step.command,
            "needed": step.needed,
            "detail": step.detail,
            "cost_usd": step.cost.usd if step.cost and step.needed else 0,
            "scenarios": step.scenarios,
        }
        for step in steps
    ]
    rows = [
        (
            views.text(f"{'→' if step.needed else '✓'} {step.command}", "yellow" if step.needed else "green"),
            f"{step.detail}; {step.cost}" if step.cost and step.needed else step.detail,
        )
        for step in steps
    ]
    view = views.stack(
        views.table(rows),
        f"Cost: {cost or 'none, no model is used'}." if needed else "Everything is up to date.",
        views.next_step(f"rook {needed[0].command}") if needed else None,
    )
    return Outcome({"stale": bool(needed), "cost_usd": cost.usd if cost else 0, "steps": documents}, view)
