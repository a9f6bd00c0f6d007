"""Running every recogniser over a project, and making one named agent of each distinct finding."""

import re
from collections import Counter
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from rook_tui.domain.agent import Agent
from rook_tui.explore.code.evaluate import evaluate
from rook_tui.explore.code.literals import prompt_of
from rook_tui.explore.code.program import Program
from rook_tui.explore.delegation import link
from rook_tui.explore.describe import describe, home_of
from rook_tui.explore.draft import Draft
from rook_tui.explore.frameworks import claude_code, constructors, langgraph, loops, mcp, plain
from rook_tui.explore.frameworks.catalog import CONSTRUCTORS
from rook_tui.explore.frameworks.own_source import without_frameworks
from rook_tui.explore.frameworks.prompts import prompt_constant
from rook_tui.explore.frameworks.sites import is_generic
from rook_tui.explore.knowledge.way_in import for_subagent
from rook_tui.explore.neighbours import split_by_prompt
from rook_tui.explore.servers import entry_file
from rook_tui.explore.teams import appoint_leaders
from rook_tui.explore.tree import Tree, file_of
from rook_tui.text.strings import slug, unused_name


def discover(tree: Tree) -> list[Agent]:
    """The agents in focus. Each has only its own tools and handoffs, and no features or version yet."""
    program = Program(without_frameworks(tree), evaluate)
    drafts = _drafts(program)
    _name(tree, drafts)
    appoint_leaders(program, drafts)
    link(drafts)
    ids = dict(zip(drafts, _ids(drafts), strict=True))
    agents = {draft: describe(program, draft, ids) for draft in drafts}
    _inherit_profiles(agents)
    return list(agents.values())


def _drafts(program: Program) -> list[Draft]:
    drafts = [*claude_code.recognise(program), *constructors.recognise(program, CONSTRUCTORS)]
    requests = [draft for found in loops.recognise(program) for draft in split_by_prompt(program, found)]
    drafts = _distinct([*drafts, *langgraph.recognise(program), *requests])
    _find_prompts(program, drafts)
    served = _serve(program, drafts)
    drafts += [server for server in mcp.recognise(program) if server.file not in served]
    taken = served | {name for draft in drafts for name in _files(program, draft)}
    claimed = {tool.source for draft in drafts for tool in draft.toolbox.tools.values()}
    others = (
        candidate
        for candidate in plain.recognise(program, taken)
        if not claimed >= {tool.source for tool in candidate.toolbox.tools.values()}
    )
    drafts = _without_other_providers(program, _distinct([*drafts, *others]))
    return drafts or [*claude_code.projects(program)] or _distinct([*loops.chatbots(program)])


def _find_prompts(program: Program, drafts: list[Draft]) -> None:
    """An agent that is given its prompt some other way takes the one beside it that no other agent has."""
    per_file = Counter(draft.file for draft in drafts if not draft.prompt_text.strip())
    taken = {draft.prompt_text.strip() for draft in drafts}
    for draft in drafts:
        if draft.site and not draft.prompt_text.strip() and per_file[draft.file] == 1 and draft.toolbox.tools:
            prompt = prompt_of(prompt_constant(program, [draft.file, *program.imports.of(draft.file)], sure=True))
            draft.prompt = [] if "".join(passage.text for passage in prompt).strip() in taken else prompt


def _files(program: Program, draft: Draft) -> Iterator[str]:
    yield from (draft.file, *program.imports.of(draft.file), *(passage.file for passage in draft.prompt))
    yield from (file_of(tool.source) for tool in draft.toolbox.tools.values())


def _serve(program: Program, drafts: list[Draft]) -> set[str]:
    """Give agents the tools of their own MCP servers, and return those servers' files."""
    files: set[str] = set()
    for draft in drafts:
        for server in draft.toolbox.servers:
            if entry := entry_file(program.tree, server):
                files.update(program.imports.closure([entry]))
                for tool in mcp.served_by(program, entry) if draft.site else ():
                    draft.toolbox.add(tool.model_copy(update={"server": server.name}))
    return files


def _distinct(drafts: list[Draft]) -> list[Draft]:
    """One call read for several callers, or a loop with several requests, is one agent unless it differs."""
    kept: list[Draft] = []
    for draft in sorted(drafts, key=lambda draft: (-len(draft.toolbox.tools), -len(draft.prompt_text))):
        if not any(_repeats(draft, other) for other in kept):
            kept.append(draft)
    return sorted(kept, key=lambda draft: (draft.file, draft.line))


def _without_other_providers(program: Program, drafts: list[Draft]) -> list[Draft]:
    """An app may make the same request of whichever provider has a key, from one file for each. It is one agent."""
    kept: list[Draft] = []
    for draft in drafts:
        if not any(_is_the_same_request(program, draft, other) for other in kept):
            kept.append(draft)
    return kept


def _is_the_same_request(program: Program, draft: Draft, other: Draft) -> bool:
    if draft.named or other.named or draft.file == other.file or not (draft.prompt and draft.toolbox.tools):
        return False
    if draft.prompt != other.prompt or draft.toolbox.tools.keys() != other.toolbox.tools.keys():
        return False
    return not set(program.imports.importers(draft.file)).isdisjoint(program.imports.importers(other.file))


def _repeats(draft: Draft, other: Draft) -> bool:
    if not draft.toolbox.tools.keys() <= other.toolbox.tools.keys():
        return False
    prompt = draft.prompt_text.strip()
    same_prompt = prompt[:300] == other.prompt_text.strip()[:300] or len(prompt) < 20
    if draft.site is not None and draft.site is other.site:
        return same_prompt and (draft.name == other.name or not draft.name or not draft.named)
    if draft.framework == "plain":
        return other.framework == "plain" and draft.toolbox.tools == other.toolbox.tools
    return (
        draft.file == other.file
        and same_prompt
        and not draft.named
        and bool(draft.toolbox.tools or draft.toolbox.dynamic)
    )


def _name(tree: Tree, drafts: list[Draft]) -> None:
    """An agent with no name of its own takes its app's if it is alone there, else its file's."""
    homes = Counter(home_of(tree, draft.file) for draft in drafts)
    for draft in drafts:
        home = home_of(tree, draft.file)
        app = (tree.root / home).resolve().name
        places = [splitext(basename(draft.file))[0], *reversed(dirname(draft.file).split("/"))]
        place = next((name for name in places if not is_generic(name)), app)
        draft.name = draft.name or (app if homes[home] == 1 else place) or "agent"


def _ids(drafts: list[Draft]) -> list[str]:
    """Namesakes are told apart by where they are, and failing that by a number."""
    bases = [slug(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", draft.name), "agent") for draft in drafts]
    ids: list[str] = []
    for draft, base in zip(drafts, bases, strict=True):
        namesakes = [
            splitext(other.file)[0].split("/") for other, name in zip(drafts, bases, strict=True) if name == base
        ]
        own = (
            step for step in splitext(draft.file)[0].split("/") if not all(step in namesake for namesake in namesakes)
        )
        place = slug(next(own, ""), "")
        wanted = place if base in place else slug(f"{base[:40]} {place}") if place else base
        ids.append(unused_name(wanted, ids))
    return ids


def _inherit_profiles(agents: dict[Draft, Agent]) -> None:
    for draft in sorted(agents, key=lambda draft: len(draft.ancestry)):
        if draft.parent:
            agents[draft].draft_profile = for_subagent(agents[draft].draft_profile, agents[draft.parent].draft_profile)
