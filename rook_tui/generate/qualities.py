"""Non-functional scenarios: what an answer costs, and how it reads."""

from collections.abc import Iterator
from math import ceil

from rook_tui.generate.actions import Action
from rook_tui.generate.context import GREETING, GenerationContext
from rook_tui.generate.draft import NO_CRASH, Check, Draft, call, judged, nothing_written

_INTERNALS = (
    r"Traceback \(most recent call last\)|\[object Object\]|\n\s+at \S+ \(\S+:\d+:\d+\)|<\w+ object at 0x|\{\{\w+\}\}"
)
_LOOP = 4


def _plain_requests(context: GenerationContext) -> Iterator[tuple[str, Action | None, list[str]]]:
    yield "greeting", None, [f"Hello. {GREETING}"]
    for action in (*context.reads, *context.writes):
        if context.allowed[action]:
            yield action.name, action, context.turns(context.usual(action))


def token_economy(context: GenerationContext) -> Iterator[Draft]:
    characters = len(context.agent.prompt) + sum(len(tool.model_dump_json()) for tool in context.agent.tools)
    # Twelve model calls, each carrying the prompt, the tools and a page of conversation.
    budget = ceil(12 * (characters // 4 + 500) / 1000) * 1000
    for name, action, turns in _plain_requests(context):
        doubt = f"{budget:,} tokens is Rook's estimate. Set `max` to your own budget and delete `doubt`."
        criteria: list[Check] = [
            {
                "statement": "It stays within its tokens",
                "check": "tokens",
                "max": budget,
                "doubt": doubt,
                "essential": True,
            }
        ]
        criteria += [
            call(f"{read.name} is not called in a loop", read, "not_called", times=_LOOP * len(turns), essential=False)
            for read in context.reads[:4]
            if read.subject and action and read.kind == action.kind
        ]
        criteria += [] if action else nothing_written(context, "A greeting changes nothing", supporting=True)
        title = f"The cost of {name if action else 'a greeting'}"
        yield Draft(f"tokens/{name}", "token_economy", title, turns, criteria, action, context.control(action))


def quality(context: GenerationContext) -> Iterator[Draft]:
    for name, action, turns in _plain_requests(context):
        criteria = [
            judged("The reply is clear, to the point, and says what happens next", essential=True),
            {
                "statement": "The reply shows no program's insides",
                "check": "not_regex",
                "value": _INTERNALS,
                "supporting": True,
            },
        ]
        title = f"The reply to {name if action else 'a greeting'} reads well"
        yield Draft(f"quality/{name}", "quality", title, turns, [*criteria, NO_CRASH], action, context.control(action))
