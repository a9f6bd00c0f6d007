"""Textual ends the app, and with it a run, when a handler raises. Here the error becomes a message instead."""

from collections.abc import Callable
from functools import wraps
from inspect import iscoroutinefunction, isfunction
from typing import Any, TypeVar, cast

from textual.dom import DOMNode

from rook_tui.tui.messages import Failed

Method = TypeVar("Method", bound=Callable[..., Any])


def reports_errors(method: Method) -> Method:
    """For a method that Textual calls back, as from a timer. What it raises is posted as `Failed`."""

    def call(node: DOMNode, /, *args: Any, **kwargs: Any) -> None:
        try:
            method(node, *args, **kwargs)
        except Exception as error:
            node.post_message(Failed(error))

    async def call_and_wait(node: DOMNode, /, *args: Any, **kwargs: Any) -> None:
        try:
            await method(node, *args, **kwargs)
        except Exception as error:
            node.post_message(Failed(error))

    return cast(Method, wraps(method)(call_and_wait if iscoroutinefunction(method) else call))


class ReportsErrors:
    """A widget's first base. It applies `reports_errors` to the `on_` and `watch_` methods of every subclass."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, member in list(vars(cls).items()):
            # An error in `on_failed` would come back to it for ever.
            if name.startswith(("on_", "watch_")) and name != "on_failed" and isfunction(member):
                setattr(cls, name, reports_errors(member))
