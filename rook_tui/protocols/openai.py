"""The OpenAI Chat Completions format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class OpenAiDecoder(Decoder):
    name = "openai"
    title = "OpenAI Chat Completions"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
