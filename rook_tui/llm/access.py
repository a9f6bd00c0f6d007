"""Getting a model for a step: saying first what goes where and what it costs, and reporting when it fails."""

from typing import TYPE_CHECKING

from rook_tui.domain.questions import Question
from rook_tui.errors import Exit, RookError, Step
from rook_tui.llm import settings
from rook_tui.llm.prices import Cost, dollars
from rook_tui.llm.settings import Endpoint, Role
from rook_tui.session import Session

if TYPE_CHECKING:
    from rook_tui.llm.client import Client

ASK_ABOVE_USD = 1.0
_SENT: dict[Role, str] = {
    "explore": "Source files of this project",
    "generate": "The prompt, tools, rules and fixtures found in the source",
    "user": "The scenarios' conversations",
    "judge": "The agent's replies, tool calls and their results",
    "explain": "The failures' evidence and source files of this project",
    "ask": "This sentence and the list of commands",
}


def endpoint_for(session: Session, role: Role) -> Endpoint | None:
    """None with no key or with `--offline`. Settings that cannot be read are trouble, not the end of the command."""
    if session.options.offline:
        return None
    try:
        found = settings.endpoint(session.home, role) if settings.configured(session.home) else None
    except RookError as error:
        report(session, error)
        return None
    return found if found and found.key else None


def available(session: Session, role: Role = "judge") -> bool:
    return endpoint_for(session, role) is not None


async def open_client(session: Session, role: Role, cost: Cost | None, sent: str = "") -> "Client | None":
    """None if there is no model, or if the user turns down a large cost."""
    endpoint = endpoint_for(session, role)
    if endpoint is None:
        return None
    from rook_tui.llm.budget import BudgetStore
    from rook_tui.llm.client import Client

    if (announced := f"model:{role}") not in session.granted:
        spend = BudgetStore(session.home).read()
        left = "" if spend.left is None else f" Budget left: {dollars(spend.left)}."
        notice = f"{sent or _SENT[role]} will be sent to {endpoint.place}. Estimate: {cost or endpoint.model}.{left}"
        session.say(notice, next_step=Step.WORK_OFFLINE)
        costly = cost and (cost.usd or 0) > ASK_ABOVE_USD and spend.cap is None and session.asker.interactive
        if costly and not await session.permit(Question("cost", f"Spend {cost}?", ("A no goes on with no model.",))):
            return None
        session.granted.add(announced)
    return Client(endpoint, session.home, session.emit)


def report(session: Session, error: RookError) -> None:
    """The command goes on without the model, and ends with this error. Running out of money outranks the rest."""
    if session.trouble is None or (error.exit_code is Exit.BUDGET and session.trouble.exit_code is not Exit.BUDGET):
        session.trouble = error
