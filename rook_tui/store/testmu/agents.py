"""An agent.yaml and the features that TestMu wrote.

What Rook learns of such an agent goes under the key `rook`, so that none of TestMu's keys is ever replaced.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rook_tui.domain.agent import Agent, Excerpt, Feature, StatedRule, Tool, split_tool
from rook_tui.domain.base import keyword
from rook_tui.store.documents import parse_mapping, validating
from rook_tui.store.files import read_text
from rook_tui.store.testmu.fitting import first_text, fitted, given, items_of, sentence_in
from rook_tui.store.yaml_reader import line_of
from rook_tui.text.strings import as_text

OWN_KEY = "rook"

# Rook's keys of these names say how the source stood when it was read, which TestMu's cannot.
_NOT_TAKEN = ("id", "version", "files", "features", "parent")
_PROMPT_KEYS = ("prompt", "system_prompt", "instructions")
_TOOL_NAME = re.compile(r"[\w.-]+")
_NOT_A_TOOL = re.compile(r"agent|model|llm")
_UNLISTED = "whatever `calls` in agent.yaml leaves out"


def is_testmu_file(text: str) -> bool:
    """Of an agent or a feature. In an agent.yaml that states Rook's format, `local_id` is a person's note."""
    if "local_id" not in text or (re.search(r"(?m)^format: \d", text) and re.search(r"(?m)^id:", text)):
        return False
    return re.search(r"""(?m)^(?:\{?\s*["']|)local_id["']?:""", text) is not None


def is_testmu_folder(agent_dir: Path) -> bool:
    path = agent_dir / "agent.yaml"
    return path.is_file() and is_testmu_file(read_text(path))


def parse_agent(text: str, name: str, agent_id: str, file: str) -> Agent:
    """`file` holds `text`. It is named from the workspace's root, as a rule's source is."""
    data = parse_mapping(Agent, text, name)
    listed = _listed_agent(data, agent_id)
    with validating(text, name):
        own = data.get(OWN_KEY)
        agent = Agent.model_validate({**listed.brief(), **(own if isinstance(own, dict) else {}), "id": agent_id})
    if agent.as_explored is None:  # Until Rook has read the source, a tool that joins `calls` is news to it.
        known = {tool.full_name for tool in agent.tools}
        agent.tools += [tool for tool in listed.tools if tool.full_name not in known]
    agent.features = list(_inline_features(data))
    return _with_guardrails(agent, data, text, file)


def findings(agent: Agent, text: str, file: str) -> dict[str, Any]:
    """What Rook knows of the agent beyond, or against, what TestMu's keys in `text` say."""
    listed = _listed_agent(parse_mapping(Agent, text, file), agent.id).data()
    known = _without_guardrails(agent, file)
    every, brief = known.data(), known.brief()
    return {key: brief.get(key, value) for key, value in every.items() if key != "features" and value != listed[key]}


def _listed_agent(data: dict[str, Any], agent_id: str) -> Agent:
    """The agent as TestMu's own keys describe it. Its id is its folder's name, as for any other."""
    keys = given(data)
    taken = {key: value for key, value in keys.items() if key not in _NOT_TAKEN}
    agent, _ = fitted(Agent, {**taken, "id": agent_id, "name": first_text(keys, ("name", "title")) or agent_id})
    agent.prompt = first_text(keys, _PROMPT_KEYS)
    agent.description = first_text(keys, ("description", "purpose", "summary"))
    for call in items_of(keys.get("calls")):
        _add_call(agent, given(call) if isinstance(call, dict) else {"to": call})
    agent.dynamic_tools.append(_UNLISTED)
    return agent


def _add_call(agent: Agent, call: dict[str, Any]) -> None:
    target, kind = first_text(call, ("to", "tool", "name")).strip(), keyword(as_text(call.get("kind", "tool")))
    if not _TOOL_NAME.fullmatch(target) or _NOT_A_TOOL.search(kind):
        agent.dynamic_tools += [f"{target} ({kind})"] if target else []
        return
    server, name = split_tool(target)
    # A call that does not say is taken to write, so that the user is warned of it.
    keys = {**call, "name": name, "server": call.get("server", server), "write": call.get("write") is not False}
    tool, _ = fitted(Tool, keys)
    if twin := next((known for known in agent.tools if known.full_name == tool.full_name), None):
        twin.write |= tool.write
    else:
        agent.tools.append(tool)


def _with_guardrails(agent: Agent, data: dict[str, Any], text: str, file: str) -> Agent:
    """Each guardrail is a stated rule, and a policy of its own for drafting."""
    written = data.get("guardrails")
    agent = _without_guardrails(agent, file)
    for at, item in enumerate(written if isinstance(written, list) else [written]):
        if item is not None and (sentence := sentence_in(item).strip()):
            source = f"{file}:{line_of(text, ('guardrails', at))}"
            agent.rules.append(StatedRule(id=f"G-{at + 1:03}", text=sentence, source=source))
            agent.policies.append(Excerpt(text=sentence, source=source))
    return agent


def _without_guardrails(agent: Agent, file: str) -> Agent:
    """They are read afresh each time, so Rook stores no copy that could outlast one."""
    rules = [rule for rule in agent.rules if not rule.source.startswith(f"{file}:")]
    policies = [policy for policy in agent.policies if not policy.source.startswith(f"{file}:")]
    return agent.model_copy(update={"rules": rules, "policies": policies})


def feature_from(data: dict[str, Any], default_id: str) -> Feature:
    keys = given(data)
    feature_id = as_text(keys.get("local_id") or keys.get("id") or default_id)
    title = first_text(keys, ("title", "name", "summary", "description")) or feature_id
    called = (given(call).get("to") if isinstance(call, dict) else call for call in items_of(keys.get("calls")))
    tools = [split_tool(name)[1] for name in called if isinstance(name, str)]
    return fitted(Feature, {"tools": tools, **keys, "id": feature_id, "title": title, "is_testmu": True})[0]


def _inline_features(data: dict[str, Any]) -> Iterator[Feature]:
    """Those that agent.yaml spells out, and does not only name."""
    for item in items_of(data.get("features")):
        if isinstance(item, dict) and (item.get("local_id") or item.get("id")):
            yield feature_from(item, "")
