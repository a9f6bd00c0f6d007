"""A framework's own repository. Its package is a library there too: the agents are the examples that import it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from posixpath import dirname, join

from rook_tui.explore.tree import Tree, within

_PYTHON = {
    "openai-agents": "agents",
    "pydantic-ai-slim": "pydantic_ai",
    "google-adk": "google/adk",
    "strands-agents": "strands",
    "llama-index-core": "llama_index",
    "langgraph-prebuilt": "langgraph",
    "ag2": "autogen",
}
_SAME_NAME = re.compile(
    r"langchain(-core)?|langgraph|deepagents|crewai|smolagents|autogen-(agentchat|core|ext)|swarm|agno|claude-agent-sdk"
)
_SCRIPT = re.compile(r"ai|langchain|@(ai-sdk|langchain|mastra|strands-agents)/.+|@openai/agents.*|@google/adk")
_NAME = re.compile(r"""(?m)^\s*"?name"?\s*[=:]\s*["']([^"']+)""")


def without_frameworks(tree: Tree) -> Tree:
    folders = tuple(f"{folder}/" for folder in _folders(tree) if not within(tree.focus, folder))
    kept = {name: stamp for name, stamp in tree.stamps.items() if not name.startswith(folders)}
    return tree if len(kept) == len(tree.stamps) else replace(tree, stamps=kept)


def _folders(tree: Tree) -> Iterator[str]:
    for file in tree.by_basename.get("pyproject.toml", ()):
        name = _name(tree, file).replace("_", "-")
        if package := _PYTHON.get(name) or (_SAME_NAME.fullmatch(name) and name.replace("-", "_")):
            yield from (join(dirname(file), inner, package) for inner in ("", "src"))
    for file in tree.by_basename.get("package.json", ()):
        text = tree.text(file)
        if _SCRIPT.fullmatch(_name(tree, file)) and '"exports"' in text and not re.search(r'"private": *true', text):
            yield join(dirname(file), "src")


def _name(tree: Tree, file: str) -> str:
    found = _NAME.search(tree.text(file))
    return found[1] if found else ""
