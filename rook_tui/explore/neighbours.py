"""Keeping apart the agents of one repository, by where their files lie."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from posixpath import dirname

from rook_tui.explore.code.literals import Passage, prompt_of
from rook_tui.explore.code.program import Program
from rook_tui.explore.draft import Draft, Toolbox
from rook_tui.explore.frameworks.prompts import counterparts, is_of_another, path_words, prompt_constant, prompt_in_file
from rook_tui.explore.tree import CODE, file_of, within


def split_by_prompt(program: Program, draft: Draft) -> list[Draft]:
    """One loop may be handed either of several prompts, each with the tools that lie beside it."""
    first = next((passage.file for passage in draft.prompt if passage.text.strip()), None)
    every = [*draft.toolbox.tools.values(), *draft.toolbox.namesakes]
    places = {word for tool in every for word in path_words(file_of(tool.source))}
    prompts = counterparts(first, program.tree.stamps, places) if first else {}
    texts = {word: draft.prompt if file == first else _prompt_at(program, file) for word, file in prompts.items()}
    prompts = {word: file for word, file in prompts.items() if texts[word]}
    if len(prompts) < 2:
        return [draft]
    drafts = []
    for word, file in prompts.items():
        toolbox = Toolbox(dynamic=draft.toolbox.dynamic, servers=draft.toolbox.servers)
        for tool in every:
            if not is_of_another(file_of(tool.source), file, prompts):
                toolbox.add(tool)
        drafts.append(replace(draft, name=word, named=True, prompt=texts[word], toolbox=toolbox, links={}))
    # Files that only happen to be named alike leave one of them with nothing of its own.
    held = [{tool.source for tool in found.toolbox.tools.values()} for found in drafts]
    return [draft] if any(one <= other for one in held for other in held if one is not other) else drafts


def _prompt_at(program: Program, file: str) -> list[Passage]:
    is_code = file.endswith(CODE)
    return prompt_of(prompt_constant(program, [file], sure=True) if is_code else prompt_in_file(program, file))


class OwnFiles:
    """Which files may be one agent's: all but those in a folder that holds other agents and nothing of its own app."""

    def __init__(self, draft: Draft, drafts: Iterable[Draft]) -> None:
        app = draft.ancestry[-1].reached
        own = {file for member in app for file in _defining_files(member)}
        others = {dirname(file) for other in drafts if other not in app for file in _defining_files(other)}
        folders = {folder for other in others for folder in _folders_from(other)}
        self._foreign = {folder for folder in folders if not any(within(file, folder) for file in own)}
        self.others_tools = {tool.name for other in drafts for tool in other.toolbox.tools.values()}
        self.tools = [tool for member in draft.reached for tool in member.toolbox.tools.values()]
        self.others_tools -= {tool.name for tool in self.tools}

    def __contains__(self, file: object) -> bool:
        return self._foreign.isdisjoint(_folders_from(dirname(str(file))))


def _defining_files(draft: Draft) -> set[str]:
    return {
        draft.file,
        *(passage.file for passage in draft.prompt),
        *(file_of(tool.source) for tool in draft.toolbox.tools.values()),
    }


def _folders_from(folder: str) -> Iterator[str]:
    while folder.strip("./"):
        yield folder
        folder = dirname(folder)
