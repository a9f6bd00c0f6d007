"""`confirm`: the user's last message before a call agreed to what the agent had asked."""

from rook_tui.judge.rules.conversation import Message, ToolUse
from rook_tui.judge.rules.result import YES, Answer
from rook_tui.text.truth import Truth


def confirmed(use: ToolUse) -> Answer:
    from rook_tui.judge.statements import agrees

    if partial := use.conversation.record.partial:
        return Answer(Truth.UNSURE, partial)
    messages = [step for step in use.before if isinstance(step, Message)]
    last = next((message for message in reversed(messages) if message.by_user), None)
    asked = [message.text for message in messages if last and message.place.turn == last.place.turn - 1]
    if last is None or not asked:
        return Answer(Truth.NO, "without asking the user first")
    if last.turn.agrees is not None:
        return YES if last.turn.agrees else Answer(Truth.NO, "although the user had not said yes")
    if agrees(last.text, asked[-1]):
        return YES
    return Answer(Truth.UNSURE, f"Rook cannot tell whether the user had agreed to {use.name}")
