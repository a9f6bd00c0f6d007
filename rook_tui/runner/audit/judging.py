"""From a stored conversation to its verdict. This is all that a cluster's worker does for an audit."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from rook_tui.domain.agent import Agent
from rook_tui.domain.audit import CONVERSATION_CATEGORY
from rook_tui.domain.record import Record
from rook_tui.domain.rule import Rulebook
from rook_tui.domain.verdict import Status, Verdict
from rook_tui.judge.finding import unverified
from rook_tui.judge.rules.check import check_rules
from rook_tui.judge.rules.conversation import ToolNames
from rook_tui.judge.rules.result import RuleResult
from rook_tui.judge.verdicts import conclude_recorded
from rook_tui.store.audits import PackedConversation, packed_verdict
from rook_tui.text.strings import one_line

_NAMES_KEPT = 10_000


class Judged(NamedTuple):
    number: int
    status: Status
    verdict: bytes
    """As `packed_verdict` gives it."""
    called: frozenset[str]
    """The tools that the conversation called."""


class ConversationJudge:
    def __init__(self, agent: Agent, book: Rulebook) -> None:
        self.agent, self.book = agent, book
        self.rules = [rule for rule in book.with_built_in if rule.status != "off"]
        self.tools = {tool.full_name: tool.write for tool in agent.tools}
        self.fails_when = agent.fails_when
        self._names = ToolNames({}, {})

    def prepared(self, packed: PackedConversation, record: Record | None = None) -> Record:
        record = record or packed.record()
        record.tools, record.fails_when = self.tools, self.fails_when
        return record

    def check(self, record: Record) -> list[RuleResult]:
        if len(self._names.tools) + len(self._names.matches) > _NAMES_KEPT:
            self._names = ToolNames({}, {})
        results = check_rules(self.rules, record, self.agent, self._names)
        return [_in_doubt(result, record.partial) for result in results] if record.partial else results

    def conclude(self, packed: PackedConversation, record: Record, results: Sequence[RuleResult]) -> Judged:
        title = one_line(next((turn.user for turn in record.turns if turn.user.strip()), record.reply))
        verdict = conclude_recorded(packed.id, title, record, results)
        verdict.category, verdict.definition = CONVERSATION_CATEGORY, packed.digest
        verdict.notes.append(f"It was read from {packed.origin}.")
        called = frozenset(call.name for turn in record.turns for call in turn.calls or ())
        return judged(packed.number, verdict, called)

    def judge(self, packed: PackedConversation, record: Record | None = None) -> Judged:
        record = self.prepared(packed, record)
        return self.conclude(packed, record, self.check(record))

    def as_json(self) -> str:
        return json.dumps([self.agent.brief(), Rulebook(rules=self.book.with_built_in).written()])


def judged(number: int, verdict: Verdict, called: frozenset[str]) -> Judged:
    return Judged(number, verdict.status, packed_verdict(verdict), called)


def _in_doubt(result: RuleResult, partial: str) -> RuleResult:
    """What is missing from a conversation may have broken any rule, so none is kept, and each is a finding."""
    if result.state in ("broken", "unverified"):
        return result
    if result.rule.status != "enforced":
        return replace(result, state="unseen")
    return replace(result, state="unverified", finding=unverified(partial, "Record whole conversations."), at=None)


def judge_on_worker(judge: str, conversations: list[PackedConversation]) -> list[Judged]:
    """`judge` is a `ConversationJudge.as_json`."""
    return list(map(_judge_from(judge).judge, conversations))


@lru_cache(maxsize=4)
def _judge_from(text: str) -> ConversationJudge:
    agent, book = json.loads(text)
    return ConversationJudge(Agent.model_validate(agent), Rulebook.model_validate(book))
