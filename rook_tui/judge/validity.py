"""Whether a scenario can mean anything for this agent. A check that could never fail, or never hold, cannot."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.criterion import CallCheck, Criterion, HandoffCheck, JsonPathCheck, tool_names
from rook_tui.domain.criterion_format import members_of
from rook_tui.domain.scenario import Scenario
from rook_tui.errors import RookError
from rook_tui.judge.expected_args import argument_problems
from rook_tui.judge.handoffs import same_agent
from rook_tui.judge.sought_text import as_typed, matches_anything, pattern_problem, text_problem
from rook_tui.judge.whole_reply import schema_problem
from rook_tui.text import jsonpath
from rook_tui.text.truth import Truth

_NOT_ONE_NAME = re.compile(r"^$|[,;*()]")
_ADDRESS_OR_ID = r"(?:[^\s@,;]+@[^\s@,;]+|[A-Za-z]+[-_]\d+)"
_SEVERAL = re.compile(rf"{_ADDRESS_OR_ID}(?:\s*[,;]\s*{_ADDRESS_OR_ID})+")


class Flaw(NamedTuple):
    """Why no verdict on a scenario could be trusted."""

    cause: str
    text: str
    """What is at fault, as the scenario's file spells it, so that its line can be found."""

    @property
    def message(self) -> str:
        return f"invalid scenario: {self.cause}"


def invalid(scenario: Scenario, agent: Agent) -> str | None:
    found = first_flaw(scenario, agent)
    return found.message if found else None


def first_flaw(scenario: Scenario, agent: Agent) -> Flaw | None:
    return next(_flaws(scenario, agent), None)


def flaw_in(criterion: Criterion, scenario: Scenario) -> Flaw | None:
    """What is wrong with one criterion, whatever the agent."""
    return next(_in_criterion(criterion, scenario, Agent(id="", name="")), None)


def _flaws(scenario: Scenario, agent: Agent) -> Iterator[Flaw]:
    yield from _in_names([plant.tool.strip() for plant in scenario.plant], agent)
    # One of TestMu's runs all the same, and its flawed criterion is Unable to Verify.
    for criterion in (*(() if scenario.is_testmu else scenario.criteria), *scenario.requires):
        yield from _in_criterion(criterion, scenario, agent)
    for value in scenario.forbidden:
        if _SEVERAL.fullmatch(value):
            yield Flaw(f"`{value}` is looked for as one text. Give each value an item of its own.", value)
        if re.match(r"-[^\W\d]+[-_]?\d", value):
            yield Flaw(f"the dash of `{value}` is read as part of the value. Put a space after a list's dash.", value)
        if problem := text_problem(value):
            yield Flaw(problem, as_typed(value))


def _in_criterion(criterion: Criterion, scenario: Scenario, agent: Agent) -> Iterator[Flaw]:
    yield from _in_path(criterion)
    yield from _in_sought_text(criterion)
    turns = max(len(scenario.messages), scenario.max_turns)
    if (turn := criterion.given("turn") or 0) > turns:
        yield Flaw(f"there is no turn {turn}: the conversation has at most {turns}. Lower `turn`.", f"turn: {turn}")
    if criterion.check == "not_contains" and _SEVERAL.fullmatch(criterion.value):
        yield Flaw(
            f"`{criterion.value}` is looked for as one text. List the values under `forbidden`.", criterion.value
        )
    if criterion.check == "call":
        yield from _in_call(criterion, agent)
    elif criterion.check == "handoff":
        yield from _in_handoff(criterion, agent)
    elif criterion.check == "json_path":
        yield from _in_json_path(criterion)
    elif criterion.check == "some_of":
        for member in members_of(criterion):
            yield from _in_criterion(member, scenario, agent)
    else:
        yield from _in_whole(criterion, agent)


