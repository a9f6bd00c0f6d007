"""`audit` and `aaudit`."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from rook_tui.api import given
from rook_tui.api.front_end import Background, Notices, errors_with_their_fix
from rook_tui.api.given import Rules, StrPath, Tools
from rook_tui.api.results import Report, report_of_audit
from rook_tui.api.stores import GivenAgent, find_agent, scratch_folder, session_for
from rook_tui.domain.agent import Agent
from rook_tui.domain.options import Options
from rook_tui.domain.rule import Rulebook
from rook_tui.errors import RookError
from rook_tui.protocols.recorded.messages import is_message
from rook_tui.report.gates import untrustworthy
from rook_tui.report.story import building as story_building
from rook_tui.rules.draft import ensure_rules
from rook_tui.runner.audit import audit as audits
from rook_tui.runner.audit.agent import make_agent
from rook_tui.runner.audit.survey import Survey
from rook_tui.session import Control
from rook_tui.store.agents import AgentStore
from rook_tui.targets.python.host.report import plain
from rook_tui.text.strings import plural

Conversations = StrPath | Mapping[str, Any] | Iterable[Any]
"""A conversation, a file, a folder, or a list of any of these."""


def audit(
    conversations: Conversations,
    *,
    rules: Rules | None = None,
    tools: Tools | None = None,
    prompt: str | None = None,
    offline: bool = False,
    workspace: StrPath | None = None,
    agent: str | None = None,
    save: bool = False,
) -> Report:
    """Judge recorded conversations by rules. No agent is called.

    Rook writes only to a temporary folder, unless `save` is set. A model is asked only about rules with `judge`, and
    only if one is set up, as for `run`.

    Args:
        conversations: Each is a list of messages, a dict such as `{"id": …, "messages": […], "tools": […]}`, or the
            path of a file or a folder in any format that `rook audit` reads. Messages may be dicts or an SDK's
            objects. One list of messages may also be given alone.
        rules: As for `run`. By default the workspace's if one is in use, and else those that Rook can draft from the
            conversations' prompt and tools.
        tools: As for `run`. By default those that the conversations declare or call, and their names say which write.
        prompt: The agent's system prompt, for conversations that do not hold it.
        offline: Use no model, even if one is set up.
        workspace: A folder with a workspace in or above it, whose agent supplies whatever is not given here. One is
            looked for from the current folder only if `agent` or `save` is set.
        agent: The id of the workspace's agent to use. By default, the active one.
        save: Keep the audit in the workspace, so that it opens in the app.

    Returns:
        The report, with a verdict for each conversation and `findings` for each rule that one did not keep. If only
        some of the input could be read, `problem` says so.

    Raises:
        RookError: An argument cannot be used, or no conversation could be read. The message has the cause and the fix.
    """
    __tracebackhide__ = True
    with errors_with_their_fix():
        call = _Call(_request(conversations), rules, tools, prompt, workspace, agent, save)
        return Background(partial(call.carry_out, given.options_from(offline, ()))).result()


async def aaudit(
    conversations: Conversations,
    *,
    rules: Rules | None = None,
    tools: Tools | None = None,
    prompt: str | None = None,
    offline: bool = False,
    workspace: StrPath | None = None,
    agent: str | None = None,
    save: bool = False,
) -> Report:
    """`audit` for async code, with the same arguments. The caller's event loop goes on meanwhile."""
    __tracebackhide__ = True
    with errors_with_their_fix():
        call = _Call(_request(conversations), rules, tools, prompt, workspace, agent, save)
        return await Background(partial(call.carry_out, given.options_from(offline, ()))).awaited()


def _request(conversations: Conversations) -> audits.AuditRequest:
    paths, values = [], []
    for place, item in given.listed(conversations, "conversations"):
        if isinstance(item, str | os.PathLike):
            paths.append(given.existing_path(item, place, "a list of messages"))
        else:
            values.append(plain(item))
    if not (paths or values):
        raise RookError("`conversations` is empty. Give at least one list of messages, or a path.")
    if values and all(is_message(value) and "messages" not in value for value in values):
        values = [values]
    return audits.AuditRequest(paths, values=values)


@dataclass
class _Call:
    request: audits.AuditRequest
    rules: Rules | None
    tools: Tools | None
    prompt: str | None
    workspace: StrPath | None
    agent: str | None
    save: bool
    _notices: Notices = field(default_factory=Notices)
    _judged_by: Agent | None = None

    async def carry_out(self, options: Options, control: Control) -> Report:
        stored = find_agent(self.workspace, self.agent, "`save` is set" if self.save else None)
        book = None if self.rules is None else given.rules_from(self.rules)
        with scratch_folder() as scratch:
            if stored:
                store = self._with_the_given(stored, book, None if self.save else scratch)
            else:
                store = GivenAgent(scratch / "recorded-agent", results_dir=scratch)
                judge_by = partial(self._made_from, AgentStore(store.dir), book)
                self.request = replace(self.request, judge_by=judge_by, rules=book.rules if book else ())
            session = session_for(store, scratch, self._notices, options, control)
            _, results = await audits.audit(session, self.request)
            background = story_building.Background(results.stores[0].rules.load(), self._judged_by)
            notes = [*self._notices.warnings, *results.run.notes]
            return report_of_audit(results, background, untrustworthy(results) or session.trouble, notes)

    def _with_the_given(self, stored: AgentStore, book: Rulebook | None, results_dir: Path | None) -> GivenAgent:
        notes = self._notices.warnings
        self._judged_by = agent = given.described(stored.load(), self.tools, self.prompt, notes)
        if book:
            self._notices.warn(given.doubts_about(book, agent))
        elif results_dir and not stored.rules.exists:
            stored.rules.load()  # It refuses a misnamed file, which a draft would hide.
            book = self._drafted(AgentStore(results_dir / stored.id, stored.root), agent)
        return GivenAgent(stored.dir, stored.root, agent=agent, book=book, results_dir=results_dir)

    def _made_from(
        self, store: AgentStore, book: Rulebook | None, survey: Survey, mask: Callable[[str], str]
    ) -> tuple[Agent, Rulebook]:
        notes = self._notices.warnings
        if isinstance(self.prompt, str):
            survey.prompts.clear()
            survey.prompts[self.prompt] = 1
        made = make_agent(store, store.dir, survey, mask)
        self._judged_by = agent = given.described(made, self.tools, self.prompt, notes)
        if self.tools is None and agent.tools:
            notes.append(given.assumed_writers(agent.tools))
        book = book or self._drafted(store, agent)
        self._notices.warn(given.doubts_about(book, agent))
        return agent, book

    def _drafted(self, store: AgentStore, agent: Agent) -> Rulebook:
        book = ensure_rules(store, agent)
        own = sum(not rule.is_built_in for rule in book.rules)
        unread = f" {plural(len(book.unread), 'sentence was', 'sentences were')} not understood, and not checked."
        self._notices.warnings.append(
            f"With no `rules`, Rook drafted {plural(own, 'rule') if own else 'none'} beside the built-in ones."
            + (unread if book.unread else "")
        )
        return book
