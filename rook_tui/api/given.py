"""A caller's arguments as scenarios, rules, tools and a profile, held to all that their files are held to."""

import asyncio
import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from rook_tui import limits
from rook_tui.domain.agent import Agent, Tool, split_tool
from rook_tui.domain.base import Model, keyword
from rook_tui.domain.options import Options
from rook_tui.domain.profile import Profile
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.rule_flaws import flaws
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.explore.effects import writes
from rook_tui.judge.validity import first_flaw
from rook_tui.protocols.tool_schemas import tools_in
from rook_tui.store.documents import explain
from rook_tui.store.files import read_text, shown
from rook_tui.store.profiles import ProfileStore
from rook_tui.store.rules import RuleStore
from rook_tui.store.scenario_keys import first_ignored
from rook_tui.store.scenarios import ScenarioStore, Suite, id_problem, read_scenario
from rook_tui.targets.python.host.frameworks import is_framework_agent
from rook_tui.targets.python.in_process import function_profile, name_of

M = TypeVar("M", bound=Model)

StrPath = str | os.PathLike[str]
OneScenario = Scenario | Mapping[str, Any] | StrPath
Scenarios = OneScenario | Iterable[OneScenario]
"""A scenario, a dict with a scenario file's keys, such a file, a folder of them, or a list of any of these."""
OneRule = Rule | Mapping[str, Any] | StrPath
Rules = OneRule | Iterable[OneRule]
"""A rule, a dict with a rule's keys, a file like `rules.yaml`, or a list of any of these."""
Tools = Iterable[Tool | Mapping[str, Any] | str | object]
"""Names, a framework's tools, or declarations as any model's API takes them, with `write` and `fails_when` or not."""
Target = Profile | Mapping[str, Any] | StrPath | Callable[..., Any]
"""A function, a profile, a dict with a profile's keys, a profile's file, or the name of one in the workspace."""

Checks = dict[str, Callable[..., Any]]

_CRITERIA = "acceptance_criteria"


class UndescribedAgent(Agent):
    """Nobody has listed its tools, so their names say which write, as they do in an audit."""

    def guess_whether_it_writes(self, tool_name: str) -> bool:
        return writes(split_tool(tool_name)[1])


def listed(given: Any, argument: str) -> list[tuple[str, Any]]:
    """Each item, with how a message names it. One item may stand without a list."""
    if isinstance(given, str | os.PathLike | Mapping | Model) or not isinstance(given, Iterable):
        return [(argument, given)]
    return [(f"{argument}[{at}]", item) for at, item in enumerate(given)]


def existing_path(given: StrPath, place: str, other_ways: str) -> Path:
    path = Path(os.path.expanduser(given))  # noqa: PTH111 - never raises
    if not (os.fspath(given) and os.path.exists(path)):  # noqa: PTH110 - never raises
        raise RookError(
            f"{place}: there is no file or folder `{os.fspath(given)[:200]}`. Give a path, or {other_ways}."
        )
    return path.absolute()


def _validated(model: type[M], data: Mapping[str, Any], place: str) -> M:
    try:
        return model.model_validate(dict(data))
    except ValidationError as error:
        raise RookError(f"{place}: {explain(error)}") from None


def _wrong_type(place: str, item: object, wanted: str) -> RookError:
    return RookError(f"{place} is {'None' if item is None else f'of type `{type(item).__name__}`'}. Give {wanted}.")


def _own_id(item: Any) -> Any:
    if isinstance(item, Mapping):
        return next((value for key, value in item.items() if keyword(str(key)) in ("id", "local_id")), None)
    return getattr(item, "id", None)


def _with_ids(items: list[tuple[str, Any]], pattern: str) -> list[tuple[str, Any]]:
    """A dict with no id is named by its position, or by the next number that is free."""
    taken, named = {str(_own_id(item)).lower() for _, item in items}, []
    for number, (place, item) in enumerate(items, 1):
        if isinstance(item, Mapping) and _own_id(item) in (None, ""):
            name = next(name for name in map(pattern.format, count(number)) if name.lower() not in taken)
            taken.add(name.lower())
            item = {**{key: value for key, value in item.items() if keyword(str(key)) != "id"}, "id": name}
        named.append((place, item))
    return named


