"""A configuration's prompts, and the messages that each comes to in one test."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rook_tui.errors import RookError
from rook_tui.importing.cases import NoCounterpartError
from rook_tui.importing.files import text_of
from rook_tui.importing.promptfoo.nunjucks import Nunjucks
from rook_tui.importing.promptfoo.references import FILE, Folder, is_code, is_file
from rook_tui.store.yaml_reader import parse_yaml
from rook_tui.text.json_data import Json, objects, parse_json
from rook_tui.text.strings import as_text, map_strings

_PATH = re.compile(r"[^\s{]+\.(?:txt|md|j2|jinja2?|njk|prompt|jsonl?|ya?ml|[cm]?[jt]s|py)(?::\w+)?|[^\s{]*/\*[^\s{]*")
_USUAL_NAMES = ("prompt", "query", "question", "input", "message", "userinput", "usermessage", "userquery", "goal")
_OWN_PROMPT = "A system message that is the same in every test is not sent, since the agent has its own prompt."
_WITH_THE_FIRST = "A system message that holds a test's variables is sent at the start of the first message."
_ANSWERS_ANEW = "An assistant's message in a chat prompt is not sent. The agent answers each of the user's itself."


@dataclass(frozen=True)
class Prompt:
    label: str = ""
    template: str | None = None
    """None if the configuration has none, or has code in its place."""
    why_not: str = "the configuration has no prompt"


@dataclass
class Rendered:
    messages: list[str]
    notes: list[str] = field(default_factory=list)


def prompts_of(written: Any, folder: Folder, depth: int = 0) -> Iterator[Prompt]:
    if isinstance(written, dict) and not written.keys() & {"id", "raw", "label"}:
        written = [{"id": name, "label": label} for name, label in written.items()]
    for entry in written if isinstance(written, list) else [written] if written else []:
        label = as_text(entry.get("label") or "") if isinstance(entry, dict) else ""
        text = as_text(entry.get("raw") or entry.get("id") or label) if isinstance(entry, dict) else as_text(entry)
        if not (is_file(text) or _PATH.fullmatch(text) or text.startswith(("exec:", "langfuse://", "portkey://"))):
            yield Prompt(label, text)
        elif is_code(text) or "://" in text.removeprefix(FILE):
            yield Prompt(label or text.removeprefix(FILE), None, "the prompt comes from code or a service")
        else:
            yield from _in_files(text, label, folder, depth)


def _in_files(reference: str, label: str, folder: Folder, depth: int) -> Iterator[Prompt]:
    try:
        paths = folder.paths(reference)
    except NoCounterpartError as error:
        raise RookError(f"A prompt cannot be read: {error}.") from error
    for path in paths:
        text, suffix = text_of(path).replace("\r\n", "\n").strip(), path.suffix.lower()
        name = label if label and len(paths) == 1 else path.name
        if (
            suffix in (".yaml", ".yml")
            and depth == 0
            and isinstance(listed := _data(text), list)
            and not _is_chat(listed)
        ):
            yield from prompts_of(listed, folder.beside(path), depth + 1)
        elif suffix in (".txt", ".jsonl"):
            parts = re.split(r"(?m)^---$" if suffix == ".txt" else r"\n", text)
            yield from (Prompt(name, part.strip()) for part in parts if part.strip())
        else:
            yield Prompt(name, text)


def _data(text: str) -> Any:
    if isinstance(data := parse_json(text), list):
        return data
    with suppress(RookError):
        return parse_yaml(text, "") if re.match(r"(?:#.*\n|\s)*- ", text) else None
    return None


def _is_chat(data: Any) -> bool:
    return isinstance(data, list) and bool(data) and all(isinstance(item, dict) and "role" in item for item in data)


def rendered(prompt: Prompt, variables: Json, shared: Json, nunjucks: Nunjucks, folder: Folder) -> Rendered:
    """`shared` holds the variables that every test has alike."""
    if prompt.template is None:
        return _without_template(prompt, variables, shared)
    names = nunjucks.names_in(prompt.template)
    if "_conversation" in names:
        raise NoCounterpartError("its prompt holds the earlier tests' replies. Write those turns as `setup_messages`")
    # A variable is filled into a chat's strings one by one, so that a quote in it cannot break the JSON.
    if _is_chat(chat := _data(prompt.template)):
        chat = map_strings(chat, lambda text: as_text(folder.loaded(text)))
        varies = any(nunjucks.names_in(_text(message)) - shared.keys() for message in chat if _is_system(message))
        return _from_chat(map_strings(chat, lambda text: nunjucks.render(text, variables)), system_varies=varies)
    text = nunjucks.render(prompt.template, variables)
    if _is_chat(chat := _data(text)):
        fixed = " ".join(map(as_text, (prompt.template, *shared.values())))
        texts = (_text(message) for message in chat if _is_system(message))
        varies = any(text not in fixed and as_text([text])[2:-2] not in fixed for text in texts)
        return _from_chat(chat, system_varies=varies)
    missing = sorted(names - variables.keys())
    return Rendered([text.strip()], [f"The prompt's `{name}` has no value, so it is left empty." for name in missing])


def names_a_message(variable: str) -> bool:
    return re.sub(r"[\W_]", "", variable.lower()) in _USUAL_NAMES


def _without_template(prompt: Prompt, variables: Json, shared: Json) -> Rendered:
    own = {name: value for name, value in variables.items() if name not in shared} or variables
    # Code may do anything with its only variable, so there the name must say that it is the message.
    if len(names := list(filter(names_a_message, variables)) or (list(own) if prompt == Prompt() else [])) != 1:
        fix = f"Give it a prompt such as `{{{{{next(iter(own), 'question')}}}}}`"
        raise NoCounterpartError(f"{prompt.why_not}, and no one variable is plainly the message. {fix}")
    return Rendered([as_text(variables[names[0]])], [f"The variable `{names[0]}` is sent, since {prompt.why_not}."])


def _is_system(message: Json) -> bool:
    return message["role"] in ("system", "developer")


def _text(message: Json) -> str:
    content = message.get("content") or ""
    if not isinstance(content, list):
        return as_text(content).strip()
    if any("text" not in part for part in objects(content)):
        raise NoCounterpartError("a message holds something other than text. Add files under `attachments`")
    return "\n".join(as_text(part["text"]) for part in objects(content)).strip()


def _from_chat(chat: list[Json], *, system_varies: bool) -> Rendered:
    messages = [_text(message) for message in chat if message["role"] == "user"]
    system = [_text(message) for message in chat if _is_system(message)]
    notes = [_ANSWERS_ANEW] if len(messages) + len(system) < len(chat) else []
    if system and (system_varies or not messages):
        return Rendered(["\n\n".join([*system, *messages[:1]]), *messages[1:]], [*notes, _WITH_THE_FIRST])
    return Rendered(messages, [*notes, _OWN_PROMPT] if system else notes)
