"""The OpenAI Responses format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class ResponsesDecoder(Decoder):
    name = "responses"
    title = "OpenAI Responses"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
