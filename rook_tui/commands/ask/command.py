"""`ask`, and sentences in the command bar."""

from typing import TYPE_CHECKING, Annotated

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.parse import Catalog
from rook_tui.commands.spec import Command, Param, command
from rook_tui.errors import RookError
from rook_tui.text.next_steps import with_its_step

if TYPE_CHECKING:
    from rook_tui.session import Session

# These hand out permission, secrets or an address to send source to: a person types them.
_TYPED_ONLY = (
    "ask",
    "approve",
    "guard",
    "mcp approve",
    "mcp add",
    "env set",
    "env show",
    "model set",
    "budget clear",
    "update",
)


async def interpret(session: "Session", catalog: Catalog, sentence: str) -> list[str]:
    """Words that are known to parse."""
    from rook_tui.commands.ask.interpret import to_command

    manual = "\n".join(_described(command) for command in catalog.commands.values() if command.name not in _TYPED_ONLY)
    return await to_command(session, sentence, manual, lambda words: _problem(catalog, words))


@command(
    "ask",
    "Turn a sentence into a command",
    details="The command is shown first, and runs only after a yes. Common sentences need no key.",
    examples=("rook ask rerun what failed", "rook ask write ten attacks about account recovery"),
)
async def ask(
    session: "Session", *, catalog: Catalog, text: Annotated[list[str], Param("TEXT…", "What you want done.")]
) -> Outcome:
    import shlex

    from rook_tui.domain.questions import Question

    words = await interpret(session, catalog, " ".join(text))
    line = f"rook {shlex.join(words)}"
    data = {"command": line, "argv": words}
    if session.options.yes:
        session.say(line)
    if not await session.permit(Question("confirm", f"Run `{line}`?")):
        return Outcome({**data, "ran": False}, line)
    invocation = catalog.parse(words)
    session.options = session.options._replace(offline=session.options.offline or invocation.options.offline)
    outcome = await invocation.call(session)
    return outcome._replace(data={**outcome.data, **data, "ran": True})


def _problem(catalog: Catalog, words: list[str]) -> str | None:
    try:
        invocation = catalog.parse(words)
    except RookError as error:
        return with_its_step(error)
    if invocation.options.yes or invocation.options.allow or invocation.command.name in _TYPED_ONLY:
        return "That is for you to type, not for a sentence."
    return None


def _described(command: Command) -> str:
    options = (
        f"{param.spelling} ({'|'.join(param.choices)})" if param.choices else param.spelling for param in command.params
    )
    return f"{' '.join([command.name, *options])}: {command.summary}"
