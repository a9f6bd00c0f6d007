"""Which of the workspace's agents a finding is, so that its scenarios and runs stay with it."""

from itertools import count

from rook_tui.domain.agent import Agent
from rook_tui.explore.tree import Tree, within
from rook_tui.text.strings import unused_name


def reconcile(found: list[Agent], stored: list[Agent], tree: Tree) -> list[Agent]:
    """Give each finding the id that it had, or one that no other agent has."""
    free = {agent.id: agent for agent in stored}
    ids: dict[str, str] = {}
    for same in (_same_name_and_file, _only_one_in_file, _moved):
        for agent in (finding for finding in found if finding.id not in ids):
            if match := next((before for before in free.values() if same(agent, before, found, tree)), None):
                ids[agent.id] = free.pop(match.id).id
    taken = {agent.id for agent in stored}
    for agent in (finding for finding in found if finding.id not in ids):
        ids[agent.id] = unused_name(agent.id, taken)
        taken.add(ids[agent.id])
    return [_renamed(agent, ids) for agent in found]


def next_rule_id(agent: Agent) -> str:
    """An id that none of the agent's stated rules has."""
    taken = {rule.id for rule in agent.rules}
    return next(rule_id for number in count(len(taken) + 1) if (rule_id := f"R-{number:03}") not in taken)


def _renamed(agent: Agent, ids: dict[str, str]) -> Agent:
    handoffs = [handoff.model_copy(update={"to_id": ids[handoff.to_id]}) for handoff in agent.handoffs]
    return agent.model_copy(update={"id": ids[agent.id], "parent": ids.get(agent.parent or ""), "handoffs": handoffs})


def _same_name_and_file(agent: Agent, before: Agent, found: list[Agent], tree: Tree) -> bool:
    return (agent.file, agent.name) == (before.file, before.name)


def _only_one_in_file(agent: Agent, before: Agent, found: list[Agent], tree: Tree) -> bool:
    """It was renamed, or the folder that it is named after was."""
    return agent.file == before.file and sum(other.file == agent.file for other in found) == 1


def _moved(agent: Agent, before: Agent, found: list[Agent], tree: Tree) -> bool:
    """Also true of one that was added with no source."""
    file = before.file
    return agent.id == before.id and (not file or within(file, tree.focus) or not (tree.root / file).exists())
