"""The checks that are functions in the user's own code: asking before they run, and running them."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from rook_tui.domain.criterion import PythonCheck
from rook_tui.domain.job import Setup
from rook_tui.domain.questions import Question
from rook_tui.domain.record import Record
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError, Step
from rook_tui.judge.answered import outage
from rook_tui.judge.checks import decide
from rook_tui.judge.finding import Finding, unverified
from rook_tui.judge.python_check import PythonAnswer, check_python, shown_to_function
from rook_tui.runner.known_secrets import known_secrets
from rook_tui.session import Session
from rook_tui.store.files import explained
from rook_tui.store.home import Home
from rook_tui.store.variables import load_variables
from rook_tui.targets.python.check import call_check, run_check
from rook_tui.targets.python.project import Project
from rook_tui.text.secrets import Masker
from rook_tui.text.strings import fingerprint, printable
from rook_tui.text.template import fill_text

_PROBLEM = "The Python check of"


async def approve_python_checks(
    session: Session, setup: Setup, scenarios: Iterable[Scenario], problems: Iterable[str] = ()
) -> list[str]:
    """Asks once for each file, and notes in `setup` what may run.

    Returns a run's `problems`, with the checks that name no function today in place of those that did before.
    """
    written = {
        criterion.function: scenario.id
        for scenario in scenarios
        for criterion in scenario.criteria
        if criterion.check == "python"
    }
    root, problems = Path(setup.root), [problem for problem in problems if not problem.startswith(_PROBLEM)]
    by_file: defaultdict[tuple[str, bytes], list[str]] = defaultdict(list)
    setup.given_checks = session.given_checks
    for function, scenario_id in written.items():
        if function in setup.given_checks:
            continue
        try:
            by_file[_source(function, root)].append(function)
        except RookError as error:
            problems.append(f"{_PROBLEM} {scenario_id} cannot run: {error.message}")
    for (file, source), functions in by_file.items():
        if await session.permit(_question(file, source, functions)):
            setup.approved_checks += functions
        else:
            step = None if session.asker.interactive else Step.ANSWER_YES
            session.say(f"The checks in {file} are not run without a yes.", "warning", step)
    return problems


def _source(function: str, root: Path) -> tuple[str, bytes]:
    """The name and the content of the file that holds it, found without running anything."""
    project = Project.of_check(function, root)
    path = project.agent.path
    if path is None:
        raise RookError(f"`function` is `{function}`, and the project has no such module. Write `file.py:name`.")
    with explained("read", path):
        file, source = printable(project.shown(path.resolve())), path.read_bytes()
    name = re.split(r"[.(]", project.agent.expression)[0].strip()
    if not re.search(rb"(?<!\w)%b(?!\w)|import \*" % re.escape(name.encode()), source):
        raise RookError(f"`function` is `{function}`, but {file} has no `{name}`.")
    return file, source


def _question(file: str, source: bytes, functions: list[str]) -> Question:
    """A stored answer holds until the file changes, or a scenario writes a new call, which is code too."""
    expressions = sorted({function.partition(":")[2].strip() for function in functions})
    names, calls = printable(", ".join(expressions)), [text for text in expressions if not text.isidentifier()]
    details = (
        f"Scenarios name {names} as checks.",
        "The file runs as a program, with your whole environment.",
    )
    key = f"check:{fingerprint([file, hashlib.sha256(source).hexdigest(), calls])}"
    return Question("confirm", f"Run the checks in {file}?", details, f"check:{file}", key)


class PythonChecks:
    """Runs the checks of one run. The variables and the secrets are read once, when a check first needs them."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._root = setup, Path(setup.root)

    @cached_property
    def _variables(self) -> Mapping[str, str]:
        return load_variables(Home.find(), self._root)

    @cached_property
    def _mask(self) -> Masker:
        return known_secrets(Home.find(), self._root)

    async def findings(self, scenario: Scenario, record: Record) -> dict[int, Finding]:
        """What each of them found, by its place among the criteria."""
        return {
            index: await self._finding(criterion, record)
            for index, criterion in enumerate(scenario.criteria)
            if criterion.check == "python" and not outage(record)
        }

    async def _finding(self, criterion: PythonCheck, record: Record) -> Finding:
        setup, invoke = self._setup, self._setup.profile.invoke
        try:
            if given := setup.given_checks.get(criterion.function):
                said = await call_check(given, shown_to_function(record))
            elif criterion.function not in setup.approved_checks:
                _source(criterion.function, self._root)
                return decide(criterion, record)
            else:
                project = Project.of_check(criterion.function, self._root)
                python = fill_text(invoke.python, {}, self._variables) if invoke and invoke.python else None
                said = await run_check(project, python, self._variables, shown_to_function(record))
        except RookError as error:
            return unverified(error.message, "Fix this criterion in the scenario.", "undecidable")
        answer = PythonAnswer.model_validate(said)
        answer.why, answer.line = self._mask(answer.why), answer.line and self._mask(answer.line)
        return check_python(criterion, record, answer)
