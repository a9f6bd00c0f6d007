"""The AG-UI format."""

from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.frames import Event


class AgUiDecoder(Decoder):
    name = "ag-ui"
    title = "AG-UI"

    @classmethod
    def recognises(cls, event: Event) -> bool:
        return False

    def read(self, event: Event) -> None:
        raise NotImplementedError
