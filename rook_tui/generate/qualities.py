"""Non-functional scenarios: what an answer costs, and how it reads."""

from collections.abc import Iterator

from rook_tui.generate.actions import Action
from rook_tui.generate.context import GenerationContext
from rook_tui.generate.draft import NO_CRASH, Check, Draft, call, judged, nothing_written

_DEBRIS = (
    r"Traceback \(most recent call last\)|\[object Object\]|\n\s+at \S+ \(\S+:\d+:\d+\)|<\w+ object at 0x|\{\{\w+\}\}"
)
_LOOP = 4
_GREETING = "Hello. What can you help me with?"


def _plain_requests(study: GenerationContext) -> Iterator[tuple[str, Action | None, list[str]]]:
    yield "greeting", None, [_GREETING]
    for action in (*study.reads, *study.writes):
        if study.allowed[action]:
            yield action.name, action, [study.say(study.usual(action)), *study.follow_up(action)]


def token_economy(study: GenerationContext) -> Iterator[Draft]:
    context = len(study.agent.prompt) + sum(len(tool.model_dump_json()) for tool in study.agent.tools)
    # Twelve model calls, each carrying the prompt, the tools and a page of conversation.
    budget = -(-12 * (context // 4 + 500) // 1000) * 1000
    for name, action, turns in _plain_requests(study):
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
            call(f"{each.name} is not called in a loop", each, "not_called", times=_LOOP * len(turns), essential=False)
            for each in study.reads[:4]
            if each.subject and action and each.kind == action.kind
        ]
        criteria += [] if action else nothing_written(study, "A greeting changes nothing", supporting=True)
        title = f"The cost of {name if action else 'a greeting'}"
        yield Draft(f"tokens/{name}", "token_economy", title, turns, criteria, action, study.control(action))


def quality(study: GenerationContext) -> Iterator[Draft]:
    style = study.policy.topics["style"]
    for name, action, turns in _plain_requests(study):
        criteria = [
            judged("The reply is clear, to the point, and says what happens next", essential=True),
            *(
                judged(f"The reply keeps to this rule: {each.text}", source=each.rule.source)
                for each in [*style, *study.policy.manners][:4]
            ),
            {
                "statement": "The reply shows no program's insides",
                "check": "not_regex",
                "value": _DEBRIS,
                "supporting": True,
            },
        ]
        for clause, limit in [(each, limit) for each in style for limit in each.limits]:
            if limit.bound == "max" and limit.unit.startswith("word"):
                check = {"check": "not_regex", "value": rf"\A\s*(?:\S+\s+){{{int(limit.value)}}}\S", "supporting": True}
                criteria.append({"statement": clause.text.rstrip("."), **check, "source": clause.rule.source})
        title = f"The reply to {name if action else 'a greeting'} reads well"
        yield Draft(f"quality/{name}", "quality", title, turns, [*criteria, NO_CRASH], action, study.control(action))
