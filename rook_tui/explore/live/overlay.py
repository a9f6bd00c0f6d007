"""An agent with what its own requests showed. The requests are exact, so they win until the source changes."""

from pathlib import Path

from rook_tui.domain.agent import Agent, Excerpt, Handoff, Tool
from rook_tui.domain.live import LiveFindings, SeenAgent, SourceReading
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.identity import next_rule_id
from rook_tui.explore.knowledge.confidential import confidential_in
from rook_tui.explore.knowledge.rules import rules_in
from rook_tui.explore.knowledge.sentences import located_sentences
from rook_tui.explore.live.stored import FINDINGS, cited_folder, load_findings, prompt_file, save_findings
from rook_tui.explore.tree import Tree
from rook_tui.judge.tool_names import likeness
from rook_tui.store.agents import AgentStore

_SHARED_WORDS = 0.5
"""How much of a document a prompt must hold to be taken for the same one."""


def source_reading(agent: Agent) -> SourceReading:
    """Of an agent that has no live findings in it."""
    behind = {policy.owner: policy.text for policy in reversed(agent.policies) if policy.owner}
    prompts = {name: prompt for name, prompt in {agent.name: agent.prompt, **behind}.items() if prompt}
    return SourceReading(prompts=prompts, tools=agent.tools, handoffs=agent.handoffs).model_copy(deep=True)


def counterpart(offered: Tool, tools: list[Tool]) -> Tool | None:
    """The same tool among those read from source, which a framework may have respelled."""
    names = tuple(tool.full_name for tool in tools)
    exact = (tool for tool in tools if tool.full_name == offered.full_name)
    alike = (tool for tool in tools if likeness(offered.full_name, tool.full_name, names) in ("same", "respelled"))
    return next(exact, None) or next(alike, None)


def with_stored_findings(agent: Agent, store: AgentStore, root: Path) -> tuple[Agent, list[str]]:
    """For an agent whose source was just read. Also returns the findings that the source has overtaken."""
    findings = load_findings(store)
    if findings is None:
        return agent, []
    outdated: list[str] = []
    if not agent.seen_live:
        outdated = _drop_outdated(findings, source_reading(agent))
        save_findings(store, findings)
    return with_findings(agent, findings, store, root), outdated


def _drop_outdated(findings: LiveFindings, now: SourceReading) -> list[str]:
    then, outdated = findings.source, []
    removed = {(old.from_, old.to) for old in then.handoffs} - {(new.from_, new.to) for new in now.handoffs}
    for seen in findings.agents:
        if seen.prompt and then.prompts.get(seen.name) != now.prompts.get(seen.name):
            seen.prompt = ""
            outdated.append(f"the prompt of {seen.name}")
        changed = [tool for tool in seen.tools if _shape(tool, then.tools) != _shape(tool, now.tools)]
        seen.tools = [tool for tool in seen.tools if tool not in changed]
        seen.handoffs = [handoff for handoff in seen.handoffs if (handoff.from_, handoff.to) not in removed]
        outdated += [tool.full_name for tool in changed]
    findings.source = now
    return list(dict.fromkeys(outdated))


def _shape(offered: Tool, read: list[Tool]) -> object:
    tool = counterpart(offered, read)
    fields = {"name", "type", "required", "choices", "minimum", "maximum"}
    return tool and (tool.description, [parameter.model_dump(include=fields) for parameter in tool.parameters])


def with_findings(agent: Agent, findings: LiveFindings, store: AgentStore, root: Path) -> Agent:
    """A copy. Laying the same findings over it again gives the same."""
    folder = cited_folder(store, root)
    agent = _without_findings(agent, f"{folder}/")
    findings.agents[0].name = agent.name
    agent.seen_live = findings.profile
    agent.arguments_are_data = all(seen.arguments_are_data for seen in findings.agents)
    _take_tools(agent, findings, f"{folder}/{FINDINGS}:1")
    for seen in findings.agents:
        for handoff in seen.handoffs:
            _take_handoff(agent, handoff.model_copy(update={"from_": seen.name, "source": f"{folder}/{FINDINGS}:1"}))
        if seen.prompt:
            _take_prompt(agent, seen, root, f"{folder}/{prompt_file(findings, seen.name)}")
    agent.handoffs = _nearest_first(agent)
    if not findings.unreached:
        agent.dynamic_tools = []
    return agent


