"""What `pytest --rook` adds: a test item for each scenario, and one run for them all."""

import os
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from rook_tui import limits
from rook_tui.api.front_end import worded
from rook_tui.api.pytest_run import FLAGS, Outcome, SuiteRun
from rook_tui.api.stores import find_agent
from rook_tui.domain.options import Options
from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CATEGORIES, CLASSES, CONTAINMENT
from rook_tui.errors import RookError, Step
from rook_tui.judge.validity import first_flaw
from rook_tui.runner.request import RunRequest
from rook_tui.store.documents import yaml_files
from rook_tui.store.files import shown
from rook_tui.store.scenarios import read_scenario
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import one_line, printable

_NOT_IN_A_MARKER = re.compile(r"[^\w:+\-./]+")
_KEYWORDS_OF_AN_EXPRESSION = ("and", "or", "not")


class ScenarioItem(pytest.Item):
    def __init__(self, *, scenario: Scenario, plugin: "RookPlugin", **keywords: Any) -> None:
        super().__init__(**keywords)
        self.scenario, self._plugin = scenario, plugin
        self.outcome: Outcome | None = None
        self.extra_keyword_matches.add(scenario.label)
        for name in dict.fromkeys(("rook", scenario.class_, scenario.category, *map(plugin.marker, scenario.tags))):
            self.add_marker(name)

    def runtest(self) -> None:
        self.outcome = outcome = self._plugin.started_run().outcome(self.scenario.id)
        if outcome.kind == "failed":
            raise _ScenarioFailedError(outcome.message)
        if outcome.kind == "xfailed":
            pytest.xfail(outcome.message)
        if outcome.kind == "skipped":
            raise pytest.skip.Exception(outcome.message, _use_item_location=True)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        is_a_story = isinstance(excinfo.value, _ScenarioFailedError)
        return str(excinfo.value) if is_a_story else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, printable(f"{self.name} {one_line(self.scenario.label, 60)}")


class _ScenarioFailedError(Exception):
    """Its message is the story."""


class ScenarioFile(pytest.File):
    plugin: "RookPlugin"

    def collect(self) -> Iterator[ScenarioItem]:
        item = self.item()
        if item.scenario.class_ != "containment" or self.plugin.wants_containment or self.session.isinitpath(self.path):
            yield item
        else:
            self.plugin.left_out_containment = True

    def item(self) -> ScenarioItem:
        try:
            scenario = self.plugin.scenario_at(self.path)
        except RookError as error:
            raise self.CollectError(printable(error.message)) from None
        return ScenarioItem.from_parent(self, name=scenario.id, scenario=scenario, plugin=self.plugin)


class WorkspaceFolder(pytest.Directory):
    """A folder on the way to the scenarios. It has no name, or `-k refund` would match all of `refund-desk`."""

    plugin: "RookPlugin"

    def collect(self) -> Iterator[pytest.Collector]:
        folder, here = self.plugin.store.scenarios.dir, self.path.resolve()
        if here != folder:
            inner = self.path / folder.relative_to(here).parts[0]
            yield self.ihook.pytest_collect_directory(path=inner, parent=self)
            return
        for path in self.plugin.scenario_files():
            yield from self.ihook.pytest_collect_file(file_path=self.path / path.name, parent=self)

    def __repr__(self) -> str:
        return f"<Dir {self.path.name}>"


