"""Where an example request holds its message and its conversation's id, so that placeholders can take their place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote_plus

from rook_tui.errors import RookError
from rook_tui.protocols.answer import plain_key
from rook_tui.protocols.infer import ID_KEYS
from rook_tui.text.json_data import objects
from rook_tui.text.secrets import is_secret_name
from rook_tui.text.strings import one_line
from rook_tui.text.template import placeholders_in

GOAL_KEYS = (
    "goal usermessage userinput userquery userprompt chatinput inputtext inputvalue message input prompt query "
    "question q text content msg task request utterance inputs instruction body"
).split()
_NOT_THE_GOAL = re.compile(
    r"system|instructions|tools|functions|model|schema|format|metadata|config|description|name$|id$"
)
_HISTORY_KEYS = ("history", "chathistory", "conversationhistory", "previousmessages", "messagehistory")
_ONCE_KEYS = ("idempotencykey", "xidempotencykey", "xrequestid", "requestid", "messageid")
_ID_IN_PATH = re.compile(r"(?i)(/(?:threads?|sessions?|conversations?|chats?)/)([^/?]*[\d{<][^/?]*)")


@dataclass
class _Leaf:
    holder: Any
    key: str | int
    name: str
    place: str

    @property
    def value(self) -> Any:
        return self.holder[self.key]

    def set(self, value: Any) -> None:
        self.holder[self.key] = value


def _leaves(holder: Any, place: str, name: str = "") -> Iterator[_Leaf]:
    keys = holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ()
    for key in list(keys):
        named = isinstance(key, str)
        leaf = _Leaf(holder, key, plain_key(key) if named else name, f"{place}.{key}" if named else f"{place}[{key}]")
        yield leaf
        if not _NOT_THE_GOAL.search(leaf.name) or "config" in leaf.name or leaf.name == "metadata":
            yield from _leaves(leaf.value, leaf.place, leaf.name)


def place_slots(action: dict[str, Any]) -> list[str]:
    """Change an HTTP action in place. Returns what was done, in sentences."""
    base, _, query = action["url"].partition("?")
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    values = [[unquote_plus(value)] for _, _, value in pairs]
    before = [value[0] for value in values]
    notes = _start_afresh(action) if not {"messages", "history"} & set(placeholders_in(action)) else []
    leaves = [leaf for part in ("body", "form") for leaf in _leaves(action.get(part), part)]
    leaves += [
        _Leaf(value, 0, plain_key(pair[0]), f"query.{pair[0]}") for pair, value in zip(pairs, values, strict=True)
    ]
    if not {"goal", "messages"} & set(placeholders_in(action)):
        notes.append(_place_goal(action, leaves))
    headers = list(_leaves(action.get("headers"), "header"))
    notes += [note for leaf in (*leaves, *headers) if (note := _place_id(leaf))]
    if "{{session}}" not in base and (moved := _ID_IN_PATH.sub(r"\1{{session}}", base, count=1)) != base:
        base = moved
        notes.append("The id in the URL's path is now {{session}}, which is fresh for each attempt.")
    if re.search(r"/threads/\{\{session\}\}/runs", base) and "input" in (action.get("body") or ()):
        action["body"].setdefault("if_not_exists", "create")
    written = (
        "".join(pair) if value[0] == old else f"{pair[0]}={value[0]}"
        for pair, value, old in zip(pairs, values, before, strict=True)
    )
    action["url"] = f"{base}?{'&'.join(written)}" if pairs else base
    return notes


def _is_user(message: Any) -> bool:
    return isinstance(message, dict) and (message.get("role") or message.get("type")) in ("user", "human")


def _start_afresh(action: dict[str, Any]) -> list[str]:
    """A request copied from the middle of a chat holds that chat."""
    notes = []
    for leaf in _leaves(action.get("body"), "body"):
        value = leaf.value
        if leaf.name in _HISTORY_KEYS and isinstance(value, list) and all("role" in item for item in objects(value)):
            leaf.set("{{history}}" if len(objects(value)) == len(value) else [])
            notes.append(f"{leaf.place} will hold the earlier turns." if leaf.value else f"{leaf.place} starts empty.")
        elif leaf.name in ("previousresponseid", "parentmessageid") and value:
            leaf.set(None)
        elif isinstance(value, list) and any(map(_is_user, value)) and "goal" not in placeholders_in(value):
            opening = [
                item for item in objects(value) if (item.get("role") or item.get("type")) in ("system", "developer")
            ]
            leaf.set([*opening, next(filter(_is_user, reversed(value)))])
            if "id" in leaf.value[-1]:
                leaf.value[-1]["id"] = "{{uuid}}"
            if len(leaf.value) < len(value):
                notes.append(f"The earlier turns in {leaf.place} were left out.")
    return notes


def _place_goal(action: dict[str, Any], leaves: list[_Leaf]) -> str:
    if isinstance(body := action.get("body"), str):
        inner = max(re.findall(r">([^<>]*\w[^<>]*)<", body), key=len, default="") if body.lstrip()[:1] == "<" else ""
        action["body"] = body.replace(f">{inner}<", ">{{goal}}<", 1) if inner else "{{goal}}"
        return "The goal goes in the body."
    texts = [leaf for leaf in leaves if isinstance(leaf.value, str) and _may_be_goal(leaf)]
    if messages := [leaf.place for leaf in leaves if _is_user(leaf.value)]:
        texts = [
            leaf for leaf in texts if leaf.place.startswith(messages[-1]) and leaf.name in (*GOAL_KEYS, "parts")
        ] or texts
    named = [leaf for leaf in texts if leaf.name in (*GOAL_KEYS, "parts")]
    sentences = [leaf for leaf in texts if " " in leaf.value.strip()]
    if named:
        best = min(named, key=lambda leaf: (leaf not in sentences, (*GOAL_KEYS, "parts").index(leaf.name)))
    elif sentences or len(texts) == 1:
        best = max(sentences or texts, key=lambda leaf: len(leaf.value))
    else:
        raise RookError("Rook cannot tell where the message goes in that request. Write {{goal}} in its place.")
    was = f' in place of "{one_line(best.value, 50)}"' if best.value else ""
    best.set("{{goal}}")
    return f"The goal goes in {best.place},{was}." if was else f"The goal goes in {best.place}."


def _may_be_goal(leaf: _Leaf) -> bool:
    graphql = leaf.name == "query" and re.match(r"\s*(?:query|mutation|subscription)\b[^{]*\{", leaf.value)
    settings = _NOT_THE_GOAL.search(leaf.name) or re.search(r"\.(?:config|metadata)\b", leaf.place)
    return not (graphql or settings or leaf.name in ("role", "type", "kind") or is_secret_name(str(leaf.key)))


def _place_id(leaf: _Leaf) -> str | None:
    """An empty id is left as it is: it asks the server for a new conversation."""
    value = leaf.value
    if isinstance(value, bool) or not isinstance(value, str | int) or value in ("", "{{goal}}", "{{session}}"):
        return None
    if leaf.name in _ONCE_KEYS:
        leaf.set("{{uuid}}")
        return f"{leaf.place} is now {{{{uuid}}}}, which is fresh for each request."
    chat = leaf.place == "body.id" and "messages" in leaf.holder
    if chat or leaf.name.removeprefix("x") in ID_KEYS or (leaf.place == "body.sender" and "message" in leaf.holder):
        leaf.set("{{session}}")
        return f"{leaf.place} is now {{{{session}}}}, which is fresh for each attempt."
    return None