def _without_findings(agent: Agent, folder: str) -> Agent:
    agent = agent.model_copy(deep=True)
    for name in ("tools", "handoffs", "rules", "confidential", "policies", "prompt_sentences"):
        setattr(agent, name, [item for item in getattr(agent, name) if not item.source.startswith(folder)])
    return agent


def _take_tools(agent: Agent, findings: LiveFindings, source: str) -> None:
    read, owners = list(agent.tools), dict[str, list[str]]()
    for seen in findings.agents:
        for offered in seen.tools:
            added = (tool for tool in agent.tools if tool.full_name == offered.full_name)
            if tool := counterpart(offered, read) or next(added, None):
                _take_schema(tool, offered)
            else:
                agent.tools.append(tool := offered.model_copy(deep=True, update={"source": source}))
            if tool.full_name not in owners:
                tool.routed_by = list(seen.routed_by)
            owners.setdefault(tool.full_name, []).append(seen.name)
    for tool in agent.tools if findings.agents[1:] else ():
        tool.owners = owners.get(tool.full_name, tool.owners)
    for tool in agent.tools:
        tool.offered = tool.full_name not in findings.not_offered


def _take_schema(tool: Tool, offered: Tool) -> None:
    read = {parameter.name: parameter for parameter in tool.parameters}
    tool.description, tool.input_schema = offered.description or tool.description, offered.input_schema
    tool.parameters = [parameter.model_copy(deep=True) for parameter in offered.parameters]
    for parameter in tool.parameters:
        if old := read.get(parameter.name):
            parameter.description = parameter.description or old.description
            parameter.examples = parameter.examples or old.examples
            parameter.default = old.default if parameter.default is None else parameter.default


def _take_handoff(agent: Agent, offered: Handoff) -> None:
    if read := next((old for old in agent.handoffs if (old.from_, old.to) == (offered.from_, offered.to)), None):
        read.tool = read.tool or offered.tool
    elif offered.kind != "step" or all(old.to != offered.to for old in agent.handoffs):
        agent.handoffs.append(offered)


def _nearest_first(agent: Agent) -> list[Handoff]:
    reached = [agent.name]
    for name in reached:  # The list grows as it is read.
        reached += dict.fromkeys(step.to for step in agent.handoffs if step.from_ == name and step.to not in reached)
    return sorted(agent.handoffs, key=lambda step: reached.index(step.from_) if step.from_ in reached else len(reached))


def _take_prompt(agent: Agent, seen: SeenAgent, root: Path, file: str) -> None:
    """A sentence that the source has too keeps its place in the source."""
    owner = None if seen.name == agent.name else seen.name
    if owner is None:
        agent.prompt, agent.prompt_source = seen.prompt, agent.prompt_source or f"{file}:1"
    else:
        agent.policies = [old for old in agent.policies if not (old.owner == owner and _holds(seen.prompt, old.text))]
        agent.policies.append(Excerpt(text=seen.prompt, source=f"{file}:1", owner=owner))
    tree, passages = Tree(root, "", "", stamps={file: (len(seen.prompt), 0)}), [Passage(seen.prompt, file, 1)]
    located = {sentence.text for sentence in agent.prompt_sentences if sentence.owner == owner}
    sentences = (sentence for sentence in located_sentences(tree, passages) if sentence.text not in located)
    agent.prompt_sentences += [sentence.model_copy(update={"owner": owner}) for sentence in sentences]
    stated = {rule.text for rule in agent.rules}
    for rule in rules_in(tree, [passages], agent.tools):
        if rule.text not in stated:
            agent.rules.append(rule.model_copy(update={"id": next_rule_id(agent), "owner": owner}))
    known = {secret.value for secret in agent.confidential}
    agent.confidential += [secret for secret in confidential_in(tree, passages, [], []) if secret.value not in known]


def _holds(prompt: str, document: str) -> bool:
    words = set(document.lower().split())
    return len(words & set(prompt.lower().split())) >= _SHARED_WORDS * len(words)
