"""The Claude Code format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class ClaudeCodeDecoder(Decoder):
    name = "claude-code"
    title = "Claude Code"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
