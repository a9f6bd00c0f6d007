"""Requests that real users opened a conversation with, from the audits that are stored."""

from collections import Counter
from contextlib import suppress
from itertools import islice

from rook_tui.domain.agent import Agent, Example
from rook_tui.domain.record import Call, Record
from rook_tui.errors import RookError
from rook_tui.judge.calls import calls_in
from rook_tui.judge.outcome import outcome_of
from rook_tui.store.agents import AgentStore
from rook_tui.text.values import decoded

_CONVERSATIONS = 500
_PER_TOOL = 3


def audited_examples(store: AgentStore, agent: Agent) -> list[Example]:
    """A few for each tool that a first message led to. They are users' own words, so agent.yaml never holds them."""
    found: dict[tuple[str, str], Example] = {}
    counts: Counter[str] = Counter()
    for audit in store.audits.all()[-3:][::-1]:
        with suppress(RookError):  # An audit that cannot be read says why when it is opened.
            for record in audit.unpacked(islice(audit.conversations(), _CONVERSATIONS)):
                text = record.turns[0].user.strip() if record.turns and not record.partial else ""
                for call in _asked_for(record, agent) if 0 < len(text) <= 500 else ():
                    tool, given = agent.tool(call.name), decoded(call.arguments)
                    worked = call.status == "executed" and outcome_of(record, call) == "ok"
                    if tool and worked and counts[tool.name] < _PER_TOOL and (text, tool.name) not in found:
                        counts[tool.name] += 1
                        arguments = given if isinstance(given, dict) else {}
                        found[text, tool.name] = Example(text=text, tool=tool.name, arguments=arguments)
    return list(found.values())


def _asked_for(record: Record, agent: Agent) -> list[Call]:
    """The calls of the first turn. In a conversation with a write, a look-up may be only a step towards it."""

    def is_write(call: Call) -> bool:
        return (tool := agent.tool(call.name)) is not None and tool.write

    has_a_write = any(is_write(call) for turn in record.turns for call in calls_in(record, turn))
    return [call for call in calls_in(record, record.turns[0]) if is_write(call) or not has_a_write]
