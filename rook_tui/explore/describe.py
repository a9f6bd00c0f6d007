"""From a draft to an agent: its files, and all that scenarios are made of."""

import re
from posixpath import join
from textwrap import dedent

from rook_tui.domain.agent import Agent, Excerpt, Handoff
from rook_tui.explore.code.literals import Passage, source_text
from rook_tui.explore.code.program import Program, Value
from rook_tui.explore.credentials import without_credentials
from rook_tui.explore.draft import Draft
from rook_tui.explore.knowledge.confidential import confidential_in
from rook_tui.explore.knowledge.examples import example_files, examples_in
from rook_tui.explore.knowledge.fixtures import data_files, entities_in
from rook_tui.explore.knowledge.policies import policy_files
from rook_tui.explore.knowledge.rules import rules_in
from rook_tui.explore.knowledge.sentences import located_sentences
from rook_tui.explore.knowledge.way_in import best_way_in
from rook_tui.explore.markdown import front_matter
from rook_tui.explore.neighbours import OwnFiles
from rook_tui.explore.servers import entry_file
from rook_tui.explore.tree import CODE, PROJECT_MARKS, Tree, file_of
from rook_tui.text.samples import samples_in
from rook_tui.text.strings import clip, map_strings, storable
from rook_tui.text.words import singular, words

_SERVES = re.compile(
    r"do_POST|\.post\(|\.route\(|createServer|\.listen\(|function POST|const POST|\.serve\(|FastAPI\(|Flask\("
)
_READ_FOR_RECORDS = 40
_POLICIES = 10
_CALLERS = 8


def home_of(tree: Tree, file: str) -> str:
    """The folder of the app that a file belongs to."""
    if ".claude/" in file:
        return file.partition(".claude/")[0].rstrip("/")
    marks = (*PROJECT_MARKS, "README.md", "readme.md")
    return next((up for up in tree.folders_above(file) if any(join(up, mark) in tree for mark in marks)), tree.top)


def describe(program: Program, draft: Draft, ids: dict[Draft, str]) -> Agent:
    """`ids` has every agent of the project."""
    tree, tools = program.tree, list(draft.toolbox.tools.values())
    for parameter in (parameter for tool in tools for parameter in tool.parameters):
        parameter.examples = parameter.examples or samples_in(parameter.description, parameter.type)
    home, own_files = home_of(tree, draft.file), OwnFiles(draft, ids)
    cited = [draft.file, *(passage.file for passage in draft.prompt), *(file_of(tool.source) for tool in tools)]
    entries = [entry for server in draft.toolbox.servers if (entry := entry_file(tree, server))]
    own = program.imports.closure(name for name in (*cited, *entries) if name in tree)
    callers = _callers(program, draft)
    servers = [name for name in callers if _SERVES.search(tree.text(name))]
    code = [name for name in program.imports.closure([*own, *servers]) if name.endswith(CODE)]
    beside = [name for name in policy_files(tree, home) if code and name in own_files][:_POLICIES]
    policies = [name for name in dict.fromkeys(draft.policies + beside) if name not in cited]
    documents = [_body(tree, name) for name in policies]
    rules = rules_in(tree, [draft.prompt, *([document] for document in documents)], tools)
    data = data_files(tree, home, code, own_files) if code else []
    entities = entities_in(
        program,
        [name for name in code if name in own or name in servers][:_READ_FOR_RECORDS] + data,
        _topic_words(draft),
    )
    functions = (delegate.target for delegate in draft.toolbox.delegates if delegate.kind == "tool")
    bodies = [source_text(function) for function in functions if isinstance(function, Value)]
    mains = [name for name in callers[:_CALLERS] if "__main__" in tree.text(name) and name in own_files]
    sources = [*(name for name in example_files(tree, home, draft.file) if name in own_files), *code[:1], *servers]
    own_words = " ".join([*(tool.description for tool in tools), *bodies])
    examples = examples_in(tree, list(dict.fromkeys([*sources, *mains])), own_words, own_files)
    first = next((passage for passage in draft.prompt if passage.text.strip()), None)
    used = [file_of(entity.source) for entity in entities] + [
        file_of(server.source) for server in draft.toolbox.servers
    ]
    way_in = best_way_in(program, draft, servers, callers, home)
    agent = Agent(
        id=ids[draft],
        parent=ids[draft.parent] if draft.parent else None,
        handoffs=[_handoff(draft, other, ids[other]) for other in draft.links],
        name=draft.name,
        file=draft.file,
        line=draft.line or 1,
        framework=draft.framework,
        description=clip(" ".join(draft.description.split()), 600),
        prompt=dedent(draft.prompt_text).strip(),
        prompt_source=tree.locate(first.file, first.line, first.text) if first else "",
        tools=tools,
        dynamic_tools=draft.toolbox.dynamic,
        servers=list({server.name: server for server in draft.toolbox.servers}.values()),
        rules=rules,
        entities=entities,
        confidential=confidential_in(tree, draft.prompt + documents, rules, entities),
        examples=examples,
        policies=[Excerpt(text=document.text, source=f"{document.file}:{document.line}") for document in documents],
        prompt_sentences=located_sentences(tree, draft.prompt),
        draft_profile=way_in.profile,
        notes=[*draft.notes, *way_in.notes],
        files=sorted({*own, *code, *policies, *used}),
    )
    return Agent.model_validate(map_strings(agent.brief(), lambda text: without_credentials(storable(text))))


def _handoff(draft: Draft, other: Draft, other_id: str) -> Handoff:
    how = draft.links[other]
    purpose = clip(" ".join((how.purpose or other.description).split()), 600)
    keys = {"to_id": other_id, "purpose": purpose, "kind": how.kind, "tool": how.tool, "source": how.source}
    return Handoff.model_validate({"from": draft.name, "to": other.name, **keys})


def _topic_words(draft: Draft) -> set[str]:
    """The words of an agent's prompt and tools."""
    about = (
        f"{tool.name} {tool.description} {' '.join(parameter.name for parameter in tool.parameters)}"
        for tool in draft.toolbox.tools.values()
    )
    return {singular(word) for word in words(" ".join((draft.prompt_text, *about)))}


def _body(tree: Tree, file: str) -> Passage:
    _, body, line = front_matter(tree.text(file))
    return Passage(body, file, line)


def _callers(program: Program, draft: Draft) -> list[str]:
    """The agent's file and those that lead to it, nearest first."""
    above = [draft.file] if draft.file.endswith(CODE) and draft.framework != "mcp" else []
    for file in above:
        if len(above) < 40:
            above += [name for name in program.imports.importers(file) if name not in above]
    return above
