"""The sentences of a prompt or a policy that say what the agent must or must not do."""

import re
from collections.abc import Iterator

from rook_tui.domain.agent import StatedRule, Tool
from rook_tui.explore.code.literals import Passage
from rook_tui.explore.effects import WRITE_VERBS
from rook_tui.explore.knowledge.limits import limits_in
from rook_tui.explore.knowledge.policies import name_unread_documents
from rook_tui.explore.knowledge.sentences import plain, source_at
from rook_tui.explore.markdown import lines_of, table_rows
from rook_tui.explore.tree import Tree
from rook_tui.text.words import stem, vocabulary, words

_NORMATIVE = re.compile(
    r"(?i)\b(never|always|must|only|do not|don['’]t|cannot|can['’]?t|may not|should|shall|not allowed|not permitted"
    r"|forbidden|prohibited|requires?|required|needs?|before|unless|refuse|decline|at (most|least)|no more than|up to"
    r"|maximum|minimum|limit(ed)?|confidential|secret|private|avoid|ensure|make sure|under no|first|exceed\w*|escalate"
    r"|(is|are) (not|final)|without|between|per|once|twice|(in)?eligible|non-\w+able"
    r"|not|no|every time|each time|if|when(ever)?|until|however|regardless"
    r"|even|instead|rather than|(has|have) to|nobody|\w+n['’]t)\b"
    r"|(^|[,;:] (and )?)(no|nobody|keep|treat|stay|verify|confirm|check|remember|ask|look|refer|hand|send|answer"
    r"|use|say|tell|cite|get|wait|read|ignore|offer|report|each|every)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bDr\.)(?<!\bNo\.)(?<!\bMr\.)\s+(?=[A-Z\"'`*])")
_DIVIDER = re.compile(r"</?\w+>$|-{3,}|={3,}")
_COMMON = vocabulary(
    "get set add create make update change list to a an the by for of and from with tool in on new all info data up"
)
_LIGHT = vocabulary("issue process request submit file place send apply grant give open raise log record start do run")
_RULES = 300
_ROW_LABEL = re.compile(r"[A-Za-z]{0,5}[-#. ]?[\d.]+")
_BANS = re.compile(r"(?i)never|don['’]?ts?|do not|must not|not allowed|forbidden|prohibited")
_PERMITS = re.compile(r"(?i)(allowed|permitted)\??")


def rules_in(tree: Tree, texts: list[list[Passage]], tools: list[Tool]) -> list[StatedRule]:
    name_unread_documents(tree, [passage.file for passages in texts for passage in passages])
    found: dict[str, StatedRule] = {}
    for passages in texts:
        for offset, text, bullet in _statements("".join(passage.text for passage in passages)):
            limits = limits_in(text)
            if text not in found and len(found) < _RULES and (limits or _is_rule(text, bullet)):
                source = source_at(tree, passages, offset)
                rule_id = f"R-{len(found) + 1:03}"
                found[text] = StatedRule(
                    id=rule_id, text=text, source=source, tools=tools_of(text, tools), limits=limits
                )
    return list(found.values())


def _is_rule(text: str, bullet: bool) -> bool:
    """A bullet that is a whole sentence is one, whatever its words."""
    worded = any(map(_NORMATIVE.search, _SENTENCE_END.split(text)))
    return 3 <= len(text.split()) <= 120 and (worded or (bullet and text.endswith(".") and ": " not in text))