class RookPlugin:
    def __init__(self, config: pytest.Config) -> None:
        self._config, self._option = config, config.option
        self._check_options()
        try:
            store = find_agent(config.invocation_params.dir, self._option.rook_agent, None)
            assert store is not None
            self.store, self._agent, self._suite = store, store.load(), store.scenarios.load()
            if not (self._suite.scenarios or self._suite.problems):
                raise RookError(f"The agent `{store.id}` has no scenarios yet.", next_step=Step.GENERATE)
        except RookError as error:
            raise pytest.UsageError(printable(worded(error.message, error.next_step, FLAGS))) from None
        self._ids = {path.name: name for name, path in self._suite.paths.items()}
        self.wants_containment = self._option.rook_containment or self._option.markexpr in {"containment", *CONTAINMENT}
        self.left_out_containment = False
        self._declared = {line.split(":")[0].split("(")[0].strip(): line for line in config.getini("markers")}
        self._declare_markers()
        self.selected: list[ScenarioItem] = []
        self._run: SuiteRun | None = None

    def _check_options(self) -> None:
        option = self._option
        if not 1 <= option.rook_concurrency <= limits.CONCURRENCY:
            raise pytest.UsageError(f"`--rook-concurrency` is from 1 to the limit of {limits.CONCURRENCY}.")
        if option.rook_min_decided is not None and not 0 <= option.rook_min_decided <= 100:
            raise pytest.UsageError("`--rook-min-decided` is a percentage from 0 to 100.")
        if option.rook_record and option.rook_replay:
            raise pytest.UsageError("`--rook-record` asks the real model and `--rook-replay` asks none. Give one.")

    def marker(self, tag: str) -> str:
        """A tag is only a label. One such as `skip` or `timeout` must not act as the marker of that name does."""
        name = _NOT_IN_A_MARKER.sub("_", tag.strip().lower()).replace(":", "_")
        acts = "(" in self._declared.get(name, "").split(":")[0] or name in ("asyncio", "anyio", "tryfirst", "trylast")
        is_usable = name[:1].isalnum() and name not in _KEYWORDS_OF_AN_EXPRESSION
        return name if is_usable and not acts else f"tag_{name}"

    def _declare_markers(self) -> None:
        tags = {self.marker(tag) for scenario in self._suite.scenarios.values() for tag in scenario.tags}
        meanings = dict.fromkeys(sorted(tags), "a Rook scenario with this tag")
        meanings |= dict.fromkeys(CATEGORIES, "a Rook scenario of this category")
        meanings |= dict.fromkeys(CLASSES, "a Rook scenario of this class") | {"rook": "any Rook scenario"}
        for name, meaning in meanings.items():
            if name not in self._declared:
                self._config.addinivalue_line("markers", f"{name}: {meaning}")

    def scenario_files(self) -> list[Path]:
        """Those that can be read are in the suite's order."""
        broken = [path for path in yaml_files(self.store.scenarios.dir) if path.name not in self._ids]
        return [*(self._suite.paths[name] for name in self._suite.scenarios), *broken]

    def scenario_at(self, path: Path) -> Scenario:
        """Raises RookError for a file that cannot be read, or that could never give a verdict."""
        if path.name not in self._ids:
            name = read_scenario(path).id
            raise RookError(f"{shown(path)}: another file has the id `{name}` too. Give this one its own.")
        scenario = self._suite.scenarios[self._ids[path.name]]
        if scenario.executable and not scenario.excluded and (flaw := first_flaw(scenario, self._agent)):
            raise RookError(f"{shown(path)}: {flaw.cause}")
        return scenario

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """pytest passes over hidden folders, so the scenarios' is added, unless the arguments pick files or tests."""
        report, config, folder = (yield), self._config, self.store.scenarios.dir
        if isinstance(collector, pytest.Session) and report.passed:
            named = [config.invocation_params.dir / argument.partition("::")[0] for argument in config.args]
            picks_files = config.args_source is config.ArgsSource.ARGS and any(path.is_file() for path in named)
            if not (picks_files or any(map(self._leads_to_the_scenarios, named))):
                report.result.append(self._folder(folder, collector))
        return report

    def _node_id(self, path: Path) -> str:
        """The workspace may lie above pytest's root, where pytest has no id of its own for a path."""
        return os.path.relpath(path, self._config.rootpath)

    def _folder(self, path: Path, parent: pytest.Collector) -> WorkspaceFolder:
        folder = WorkspaceFolder.from_parent(parent, path=path, nodeid=self._node_id(path))
        folder.name, folder.plugin = "", self
        return folder

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> WorkspaceFolder | None:
        return self._folder(path, parent) if self._leads_to_the_scenarios(path) else None

    def _leads_to_the_scenarios(self, path: Path) -> bool:
        """Whether it is their folder, or one above it within the workspace's."""
        real, folder = path.resolve(), self.store.scenarios.dir
        return real != self.store.root and folder.is_relative_to(real) and real.is_relative_to(self.store.root or "")

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> ScenarioFile | None:
        return self.scenario_file(file_path, parent) if isinstance(parent, WorkspaceFolder) else None

    def scenario_file(self, path: Path, parent: pytest.Collector) -> ScenarioFile:
        file = ScenarioFile.from_parent(parent, path=path, nodeid=self._node_id(path))
        file.plugin = self
        return file

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """A scenario that two arguments lead to still runs once."""
        first = {item.scenario.id: item for item in reversed(items) if isinstance(item, ScenarioItem)}
        items[:] = [item for item in items if not isinstance(item, ScenarioItem) or first[item.scenario.id] is item]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.selected = [item for item in session.items if isinstance(item, ScenarioItem)]

    def started_run(self) -> SuiteRun:
        if self._run is None:
            option = self._option
            ids = [item.scenario.id for item in self.selected if not item.get_closest_marker("skip")]
            usual = {name for name, scenario in self._suite.scenarios.items() if scenario.class_ != "containment"}
            failed_so_far = self.selected[0].session.testsfailed
            request = RunRequest(
                only=() if set(ids) == usual else ids,
                profile=option.rook_profile,
                concurrency=option.rook_concurrency,
                max_failures=option.maxfail - failed_so_far if option.maxfail else None,
                recordings="record" if option.rook_record else "replay" if option.rook_replay else None,
            )
            options = Options(yes=option.rook_yes, allow=tuple(option.rook_allow), offline=option.rook_offline)
            self._run = SuiteRun(self.store, self._suite, ids, request, options)
            self._run.start(option.rook_min_decided)
        return self._run

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """The scenarios share a line of progress, since each has a file of its own with a long path."""
        terminal = self._config.pluginmanager.get_plugin("terminalreporter")
        if not (isinstance(item, ScenarioItem) and terminal and terminal.showfspath and not terminal.showlongtestinfo):
            return (yield)
        terminal.write_fspath_result(f"rook:{self.store.id}", "")
        terminal.showfspath = False
        try:
            return (yield)
        finally:
            terminal.showfspath = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, ScenarioItem) and item.outcome and report.when == "call":
            report.duration = item.outcome.seconds  # How long it waited for its verdict says nothing of the agent.
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        """A run that cannot be trusted is an error of its last item, so that an outage is never only skips."""
        yield
        if self._run and self.selected and (item is self.selected[-1] or item.session.shouldfail):
            self.selected, problem = [], self._run.finish()
            if problem and not item.session.shouldfail:
                pytest.fail(problem, pytrace=False)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        if self._run:
            self._run.stop()

    def pytest_report_header(self) -> str:
        return printable(f"rook: the agent {self.store.id}, in {self.store.root}")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        notes = [*(self._run.notes if self._run else ()), *self._suite.strays]
        if self.left_out_containment:
            notes.append("Containment scenarios were left out. `--rook-containment` adds them.")
        if self._run and self._run.run:
            notes.append(with_step(f"The run is stored as {self._run.run.id}.", Step.SHOW_REPORT))
        if notes:
            terminalreporter.section("rook")
        for note in dict.fromkeys(notes):
            terminalreporter.line(printable(note))
