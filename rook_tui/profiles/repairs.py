"""From how a call went wrong to the changes that might fix the profile, likeliest first."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import Any

from rook_tui.domain.action import Action
from rook_tui.domain.agent import Tool
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Failure, Turn
from rook_tui.profiles.importing.slots import GOAL_KEYS
from rook_tui.profiles.importing.sources import from_tool
from rook_tui.protocols.answer import member, plain_key, step
from rook_tui.protocols.read import read_answer
from rook_tui.targets.http.poll import same_host
from rook_tui.text.json_data import json_or_text, objects
from rook_tui.text.jsonpath import find

_NAMED_FIELD = re.compile(
    r"""(?:missing|required|expected|provide)\W+(?:(?:required|field|key|parameter|property|argument|an?|the)\W+)*(\w+)"""
    r"""|(\w+)\W*\s(?:field |parameter )?(?:is |was )?(?:a )?(?:required|missing|must be)""",
    re.IGNORECASE,
)
_CONVERSATION_WORDS = frozenset("chat ask invoke message messages agent assistant completions query respond".split())
_VERSION = re.compile(r"api|v?\d[\d.-]*(?:(?:alpha|beta)\d*)?|latest")
_PROMPT_ENDINGS = (":", ">", "?", "❯", "›")
_NOT_SEARCHED = {"node_modules", "venv", "site-packages", "__pycache__"}


@dataclass(frozen=True)
class Repair:
    why: str
    changes: dict[str, Any] = field(default_factory=dict)
    """New values by dotted key, such as `invoke.url`. None removes a key."""
    certain: bool = False
    """It fixes a fault that is plain to see, even if the call then fails for another."""
    guessed_route: str = ""
    """A route that nothing shows to be the agent's. A request there could do anything, so it needs its own yes."""

    def apply(self, data: Any) -> None:
        for dotted, value in self.changes.items():
            *keys, last = dotted.split(".")
            holder = data
            for key in keys:
                if not isinstance(holder.get(key), dict):
                    holder[key] = {}
                holder = holder[key]
            if value is None:
                holder.pop(last, None)
            else:
                holder[last] = value


@dataclass(frozen=True)
class Clues:
    profile: Profile
    root: Path
    failure: Failure | None
    turn: Turn | None
    draft: Profile | None = None
    """How the agent's source says that it is reached."""
    routes: dict[str, Any] = field(default_factory=dict)
    """The `paths` of the target's OpenAPI document."""
    tools: list[Tool] = field(default_factory=list)


def repairs(clues: Clues) -> Iterator[Repair]:
    invoke, turn = clues.profile.invoke, clues.turn
    if turn and turn.raw and (turn.status_code or 200) < 300 and not turn.exit_code:
        yield from _reading(clues.profile, turn)
    if invoke:
        yield from _chat_prompt(clues, invoke) if invoke.argv else _opening(clues, invoke)
    if clues.failure is None:
        return
    message = clues.failure.message
    yield from _moved_files(clues)
    if invoke and invoke.url:
        yield from _address(clues, invoke, message)
        yield from _request(clues, invoke, turn) if turn else ()
    elif invoke and invoke.argv and turn and turn.exit_code is not None:
        yield from _goal_place(invoke)
    elif invoke and invoke.tool:
        yield from _tool(invoke, clues.tools)
    if "`timeout_seconds`" in message and clues.profile.invoke and (seconds := clues.profile.timeout_seconds) < 100:
        yield Repair("The agent may only need longer.", {"timeout_seconds": max(round(seconds * 3), 10)})


def _reading(profile: Profile, turn: Turn) -> Iterator[Repair]:
    data, inferred = json_or_text(turn.raw), read_answer(turn.raw, sent=turn.user)
    if turn.status_code == 202 and not profile.poll and profile.invoke:
        yield from _poll(profile.invoke, member(data))
        return
    changes: dict[str, Any] = {}
    for key, held in (("result", inferred.reply), ("calls", inferred.calls is not None), ("usage", inferred.usage)):
        given = getattr(profile, key)
        if given and held and not find(given.path, data) and (not inferred.streamed or not turn.reply):
            changes[key] = {"path": inferred.paths[key]} if key in inferred.paths else None
    was, now = profile.conversation and profile.conversation.id_path, inferred.paths.get("conversation")
    if was and now and not find(was, data):
        changes["conversation"] = {"id_path": now}
    if changes:
        yield Repair(f"The response has changed: its {' and '.join(changes)} came back elsewhere.", changes)


