"""`rook shrink`."""

from rook_tui.commands import views
from rook_tui.commands.outcome import Outcome
from rook_tui.generate.shrinking import size_of
from rook_tui.runner import shrink as engine
from rook_tui.session import Session
from rook_tui.text.strings import one_line, plural


async def shrink(session: Session, *, scenario_id: str, max_calls: int, profile: str | None) -> Outcome:
    done = await engine.shrink(session, session.workspace.active_agent(), scenario_id, max_calls, profile)
    original, smallest = done.original, done.smallest
    before, after = size_of(original), size_of(smallest)
    saved = None if smallest is original else smallest.id
    data = {
        "scenario_id": original.id,
        "saved_as": saved,
        "criterion": done.failure.criterion,
        "setup_messages": smallest.setup_messages,
        "goal": smallest.goal,
        "before": before,
        "after": after,
        "calls": done.calls,
        "max_calls": max_calls,
        "minimal": done.minimal,
    }
    sizes = " to ".join(
        f"{plural(each['turns'], 'turn')} and {plural(each['words'], 'word')}" for each in (before, after)
    )
    headline = (
        f"Shrunk {original.id} from {sizes}, saved as {saved}."
        if saved
        else f"Nothing could be cut from {original.id}."
    )
    rows = [("Before", one_line(text, 400)) for text in smallest.prior_conversation]
    rows += [("User", one_line(text, 400)) for text in smallest.messages]
    rows += [("Planted", one_line(each.append, 400)) for each in smallest.plant if each.append]
    ending = "" if done.minimal else "; raise `--max-calls` to cut more"
    rows += [("Still fails", done.failure.criterion), ("Calls", f"{done.calls} of {max_calls}{ending}")]
    follow = views.next_step(f"rook run --only {saved}") if saved else None
    return Outcome(data, views.stack(views.text(headline, "bold"), views.table(rows), follow))
