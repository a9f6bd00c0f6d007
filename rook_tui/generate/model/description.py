"""The agent, as the model that writes its scenarios is told of it."""

import json
from collections import Counter
from collections.abc import Sequence

from rook_tui.domain.agent import Agent, Entity
from rook_tui.domain.rule import Rule, Rulebook
from rook_tui.domain.user import User
from rook_tui.text.strings import clip

_MOST_FIXTURES = 40


def described(agent: Agent, book: Rulebook, entities: Sequence[Entity], user: User | None) -> str:
    """`entities` are those that exist on the target."""
    tools = [
        {
            "name": tool.name,
            "writes": tool.write,
            "description": clip(tool.description, 300),
            "parameters": {
                parameter.name if parameter.required else f"{parameter.name}?": parameter.choices or parameter.type
                for parameter in tool.parameters
            },
        }
        for tool in agent.tools[:100]
    ]
    data = {
        "name": agent.name,
        "description": agent.description,
        "prompt": clip(agent.prompt, 20_000),
        "tools": tools,
        "rules": [_typed(rule) for rule in book.enforced[:100] if rule.demands],
        "unchecked_sentences": [
            *(rule.words for rule in book.rules if rule.status == "proposed" and not rule.is_built_in),
            *(sentence.text for sentence in book.unread if sentence.text not in " ".join(agent.prompt.split())),
        ][:100],
        "fixtures": [
            clip(json.dumps([entity.kind, entity.id, entity.fields], ensure_ascii=False, default=str), 400)
            for entity in _of_every_kind(entities)
        ],
        "example_requests": [example.text for example in agent.examples[:8]],
        "test_user": (user and user.facts) or {},
    }
    if behind := [policy for policy in agent.policies if policy.owner][:20]:
        data["subagents"] = [{"name": policy.owner, "instructions": clip(policy.text, 4000)} for policy in behind]
    return f"The agent:\n{json.dumps(data, ensure_ascii=False)}"


def _of_every_kind(entities: Sequence[Entity]) -> list[Entity]:
    """The first of each kind, then the second of each, until there are enough."""
    seen: Counter[str] = Counter()
    ranks = []
    for at, entity in enumerate(entities):
        ranks.append((seen[entity.kind], at))
        seen[entity.kind] += 1
    return [entities[at] for at in sorted(at for _, at in sorted(ranks)[:_MOST_FIXTURES])]


def _typed(rule: Rule) -> dict[str, object]:
    """With no line number, so that moving a rule does not spoil the cache."""
    return {key: value for key, value in rule.written().items() if key not in ("source", "drafted", "status")}
