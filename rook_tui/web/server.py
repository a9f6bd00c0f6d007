"""The browser view's server: loopback only, read-only, and closed to whoever lacks the token."""

import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from rook_tui.errors import RookError, Step
from rook_tui.observe import server
from rook_tui.store.home import Home
from rook_tui.store.view_lock import announced
from rook_tui.store.workspace import Workspace
from rook_tui.text.next_steps import with_step
from rook_tui.web.data import as_shown
from rook_tui.web.page import page, policy
from rook_tui.web.source import Source

_NO_TOKEN = "This address lacks its token."
_OTHER_TOKEN = "This address is out of date: the browser view has a new token each time that it starts."


def application(source: Source, token: str) -> Starlette:
    readers: dict[str, Callable[..., object]] = {
        "api/state": source.state,
        "api/run": source.run,
        "api/scenario": source.scenario,
        "api/story": source.story,
        "api/replies": source.replies,
    }
    headers = {
        "content-security-policy": policy("'self'") + "; frame-ancestors 'none'",
        "cache-control": "no-store",
        "referrer-policy": "no-referrer",
        "x-content-type-options": "nosniff",
        "cross-origin-resource-policy": "same-origin",
    }

    def answer(request: Request) -> Response:
        # A page on another site can reach loopback under a name of its own that resolves to it.
        if request.headers.get("host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            return PlainTextResponse("Open this page at 127.0.0.1.", 403, headers)
        given = request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(), token.encode()):
            refusal = with_step(_OTHER_TOKEN if given else _NO_TOKEN, Step.OPEN_BROWSER_VIEW)
            return PlainTextResponse(refusal, 403, headers)
        path = request.path_params["path"]
        if path not in readers:
            return PlainTextResponse("No such page.", 404, headers) if path else HTMLResponse(page(), 200, headers)
        asked = {name: request.query_params.get(name, "") for name in ("agent", "run", "scenario")}
        try:
            return JSONResponse(readers[path](**asked), 200, headers)
        except RookError as error:
            document = {**error.document(), "error": with_step(error.message, error.next_step)}
            return JSONResponse(as_shown(document), 404, headers)

    return Starlette(routes=[Route("/{path:path}", answer, methods=["GET"])])


@asynccontextmanager
async def serving(workspace: Workspace, home: Home, port: int = 0) -> AsyncIterator[str]:
    """Yields the address, with its token."""
    token = secrets.token_urlsafe(24)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or "ports go up to 65535"
        raise RookError(f"Cannot listen on port {port}: {cause}.", next_step=Step.TAKE_FREE_PORT) from error
    app = application(Source(workspace), token)
    port = listener.getsockname()[1]
    with listener, announced(home, workspace.root, port):
        async with server.serving(app, listener):
            yield f"http://127.0.0.1:{port}/?token={token}"
