"""The AI SDK format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class AiSdkDecoder(Decoder):
    name = "ai-sdk"
    title = "AI SDK"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
