"""Code in which nothing declares an agent: there is a prompt, and a table, a registry or a dispatch of tools."""

import re
from collections.abc import Iterator
from itertools import product

from rook_tui.domain.agent import Tool
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import prompt_of
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.draft import Draft, Toolbox
from rook_tui.explore.effects import writes
from rook_tui.explore.frameworks.dispatch import BRANCH, dispatched
from rook_tui.explore.frameworks.prompts import (
    ADDRESSES_MODEL,
    OPENING,
    counterparts,
    is_of_another,
    prompt_constant,
    prompt_files,
)
from rook_tui.explore.frameworks.registries import gathered, prefixed, registered
from rook_tui.explore.frameworks.tables import MAYBE_TABLE, TABLE, declared_effects, tables
from rook_tui.explore.tools import function_writes, tool_from
from rook_tui.explore.tree import CODE
from rook_tui.text.words import words

_HOLDS_TOOLS = re.compile(
    rf"(?i){'|'.join(TABLE | MAYBE_TABLE)}|action|register|getattr|\]\(|^\s*@|{BRANCH.pattern}", re.MULTILINE
)
_HOLDS_PROMPT = re.compile(
    rf"""["'`][\\\s]*{OPENING}"""
    r"""|(?:rompt|ROMPT|nstructions|NSTRUCTIONS|SYSTEM|ersona|ERSONA|PREAMBLE|POLICY|RULES|GUIDELINES|BRIEF)\w*"""
    r"""(?:\.(?:txt|md)|(?::[^=\n]+)? ?= ?(?:f?["'`(\[]|[\w.]*dedent))"""
    r"""|system\w* = (?:f?(?:\"\"\"|''')|[`(\[])"""
)
_PROMPT_WORDS = (
    "You",
    "Act as",
    "rompt",
    "ROMPT",
    "nstructions",
    "NSTRUCTIONS",
    "SYSTEM",
    "ersona",
    "ERSONA",
    "PREAMBLE",
    "system = ",
    "POLICY",
    "RULES",
    "GUIDELINES",
    "BRIEF",
)
"""A quick test for the files that `_HOLDS_PROMPT` could match. A first letter is left off to fit either case."""


def recognise(program: Program, taken: set[str]) -> Iterator[Draft]:
    """`taken` holds the files of agents that are known already. A policy beside a real prompt is no second agent."""
    addressed: list[Toolbox] = []
    prompts = sorted(_prompts(program, taken).items(), key=lambda pair: not _addresses_model(pair[1]))
    for file, prompt in prompts:
        alike = counterparts(prompt.file, (other.file for _, other in prompts if _addresses_model(other)))
        theirs = {name for name in _near(program, file) if name != file and is_of_another(name, prompt.file, alike)}
        toolbox = None if _is_a_tools_own(prompt) else _toolbox(program, file, prompt.file, taken | theirs)
        if toolbox and (_addresses_model(prompt) or all(toolbox.tools != other.tools for other in addressed)):
            addressed += [toolbox] if _addresses_model(prompt) else []
            yield Draft(
                "", file, prompt.node.line if prompt.file == file else 1, "plain", "", prompt_of(prompt), toolbox
            )


def _addresses_model(prompt: Value) -> bool:
    return bool(ADDRESSES_MODEL.search("".join(passage.text for passage in prompt_of(prompt))[:400]))


def _is_a_tools_own(prompt: Value) -> bool:
    """A tool may ask a model for help."""
    bases = (base for scope in prompt.frame.scope.outwards() for base in getattr(scope, "bases", ()))
    return any(n.last_name(base).endswith("Tool") for base in bases)


def _prompts(program: Program, taken: set[str]) -> dict[str, Value]:
    tree, found = program.tree, {}
    loaded = {file: prompt for file, prompt in prompt_files(program) if file not in taken}
    mentioned = {file for word in _PROMPT_WORDS for file in program.imports.mentioning(word)}
    for file in filter(tree.in_focus, sorted((mentioned - taken) | loaded.keys())):
        likely = file in loaded or _HOLDS_PROMPT.search(tree.text(file))
        prompt = (prompt_constant(program, [file], sure=True) if likely else None) or loaded.get(file)
        if prompt and (prompt.file == file or not prompt.file.endswith(CODE)):
            found[file] = prompt
    return found


def _toolbox(program: Program, file: str, prompt_file: str, taken: set[str]) -> Toolbox | None:
    """The nearest registry or table; failing those a dispatch, and failing that a module or class of functions."""
    near = [name for name in dict.fromkeys((*_near(program, file), prompt_file)) if name not in taken]
    modules = (program.module(name) for name in near if _HOLDS_TOOLS.search(f"{name} {program.tree.text(name)}"))
    seen = []
    for module in modules:
        seen.append(module)
        if tools := tools_in(program, module.file):
            return _completed(program, module, tools + _with_the_rest(program, module, file))
    for recogniser, module in product((dispatched, prefixed, gathered), seen):
        if tools := recogniser(program, module):
            return _completed(program, module, tools)
    return None


def _near(program: Program, file: str) -> Iterator[str]:
    """The file, what it imports, each file that imports it with that one's imports, and then one import further."""
    imports = program.imports
    yield from (file, *imports.of(file))
    for user in imports.importers(file)[:20]:
        yield from (user, *imports.of(user))
    yield from (
        further for other_file in imports.of(file) if "tool" in other_file for further in imports.of(other_file)
    )


def tools_in(program: Program, file: str) -> list[Tool]:
    """A file's registered tools, or its tables. Where one of schemas and one of functions agree, they are merged."""
    module = program.module(file)
    tools = registered(program, module)
    for table in [] if tools else tables(program, module):
        if not tools or {tool.name for tool in tools} & table.tools.keys():
            tools += [tool for tool in table.tools.values() if all(tool.name != other.name for other in tools)]
    return tools


def _with_the_rest(program: Program, module: n.Module, agent_file: str) -> list[Tool]:
    """A registry is filled from every file that the agent imports."""
    others = program.imports.closure([agent_file])[:20] if registered(program, module) else []
    return [tool for file in others for tool in registered(program, program.module(file))]


def _completed(program: Program, module: n.Module, tools: list[Tool]) -> Toolbox:
    """What a table leaves out is taken from the branch or the function of the same name."""
    toolbox = Toolbox()
    for tool in tools:
        toolbox.add(tool)
    modules = [module, *map(program.module, program.imports.of(module.file)[:10])]
    branches = {tool.name: tool for tool in dispatched(program, module)}
    effects = declared_effects(program, module, set(toolbox.tools))
    for tool in toolbox.tools.values():
        function = None if tool.parameters else _namesake(program, modules, tool.name)
        guessed = tool.write == writes(tool.name, tool.description)  # else a flag in the source decided
        if more := branches.get(tool.name) or (function and tool_from(function)):
            tool.parameters = tool.parameters or more.parameters
            tool.description = tool.description or more.description
        if function and tool.parameters and guessed:
            tool.write = function_writes(tool.name, tool.description, function)
        tool.write = effects.get(tool.name, tool.write)
    return toolbox


def _namesake(program: Program, modules: list[n.Module], name: str) -> Value | None:
    functions = (scope for module in modules for scope in module.scopes if isinstance(scope, n.Func))
    same = (function for function in functions if words(function.name) == words(name))
    return next((value_in(program, function.parent, function) for function in same if function.parent), None)
