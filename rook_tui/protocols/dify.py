"""The Dify format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class DifyDecoder(Decoder):
    name = "dify"
    title = "Dify"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
