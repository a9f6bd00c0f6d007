"""The calls that the guard has blocked. They never open a dialog by themselves: a stray key must not grant one."""

from rook_tui.domain.questions import Answer, Question
from rook_tui.errors import RookError
from rook_tui.tui.dialogs.picker import Choice, Menu
from rook_tui.tui.dialogs.question import QuestionDialog
from rook_tui.tui.main_screen import MainScreen


async def review(screen: MainScreen) -> None:
    pending = screen.state.approvals
    if not pending:
        raise RookError("The guard has no blocked call waiting. /init wires it into a coding agent.")
    choices = [Choice(each, each.category, each.summary) for each in pending]
    approval = pending[0] if len(pending) == 1 else await Menu("Blocked calls", choices).answer(screen.app)
    if approval is None:
        return
    details = (
        f"{approval.tool}: {approval.summary}",
        "",
        approval.reason,
        "Yes covers this exact call, once. No drops the request; Esc leaves it waiting.",
    )
    answer = await QuestionDialog(Question("confirm", "Let this blocked call through?", details)).answer(screen.app)
    if answer:
        screen.runner.type(["approve", approval.id, *(["--deny"] if answer is Answer.NO else [])])