def _chat_prompt(clues: Clues, invoke: Action) -> Iterator[Repair]:
    """The source may show what a chat loop asks with. So does output that ends with the same question, asked again."""
    if invoke.mentions("goal", "messages") or (invoke.chat_prompt and not clues.failure):
        return
    drafted = clues.draft.invoke if clues.draft else None
    is_same_script = drafted and [PurePath(word).name for word in drafted.argv[-1:]] == [PurePath(invoke.argv[-1]).name]
    printed = clues.turn.raw if clues.turn else ""
    last = printed.rpartition("\n")[2].strip()
    asks_again = last.endswith(_PROMPT_ENDINGS) and len(last) < 80 and printed.count(last) > 1
    for prompt in (drafted.chat_prompt if drafted and is_same_script else None, last if asks_again else None):
        if prompt and prompt != invoke.chat_prompt:
            yield Repair(f"The command is a chat loop that asks “{prompt}”.", {"invoke.chat_prompt": prompt})


def _opening(clues: Clues, invoke: Action) -> Iterator[Repair]:
    """The profile may post to the route that only makes a conversation, or to a conversation that was never made."""
    draft, url = clues.draft, invoke.url
    if not (url and draft and draft.open and draft.open.url and draft.invoke and draft.invoke.url):
        return
    opens, talks = _path_of(draft.open.url), _path_of(draft.invoke.url)
    only_opens = _path_of(url) == opens
    lacks_one = clues.failure is not None and _path_of(url).startswith(talks.partition("{{conversation}}")[0])
    if not clues.profile.open and (only_opens or lacks_one):
        opening = {**draft.open.brief(), "url": origin_of(url) + opens}
        changes: dict[str, Any] = {"open": opening | ({"headers": invoke.headers} if invoke.headers else {})}
        changes |= {"invoke.url": origin_of(url) + talks, "conversation": None}
        changes |= {"invoke.body": draft.invoke.body, "result": None} if only_opens else {}
        yield Repair(f"The source shows that each conversation is first made at {opens}.", changes)


def _poll(invoke: Action, data: dict[str, Any]) -> Iterator[Repair]:
    link = next((key for key in data if re.search("url|link|location|href", plain_key(key))), None)
    handle = link or next((key for key in data if plain_key(key).endswith("id")), None)
    if handle:
        url = "{{handle}}" if link else (invoke.url or "").partition("?")[0].rstrip("/") + "/{{handle}}"
        done = ["done", "completed", "complete", "succeeded", "success", "finished", "ready"]
        ready = {"json_path": "$.state" if "state" in data else "$.status", "equals": done}
        poll = {"handle_path": "$" + step(handle), "invoke": {"method": "GET", "url": url}, "ready_when": ready}
        yield Repair("The agent answers with a job, whose result must be asked for.", {"poll": poll})


def _moved_files(clues: Clues) -> Iterator[Repair]:
    for key, part in (("serve", clues.profile.serve), ("invoke", clues.profile.invoke)):
        for at, word in enumerate(part.argv if part else ()):
            if part and (moved := _elsewhere(clues.root / part.cwd, word, clues.root)):
                yield Repair(
                    f"{word} is now {moved}.", {f"{key}.argv": [*part.argv[:at], moved, *part.argv[at + 1 :]]}, True
                )
    for phase, hook in clues.profile.hooks.items():
        if moved := _elsewhere(clues.root, hook.script, clues.root):
            yield Repair(f"{hook.script} is now {moved}.", {f"hooks.{phase}": {**hook.brief(), "script": moved}}, True)


