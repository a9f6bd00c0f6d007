"""What drafting reads from the agent's own source folder: a reviewed rules.yaml, and policies that agent.yaml lacks."""

from pathlib import Path

from rook_tui import limits
from rook_tui.domain.agent import Agent, Excerpt
from rook_tui.errors import RookError
from rook_tui.explore.credentials import without_credentials
from rook_tui.explore.markdown import front_matter
from rook_tui.explore.tree import PROJECT_MARKS, PROSE, file_of
from rook_tui.rules.sentences import Prose
from rook_tui.store.agents import AgentStore
from rook_tui.store.files import read_text, shown
from rook_tui.store.rules import parse_rules
from rook_tui.store.workspace import Workspace


def with_policies(store: AgentStore, agent: Agent) -> Agent:
    """An agent.yaml from an earlier release has some sentences of each policy, and the policy's path."""
    if agent.policies or agent.as_explored:
        return agent
    root = store.root or Workspace.find(store.dir).root
    cited = dict.fromkeys(file_of(rule.source) for rule in agent.rules)
    policies = []
    for name in cited:
        is_policy = name.endswith(PROSE) and name in agent.files and name != file_of(agent.prompt_source)
        if is_policy and (path := (root / name).resolve()).is_relative_to(root) and path.is_file():
            _, body, line = front_matter(read_text(path, limits.SOURCE_BYTES))
            if body.strip() not in agent.prompt:
                policies.append(Excerpt(text=without_credentials(body), source=f"{name}:{line}"))
    return agent.model_copy(update={"policies": policies})


def reviewed_rules(store: AgentStore, agent: Agent, prose: Prose, warnings: list[str]) -> tuple[Path, str] | None:
    """The path and text of the nearest rules.yaml that is about this agent. Other programs use that name too."""
    for folder in _source_folders(store, agent):
        if not (path := folder / store.rules.path.name).is_file():
            continue
        try:
            text = read_text(path, 8 * limits.DEFINITION_BYTES)
            book = parse_rules(text, shown(path), agent)
        except RookError as error:
            warnings.append(f"{shown(path)} was not adopted as the rules of `{agent.id}`. {error.message}")
            continue
        # Several agents may share a folder. The file is this one's if it names its tools or quotes its sentences.
        names_its_tools = any(agent.tool(name) for rule in book.rules for name in rule.tool)
        if names_its_tools or any(prose.quoted_by(rule.text) for rule in book.rules):
            return path, text
    return None


def _source_folders(store: AgentStore, agent: Agent) -> list[Path]:
    """From the folder of the agent's file up to that of its project."""
    root = store.root or Workspace.find(store.dir).root
    folders = []
    for folder in (root / agent.file).resolve().parents if agent.file else ():
        if not folder.is_relative_to(root):
            break
        folders.append(folder)
        if any((folder / mark).exists() for mark in (*PROJECT_MARKS, ".claude")):
            break
    return folders