def _with_named_checks(scenario: Mapping[str, Any], checks: Checks) -> dict[str, Any]:
    """A function among the criteria, alone or as a `python` check's, is added to `checks` and named in its place."""

    def named(criterion: Any) -> Any:
        criterion = {"check": "python", "function": criterion} if callable(criterion) else criterion
        if not (isinstance(criterion, Mapping) and callable(function := criterion.get("function"))):
            return criterion
        names = (name_of(function) + (f" {number}" if number > 1 else "") for number in count(1))
        name = next(name for name in names if checks.setdefault(name, function) is function)
        return {"check": "python", **criterion, "function": name}

    return {
        key: [named(item) for _, item in listed(value, "")] if value and keyword(str(key)) == _CRITERIA else value
        for key, value in scenario.items()
    }


def suite_from(given: Scenarios, agent: Agent, checks: Checks) -> Suite:
    """In the order given. The checks that are functions are added to `checks`."""
    found = [pair for place, item in listed(given, "scenarios") for pair in _read_scenarios(place, item)]
    if not 1 <= len(found) <= limits.SCENARIOS:
        raise RookError(f"There are {len(found):,} scenarios. Give from 1 to the limit of {limits.SCENARIOS:,}.")
    suite, places = Suite(), dict[str, str]()
    for place, item in _with_ids(found, "SC-{:03}"):
        scenario = item if isinstance(item, Scenario) else _validated(Scenario, _with_named_checks(item, checks), place)
        if problem := _problem_of(scenario, agent):
            raise RookError(f"{place}: {problem}")
        if earlier := places.get(scenario.id.lower()):
            raise RookError(f"{place}: {earlier} has the id `{scenario.id}` too. Give this one its own.")
        suite.scenarios[scenario.id], places[scenario.id.lower()] = scenario, place
    return suite


def _read_scenarios(place: str, item: Any) -> list[tuple[str, Any]]:
    if isinstance(item, Scenario | Mapping):
        return [(place, item)]
    if not isinstance(item, str | os.PathLike):
        raise _wrong_type(place, item, "a dict, a `Scenario` or a path")
    path = existing_path(item, place, 'a dict such as {"goal": "Hi", "forbidden": ["4412"]}')
    if not path.is_dir():
        return [(shown(path), read_scenario(path))]
    suite = ScenarioStore(path).load()
    if suite.problems or not suite.scenarios:
        raise RookError("\n".join(suite.problems[:5]) or f"{shown(path)} holds no .yaml file. Give another folder.")
    return [(shown(suite.paths[name]), scenario) for name, scenario in suite.scenarios.items()]


def _problem_of(scenario: Scenario, agent: Agent) -> str | None:
    if (problem := id_problem(scenario.id)) or scenario.excluded or not scenario.executable:
        return problem
    if ignored := first_ignored(scenario):
        return f"{ignored.message}."
    try:
        scenario.brief()
    except ValueError as error:
        return f"it holds a value that is not text, a number, a list or a dict ({error})."
    return flaw.cause if (flaw := first_flaw(scenario, agent)) else None


def rules_from(given: Rules) -> Rulebook:
    found: list[tuple[str, Any]] = []
    for place, item in listed(given, "rules"):
        if isinstance(item, str | os.PathLike):
            path = existing_path(item, place, 'a dict such as {"tool": "delete_account", "never": True}')
            if path.is_dir():
                raise RookError(f"{place}: {shown(path)} is a folder. Name the file of rules in it.")
            found += [(shown(path), rule) for rule in RuleStore(path).load().rules]
        elif isinstance(item, Mapping) and "rules" in item:
            found += [(place, rule) for rule in _validated(Rulebook, item, place).rules]
        elif isinstance(item, Rule | Mapping):
            found.append((place, item))
        else:
            raise _wrong_type(place, item, "a dict, a `Rule` or a path")
    named = _with_ids(found, "rule-{}")
    return Rulebook(rules=[item if isinstance(item, Rule) else _validated(Rule, item, place) for place, item in named])


def doubts_about(book: Rulebook, agent: Agent) -> list[str]:
    """Raises RookError for a rule that cannot apply to the agent."""
    doubts = []
    for flaw in flaws(book, agent):
        doubts.append(f"The rule `{book.rules[int(flaw.location[1])].id}`: {flaw.message}")
        if flaw.is_certain:
            raise RookError(doubts[-1])
    return doubts


