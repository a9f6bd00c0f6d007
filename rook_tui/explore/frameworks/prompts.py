"""A system prompt that no framework points at: a constant, or a file, that reads like one."""

import re
from collections.abc import Container, Iterable, Iterator
from posixpath import basename, splitext

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.bindings import bound
from rook_tui.explore.code.data import file_value
from rook_tui.explore.code.literals import prompt_of, text_of
from rook_tui.explore.code.program import Program, Value, frame_of, value_in
from rook_tui.explore.code.resolve import entries, items, options
from rook_tui.explore.tree import PROSE

_PROMPT_NAME = re.compile(r"(?i)prompt|instruction|system|persona|preamble|policy|rules|guidelines|brief")
_COMMANDS = re.compile(r"(?i)\b(never|always|must|do not|don['’]t|only|before|at most|up to)\b")
OPENING = (
    r"(?:You(?: are|'re|’re) (?:an?|the|[A-Z]\w+)\b|Act as |Your (?:job|role|task) is "
    r"|You (?:work|help|handle|answer|run|manage|assist|serve|support|triage|staff|act|book|take|look after) )"
)
"""How a system prompt begins."""
ADDRESSES_MODEL = re.compile(rf"(^|[.#:\n]\s*){OPENING}")
_NOT_PROMPTS = re.compile(r"(?i)(readme|contribut|change|licen[cs]e|claude|agents|skill|code_of|requirements)")
_RULE_LISTS = re.compile(r"(?i)^(rules|polic(y|ies)|guidelines|guardrails|constraints)$")
SETTINGS = (".yaml", ".yml", ".json", ".toml")
_TIDIES = ("dedent", "cleandoc", "strip", "trim", "format", "join", "Template")
_FILE_BYTES = 50_000


def prompt_constant(program: Program, files: Iterable[str], *, sure: bool = False) -> Value | None:
    """The constant that reads most like a system prompt, in the first of the files that has one."""
    for file in files:
        with program.search.briefly():
            ranked = [(_likeness(name, value), value) for name, value in _texts(program, program.module(file))]
        rank, best = max(ranked, key=lambda pair: pair[0], default=((0, 0), None))
        if rank[0] >= (2 if sure else 1):
            return best
    return None


def _texts(program: Program, module: n.Module) -> Iterator[tuple[str, Value]]:
    """What has a prompt's name, and any string that opens as one does."""
    for scope in module.scopes:
        frame = frame_of(program, scope)
        doc = [n.Const(scope.doc, line=scope.line)] if "__doc__" in program.tree.text(module.file) else []
        said = (Value(node, frame) for node in (*doc, *getattr(scope, "returns", ())))
        yield from (("", text) for text in said if _is_whole_prompt(text))
        for name, bindings in scope.bindings.items():
            given = isinstance(bindings[-1].node, n.Param | n.Class) and not getattr(bindings[-1].node, "default", None)
            if (_PROMPT_NAME.search(name) and not given) or _opens_as_prompt(bindings[-1].node):
                yield from ((name, option) for one in bound(frame, name) for option in options(one))
    for write in (write for owner in ("self", "this") for write in module.writes.get(owner, ())):
        name = str(getattr(write.key, "value", ""))
        if _PROMPT_NAME.search(name) or _opens_as_prompt(write.value):
            yield name, value_in(program, write.scope, write.value)
    for call, scope in (called for calls in module.calls.values() for called in calls):
        passed = (*call.args, *(item for _, item in call.keywords.entries))
        yield from (("", text) for text in (value_in(program, scope, one) for one in passed) if _is_whole_prompt(text))
        named = ((str(getattr(key, "value", "")), item) for key, item in call.keywords.entries)
        yield from ((name, value_in(program, scope, item)) for name, item in named if _is_setting(name, item))
    for mapping, scope in module.maps:
        yield from (("", value_in(program, scope, item)) for _, item in mapping.entries if _opens_as_prompt(item))


def _is_setting(name: str, item: n.Node) -> bool:
    return name in ("system", "system_prompt", "instructions") and isinstance(item, n.Const | n.Concat)


def _opens_as_prompt(node: n.Node) -> bool:
    match node:
        case n.Concat(parts=[first, *_]) | n.Seq(items=[first, *_]):
            return _opens_as_prompt(first)
        case n.Call() if n.last_name(node) in _TIDIES:
            return any(map(_opens_as_prompt, (getattr(node.callee, "owner", node.callee), *node.args[:1])))
    return isinstance(node, n.Const) and bool(re.match(rf"\s*{OPENING}", str(node.value)))