def _elsewhere(folder: Path, word: str, root: Path) -> str | None:
    """The one file in the workspace with the name of a script that is gone."""
    if not re.fullmatch(r"[\w./-]{1,200}\.(?:py|[mc]?[jt]s|sh|rb)", word) or (folder / word).exists():
        return None
    found = []
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_SEARCHED]
        found += [Path(parent) / name for name in files if name == Path(word).name]
    return os.path.relpath(found[0], folder) if len(found) == 1 else None


def _address(clues: Clues, invoke: Action, message: str) -> Iterator[Repair]:
    url, status = invoke.url or "", clues.turn and clues.turn.status_code
    drafted = clues.draft.invoke if clues.draft else None
    if re.search("WRONG_VERSION_NUMBER|RECORD_LAYER_FAILURE", message) and re.match(r"https://(127\.|localhost)", url):
        yield Repair("That port speaks plain HTTP.", {"invoke.url": url.replace("https", "http", 1)})
    if moved := re.search(r"It redirects to (\S+)\.(?: |$)", message):
        to = moved[1].partition("?")[0]
        if to.startswith("/") or same_host(url, to):
            to = origin_of(url) + to if to.startswith("/") else to
            # A 302 or a 303 points at a page to look at, such as a login form, and not at where to post.
            known = status in (301, 307, 308) or _same_route(_path_of(url), _path_of(to))
            changes: dict[str, Any] = {"invoke.url": to + "".join(url.partition("?")[1:])}
            yield Repair("The agent has moved.", changes, guessed_route="" if known else _path_of(to))
    if "nothing is listening" in message and clues.draft and drafted and drafted.url and _is_local(url):
        changes = _rehomed(clues.profile, origin_of(url), origin_of(drafted.url))
        if clues.draft.serve and not clues.profile.serve:
            why = "Nothing is listening there, and the source shows how Rook can start the agent itself."
            yield Repair(why, {"serve": clues.draft.serve.brief(), **changes})
        elif not clues.draft.serve and origin_of(url) != origin_of(drafted.url):
            yield Repair("The agent's source listens on another port.", changes)
    if status in (404, 405):
        for path, known in _other_routes(clues, _path_of(url)).items():
            changes = {"invoke.url": origin_of(url) + path + "".join(url.partition("?")[1:])}
            yield Repair(f"The agent now takes messages at {path}.", changes, guessed_route="" if known else path)
    if status == 405 and invoke.http_method in ("GET", "PUT"):
        yield Repair(f"It does not take {invoke.http_method}.", {"invoke.method": "POST"})


def _other_routes(clues: Clues, own: str) -> dict[str, bool]:
    """Where the agent may have gone, and for each route whether that is more than a guess."""
    posts = [path for path, methods in clues.routes.items() if "post" in member(methods) and "{" not in path]
    # A path is joined to the origin as text, so one that does not begin with a slash could name another host.
    posts = [path for path in posts if path.startswith("/") and path != own]
    drafted = clues.draft.invoke.url if clues.draft and clues.draft.invoke else None
    known = [_path_of(drafted)] if drafted and _path_of(drafted) != own else []
    known += [path for path in posts if _same_route(own, path)]
    likely = [path for path in posts if path not in known and not _CONVERSATION_WORDS.isdisjoint(_steps(path)[-1:])]
    return dict.fromkeys(known, True) | dict.fromkeys(get_close_matches(own, likely, n=1, cutoff=0), False)


def _same_route(one: str, other: str) -> bool:
    """`/v1/chat` and `/api/v2/chat/` are."""
    return _steps(one) == _steps(other) != []


def _steps(path: str) -> list[str]:
    return [step for step in path.lower().split("/") if step and not _VERSION.fullmatch(step)]


def _path_of(url: str) -> str:
    return url.removeprefix(origin_of(url)).partition("?")[0]


def origin_of(url: str) -> str:
    found = re.match(r"\w+://[^/?]+|\$\{\w+\}", url)
    return found[0] if found else url


def _is_local(url: str) -> bool:
    return re.match(r"https?://(?:127\.0\.0\.1|localhost|0\.0\.0\.0|\[::1\])\b", url) is not None


