"""Work that waits runs as a Textual worker in a named group. Its error becomes a message, never a crash."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode

from rook_tui.tui.handlers import reports_errors
from rook_tui.tui.messages import FilesChanged

Node = TypeVar("Node", bound=DOMNode)
P = ParamSpec("P")
SAVING = "saving"
"""The group of the work that saves a decision. The next key waits for it."""
_LONGEST_WAIT_SECONDS = 1


def background(
    group: str,
) -> Callable[[Callable[Concatenate[Node, P], Coroutine[Any, Any, object]]], Callable[Concatenate[Node, P], None]]:
    """Like Textual's `work`, which would end the app on an error and take the `repr` of every argument."""

    def decorate(
        method: Callable[Concatenate[Node, P], Coroutine[Any, Any, object]],
    ) -> Callable[Concatenate[Node, P], None]:
        reporting = reports_errors(method)

        @wraps(method)
        def start(node: Node, /, *args: P.args, **kwargs: P.kwargs) -> None:
            work: Any = partial(reporting, node, *args, **kwargs)
            node.run_worker(work, method.__name__, group, group, exit_on_error=False)

        return start

    return decorate


async def show_saved(node: DOMNode, change: FilesChanged) -> None:
    """Returns once the screen shows what was saved."""
    node.post_message(change)
    await change.shown.wait()


async def saves_done(node: DOMNode) -> None:
    """Wait briefly for what is being saved, so that a key acts on what the key before it did."""
    if saving := [worker.wait() for worker in node.workers if worker.group == SAVING and worker.is_running]:
        await asyncio.wait([asyncio.gather(*saving, return_exceptions=True)], timeout=_LONGEST_WAIT_SECONDS)