def _is_whole_prompt(value: Value) -> bool:
    """Text with no name must give orders too, or a reply such as "You are a member" would pass."""
    return _opens_as_prompt(value.node) and bool(_COMMANDS.search(text_of(value)))


def _likeness(name: str, value: Value) -> tuple[int, int]:
    text = "".join(passage.text for passage in prompt_of(value))
    if len(text) < 25 or " " not in text:
        return 0, 0
    named = bool(re.search(r"(?i)system|instructions|persona|preamble", name))
    named = named or (name.isupper() and bool(re.search(r"POLICY|RULES|GUIDELINES|BRIEF", name)))
    commands = len(text) > 60 and bool(_COMMANDS.search(text))
    return 2 * bool(ADDRESSES_MODEL.search(text[:400])) + named + ("prompt" in name.lower()) + commands, len(text)


def prompt_files(program: Program) -> Iterator[tuple[str, Value]]:
    """Each prompt in a document or in settings, with the source files that name it, however they load it."""
    tree = program.tree
    for file, (size, _) in tree.stamps.items():
        if file.endswith(PROSE + SETTINGS) and size < _FILE_BYTES and not _NOT_PROMPTS.match(basename(file)):
            prompt = prompt_in_file(program, file) if tree.in_focus(file) and "/." not in f"/{file}" else None
            if prompt:
                yield from ((loader, prompt) for loader in loaders(program, file))


def loaders(program: Program, file: str) -> list[str]:
    """The source files that name a file, or its stem in quotes, and have no nearer file of that name."""
    tree, stem = program.tree, splitext(basename(file))[0]
    named = re.compile(rf"""(?<![\w-]){re.escape(basename(file))}|(?<!role": )(["'`]){re.escape(stem)}\1\)""")
    naming = (file for file in program.imports.mentioning(stem) if named.search(tree.text(file)))
    return [source for source in naming if tree.nearest(basename(file), source) == file]


def settings_in(program: Program, file: str) -> list[tuple[Value, str, Value]]:
    """Each key of a settings file, however deep, between the mapping that holds it and its value."""
    top = file_value(program, file, parsed=True)
    found = [(top, "", top)]
    for _, _, holder in found:
        found += [(holder, key or "", item) for key, item in entries(holder) if len(found) < 500]
    return found


def _with_rules(holder: Value, name: str, item: Value) -> Value:
    """A prompt's text, followed by the lists of rules that stand beside it."""
    if not isinstance(item.node, n.Const):
        return item.at(n.Node())
    beside = [value for key, value in entries(holder) if key != name and _RULE_LISTS.search(key or "")]
    lines = [part for rules in beside for rule in items(rules) for part in (n.Const("\n- "), rule)]
    return item.at(n.Concat([item, *lines], line=1)) if _PROMPT_NAME.search(name) else item


def prompt_in_file(program: Program, file: str) -> Value | None:
    if file.endswith(PROSE):
        texts = [(file, file_value(program, file, parsed=False))]
    elif _PROMPT_NAME.search(program.tree.text(file)):
        texts = [(name, _with_rules(holder, name, item)) for holder, name, item in settings_in(program, file)]
    else:
        return None
    rank, best = max(
        ((_likeness(*named), named[1]) for named in texts), key=lambda pair: pair[0], default=((0, 0), None)
    )
    return best if rank[0] >= 2 else None


def path_words(file: str) -> list[str]:
    return re.split(r"[/_.-]", file)


def counterparts(file: str, files: Iterable[str], among: Container[str] | None = None) -> dict[str, str]:
    """By the one word in which their paths differ: `hotel/prompt.py` and `garage/prompt.py`. The file is among them."""
    own = path_words(file)
    by_position: dict[int, dict[str, str]] = {}
    for other in files:
        parts = path_words(other)
        differing = [at for at, pair in enumerate(zip(own, parts, strict=False)) if pair[0] != pair[1]]
        if len(parts) != len(own) or len(differing) != 1 or (at := differing[0]) == len(own) - 1:
            continue
        if among is None or (own[at] in among and parts[at] in among):
            by_position.setdefault(at, {own[at]: file})[parts[at]] = other
    return max(by_position.values(), key=len, default={})


def is_of_another(file: str, own: str, prompts: dict[str, str]) -> bool:
    """Whether a file is named after one of the `counterparts` of the prompt at `own`, and not after that one."""
    named = [prompt for word, prompt in prompts.items() if word in path_words(file)]
    return bool(named) and own not in named
