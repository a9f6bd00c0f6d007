"""Draws docs/screenshot.svg from a real run of the demo: `python -m tests.tui.screenshot`."""

import asyncio
import os
import shutil
import tempfile
from pathlib import Path

from rook_tui.commands.catalog import CATALOG
from tests.tui.user import opened

PICTURE = Path(__file__).resolve().parents[2] / "docs/screenshot.svg"


async def main():
    async with opened((140, 36), invocation=CATALOG.parse(["demo"])) as user:
        await user.until(lambda: user.state.past.shown)
        await user.waits_for_the_end()
        await user.settle()
        PICTURE.write_text(user.picture("rook demo"), encoding="utf-8")
    shutil.rmtree(user.state.workspace.root.parent)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ROOK_HOME"] = scratch
        os.environ.pop("NO_COLOR", None)
        os.chdir(scratch)
        asyncio.run(main())
