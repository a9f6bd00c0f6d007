"""The agent's stored conversations, as editors use them: to try a rule, and to see what tools have answered."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from rook_tui.domain.agent import Agent, same_tool
from rook_tui.domain.record import Call
from rook_tui.domain.rule import Rule
from rook_tui.judge.calls import calls_of
from rook_tui.judge.rules.arguments import fully_decoded
from rook_tui.rules.trial import RuleTrial, StoredConversations
from rook_tui.store.agents import AgentStore
from rook_tui.store.conversations import stored_conversations

MOST_CONVERSATIONS = 1000
"""A rule is tried again at each pause in the typing, so only the newest are read."""
_CALLS_SAMPLED = 50
_DEEPEST = 4


class Stored:
    def __init__(self, store: AgentStore, agent: Agent) -> None:
        records = [(found.run.id, found.record) for found in stored_conversations(store, MOST_CONVERSATIONS)]
        self._conversations = StoredConversations(records, agent)
        self._calls: dict[str, list[Call]] = defaultdict(list)
        for _, record in records:
            for call in calls_of(record):
                self._calls[call.name].append(call)
        self._paths = {
            (name, part): Counter(
                path for call in calls[:_CALLS_SAMPLED] for path in _paths_in(fully_decoded(getattr(call, field)))
            )
            for name, calls in self._calls.items()
            for part, field in (("args", "arguments"), ("result", "result"))
        }

    def __len__(self) -> int:
        return len(self._conversations)

    def try_rule(self, rule: Rule, examples: int) -> RuleTrial:
        return self._conversations.try_rules([rule], examples=examples)[0]

    @property
    def tool_names(self) -> list[str]:
        return sorted(self._calls)

    def calls(self, tool: str) -> list[Call]:
        return [call for name in self._named([tool]) for call in self._calls[name]]

    def paths(self, tools: Iterable[str], part: str) -> list[str]:
        """The dotted paths in these tools' `args` or `result`, the most common first."""
        counts = sum((self._paths[name, part] for name in self._named(list(tools))), Counter[str]())
        return [path for path, _ in counts.most_common()]

    def _named(self, tools: list[str]) -> list[str]:
        return [name for name in self._calls if any(same_tool(name, tool) for tool in tools)]


def _paths_in(value: Any, depth: int = 1) -> Iterator[str]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        if re.fullmatch(r"[A-Za-z_]\w*", str(key), re.ASCII):
            below = list(_paths_in(inner, depth + 1)) if depth < _DEEPEST else []
            yield from (f"{key}.{path}" for path in below) if below else [key]