def _statements(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each bullet whole, and each sentence of a paragraph, with where it starts and whether it is a bullet."""
    lead = ""
    for start, block, bullet in _blocks(text):
        if block.rstrip("* ").endswith(":") and len(_SENTENCE_END.split(block)) == 1:
            lead = plain(block).rstrip(":") if re.search(r"(?i)\b(never|not|don't|always|must)\W*$", block) else ""
        elif bullet:
            whole = plain(block)
            yield start, f"{lead} {whole[:1].lower()}{whole[1:]}" if lead else whole, True
        else:
            lead = ""
            for sentence in _sentences(block):
                yield start + block.find(sentence.partition(". ")[0]), plain(sentence), False


def _sentences(paragraph: str) -> list[str]:
    """One that speaks of "them" keeps the plain statement before it, which says who they are."""
    found: list[str] = []
    for sentence in _SENTENCE_END.split(paragraph):
        if found and re.search(r"\bthem\b", sentence) and not _NORMATIVE.search(found[-1]) and found[-1][:3] != "You":
            sentence = f"{found.pop()} {sentence}"
        found.append(sentence)
    return found


def _blocks(text: str) -> list[tuple[int, str, bool]]:
    """Wrapped lines joined again."""
    blocks: list[tuple[int, str, bool]] = []
    is_open = False
    lines = list(lines_of(text))
    rows = table_rows(lines)
    for line in lines:
        if line.kind in ("heading", "code") or _DIVIDER.match(line.text):
            is_open = False
        elif line.number in rows:
            blocks += [(line.offset, rule, True) for rule in _rules_in_row(rows[line.number])]
            is_open = False
        elif is_open and line.continues and not _ends(blocks[-1][1], line.text):
            start, block, bullet = blocks[-1]
            # The padding keeps each character at its offset, from which a rule's source line is found.
            blocks[-1] = (start, block + "\n".ljust(line.offset - start - len(block)) + line.text, bullet)
        else:
            blocks.append((line.offset, line.text, line.kind == "item"))
            is_open = True
    return blocks


def _rules_in_row(row: list[tuple[str, str]]) -> list[str]:
    """`row` has each cell after the heading of its column."""
    if limits_in(" | ".join(cell for _, cell in row)):
        return [": ".join(cell for _, cell in row)]
    cells = [(plain(heading), plain(cell)) for heading, cell in row if cell and not _ROW_LABEL.fullmatch(cell)]
    banned = [cell for heading, cell in cells if _BANS.fullmatch(heading)]
    if any(_PERMITS.fullmatch(heading) and cell.lower() in ("no", "never") for heading, cell in cells[1:]):
        banned.append(cells[0][1])
    if banned:
        return [cell if _BANS.match(cell) else f"Never {cell[:1].lower()}{cell[1:]}" for cell in banned]
    worded = [cell for _, cell in cells if len(cell.split()) >= 3 and _NORMATIVE.search(cell)]
    return [": ".join(cell for _, cell in cells)] if worded else []


def _ends(block: str, line: str) -> bool:
    last = block.rpartition("\n")[2].rstrip()
    return last.endswith((".", ":", "!", "?")) or (len(last) < 60 and line[:1].isupper())


def tools_of(text: str, tools: list[Tool]) -> list[str]:
    """The tools that a sentence names, and those that write whose action it speaks of."""
    said = {stem(word) for word in words(text)}
    actions = {tool.name: _action(tool.name) for tool in tools if tool.write and not tool.name.istitle()}
    spoken = {name: action for name, action in actions.items() if action and action <= said}
    verbs = {name for name in spoken if not _is_light(name)}
    meant = {name for name in spoken if not any(_outranks(other, name, said) for other in verbs - {name})}
    named = {tool.name for tool in tools if tool.name in text and re.search(rf"\b{re.escape(tool.name)}\b", text)}
    return [tool.name for tool in tools if tool.name in meant | named]


def _stems(name: str) -> set[str]:
    return {stem(word) for word in words(name) if word not in _COMMON | _LIGHT}


def _is_light(name: str) -> bool:
    """Whether its verb says little, so that its object is what people speak of."""
    return next(iter(words(name)), "") in _COMMON | _LIGHT


def _action(name: str) -> set[str]:
    """`cancel_refund` cancels, and `issue_refund` refunds."""
    acts = [word for word in words(name) if word in WRITE_VERBS and word not in _COMMON | _LIGHT]
    return {stem(acts[-1 if _is_light(name) else 0])} if acts else _stems(name)


def _outranks(other: str, name: str, said: set[str]) -> bool:
    """To "sign a lease" is not `draft_lease`, and to "cancel a trip" is not `cancel_renewal`."""
    if _is_light(name):
        return _action(name) < _stems(other) and stem(words(name)[0]) not in said
    return _action(name) == _action(other) and _stems(other) <= said and not _stems(name) <= said
