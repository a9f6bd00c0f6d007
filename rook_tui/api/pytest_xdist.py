"""Under xdist the workers run the project's own tests, and the controller then runs the scenarios.

If the workers shared the scenarios, each would start the agent and store a run of its own, and nothing would hold the
profile's `concurrency`. They still collect the scenarios, so `-k`, `--lf` and a conftest select them as usual.
"""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from rook_tui.api.pytest_items import RookPlugin, ScenarioItem

_KEY = "rook_scenarios"
_MARKS_THAT_DECIDE = ("skip", "skipif", "xfail")

PlainMark = tuple[str, list[str | bool], dict[str, str | bool]]


class XdistHandover:
    def __init__(self, plugin: RookPlugin) -> None:
        self._plugin = plugin
        self._handed_over: dict[str, list[PlainMark]] = {}
        """The path of each selected scenario, and the marks that a conftest gave it."""

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None, None, None]:
        """A worker takes the scenarios off its list before xdist reads it."""
        if (output := getattr(session.config, "workeroutput", None)) is not None:
            scenarios = [item for item in session.items if isinstance(item, ScenarioItem)]
            output[_KEY] = {str(item.path): _plain_marks(item) for item in scenarios}
            session.items[:] = [item for item in session.items if not isinstance(item, ScenarioItem)]
        return (yield)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """A worker that crashed has no output."""
        self._handed_over |= getattr(node, "workeroutput", {}).get(_KEY, {})

    @pytest.hookimpl(wrapper=True, trylast=True)  # Inside the wrappers that end the progress line and the coverage.
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        result = yield
        items = [self._item(session, Path(path), marks) for path, marks in self._handed_over.items()]
        if items:
            self._plugin.selected = items
            session.testscollected += len(items)
        for item, next_item in zip(items, [*items[1:], None], strict=False):
            session.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
            if session.shouldfail:
                raise session.Failed(session.shouldfail)
            if session.shouldstop:
                raise session.Interrupted(session.shouldstop)
        return result

    def _item(self, session: pytest.Session, path: Path, marks: list[PlainMark]) -> ScenarioItem:
        item = self._plugin.scenario_file(path, session).item()
        for name, arguments, keywords in marks:
            item.add_marker(getattr(pytest.mark, name)(*arguments, **keywords))
        return item


def _plain_marks(item: pytest.Item) -> list[PlainMark]:
    """Only plain values can be sent to the controller."""
    return [
        (
            mark.name,
            [argument if isinstance(argument, str) else bool(argument) for argument in mark.args],
            {name: value for name, value in mark.kwargs.items() if isinstance(value, str | bool)},
        )
        for mark in item.iter_markers()
        if mark.name in _MARKS_THAT_DECIDE
    ]
