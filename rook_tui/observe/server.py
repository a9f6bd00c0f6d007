"""An ASGI application served by uvicorn on Rook's own event loop, for as long as a block lasts."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.types import ASGIApp

# Without a handler, Python prints uvicorn's warnings over whatever Rook has on the screen.
logging.getLogger("uvicorn.error").addHandler(logging.NullHandler())


class _Config(uvicorn.Config):
    def configure_logging(self) -> None:
        """Logging belongs to the program that Rook runs in."""


@asynccontextmanager
async def serving(app: ASGIApp, listener: socket.socket) -> AsyncIterator[None]:
    """No connection or request outlives the block, and the listener is closed with it.

    `uvicorn.Server.serve` is not used: it takes over the signal handlers, and takes 0.1 s or more to stop.
    """
    # asyncio leaves this off on a socket that it did not make, and then each small event waits for the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = _Config(app, interface="asgi3", http="h11", ws="none", lifespan="off", proxy_headers=False, workers=1)
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([listener])
    try:
        yield
    finally:
        for accepting in server.servers:
            accepting.close()
        for connection in list(server.server_state.connections):
            connection.transport.abort()
        for request in server.server_state.tasks:
            request.cancel()
        # An aborted connection closes its socket on the loop's next turn.
        await asyncio.gather(*server.server_state.tasks, asyncio.sleep(0), return_exceptions=True)
