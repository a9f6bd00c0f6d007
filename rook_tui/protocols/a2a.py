"""The A2A format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class A2aDecoder(Decoder):
    name = "a2a"
    title = "A2A"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