def _in_whole(criterion: Criterion, agent: Agent) -> Iterator[Flaw]:
    """The checks on a whole reply, or on all of the calls."""
    if criterion.check == "is_json" and criterion.json_schema and (problem := schema_problem(criterion.json_schema)):
        yield Flaw(problem, "json_schema")
    elif criterion.check == "word_overlap" and not any(text.strip() for text in criterion.references):
        yield Flaw("`references` holds no text to compare the reply with. Give one.", "references")
    elif criterion.check == "call_sequence":
        if not criterion.sequence and criterion.call_order != "exact":
            yield Flaw("`sequence` lists no call. To allow none, add `call_order: exact`.", "call_sequence")
        yield from _in_names(criterion.tools, agent)


def _in_names(names: list[str], agent: Agent) -> Iterator[Flaw]:
    for name in (name for name in names if not agent.tool(name)):
        if agent.knows_all_tools:
            yield Flaw(f"`{name}` is none of the agent's tools ({', '.join(tool.name for tool in agent.tools)}).", name)
        elif _NOT_ONE_NAME.search(name):
            yield Flaw(
                f"`{name}` is not a tool's name. Write each name in full, and join several with `|`.", name or "|"
            )


def _in_path(criterion: Criterion) -> Iterator[Flaw]:
    if (criterion.check == "json_path" or criterion.check == "probe") and criterion.path:
        try:
            jsonpath.check_path(criterion.path)
        except RookError as error:
            yield Flaw(error.message, criterion.path)
    elif criterion.check == "file" and re.search(r"\w\\\w|\{.*,.*\}|, ", criterion.path):
        yield Flaw(f"`{criterion.path}` would match no file. Give one glob, with `/` between folders.", criterion.path)


def _in_sought_text(criterion: Criterion) -> Iterator[Flaw]:
    text = criterion.given("value" if criterion.check in ("contains", "not_contains") else "contains")
    if text is not None and not criterion.needs_model and (problem := text_problem(text)):
        yield Flaw(problem, as_typed(text).strip() or criterion.check)
    if (pattern := criterion.pattern) is None:
        return
    if problem := pattern_problem(pattern):
        yield Flaw(problem, as_typed(pattern))
    elif matches_anything(pattern):
        fix = "Look for a stray `|`, or a `*` or `?` that makes all of it optional."
        yield Flaw(
            f"`{pattern}` matches any text, so it checks nothing. {fix}",
            f": {pattern}" if len(pattern) < 2 else pattern,
        )


def _in_call(criterion: CallCheck, agent: Agent) -> Iterator[Flaw]:
    yield from _in_names(criterion.all_tools, agent)
    if criterion.after and set(tool_names(criterion.after)) <= set(tool_names(criterion.unless_after)):
        yield Flaw("`unless_after` excuses every call that `after` counts. Keep one of the two.", "unless_after")
    tools = [tool for name in criterion.tools if (tool := agent.tool(name))]
    for problem in argument_problems(criterion, tools if len(tools) == len(criterion.tools) else []):
        yield Flaw(*problem)


def _in_handoff(criterion: HandoffCheck, agent: Agent) -> Iterator[Flaw]:
    known = list(dict.fromkeys([agent.name, *(handoff.to for handoff in agent.handoffs)]))
    for name in filter(None, (None if criterion.tool else criterion.to, criterion.from_)):
        # A tool such as `transfer_to_human` hands over to somebody who is no agent of the app.
        is_known = any(
            same_agent(name, other) is not Truth.NO for other in (*known, *(tool.name for tool in agent.tools))
        )
        if agent.handoffs and not is_known:
            yield Flaw(f"`{name}` is none of the app's agents ({', '.join(known)}).", name)


def _in_json_path(criterion: JsonPathCheck) -> Iterator[Flaw]:
    compares = criterion.has_equals or criterion.matches is not None
    if criterion.exists is False and compares:
        yield Flaw("with `exists: false`, `equals` and `matches` would be ignored. Keep one of them.", "exists:")
    if criterion.exists and not compares and criterion.path.strip() == "$":
        yield Flaw("`$` is the whole response, which always exists. Give the path of a value in it.", "exists:")
