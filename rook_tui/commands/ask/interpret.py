"""A sentence as a command's words. Nothing is run here."""

import json
from collections.abc import Callable

from rook_tui.commands.ask.sentences import as_typed, understood
from rook_tui.domain.verdict import Status
from rook_tui.errors import RookError
from rook_tui.llm.access import open_client
from rook_tui.llm.answers import Shape
from rook_tui.llm.estimates import step_cost
from rook_tui.llm.loop import Inquiry, consult
from rook_tui.session import Session
from rook_tui.text.strings import one_line

_EXAMPLES = '"run the adversarial scenarios", "rerun what failed", "run SC-004 five times" or "what failed"'
_SYSTEM = """\
You turn a user's sentence into one command of Rook, a tool that tests AI agents. Use only the commands and options \
listed. If none does what the sentence asks, give no words."""


class _Words(Shape):
    words: list[str]
    """the command and its arguments, one word each, without `rook`"""


async def to_command(
    session: Session, sentence: str, manual: str, problem: Callable[[list[str]], str | None]
) -> list[str]:
    """`manual` describes the commands to a model, and `problem` says why some words are not one of them."""
    for words in (understood(sentence, lambda: _failing(session)), as_typed(sentence)):
        if words and not problem(words):
            return words
    unknown = f'"{one_line(sentence, 80)}" is not a sentence that Rook knows'
    client = await open_client(session, "ask", step_cost(session, "ask")) if sentence.strip() else None
    if client is None:
        raise RookError(f"{unknown} with no model. Try {_EXAMPLES}, or see `rook help`.")
    prompt = f"The sentence: {json.dumps(sentence, ensure_ascii=False)}"
    words = (await consult(client, Inquiry(_Words, _SYSTEM, prompt, manual, max_tokens=1024))).words
    words = words[1:] if words[:1] == ["rook"] else words
    if not words:
        raise RookError(f"{unknown}, and the model found no command for it. `rook help` lists them all.")
    if why := problem(words):
        raise RookError(f"The model proposed `{one_line(' '.join(words))}`, which Rook will not run. {why}", "retry")
    return words


def _failing(session: Session) -> list[str]:
    verdicts = session.workspace.active_agent().runs.find().verdicts()
    if failed := [verdict.scenario_id for verdict in verdicts if verdict.status is Status.FAIL]:
        return failed
    raise RookError("Nothing failed in the last run.")
