"""Requests as an agent's README, docs and tests phrase them."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join

from rook_tui.domain.agent import Example
from rook_tui.explore.knowledge.evaluations import evaluated_in, evaluation_files, is_evaluation
from rook_tui.explore.markdown import lines_of
from rook_tui.explore.neighbours import OwnFiles
from rook_tui.explore.tree import CODE, Tree, within

_ASKS = r"input|message|query|prompt|question|goal|user_input|userInput|utterance|request|task"
_IN_BODY = re.compile(rf"""["']?\b(?:{_ASKS})["']?\s*[:=]\s*(["'])((?:(?!\1)[^\\\n]){{8,300}})\1""")
_AS_USER = re.compile(r"""["']user["'],\s*(?:["']?content["']?:\s*)?(["'])((?:(?!\1)[^\\\n]){8,300})\1""")
_IN_CALL = re.compile(
    r"""\b(?:run|run_sync|run_streamed|run_turn|a?invoke|ask|chat|generate|send|respond|reply|handle|agent|HumanMessage)"""
    r"""\(\s*(?:(?:\w+=)?\w+,\s*)?(?:content=|input=)?(["'])((?:(?!\1)[^\\\n]){8,300})\1"""
)
_INVITES = re.compile(r"(?i)\b(examples?|try|ask|sample|say|prompts|queries|questions|requests)\b")
_QUOTED = re.compile(
    r"""^\s*(?:[-*>]|\d+\.|\|)?\s*(?:[^"“`]{0,30}:\**\s*)?[*_]*(?:["“]([^"”]{8,300})["”]|`([A-Z][^`]{8,300})`)"""
)
_SPOKEN = re.compile(r"(?i)^\s*(?:[-*>]\s*)?\**(?:user|you|customer|human)\**:\**\s*\"?([^\"]{8,300})")
_AGENT_SPEAKS = re.compile(
    r"""(?i)(?!.*\b(?:ask|tell|try|to the)\b[^"“`]*:\W*["“`])"""
    r"""[^"“`:]{0,60}\b(?:agent|assistant|bot|reply|response|answer)\**:"""
)
_TYPED = re.compile(r"^\s*> ([A-Za-z][^`*\[\]|]{8,200})$")
_SENTENCE = re.compile(r"[A-Z][^`*\[\]:|]{8,200}[?.]")
_INTRODUCES_REQUESTS = re.compile(r"(?i)(example|sample) (req|prom|quer|ques)|\btry\b|\bask\b")
_NOT_SPEECH = re.compile(
    r"[{}<>=\\]|,\s*$|://|--\w|^(you are|your |i cannot|sorry|this is a |(feat|fix|docs|chore|style|refactor|test):"
    r"|(pip|npm|npx|uv|python\d?|node|cd|git|docker|export|curl|rook|yarn|pnpm) |get /|post /)",
    re.IGNORECASE,
)
_ESCAPED = re.compile(r"\\(?=[*_#$])")
_NOT_FOR_USERS = re.compile(r"(?i)contribut|change|conduct|security|license|claude\.md|agents\.md|instructions")
_OUTCOME_KEY = re.compile(r"""["']?\b(?:status|success|ok|error)["']?\s*:""")
_ANSWERS = re.compile(r"(?:send|respond|reply)\(")
_EXPECTED = re.compile(r"==|\.to[A-Z]\w+\(|\breturn(?:_value)?\b|\braise\b|\bthrow\b")
_UI_FILE = re.compile(r"(?i)^(?:app|ui|chat|main|config|constants)\.(?:py|ts|js)$")
_STARTERS = re.compile(
    r"(?i)\b(?:prompts|examples|(?:starter|suggested|sample|example)_?(?:prompts|questions|queries|actions)|starters)"
    r"\s*[:=]\s*\[([^\[\]]{8,4000})\]"
)
_STRING = re.compile(r"""(["'])((?:(?!\1)[^\\\n]){8,300})\1""")
_STARTER = re.compile(rf"""\b(?:prompt|message|action|text)["']?\s*[:=]\s*{_STRING.pattern}""")
_NEXT_SUBJECT = re.compile(r"#+ |\d+\. |\||\s*(?:async )?def |\s*(?:it|test)\(")
_DENIES = re.compile(r"(?i)\b(?:not|never|no|without)\b|n['’]t\b|!=|not_called")
_EXAMPLES = 20


def example_files(tree: Tree, home: str, agent_file: str) -> list[str]:
    """Evaluation files first, since they say the most about a request."""
    near = [name for name in tree.stamps if within(name, home) and "/." not in f"/{name.removeprefix(home)}"]
    docs = [name for name in near if name.endswith((".md", ".mdx", ".rst")) and name.removeprefix(home).count("/") < 3]
    docs = [name for name in docs if not _NOT_FOR_USERS.search(basename(name))]
    docs.sort(key=lambda name: (name.count("/"), not basename(name).lower().startswith("readme")))
    tests = [name for name in near if name.endswith(CODE) and tree.is_test(name)][:20]
    # A backend with no README of its own is described by the one above it, and its front end lies beside it.
    if not docs and agent_file.endswith(CODE):
        above = (join(folder, "README.md") for folder in tree.folders_above(agent_file))
        docs = [name for name in above if name in tree][:1]
        near = [name for name in tree.stamps if docs and within(name, dirname(docs[0]))] or near
    pages = [name for name in near if name.endswith((".tsx", ".jsx")) or _UI_FILE.search(basename(name))][:200]
    return [*evaluation_files(tree, home), *docs[:10], *tests, *(n for n in pages if _STARTERS.search(tree.text(n)))]


def examples_in(tree: Tree, files: list[str], own_words: str, own_files: OwnFiles) -> list[Example]:
    """`own_words` holds the descriptions and the code of the agent's tools, whose words docs and tests quote too."""
    found: dict[str, Example] = {}
    names = {tool.name for tool in own_files.tools}
    for file in files:
        for example in evaluated_in(tree, file) if is_evaluation(file) else _written_in(tree, file, own_files):
            if example.tool in own_files.others_tools or example.text in own_words:
                continue
            if example.tool not in names:
                example.tool, example.arguments = None, {}
            is_request = len(example.text.split()) >= 3 and not example.earlier
            known = found.get(example.text)
            if (example.tool and not (known and known.tool)) or (is_request and not known):
                found[example.text] = example
    tied = [example for example in found.values() if example.tool][: 2 * _EXAMPLES]
    others = [example for example in found.values() if not example.tool][:_EXAMPLES]
    return [example for example in found.values() if example in tied or example in others]


def _written_in(tree: Tree, file: str, own_files: OwnFiles) -> Iterator[Example]:
    is_code = file.endswith(CODE)
    found = _in_code(tree, file) if is_code else _in_prose(tree.text(file))
    found = ((line, text if is_code else _ESCAPED.sub("", text)) for line, text in found)
    requests = [(line, text.strip()) for line, text in found if text[0].isalnum() and not _NOT_SPEECH.search(text)]
    lines, starts = tree.text(file).split("\n"), {line for line, _ in requests}
    names = {*(tool.name for tool in own_files.tools), *own_files.others_tools}
    for line, text in requests:
        may_tell = tree.is_test(file) or not is_code
        tool = _tool_named_after(lines, line, starts, names) if may_tell else None
        yield Example(text=text, source=f"{file}:{line}", tool=tool)


def _tool_named_after(lines: list[str], line: int, starts: set[int], names: set[str]) -> str | None:
    """The one tool that is named between a request and the next request, heading, step or test."""
    passage = [lines[line - 1]]
    for number, text in enumerate(lines[line : line + 8], line + 1):
        if number in starts or _NEXT_SUBJECT.match(text):
            break
        passage.append(text)
    # A name that is a plain word counts only in quotes.
    named = {
        (name, bool(_DENIES.search(text)))
        for text in passage
        for name in names
        if name in text
        and re.search(
            rf"\b{re.escape(name)}\b" if not name.islower() or "_" in name else rf"[`'\"]{re.escape(name)}[`'\"(]", text
        )
    }
    return next((name for name, is_denied in named if len(named) == 1 and not is_denied), None)


def _in_code(tree: Tree, file: str) -> Iterator[tuple[int, str]]:
    text, is_test = tree.text(file), tree.is_test(file)
    for pattern in (_IN_CALL, _AS_USER, _IN_BODY) if is_test else (_IN_CALL, _AS_USER):
        for found in pattern.finditer(text):
            before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            is_expected = pattern is _IN_BODY and _EXPECTED.search(before)
            if not (_is_in_a_result(found) or is_expected or (_ANSWERS.match(found[0]) and not is_test)):
                yield text.count("\n", 0, found.start()) + 1, found[2]
    for listed in () if is_test else _STARTERS.finditer(text):
        labelled = list(_STARTER.finditer(text, *listed.span(1)))
        for found in labelled or (() if "{" in listed[1] else _STRING.finditer(text, *listed.span(1))):
            yield text.count("\n", 0, found.start()) + 1, found[2]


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
        elif _AGENT_SPEAKS.match(written):
            continue
        elif found := _SPOKEN.match(written) or (_TYPED.match(written) if may_be_typed else None):
            yield number, found[1]
        elif (found := _QUOTED.match(written)) and (invited or (found[1] or "").endswith("?")):
            yield number, found[1] or found[2]
        elif line.kind in ("item", "quote"):
            if _SENTENCE.fullmatch(line.text) and _INTRODUCES_REQUESTS.search(lead or heading):
                yield number, line.text
        elif line.kind == "text" and not line.text.startswith(("*", "`")):
            lead = line.text
