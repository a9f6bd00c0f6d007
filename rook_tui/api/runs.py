"""`run` and `arun`."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from rook_tui import limits
from rook_tui.api import given
from rook_tui.api.front_end import Background, Notices, errors_with_their_fix
from rook_tui.api.given import Rules, Scenarios, StrPath, Target, Tools
from rook_tui.api.results import Report, advise_for_a_function, broken_checks_in, crashes_in, report_of_run
from rook_tui.api.stores import GivenAgent, find_agent, scratch_folder, session_for
from rook_tui.domain.agent import Agent, Tool
from rook_tui.domain.options import Options
from rook_tui.domain.profile import Capabilities, Profile
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.rule_flaws import means_every_write
from rook_tui.errors import RookError
from rook_tui.judge.calls import calls_of
from rook_tui.judge.tool_names import likeness
from rook_tui.report.finishing import with_triage
from rook_tui.report.gates import Gates, decide, untrustworthy
from rook_tui.report.results import Results
from rook_tui.report.story import building as story_building
from rook_tui.runner import capabilities
from rook_tui.runner import run as runner
from rook_tui.runner.request import RunRequest
from rook_tui.session import Control, Session
from rook_tui.store.agents import AgentStore
from rook_tui.targets.python.in_process import FunctionCall


def run(
    scenarios: Scenarios | None = None,
    target: Target | None = None,
    *,
    rules: Rules | None = None,
    tools: Tools | None = None,
    prompt: str | None = None,
    only: Iterable[str] = (),
    concurrency: int | None = None,
    repeat: int | None = None,
    timeout_seconds: float | None = None,
    offline: bool = False,
    allow: Iterable[str] = (),
    workspace: StrPath | None = None,
    agent: str | None = None,
    save: bool = False,
) -> Report:
    """Call an agent with scenarios, and grade what happens.

    Calling it is the yes that `rook run` asks for: the agent is called at once, and what it writes is real. Rook
    itself writes only to a temporary folder, unless `save` is set. A model is used as on the command line, that is,
    only with `ANTHROPIC_API_KEY` or after `rook login` or `rook model set`, and its cost counts against the budget.

    It may be called while an event loop is running, as in a notebook. Ctrl+C stops whatever it started.

    Args:
        scenarios: Dicts with the keys of a scenario's file, `Scenario` objects, files or folders. A dict with no
            `id` gets one from its position: `SC-001`, `SC-002` and so on. By default, the workspace's.
        target: A function or a profile. The function may be plain or async. It is given the messages so far, in
            OpenAI's shape, and returns the reply or a list of the new messages, with their tool calls and results.
            A profile is a dict, a `Profile`, a file, or the name of one in the workspace. By default, the active one.
        rules: Dicts with the keys of a rule, `Rule` objects, or files like `rules.yaml`. Each is checked on every
            conversation. By default, the workspace's if one is in use.
        tools: All of the agent's tools: names, `Tool` objects, tools of LangChain or the OpenAI Agents SDK, or
            declarations as a model's API takes them, to which `write` and `fails_when` may be added. By default the
            workspace's, and else the names of those that are called say which write.
        prompt: The agent's system prompt, which a `grounded` rule accepts as a source of values.
        only: The ids of the scenarios to run. Their controls run too.
        concurrency: How many scenarios are under way at once. By default 1 for a function, which then need not be
            thread-safe, and 3 for a profile.
        repeat: Attempts for each scenario, each a fresh conversation.
        timeout_seconds: How long to wait for each reply. By default the profile's limit, or 60.
        offline: Use no model, even if one is set up.
        allow: What `--allow` takes: probes that may write, and files outside the folder that may be sent.
        workspace: A folder with a workspace in or above it, whose agent supplies whatever is not given here. One is
            looked for from the current folder if `scenarios` is left out, if `target` is left out or is a name, or
            if `agent` or `save` is set.
        agent: The id of the workspace's agent to use. By default, the active one.
        save: Keep the run in the workspace, so that it opens in the app. If it was given scenarios, rules, tools or a
            prompt, it stays out of the trends.

    Returns:
        The report. An agent that fails, crashes, hangs or is down raises nothing: the report says so.

    Raises:
        RookError: An argument cannot be used, and the agent was not called. The message has the cause and the fix.
    """
    __tracebackhide__ = True
    with errors_with_their_fix():
        call = _Call(scenarios, target, rules, tools, prompt, timeout_seconds, workspace, agent, save, None)
        request, options = _request(only, concurrency, repeat, callable(target)), given.options_from(offline, allow)
        return Background(partial(call.carry_out, request, options)).result()


async def arun(
    scenarios: Scenarios | None = None,
    target: Target | None = None,
    *,
    rules: Rules | None = None,
    tools: Tools | None = None,
    prompt: str | None = None,
    only: Iterable[str] = (),
    concurrency: int | None = None,
    repeat: int | None = None,
    timeout_seconds: float | None = None,
    offline: bool = False,
    allow: Iterable[str] = (),
    workspace: StrPath | None = None,
    agent: str | None = None,
    save: bool = False,
) -> Report:
    """`run` for async code, with the same arguments.

    An async `target` runs on the caller's event loop, so it can use clients and sessions that belong to that loop.
    Cancelling the call stops whatever it started.
    """
    __tracebackhide__ = True
    with errors_with_their_fix():
        loop = asyncio.get_running_loop()
        call = _Call(scenarios, target, rules, tools, prompt, timeout_seconds, workspace, agent, save, loop)
        request, options = _request(only, concurrency, repeat, callable(target)), given.options_from(offline, allow)
        return await Background(partial(call.carry_out, request, options)).awaited()


def _request(only: Iterable[str], concurrency: int | None, repeat: int | None, is_function: bool) -> RunRequest:
    for name, value, most in (("concurrency", concurrency, limits.CONCURRENCY), ("repeat", repeat, limits.REPEATS)):
        if value is not None and not (isinstance(value, int) and 1 <= value <= most):
            raise RookError(f"`{name}` is {value!r:.40}. Give a whole number from 1 to the limit of {most:,}.")
    concurrency = concurrency or (1 if is_function else RunRequest.concurrency)
    return RunRequest(only=given.texts_from(only, "only"), concurrency=concurrency, repeat=repeat)


def problem_of(session: Session, results: Results, min_decided: float | None = None) -> RookError | None:
    """Why the command line would exit with an error."""
    return untrustworthy(results, decide(session, results, Gates(min_decided=min_decided))) or session.trouble


@dataclass
class _Call:
    scenarios: Scenarios | None
    target: Target | None
    rules: Rules | None
    tools: Tools | None
    prompt: str | None
    timeout_seconds: float | None
    workspace: StrPath | None
    agent: str | None
    save: bool
    loop: asyncio.AbstractEventLoop | None

    async def carry_out(self, request: RunRequest, options: Options, control: Control) -> Report:
        with scratch_folder() as scratch:
            notices, checks = Notices(), given.Checks()
            store = self._store(scratch, notices, checks)
            session = session_for(store, scratch, notices, options, control)
            session.given_checks = checks
            self._know_the_target(session, store)
            order = list((store.suite or store.scenarios.load()).scenarios)
            if self.scenarios is not None:
                # A scenario that is handed over has been asked for, whatever its class.
                request.only, request.first = request.only or order, order
            request.test = any(part is not None for part in (self.scenarios, self.rules, self.tools, self.prompt))
            _, run_store, finished, report = await runner.run(session, request)
            results = with_triage(store, Results(finished, report, [run_store]))
            background = story_building.Background(run_store.rules.load(), store.load())
            found = report_of_run(results, order, background, problem_of(session, results), notices.warnings)
            found.notes += _guessed_writers(store.rules.load(), store.load(), found)
            misspelled = _misspelled_tool(store, found)
        if callable(self.target):
            advise_for_a_function(found)
            found.problem = found.problem or crashes_in(found)
        found.problem = found.problem or broken_checks_in(found) or misspelled
        return found

    def _store(self, scratch: Path, notices: Notices, checks: given.Checks) -> GivenAgent:
        is_named = self.target is None or given.names_a_profile(self.target)
        reason = "`scenarios` is left out" if self.scenarios is None else None
        reason = reason or ("`target` is left out or is a profile's name" if is_named else None)
        stored = find_agent(self.workspace, self.agent, reason or ("`save` is set" if self.save else None))
        blank = Agent if self.tools is not None else given.UndescribedAgent
        agent = stored.load() if stored else blank(id="agent", name="The agent")
        agent = given.described(agent, self.tools, self.prompt, notices.warnings)
        book = given.rules_from(self.rules) if self.rules is not None else None if stored else Rulebook()
        if book:
            notices.warn(given.doubts_about(book, agent))
        notices.warn(_unknown_writers(book or _rules_of(stored), agent))
        if stored and is_named:
            profile = stored.profiles.load(None if self.target is None else str(self.target))
        else:
            profile = given.profile_from(self.target, self.loop)
        return GivenAgent(
            stored.dir if stored else scratch / agent.id,
            stored.root if stored else None,
            agent=agent,
            suite=None if self.scenarios is None else given.suite_from(self.scenarios, agent, checks),
            profile=self._with_its_timeout(profile),
            book=book,
            results_dir=None if self.save else scratch,
        )

    def _with_its_timeout(self, profile: Profile) -> Profile:
        seconds = self.timeout_seconds
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise RookError(f"`timeout_seconds` is {seconds!r:.40}. Give a number above 0.")
        return profile.model_copy(update={"timeout_seconds": seconds or profile.timeout_seconds})

    def _know_the_target(self, session: Session, store: GivenAgent) -> None:
        """A function is given the whole conversation, and a list that it returns holds its calls by agreement."""
        profile = store.profiles.load()
        if isinstance(profile.invoke, FunctionCall):
            session.capabilities = Capabilities(turns=True, call_seen=True)
        elif not self.save:
            session.capabilities = capabilities.seen(session, store, profile)


def _rules_of(stored: AgentStore | None) -> Rulebook:
    return stored.rules.load() if stored else Rulebook()


def _about_every_write(book: Rulebook, agent: Agent) -> list[str]:
    return [rule.id for rule in book.rules if rule.status != "off" and means_every_write(rule.tool, agent)]


def _guessed_writers(book: Rulebook, agent: Agent, report: Report) -> list[str]:
    if not (isinstance(agent, given.UndescribedAgent) and _about_every_write(book, agent)):
        return []
    called = dict.fromkeys(call.name for verdict in report.verdicts for call in calls_of(verdict.record))
    tools = [Tool(name=name, write=agent.guess_whether_it_writes(name)) for name in called]
    return [given.assumed_writers(tools)] if tools else []


def _misspelled_tool(store: GivenAgent, report: Report) -> str | None:
    """With no list of tools, a check that a misspelled tool is not called would pass for ever."""
    if not isinstance(store.load(), given.UndescribedAgent):
        return None
    called = {call.name for verdict in report.verdicts for call in calls_of(verdict.record)}
    scenarios = store.suite.scenarios.values() if store.suite else ()
    named = [criterion.tool for scenario in scenarios for criterion in scenario.criteria if criterion.check == "call"]
    named += [name for rule in store.rules.load().rules for name in rule.tool]
    for name in (name for name in named if name not in called):
        # One name that holds the other, as with a plural or `un`, is more often a second tool than a slip.
        others = [other for other in sorted(called) if name not in other and other not in name]
        for close in get_close_matches(name, others, n=1, cutoff=0.92):
            if likeness(close, name, ()) == "different":
                return (
                    f"A check or a rule names the tool `{name}`, which was never called, and the agent called "
                    f"`{close}`. Correct the name, or list the agent's tools in `tools` if it has both."
                )
    return None


def _unknown_writers(book: Rulebook, agent: Agent) -> list[str]:
    names = _about_every_write(book, agent)
    if not names or agent.write_tools or isinstance(agent, given.UndescribedAgent):
        return []
    return [
        f"Rook knows of no tool that writes, so it cannot tell which calls come under {', '.join(names)}. "
        'Name them, as in `tools=[{"name": NAME, "write": True}, …]`.'
    ]