def _rehomed(profile: Profile, old: str, new: str) -> dict[str, Any]:
    named = {"invoke": profile.invoke, "reset": profile.reset, "poll.invoke": profile.poll and profile.poll.invoke}
    named |= {"open": profile.open, **{f"probes.{name}": probe for name, probe in profile.probes.items()}}
    urls = {key: action.url for key, action in named.items() if action and action.url}
    return {f"{key}.url": new + url.removeprefix(old) for key, url in urls.items() if origin_of(url) == old}


def _request(clues: Clues, invoke: Action, turn: Turn) -> Iterator[Repair]:
    part, fields = ("form", invoke.form) if invoke.form else ("body", member(invoke.body))
    if turn.status_code == 415 and fields:
        kinds = {f"invoke.headers.{name}": None for name in invoke.headers if name.lower() == "content-type"}
        other = (
            {"invoke.form": None, "invoke.body": fields}
            if invoke.form
            else {"invoke.body": None, "invoke.form": fields}
        )
        yield Repair(f"It wants {'JSON' if invoke.form else 'a form'}.", {**other, **kinds})
    if turn.status_code not in (400, 404, 422, 500):
        return
    goal_key = next((key for key, value in fields.items() if value == "{{goal}}"), None)
    drafted = member(clues.draft.invoke.body) if clues.draft and clues.draft.invoke else {}
    wanted = [*_missing(turn.raw), *(key for key, value in drafted.items() if value == "{{goal}}")]
    for key in dict.fromkeys(wanted) if goal_key and turn.status_code != 404 else ():
        if key not in fields:
            value = [{"role": "user", "content": "{{goal}}"}] if key == "messages" else "{{goal}}"
            changes = {f"invoke.{part}.{goal_key}": None, f"invoke.{part}.{key}": value}
            yield Repair(f"The agent now wants the message in `{key}`.", changes)
    for key in (key for key, value in fields.items() if value == "{{session}}"):
        yield Repair(f"The agent knows only the `{key}`s that it gave out itself.", {f"invoke.{part}.{key}": None})


def _missing(raw: str) -> Iterator[str]:
    """The fields that an error asks for, and that could hold a message."""
    for detail in objects(member(json_or_text(raw)).get("detail")):
        if detail.get("type") == "missing" and isinstance(detail.get("loc"), list) and len(detail["loc"]) == 2:
            yield str(detail["loc"][1])
    for found in _NAMED_FIELD.finditer(raw[:4000]):
        if plain_key(name := found[1] or found[2]) in (*GOAL_KEYS, "messages") and name.lower() not in (
            "body",
            "request",
        ):
            yield name


def _goal_place(invoke: Action) -> Iterator[Repair]:
    if not invoke.mentions("goal"):
        yield Repair("The command wants the goal as an argument.", {"invoke.argv": [*invoke.argv, "{{goal}}"]})
    elif invoke.argv[-1] == "{{goal}}":
        yield Repair("The command reads the goal from stdin.", {"invoke.argv": invoke.argv[:-1]})


def _tool(invoke: Action, tools: list[Tool]) -> Iterator[Repair]:
    offered = {
        tool.name: tool for tool in tools if any(parameter.type in ("string", "") for parameter in tool.parameters)
    }
    longer = [name for name in offered if set(name.split("_")) >= set((invoke.tool or "").split("_"))]
    for name in get_close_matches(invoke.tool or "", list(offered), n=1, cutoff=0.75) or longer[:1]:
        arguments = from_tool(offered[name]).data["invoke"]["arguments"]
        taken = {parameter.name for parameter in offered[name].parameters}
        kept = {key: value for key, value in invoke.arguments.items() if key in taken}
        arguments = kept if "{{goal}}" in kept.values() else {**kept, **arguments}
        if (name, arguments) != (invoke.tool, invoke.arguments):
            why = f"The server's tool is now `{name}({', '.join(sorted(taken))})`."
            yield Repair(why, {"invoke.tool": name, "invoke.arguments": arguments})
