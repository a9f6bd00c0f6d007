"""The ways in: a curl, a form, a command line, an MCP tool or a Python object."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rook_tui.domain.action import SOCKET_STARTS
from rook_tui.domain.agent import Parameter, Tool
from rook_tui.errors import RookError
from rook_tui.profiles.importing import curl
from rook_tui.profiles.importing.draft import Draft
from rook_tui.profiles.importing.secret_extractor import variable_name
from rook_tui.profiles.importing.slots import GOAL_KEYS, place_slots
from rook_tui.profiles.importing.words import split
from rook_tui.protocols.answer import plain_key
from rook_tui.protocols.infer import ID_KEYS
from rook_tui.targets.attachments import SLOTS
from rook_tui.targets.command import is_claude
from rook_tui.targets.http.client import LOOPBACK
from rook_tui.targets.python.project import is_streamlit_page
from rook_tui.text.strings import map_strings, slug

_OURS = ("goal", "session", "uuid", "conversation", "messages", "history", "port", "state_dir", *SLOTS)
_TAKES_OTHER_TEXT = re.compile(r"-\w*[ce]|--?(?:.*system.*|.*instructions?|.*[Tt]ools|eval|name|title)")


@dataclass(frozen=True)
class HttpForm:
    url: str
    method: str | None = None
    headers: tuple[str, ...] = ()
    """Each as `Name: value`."""
    body: str | None = None


@dataclass(frozen=True)
class PythonObject:
    name: str
    """As `module:name`."""
    python: str | None = None


def from_curl(text: str, cwd: Path) -> Draft:
    return _with_slots(curl.from_curl(text, cwd))


def from_form(form: HttpForm, cwd: Path, *, knows_body: bool = False) -> Draft:
    """`knows_body` says that the profile names a protocol, whose own request is sent if the form gives none."""
    given = [("url", form.url), ("globoff", ""), *(("header", line) for line in form.headers)]
    given += [("request", form.method)] if form.method else []
    has_body = bool(form.body and form.body.strip())
    if has_body:
        given.append(("data-raw", form.body or ""))
    elif (form.method or "").upper() != "GET" and "{{goal}}" not in form.url:
        given.append(("data-raw", json.dumps({"input": "{{goal}}"})))
    draft = _with_slots(curl.from_options(given, cwd))
    is_socket = form.url.strip().lower().startswith(SOCKET_STARTS)
    if is_socket:
        del draft.data["invoke"]["method"]
    if (knows_body or is_socket) and not has_body:
        draft.data["invoke"].pop("body", None)
        if not knows_body:
            draft.notes.append("The goal is sent as plain text. To send JSON, give the profile a `body` with {{goal}}.")
    return draft


def from_object(target: PythonObject, cwd: Path) -> Draft:
    module, _, name = target.name.strip().partition(":")
    if not (module and name) and not is_streamlit_page(cwd / target.name.strip()):
        raise RookError(f"`{target.name}` does not name an object. Write it as module:name, as in `app.agent:agent`.")
    python = {"python": target.python} if target.python else {}
    return Draft({"invoke": {"object": target.name.strip(), **python, "cwd": str(cwd)}})


def _with_slots(draft: Draft) -> Draft:
    draft.notes += place_slots(draft.data["invoke"])

    def postman(found: re.Match[str]) -> str:
        ours = found[1] in _OURS
        return found[0] if ours else "{{uuid}}" if found[1][0] == "$" else f"${{{variable_name(found[1])}}}"

    # Postman writes its own variables as `{{name}}`. In a body they may be a prompt's, so there they stay.
    action = draft.data["invoke"]
    for key in {"url", "headers", "basic_auth"} & action.keys():
        action[key] = map_strings(action[key], lambda text: re.sub(r"\{\{(\$?[\w.-]+)\}\}", postman, text))
    return draft


def from_command(line: str, cwd: Path) -> Draft:
    pieces = split(line)
    if len(pieces) == 2 and pieces[0].words[0] == "cd" and len(pieces[0].words) == 2:
        cwd = (cwd / re.sub(r"^~(?=/|$)", lambda _: str(Path.home()), pieces.pop(0).words[1])).resolve()
    if len(pieces) == 2 and pieces[0].words[0] in ("echo", "printf") and pieces[0].then == "|":
        del pieces[0]
    if not pieces:
        raise RookError("The command is empty. Give one such as `python agent.py {{goal}}`.")
    if len(pieces) > 1:
        operator = pieces[0].then.strip() or "a second line"
        raise RookError(f"Rook runs a command with no shell, so `{operator}` cannot work. Put it in a script.")
    argv, env = pieces[0].words, {}
    while len(argv) > 1 and (assigned := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", argv[0], re.DOTALL)):
        env[assigned[1]], argv = assigned[2], argv[1:]
    notes = [_place_goal(argv)]
    if is_claude(argv):
        added = [] if {"-p", "--print"} & set(argv) else ["-p"]
        added += [] if any(word.startswith("--output-format") for word in argv) else ["--output-format", "stream-json"]
        added += ["--verbose"] if "stream-json" in (*argv, *added) and "--verbose" not in argv else []
        cut = argv.index("--") if "--" in argv else len(argv)
        argv[cut:cut] = added
        notes += [f"Added `{' '.join(added)}`, so that Claude Code shows its calls."] if added else []
    return Draft({"invoke": {"argv": argv, "cwd": str(cwd), **({"env": env} if env else {})}}, notes)


def _place_goal(argv: list[str]) -> str:
    if any("{{goal}}" in word for word in argv):
        return "The goal goes in the command's arguments."
    for at in range(len(argv) - 1, 0, -1):
        sentence = (
            " " in argv[at].strip() and not re.match(r"[-{\[/.~]", argv[at]) and not Path(argv[at][:200]).exists()
        )
        if sentence and not _TAKES_OTHER_TEXT.fullmatch(argv[at - 1]):
            was, argv[at] = argv[at], "{{goal}}"
            return f'The goal goes in the command\'s arguments, in place of "{was[:50]}".'
    return "The goal goes to the command's stdin. To pass it as an argument, write {{goal}} there."


def _rank_for_goal(parameter: Parameter) -> tuple[bool, int]:
    """Lowest for a required parameter with the likeliest name."""
    name = plain_key(parameter.name)
    return not parameter.required, GOAL_KEYS.index(name) if name in GOAL_KEYS else len(GOAL_KEYS)


def from_tool(tool: Tool) -> Draft:
    texts = [parameter for parameter in tool.parameters if parameter.type in ("string", "") and not parameter.choices]
    ids = [parameter for parameter in texts if plain_key(parameter.name) in ID_KEYS]
    ranked = sorted((parameter for parameter in texts if parameter not in ids), key=_rank_for_goal)
    if not ranked:
        raise RookError(f"`{tool.full_name}` takes no text, so it cannot be sent a message. Choose another tool.")
    arguments: dict[str, Any] = {ranked[0].name: "{{goal}}", **{parameter.name: "{{session}}" for parameter in ids[:1]}}
    notes = [f"The goal goes in the argument `{ranked[0].name}`."]
    for parameter in tool.parameters:
        if parameter.required and parameter.name not in arguments:
            notes.append(f"The tool also needs `{parameter.name}`. Add it under `invoke.arguments` in the profile.")
    return Draft({"invoke": {"server": tool.server, "tool": tool.name, "arguments": arguments}}, notes)


def default_name(data: dict[str, Any]) -> str:
    invoke = data.get("invoke") or {}
    if url := invoke.get("url"):
        try:
            host = urlsplit(re.sub(r"[{}$]", "", url)).hostname or "http"
        except ValueError:
            host = "http"
        labels = [label for label in host.split(".") if label not in ("www", "api")] or [host]
        return "local" if host in LOOPBACK else slug(host if labels[0].isdigit() else labels[0], "http")
    return "claude" if is_claude(invoke.get("argv") or [""]) else slug(invoke.get("tool") or "local")
