"""The ADK format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class AdkDecoder(Decoder):
    name = "adk"
    title = "ADK"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
