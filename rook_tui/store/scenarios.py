"""An agent's scenario files."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import count
from pathlib import Path
from weakref import WeakValueDictionary

from rook_tui import limits
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError, Step
from rook_tui.store.documents import parse_mapping, parse_model, validating, write_yaml, yaml_files
from rook_tui.store.files import locked, read_text, shown
from rook_tui.store.scenario_keys import FIRST_CHECKS, doubtful_note, first_ignored, first_over_limit
from rook_tui.store.testmu.agents import is_testmu_folder
from rook_tui.store.testmu.scenarios import is_testmu_scenario, scenario_from
from rook_tui.store.testmu.unsent import unread_text_note
from rook_tui.store.yaml_reader import Dialect, line_of
from rook_tui.store.yaml_slips import ExactKeys
from rook_tui.text.next_steps import with_step
from rook_tui.text.strings import natural_key

DIALECT = Dialect(
    text=frozenset(
        {"id", "local_id", "title", "feature_id", "goal", "setup_messages", "prior_conversation", "forbidden", "tags"}
        | {"statement", "value", "matches", "contains", "control", "append", "error", "acceptance_criteria"}
    ),
    data=frozenset({"args", "arguments", "with", "equals", "exact_args", "json_schema", "session_state"}),
    exact=ExactKeys(
        sent=frozenset(
            "title goal setup_messages prior_conversation statement acceptance_criteria append error".split()
        ),
        compared=frozenset(
            "value forbidden matches contains args arguments with equals tool after unless_after".split()
        ),
        sought=frozenset("value forbidden matches contains".split()),
        lists=frozenset({"forbidden"}),
        labels=frozenset({"title", "tool", "after", "unless_after"}),
    ),
)
# While the app holds a suite, reading it again parses only the files that changed. A run holds none past its use.
_held: WeakValueDictionary[bytes, Scenario] = WeakValueDictionary()
_OTHER_FORMAT = re.compile(r"(?i)\.(csv|tsv|xlsx?|ods|json[lc5]?|ndjson|toml|ya?ml\.(txt|rtf|docx?)|yalm|ymal|yam|ym)$")
_ID = re.compile(r"\w[\w .-]{0,119}")


@dataclass
class Suite:
    """The scenarios that could be read, by id, and a message for each file that could not."""

    scenarios: dict[str, Scenario] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    """A warning for what looks like scenarios, or like a check, but is not read."""

    def resolve(self, ids: Iterable[str]) -> tuple[list[str], list[str]]:
        """The known ids as their files spell them, and the unknown ones."""
        spelled = {scenario_id.lower(): scenario_id for scenario_id in self.scenarios}
        wanted = list(dict.fromkeys(ids))
        found = [spelled[name.lower()] for name in wanted if name.lower() in spelled]
        return list(dict.fromkeys(found)), [name for name in wanted if name.lower() not in spelled]

    def get(self, scenario_id: str) -> Scenario:
        found, _ = self.resolve([scenario_id])
        if not found:
            raise RookError(f"There is no scenario `{scenario_id}`.", next_step=Step.LIST_SCENARIOS)
        return self.scenarios[found[0]]


def read_scenario(path: Path) -> Scenario:
    """The result may be shared with other readers: change a `model_copy`, never the scenario itself."""
    text = read_text(path, limits.DEFINITION_BYTES)
    key = blake2b(f"{path}\0{text}".encode(errors="replace"), digest_size=16).digest()
    scenario = _held.get(key)
    if scenario is None:
        scenario = _held[key] = parse_scenario(path, text)
    return scenario


def parse_scenario(path: Path, text: str) -> Scenario:
    """What a file at `path` would mean if it held `text`."""
    try:
        scenario = _in_either_format(text, path)
    except RookError as error:
        raise RookError(shown(path) + error.message, error.remedy) from error
    scenario.id = scenario.id.strip()
    if problem := id_problem(scenario.id):
        raise RookError(f"{shown(path)}:{line_of(text, ['id'])}: {problem}")
    return scenario


def id_problem(scenario_id: str) -> str | None:
    if _ID.fullmatch(scenario_id):
        return None
    return f"the id `{scenario_id}` names a folder, so use letters, digits, `.`, `_` and `-`."


def _in_either_format(text: str, path: Path) -> Scenario:
    """Rook's own format refuses whatever would be ignored. A file that it reads means what it always did.

    The exception is one in the folder of an agent of TestMu's, whose unknown keys hold a part of the conversation.
    """
    default_id = path.stem
    try:
        scenario = parse_model(Scenario, text, "", DIALECT, default_id)
        ignored = first_ignored(scenario, FIRST_CHECKS)
    except RookError:
        if (translated := _as_testmu(text, default_id)) is None:
            raise
        scenario, ignored = translated, first_over_limit(translated)
    else:
        may_hold_messages = "local_id" in text and (scenario.model_extra or scenario.redteam)
        may_be_testmu = ignored or (may_hold_messages and is_testmu_folder(path.parent.parent))
        if may_be_testmu and (translated := _as_testmu(text, default_id)) and (ignored or translated.why_unsendable):
            scenario, ignored = translated, first_over_limit(translated)
    if ignored and scenario.executable and not scenario.excluded:
        raise RookError(f":{line_of(text, ignored.location)}: {ignored.message}.")
    return scenario


def _as_testmu(text: str, default_id: str) -> Scenario | None:
    slips: list[str] = []
    data = parse_mapping(Scenario, text, "", DIALECT, slips)
    with validating(text, ""):
        return scenario_from(data, default_id, slips) if is_testmu_scenario(data) else None


def _looks_like_scenarios(path: Path) -> bool:
    if path.is_dir():
        return any(inner.suffix.lower() in (".yaml", ".yml") for inner in path.rglob("*"))
    if path.suffix.lower() in ("", ".txt") and path.is_file():
        with suppress(RookError):
            return re.search(r"(?im)^goal:", read_text(path, limits.DEFINITION_BYTES)) is not None
    return _OTHER_FORMAT.search(path.name) is not None


@dataclass(frozen=True)
class ScenarioStore:
    dir: Path

    def load(self) -> Suite:
        files = yaml_files(self.dir)
        if len(files) > limits.SCENARIOS:
            raise RookError(f"{shown(self.dir)} holds more than the limit of {limits.SCENARIOS:,} scenarios.")
        suite = Suite()
        taken: dict[str, Path] = {}
        for path in files:
            try:
                scenario = read_scenario(path)
            except RookError as error:
                suite.problems.append(error.message)
                continue
            first = taken.setdefault(scenario.id.lower(), path)
            if first is path:
                suite.scenarios[scenario.id] = scenario
                suite.paths[scenario.id] = path
            else:
                where = f"{shown(path)}:{line_of(read_text(path), ['id'])}"
                suite.problems.append(f"{where}: {first.name} has the id `{scenario.id}` too. Give this one its own.")
        suite.scenarios = dict(sorted(suite.scenarios.items(), key=lambda item: natural_key(item[0])))
        attached = {Path(name).name for scenario in suite.scenarios.values() for name in scenario.attachments}
        suite.strays = list(self._strays({path.name for path in files} | attached))
        for name, path in suite.paths.items():
            if note := doubtful_note(suite.scenarios[name]):
                where = f"{shown(path)}:{line_of(read_text(path), note.location)}"
                suite.strays.append(f"{where}: {note.message}. The scenario runs without it.")
        with suppress(RookError):  # A broken agent.yaml is reported where the agent is read.
            in_its_folder = is_testmu_folder(self.dir.parent)
            of_testmu = (scenario for scenario in suite.scenarios.values() if in_its_folder or scenario.is_testmu)
            suite.strays += filter(None, [unread_text_note(of_testmu)])
        return suite

    def _strays(self, used: set[str]) -> Iterator[str]:
        names = {path.name for path in self.dir.glob("*")} - used
        for path in (self.dir / name for name in sorted(names) if name[0] != "."):
            if _looks_like_scenarios(path):
                stray = f"{shown(path)} is not read: a scenario is a .yaml file directly in {self.dir.name}/."
                yield with_step(stray, Step.IMPORT_CASES) if path.suffix.lower() in (".csv", ".tsv", ".xlsx") else stray

    def save(self, scenario: Scenario, path: Path | None = None) -> Path:
        """Write a whole file. To change a file that a person may have edited, use `documents.set_keys`."""
        path = path or self.dir / f"{scenario.id}.yaml"
        write_yaml(path, scenario.brief())
        return path

    def fresh_ids(self, suite: Suite) -> Iterator[str]:
        """Ids above every one in use, those of broken files included."""
        names = [*suite.scenarios, *(path.stem for path in yaml_files(self.dir))]
        numbers = [int(found[1]) for name in names if (found := re.fullmatch(r"(?i)SC-(\d+)", name))]
        return (f"SC-{number:03}" for number in count(max(numbers, default=0) + 1))

    def add(self, scenario: Scenario) -> Scenario:
        """Save a scenario under the next free id."""
        with locked(self.dir):
            added = scenario.model_copy(update={"id": next(self.fresh_ids(self.load()))})
            self.save(added)
        return added
