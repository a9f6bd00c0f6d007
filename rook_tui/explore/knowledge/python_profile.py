"""A first profile that calls a framework's agent object, or the function around a loop, with no server or wrapper."""

import re
from os.path import relpath
from typing import Any, NamedTuple

from rook_tui.explore.code.program import Program
from rook_tui.explore.code.spelling import UNKNOWN
from rook_tui.explore.credentials import HIDDEN, without_credentials
from rook_tui.explore.draft import Draft
from rook_tui.explore.knowledge.langgraph_config import Graph
from rook_tui.explore.knowledge.python_context import context_for
from rook_tui.explore.knowledge.python_function import function_around
from rook_tui.explore.knowledge.python_object import Reference, reference_to, runs_on_import
from rook_tui.explore.knowledge.python_project import import_root, module_name, start_settings
from rook_tui.explore.tree import Tree

FRAMEWORKS = ("openai-agents", "langgraph", "langchain", "pydantic-ai", "google-adk", "crewai", "smolagents", "strands")
NEEDS_CONTEXT = "The source does not show all of the context"
_STREAMLIT = re.compile(r"(?m)^\s*(?:import|from) streamlit\b")
_STEP_FIRST = re.compile(r"(?i)\b(?:log|sign)[ _]?in\b|file_uploader|authenticat")
_TAKES_TEXT = re.compile(r"\.(?:chat_input|text_input|text_area)\(")


class ObjectProfile(NamedTuple):
    profile: dict[str, Any]
    is_complete: bool
    """False if the agent needs a context that the source does not show."""
    notes: list[str]


def from_object(
    program: Program, draft: Draft, callers: list[str], home: str, graph: Graph | None
) -> ObjectProfile | None:
    site, tree = draft.made, program.tree
    if site is None or draft.framework not in FRAMEWORKS or not draft.file.endswith(".py"):
        return None
    agent = Reference(program.module(graph.file), graph.variable) if graph else reference_to(site, callers)
    if agent is None or is_open_page(tree.text(agent.module.file)):
        return None
    root = import_root(program, agent.module.file, home)

    def written(reference: Reference) -> str | None:
        module = module_name(tree, reference.module.file, root)
        return f"{module}:{reference.expression}" if module else None

    invoke: dict[str, Any] = {"object": written(agent)}
    if not invoke["object"]:
        return None
    context = context_for(site, draft.framework, agent, callers)
    expression = (written(context) or UNKNOWN) if context else ""
    expression = without_credentials(expression).replace(HIDDEN, UNKNOWN)
    is_complete, notes = UNKNOWN not in expression, []
    if not is_complete:
        example = "module:function" if expression == UNKNOWN else expression.replace(UNKNOWN, "...")
        notes.append(
            f"{NEEDS_CONTEXT} that an agent in {draft.file} is called with. "
            f'Complete this line and add it under `invoke` in the profile: context: "{example}"'
        )
    elif context:
        invoke["context"] = expression
    needs_main = agent.as_script or (is_complete and context and context.as_script)
    if needs_main or runs_on_import(tree.text(agent.module.file), agent):
        invoke["script"] = True
    invoke |= start_settings(tree, root, graph.folder if graph else home)
    return ObjectProfile({"id": "draft", "kind": "python", "invoke": invoke}, is_complete, notes)


def from_function(program: Program, draft: Draft, home: str) -> dict[str, Any] | None:
    """For a loop that is written by hand, and that only a front end such as a web page calls."""
    function = function_around(program, draft)
    if function is None or is_open_page(source := program.tree.text(function.module.file)):
        return None
    root = import_root(program, function.module.file, home)
    if not (module := module_name(program.tree, function.module.file, root)):
        return None
    invoke = {"object": f"{module}:{function.expression}", **start_settings(program.tree, root, home)}
    if function.expression.isidentifier() and runs_on_import(source, function):
        invoke["script"] = True
    return {"id": "draft", "kind": "python", "invoke": invoke}


def from_page(tree: Tree, callers: list[str], home: str) -> dict[str, Any] | None:
    """The nearest Streamlit page that has somewhere to type, and of those one that is a chat."""
    pages = [file for file in callers if _is_page(tree.text(file))]
    page = min(pages, key=lambda file: ".chat_input(" not in tree.text(file), default=None)
    if page is None:
        return None
    invoke = {"object": relpath(page, home or "."), **start_settings(tree, tree.root / home, home)}
    return {"id": "draft", "kind": "python", "invoke": invoke}


def is_open_page(source: str) -> bool:
    """A page that takes a message as it opens. Importing it would run it, with no session to keep its state in."""
    return _is_page(source) and not _STEP_FIRST.search(source)


def _is_page(source: str) -> bool:
    return bool(_STREAMLIT.search(source) and _TAKES_TEXT.search(source))
