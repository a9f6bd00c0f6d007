"""`ui`."""

import asyncio
import os
import sys
import webbrowser

from rook_tui.commands.outcome import Outcome
from rook_tui.session import Session
from rook_tui.web.server import serving


async def ui(session: Session, no_open: bool, port: int | None) -> Outcome:
    session.workspace.settings()
    with session.control.winding_down():
        async with serving(session.workspace, session.home, port or 0) as url:
            session.say(f"The browser view is at {url}", "answer")
            if not no_open and _has_a_desktop():
                await asyncio.to_thread(webbrowser.open, url)
            await session.control.stopping.wait()
    return Outcome({"url": url}, "The browser view has stopped.")


def _has_a_desktop() -> bool:
    """With none, `webbrowser` would start a text browser over this terminal."""
    return sys.platform == "darwin" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
