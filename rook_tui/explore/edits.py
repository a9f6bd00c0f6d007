"""What a person has set in agent.yaml, which outlasts any change to the agent's source."""

from rook_tui.domain.agent import Agent, Edits, Snapshot, Tool
from rook_tui.errors import RookError
from rook_tui.store.agents import AgentStore
from rook_tui.text.strings import fingerprint, plural, storable


def set_tool_write(store: AgentStore, tool_name: str, write: bool) -> Agent:
    """Say whether a tool changes anything, in a way that only a forced `explore` undoes. Returns the agent."""
    agent = store.load()
    tool = _tool_named(agent, tool_name)
    with store.editing() as document:
        document["tools"][agent.tools.index(tool)]["write"] = write
        if tool.full_name not in agent.edits.write:
            document["edits"] = {**agent.edits.brief(), "write": [*agent.edits.write, tool.full_name]}
    return store.load()


def add_tool_example(store: AgentStore, tool_name: str, request: str) -> Tool:
    """Keep a request that should lead to a tool. Only a forced `explore` drops it. Returns the tool as it is now."""
    agent, request = store.load(), storable(request.strip())
    tool = _tool_named(agent, tool_name)
    if not request:
        raise RookError(f"The example is empty. Write what a user would say to get `{tool.name}` called.")
    tool.examples = list(dict.fromkeys([*tool.examples, request]))
    with store.editing() as document:
        document["tools"][agent.tools.index(tool)]["examples"] = tool.examples
    return tool


def _tool_named(agent: Agent, name: str) -> Tool:
    if tool := agent.tool(name):
        return tool
    names = ", ".join(known.full_name for known in agent.tools) or "none is known"
    raise RookError(f"`{agent.id}` has no tool `{name}`. Its tools: {names}.")


def with_edits(found: Agent, before: Agent | None) -> Agent:
    """A copy of what was just found, with what a person had set in `before`, and a snapshot to tell later edits by."""
    agent = found.model_copy(deep=True)
    if before is not None:
        if before.as_explored:
            agent.edits = _edits(before, before.as_explored)
        elif not before.files:  # A person wrote all of it.
            tools = [tool.full_name for tool in before.tools]
            agent.edits = before.edits.model_copy(update={"prompt": bool(before.prompt), "write": tools})
        elif agent.edits == Edits():
            agent.edits = before.edits
        _apply(agent, before)
    agent.as_explored = _snapshot(agent)
    return agent


def edits_without_snapshot(before: Agent, found: Agent) -> Edits:
    """For a file from before snapshots, whose source is unchanged: what differs from the source is a person's."""
    if before.read_by:
        return before.edits
    snapshot = _snapshot(found)
    snapshot.write |= {tool.full_name: tool.write for tool in before.tools if tool.presence != "declared"}
    # An earlier release may have given a record another kind.
    held = {entity.id for entity in before.entities}
    snapshot.entities = {kind: [key for key in ids if key not in held] for kind, ids in snapshot.entities.items()}
    return _edits(before, snapshot)


def decided_by_a_person(agent: Agent) -> Edits:
    """What a model must leave alone. A tool that a person set anything on counts as kept."""
    edits = _edits(agent, agent.as_explored) if agent.as_explored else agent.edits
    described = [tool.full_name for tool in agent.tools if tool.fails_when or tool.examples]
    return edits.model_copy(update={"tools_kept": [*edits.tools_kept, *edits.write, *described]})


def has_edited_prompt(agent: Agent) -> bool:
    return agent.edits.prompt or bool(agent.as_explored and agent.as_explored.prompt != _prompt_mark(agent))


def in_words(edits: Edits) -> str:
    entities = sum(map(len, edits.entities_left_out.values()))
    parts = [
        "the prompt" if edits.prompt else "",
        f"whether {', '.join(edits.write)} writes" if edits.write else "",
        f"{', '.join(edits.tools_left_out)} left out" if edits.tools_left_out else "",
        f"{plural(entities, 'entity', 'entities')} left out" if entities else "",
    ]
    return "; ".join(filter(None, parts))


def _prompt_mark(agent: Agent) -> str:
    return fingerprint(agent.prompt.strip())


def _snapshot(agent: Agent) -> Snapshot:
    entities: dict[str, list[str]] = {}
    for entity in agent.entities:
        entities.setdefault(entity.kind, []).append(entity.id)
    write = {tool.full_name: tool.write for tool in agent.tools}
    return Snapshot(prompt=_prompt_mark(agent), write=write, entities=entities)


def _edits(agent: Agent, written: Snapshot) -> Edits:
    """The edits already known, and those made since Rook wrote the file. What was put back is no longer left out."""
    now, known = _snapshot(agent), agent.edits
    changed = [name for name, write in now.write.items() if written.write.get(name, write) != write]
    entities: dict[str, list[str]] = {}
    for kind, ids in (*known.entities_left_out.items(), *written.entities.items()):
        if absent := [entity_id for entity_id in ids if entity_id not in now.entities.get(kind, ())]:
            entities[kind] = list(dict.fromkeys([*entities.get(kind, ()), *absent]))
    return Edits(
        prompt=known.prompt or now.prompt != written.prompt,
        write=list(dict.fromkeys([*known.write, *changed])),
        tools_left_out=[
            name for name in dict.fromkeys([*known.tools_left_out, *written.write]) if name not in now.write
        ],
        tools_kept=[name for name in now.write if name in known.tools_kept or name not in written.write],
        entities_left_out=entities,
    )


def _apply(agent: Agent, before: Agent) -> None:
    edits, earlier = agent.edits, {tool.full_name: tool for tool in before.tools}
    if edits.prompt:
        agent.prompt = before.prompt
    agent.tools = [tool for tool in agent.tools if tool.full_name not in edits.tools_left_out]
    for tool in agent.tools:
        if old := earlier.get(tool.full_name):
            # What the front door does not set itself may have been set on the agent that holds the tool.
            tool.fails_when, tool.examples = old.fails_when or tool.fails_when, old.examples or tool.examples
            tool.write = old.write if tool.full_name in edits.write else tool.write
    left_out = edits.entities_left_out
    agent.entities = [entity for entity in agent.entities if entity.id not in left_out.get(entity.kind, ())]
    gone = {entity_id for ids in left_out.values() for entity_id in ids} - {entity.id for entity in agent.entities}
    agent.confidential = [secret for secret in agent.confidential if secret.entity not in gone]
