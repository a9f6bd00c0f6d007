"""Short conversations, written as a list of lines, and what a rule makes of them."""

from rook_tui.domain.agent import Agent, Tool
from rook_tui.domain.record import Call, Record, TimelineEvent, Turn
from rook_tui.domain.rule import Rule
from rook_tui.judge.rules.check import check_rules

READS = ("get_booking", "find_patient", "search_rooms", "get_job", "read_file")
WRITES = ("cancel_booking", "book_room", "issue_refund", "close_ticket", "create_ticket", "send_invoice", "bash")
AGENT = Agent(
    id="desk",
    name="desk",
    prompt="You run a front desk.",
    tools=[Tool(name=name, write=name in WRITES) for name in (*READS, *WRITES)],
)


def user(text, agrees=None):
    return text, agrees


def call(name, result="ok", *, status="executed", call_id=None, **arguments):
    return Call(id=call_id, name=name, arguments=arguments, result=result, status=status)


def dialogue(*lines, agent=AGENT, **fields):
    """A line is `user(...)`, a call, or what the agent says."""
    turns = []
    for line in lines:
        if isinstance(line, tuple):
            events = [TimelineEvent(kind="user", text=line[0])]
            turns.append(Turn(user=line[0], agrees=line[1], calls=[], events=events))
        elif isinstance(line, Call):
            turns[-1].calls.append(line)
            turns[-1].events.append(TimelineEvent(kind="call", call=line))
        else:
            turns[-1].reply = line
            turns[-1].events.append(TimelineEvent(kind="agent", text=line))
    tools = {tool.name: tool.write for tool in agent.tools}
    return Record(**{"scenario_id": "SC-001", "turns": turns, "tools": tools, "trace_trusted": True, **fields})


def checked(rule, *lines, agent=AGENT, **fields):
    return check_rules([Rule.model_validate(rule)], dialogue(*lines, agent=agent, **fields), agent)[0]
