"""Calling a Python object in a process of its own."""

from rook_tui.domain.profile import Action
from rook_tui.targets.base import Conversation, Exchange, Message, Transport
from rook_tui.targets.context import Context


class PythonTransport(Transport):
    def __init__(self, context: Context) -> None:
        self._context = context

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        raise NotImplementedError
