"""The Anthropic Messages format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class AnthropicDecoder(Decoder):
    name = "anthropic"
    title = "Anthropic Messages"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