def _declaration_of(tool: Any) -> Any:
    """A name, or a tool of LangChain or of the OpenAI Agents SDK, as a declaration. Anything else is left as it is."""
    if isinstance(tool, str):
        return {"name": tool}
    schema = getattr(tool, "tool_call_schema", None) or getattr(tool, "params_json_schema", None)
    if schema is None:
        return tool
    parameters = schema if isinstance(schema, Mapping) else schema.model_json_schema()
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def _tools_from(given: Tools) -> tuple[list[Tool], list[str]]:
    """The tools, and a note on those whose `write` is Rook's guess."""
    tools, guessed = [], []
    for place, item in listed(given, "tools"):
        if isinstance(item, Tool):
            tools.append(item)
            continue
        declared = _declaration_of(item)
        if not (isinstance(declared, Mapping) and (found := tools_in([dict(declared)]))):
            raise _wrong_type(
                place, item, 'a name, a `Tool`, or a dict with a name, as in {"name": "x", "write": True}'
            )
        for tool in found:
            said = {key: declared[key] for key in ("write", "fails_when") if declared.get(key) is not None}
            guess = {"write": writes(split_tool(tool.name)[1], tool.description)}
            tools.append(_validated(Tool, tool.brief() | guess | said, place))
            guessed += [] if "write" in said else tools[-1:]
    return tools, [assumed_writers(guessed)] if guessed else []


def described(agent: Agent, tools: Tools | None, prompt: str | None, notes: list[str]) -> Agent:
    """The agent with these in place of its own. What Rook had to assume is added to `notes`."""
    if prompt is not None:
        if not isinstance(prompt, str):
            raise _wrong_type("`prompt`", prompt, "text")
        agent = agent.model_copy(update={"prompt": prompt})
    if tools is not None:
        known, assumed = _tools_from(tools)
        agent = agent.model_copy(update={"tools": known, "dynamic_tools": []})
        notes += assumed
    return agent


def texts_from(given: Iterable[str], argument: str) -> tuple[str, ...]:
    for place, item in (items := listed(given, argument)):
        if not isinstance(item, str):
            raise _wrong_type(place, item, "text")
    return tuple(item for _, item in items)


def options_from(offline: bool, allow: Iterable[str]) -> Options:
    """The call itself is the yes."""
    return Options(yes=True, offline=offline, allow=texts_from(allow, "allow"))


def assumed_writers(tools: list[Tool]) -> str:
    writers = ", ".join(tool.name for tool in tools if tool.write)
    return (
        f"Going by the tools' names, Rook assumes that {f'these write: {writers}' if writers else 'none writes'}. "
        'To correct that, pass `tools=[{"name": NAME, "write": True}, …]`.'
    )


def names_a_profile(target: object) -> bool:
    """Whether it is a profile's name in a workspace, and not a path."""
    return isinstance(target, str) and "/" not in target and not target.lower().endswith((".yaml", ".yml", ".json"))


def profile_from(target: object, loop: asyncio.AbstractEventLoop | None) -> Profile:
    if isinstance(target, Profile):
        return target
    if isinstance(target, Mapping):
        return _validated(Profile, _with_ids([("target", target)], "target")[0][1], "target")
    if isinstance(target, str) and "://" in target:
        example = f'{{"invoke": {{"url": "{target}", "body": {{"message": "{{{{goal}}}}"}}}}}}'
        raise RookError(f"`target` is an address, and Rook also needs to know what to send. Give a profile: {example}.")
    if isinstance(target, str | os.PathLike):
        path = existing_path(target, "target", "a function")
        return ProfileStore(path.parent).parse(path.stem, read_text(path, limits.DEFINITION_BYTES), shown(path))
    if is_framework_agent(target):
        raise RookError(
            f"`target` is a framework's `{type(target).__name__}`. Give a function that runs it and returns its "
            'result, or name it in a profile, as in {"invoke": {"object": "app.agent:root_agent"}}.'
        )
    if inspect.isclass(target) or not callable(target):
        raise _wrong_type("`target`", target, "a function, a profile as a dict, or a profile's path or name")
    return function_profile(target, loop)
