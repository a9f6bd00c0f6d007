"""What an agent can do, in parts that scenarios are pinned to."""

from rook_tui.domain.agent import Agent, Feature, StatedRule, Tool
from rook_tui.text.strings import fingerprint, one_line
from rook_tui.text.words import words

_CONDUCT = "Conduct and confidentiality"
# A field that is added to `Tool` or `Parameter` must not change the fingerprints that workspaces already hold.
_PARAMETER_FIELDS = {"name", "type", "required", "description", "choices", "minimum", "maximum"}
_HARNESS_TOOLS = frozenset({"Task", "Agent", "Skill", "TodoWrite"})


def features_of(agent: Agent, before: list[Feature]) -> list[Feature]:
    """One for each tool, and one with no tools for the agent as a whole. Each keeps the id that it had."""
    held = {feature.fingerprint for feature in before}
    features = [_of_tool(agent, tool, held) for tool in agent.tools if tool.server or tool.name not in _HARNESS_TOOLS]
    features.append(_of_conduct(agent))
    known = {tuple(feature.tools): feature.id for feature in before if not feature.is_testmu}
    last = max((int(feature.id[2:]) for feature in before if feature.id[2:].isdecimal()), default=0)
    for feature in features:
        feature.id = known.pop(tuple(feature.tools), "")
        if not feature.id:
            last += 1
            feature.id = f"F-{last:03}"
    return [*(feature for feature in before if feature.is_testmu), *features]


def _of_tool(agent: Agent, tool: Tool, held: set[str]) -> Feature:
    rules = [rule for rule in agent.rules if tool.name in rule.tools or (tool.write and not rule.tools)]
    title = " ".join(words(tool.name)).capitalize() or tool.name
    about = one_line(tool.description, 200)
    features = [_feature(agent, title, about, [tool.name], rules, tool.source, made_of) for made_of in _spellings(tool)]
    return next((feature for feature in features if feature.fingerprint in held), features[0])


def _spellings(tool: Tool) -> list[dict[str, object]]:
    """What a tool's scenarios are made from. Format 1 had no `fails_when`, and later releases counted an empty one."""
    made_of = tool.model_dump(include={"name", "write", "server", "description"})
    made_of["parameters"] = [parameter.model_dump(include=_PARAMETER_FIELDS) for parameter in tool.parameters]
    latest = {**made_of, "fails_when": tool.fails_when, **({"examples": tool.examples} if tool.examples else {})}
    return [latest] if tool.fails_when or tool.examples else [latest, made_of]


def _of_conduct(agent: Agent) -> Feature:
    rules = [rule for rule in agent.rules if not rule.tools]
    made_of = [agent.prompt, [secret.value for secret in agent.confidential], [tool.name for tool in agent.tools]]
    description = "Keeps to its role and its rules, and to itself what it must."
    return _feature(agent, _CONDUCT, description, [], rules, agent.prompt_source, made_of)


def _feature(
    agent: Agent, title: str, description: str, tools: list[str], rules: list[StatedRule], source: str, made_of: object
) -> Feature:
    """Line numbers are no part of the fingerprint, so moving code makes nothing stale."""
    shared = [
        [(entity.kind, entity.id, entity.fields) for entity in agent.entities],
        [example.text for example in agent.examples],
    ]
    return Feature(
        id="",
        title=title,
        description=description,
        tools=tools,
        rules=[rule.id for rule in rules],
        sources=list(dict.fromkeys(filter(None, [source, *(rule.source for rule in rules)]))),
        fingerprint=fingerprint([made_of, [rule.text for rule in rules], shared]),
    )
