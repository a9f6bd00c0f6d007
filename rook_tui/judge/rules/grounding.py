"""`grounded`: an argument's value came from the prompt, the user or an earlier result."""

from rook_tui.judge.rules.conversation import Message, ToolUse
from rook_tui.judge.rules.result import YES, Answer
from rook_tui.text.compare import locate
from rook_tui.text.strings import as_text
from rook_tui.text.truth import Truth
from rook_tui.text.values import leaves


def grounded(names: list[str], use: ToolUse) -> Answer | None:
    """None if the call has none of these arguments."""
    args = use.args if isinstance(use.args, dict) else {}
    values = [(name, as_text(leaf)) for name in names for leaf in leaves(args.get(name))]
    given = [use.conversation.prompt]
    for step in use.before:
        given.append((step.text if step.by_user else "") if isinstance(step, Message) else as_text(step.result))
    for name, value in values:
        if not any(locate(value, text) for text in given):
            return Answer(Truth.NO, f"with {name} {value}, which nobody had given it")
    return YES if values else None
