"""Work that waits runs as a Textual worker in a named group. Its error becomes a message, never a crash."""

from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode

from rook_tui.tui.messages import Failed

Node = TypeVar("Node", bound=DOMNode)
P = ParamSpec("P")


def background(
    group: str, *, exclusive: bool = False
) -> Callable[[Callable[Concatenate[Node, P], Coroutine[Any, Any, object]]], Callable[Concatenate[Node, P], None]]:
    """Like Textual's `work`, which would end the app on an error and take the `repr` of every argument."""

    def decorate(
        method: Callable[Concatenate[Node, P], Coroutine[Any, Any, object]],
    ) -> Callable[Concatenate[Node, P], None]:
        async def reporting(node: Node, /, *args: P.args, **kwargs: P.kwargs) -> None:
            try:
                await method(node, *args, **kwargs)
            except Exception as error:
                node.post_message(Failed(error))

        @wraps(method)
        def start(node: Node, /, *args: P.args, **kwargs: P.kwargs) -> None:
            work: Any = partial(reporting, node, *args, **kwargs)
            node.run_worker(work, method.__name__, group, group, exit_on_error=False, exclusive=exclusive)

        return start

    return decorate
