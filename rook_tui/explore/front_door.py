"""An app of several agents is tested as one: its front door takes on what the agents behind it have."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from rook_tui.domain.agent import Agent, Excerpt
from rook_tui.explore.identity import next_rule_id

T = TypeVar("T")


def is_front_door(agent: Agent) -> bool:
    return agent.parent is None and bool(agent.handoffs)


def joined(door: Agent, agents: Mapping[str, Agent]) -> Agent:
    """A copy with all that can be reached through it. Joining it again gives the same."""
    app = _alone(door)
    reached = {door.id: app}
    for handoff in app.handoffs:  # The list grows as it is read, so the nearest come first.
        if handoff.to_id in agents and handoff.to_id not in reached:
            member = reached[handoff.to_id] = _alone(agents[handoff.to_id])
            app.handoffs += member.handoffs
    for tool in app.tools:
        tool.owners = [app.name]
    for member in list(reached.values())[1:]:
        _take_tools(app, member)
        _take_prose(app, member)
        _add(app.entities, member.entities, lambda entity: (entity.kind, entity.id))
        _add(app.confidential, member.confidential, lambda secret: secret.value)
        _add(app.examples, member.examples, lambda example: example.text)
        _add(app.servers, member.servers, lambda server: server.name)
        _add(app.dynamic_tools, member.dynamic_tools, str)
        app.files = sorted({*app.files, *member.files})
    return app


def _alone(agent: Agent) -> Agent:
    """A copy without the tools, handoffs and prose that an earlier joining gave it."""
    alone = agent.model_copy(deep=True)
    alone.handoffs = [handoff for handoff in alone.handoffs if handoff.from_ == agent.name]
    alone.tools = [tool for tool in alone.tools if not tool.owners or agent.name in tool.owners]
    alone.rules = [rule for rule in alone.rules if not rule.owner]
    alone.policies = [policy for policy in alone.policies if not policy.owner]
    alone.prompt_sentences = [sentence for sentence in alone.prompt_sentences if not sentence.owner]
    return alone


def _take_tools(app: Agent, member: Agent) -> None:
    held = {tool.full_name: tool for tool in app.tools}
    for tool in member.tools:
        if known := held.get(tool.full_name):
            known.owners.append(member.name)
            known.write |= tool.write and tool.source != known.source  # Two tools may share a name.
        else:
            tool.owners = [member.name]
            app.tools.append(tool)


def _take_prose(app: Agent, member: Agent) -> None:
    prompt = [Excerpt(text=member.prompt, source=member.prompt_source)] if member.prompt else []
    owned = {"owner": member.name}
    documents = [document.model_copy(update=owned) for document in (*prompt, *member.policies)]
    _add(app.policies, documents, lambda document: (document.source, document.text))
    app.prompt_sentences += [sentence.model_copy(update=owned) for sentence in member.prompt_sentences]
    stated = {rule.text for rule in app.rules}
    for rule in member.rules:
        if rule.text not in stated:
            app.rules.append(rule.model_copy(update={**owned, "id": next_rule_id(app)}))


def _add(items: list[T], more: Iterable[T], key: Callable[[T], Hashable]) -> None:
    held = set(map(key, items))
    items += [item for item in more if key(item) not in held]
