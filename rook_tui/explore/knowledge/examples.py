"""Requests as an agent's README, docs and tests phrase them."""

import re
from collections.abc import Iterator
from posixpath import basename

from rook_tui.domain.agent import Example
from rook_tui.explore.markdown import lines_of
from rook_tui.explore.tree import CODE, Tree, within

_ASKS = r"input|message|query|prompt|question|goal|user_input|userInput|utterance|request|task"
_IN_BODY = re.compile(rf"""["']?\b(?:{_ASKS})["']?\s*[:=]\s*(["'])((?:(?!\1)[^\\\n]){{8,300}})\1""")
_AS_USER = re.compile(r"""["']user["'],\s*(?:["']?content["']?:\s*)?(["'])((?:(?!\1)[^\\\n]){8,300})\1""")
_IN_CALL = re.compile(
    r"""\b(?:run|run_sync|run_streamed|run_turn|a?invoke|ask|chat|generate|send|respond|reply|handle|agent|HumanMessage)"""
    r"""\((?:\w+,\s*|content=)?(["'])((?:(?!\1)[^\\\n]){8,300})\1"""
)
_INVITES = re.compile(r"(?i)\b(examples?|try|ask|sample|say|prompts|queries|questions|requests)\b")
_QUOTED = re.compile(
    r"""^\s*(?:[-*>]|\d+\.|\|)?\s*(?:[^"“`]{0,30}:\**\s*)?[*_]*(?:["“]([^"”]{8,300})["”]|`([A-Z][^`]{8,300})`)"""
)
_SPOKEN = re.compile(r"(?i)^\s*(?:[-*>]\s*)?\**(?:user|you|customer|human)\**:\**\s*\"?([^\"]{8,300})")
_TYPED = re.compile(r"^\s*> ([A-Za-z][^`*\[\]|]{8,200})$")
_SENTENCE = re.compile(r"[A-Z][^`*\[\]:|]{8,200}[?.]")
_INTRODUCES_REQUESTS = re.compile(r"(?i)(example|sample) (req|prom|quer|ques)|\btry\b|\bask\b")
_NOT_SPEECH = re.compile(
    r"[{}<>=\\]|://|--\w|^(you are|your |i cannot|sorry|this is a |(feat|fix|docs|chore|style|refactor|test):"
    r"|(pip|npm|npx|uv|python\d?|node|cd|git|docker|export|curl|rook|yarn|pnpm) |get /|post /)",
    re.IGNORECASE,
)
_NOT_FOR_USERS = re.compile(r"(?i)contribut|change|conduct|security|license|claude\.md|agents\.md|instructions")
_OUTCOME_KEY = re.compile(r"""["']?\b(?:status|success|ok|error)["']?\s*:""")
_EXAMPLES = 20


def example_files(tree: Tree, home: str) -> list[str]:
    near = [name for name in tree.stamps if within(name, home) and "/." not in f"/{name.removeprefix(home)}"]
    docs = [name for name in near if name.endswith((".md", ".mdx", ".rst")) and name.removeprefix(home).count("/") < 3]
    docs = [name for name in docs if not _NOT_FOR_USERS.search(basename(name))]
    docs.sort(key=lambda name: (name.count("/"), not basename(name).lower().startswith("readme")))
    return docs[:10] + [name for name in near if name.endswith(CODE) and tree.is_test(name)][:20]


def examples_in(tree: Tree, files: list[str], own_words: str) -> list[Example]:
    """`own_words` holds the descriptions of the agent's tools, which docs quote too."""
    found: dict[str, Example] = {}
    for file in files:
        for line, text in _in_code(tree, file) if file.endswith(CODE) else _in_prose(tree.text(file)):
            if len(text.split()) >= 3 and text[0].isalnum() and not _NOT_SPEECH.search(text) and text not in own_words:
                found.setdefault(text.strip(), Example(text=text.strip(), source=f"{file}:{line}"))
    return list(found.values())[:_EXAMPLES]


def _in_code(tree: Tree, file: str) -> Iterator[tuple[int, str]]:
    text = tree.text(file)
    for pattern in (_IN_CALL, _AS_USER, _IN_BODY) if tree.is_test(file) else (_IN_CALL, _AS_USER):
        requests = (found for found in pattern.finditer(text) if not _is_in_a_result(found))
        yield from ((text.count("\n", 0, found.start()) + 1, found[2]) for found in requests)


def _is_in_a_result(found: re.Match[str]) -> bool:
    """A `message` beside a `status` is what a tool or a server answered, and not what a user asked."""
    before = re.search(r"\{([^{}]*)$", found.string[max(found.start() - 300, 0) : found.start()])
    after = re.split(r"[{}]", found.string[found.end() : found.end() + 300])[0]
    return bool(before and _OUTCOME_KEY.search(before[1] + after))


def _in_prose(text: str) -> Iterator[tuple[int, str]]:
    """Transcripts in code blocks have marks of their own, so the patterns read each line as it is written."""
    heading, lead, as_written = "", "", text.split("\n")
    for line in lines_of(text):
        number, written = line.number, as_written[line.number - 1]
        if line.kind == "heading":
            heading, lead = line.text, ""
        invited = _INVITES.search(f"{heading} {lead}")
        may_be_typed = line.kind == "code" or written.endswith("?")
        if found := _IN_BODY.search(written) or _AS_USER.search(written) or _IN_CALL.search(written):
            if not _is_in_a_result(found):
                yield number, found[2]
        elif found := _SPOKEN.match(written) or (_TYPED.match(written) if may_be_typed else None):
            yield number, found[1]
        elif (found := _QUOTED.match(written)) and (invited or (found[1] or "").endswith("?")):
            yield number, found[1] or found[2]
        elif line.kind in ("item", "quote"):
            if _SENTENCE.fullmatch(line.text) and _INTRODUCES_REQUESTS.search(lead or heading):
                yield number, line.text
        elif line.kind == "text" and not line.text.startswith(("*", "`")):
            lead = line.text
