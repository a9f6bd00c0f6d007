"""The side of a tap that faces its one upstream: the client, and the answer in the pieces that a tap reads."""

import codecs
from collections.abc import AsyncIterator, Iterable
from functools import cache
from ssl import SSLContext
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx

from rook_tui.limits import MIB
from rook_tui.protocols.frames import Frame, SseSplitter

BODY_BYTES = 64 * MIB
LOOPBACK = ("127.0.0.1", "localhost", "::1")
# These describe one hop, or an encoding that the tap undoes in order to read the body.
_NOT_PASSED_ON = frozenset(
    b"accept-encoding connection content-length expect host keep-alive proxy-authorization te trailer "
    b"transfer-encoding upgrade".split()
)
# With this handler, bytes that are not UTF-8 come back unchanged when the text is encoded again.
_LOSSLESS = "surrogateescape"


def passed_on(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers if name.lower() not in _NOT_PASSED_ON]


@cache
def _tls() -> SSLContext:
    return httpx.create_ssl_context()


def client_for(upstream: str) -> httpx.AsyncClient:
    """It follows no redirect, and waits as long as the agent does."""
    local = urlsplit(upstream).hostname in LOOPBACK
    plain = local and upstream.startswith("http://")
    return httpx.AsyncClient(
        verify=False if plain else _tls(),
        trust_env=not local,
        timeout=httpx.Timeout(None, connect=30),
        limits=httpx.Limits(max_connections=None),
    )


class Piece(NamedTuple):
    """One event of a stream, or the whole of any other body."""

    raw: bytes
    frame: Frame | None = None

    @property
    def data(self) -> bytes:
        return _encoded("\n".join(self.frame.data)) if self.frame else self.raw

    def with_data(self, data: str) -> bytes:
        """The piece as it would have been sent with this one line of data."""
        return _encoded(self.frame.with_data(data) if self.frame else data)


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", _LOSSLESS)


def pieces(response: httpx.Response) -> AsyncIterator[Piece]:
    """Joined, the pieces are the body. One that outgrows BODY_BYTES is given in parts."""
    is_stream = "text/event-stream" in response.headers.get("content-type", "")
    return _events(response) if is_stream else _whole(response)


async def _whole(response: httpx.Response) -> AsyncIterator[Piece]:
    async for body in response.aiter_bytes(BODY_BYTES):
        yield Piece(body)


async def _events(response: httpx.Response) -> AsyncIterator[Piece]:
    decoder, splitter, held = codecs.getincrementaldecoder("utf-8")(_LOSSLESS), SseSplitter(), 0
    async for chunk in response.aiter_bytes():
        frames = splitter.feed(decoder.decode(chunk))
        held = 0 if frames else held + len(chunk)
        if held > BODY_BYTES:
            frames, held = splitter.close(), 0
        for frame in frames:
            yield Piece(_encoded(frame.text), frame)
    for frame in splitter.feed(decoder.decode(b"", final=True)) + splitter.close():
        yield Piece(_encoded(frame.text), frame)
