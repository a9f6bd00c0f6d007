"""How a later turn joins a conversation: by an id sent back, by the messages so far, or by a cookie."""

import json
from typing import Any

from rook_tui.domain.action import Action
from rook_tui.domain.profile import Profile
from rook_tui.domain.record import Turn
from rook_tui.protocols.answer import Answer, plain_key
from rook_tui.protocols.decoder import Decoder
from rook_tui.protocols.registry import DECODERS, expected_of, request_of
from rook_tui.targets.base import Conversation, Exchange
from rook_tui.text.template import placeholders_in

_OWN_ID = ("session", "conversation")


class Continuation:
    """What one profile does to carry a conversation on. What the profile leaves out is inferred from the answers."""

    def __init__(self, profile: Profile, action: Action) -> None:
        self._profile = profile.model_copy(update={"invoke": request_of(profile)})
        self._action = action
        self.decoder = expected_of(profile)
        """The format that the agent speaks, as far as that is known yet."""
        self._given = profile.conversation.send_as if profile.conversation else None
        self._hooked = profile.kind == "hooks"
        self._has_id = action.mentions(*_OWN_ID)
        self._has_history = action.mentions("messages", "history")
        self._list = _message_list(action.body if action.url else action.arguments)

    @property
    def _by_decoder(self) -> bool:
        return self.decoder is not None and self.decoder.continues(self._profile)

    @property
    def preparer(self) -> type[Decoder] | None:
        """The decoder, unless the profile has its own way where the decoder would carry the conversation on."""
        return self.decoder if self.decoder and (self._by_decoder or self.decoder.send_as) else None

    @property
    def _replays(self) -> bool:
        """Whether the request's list of messages should grow. A server that keeps a thread wants only the new one."""
        if self._given:
            return self._given == "history"
        kept = self._has_id and (len(self._list or ()) > 1 or "thread" in json.dumps(self._action.brief()))
        return self._list is not None and not kept

    def action_for(self, conversation: Conversation, values: dict[str, Any]) -> Action:
        """The action of the next turn. Earlier turns go in as values, so that their text is never expanded."""
        history = conversation.memory.get("history", [])
        if self._has_history:
            values["history"] = history
            values["messages"] = [*history, {"role": "user", "content": values["goal"]}]
        elif history and not self._by_decoder and conversation.memory.get("way") == "history":
            field = "body" if self._action.url else "arguments"
            grown = _with_history(getattr(self._action, field), self._list, history, values)
            return self._action.model_copy(update={field: grown})
        return self._action

    def extras(self, conversation: Conversation) -> dict[str, Any]:
        way, known = conversation.memory.get("way") or self._given or "", conversation.memory.get("id")
        if self._by_decoder and way.startswith("body."):
            return {}
        if known and conversation.memory.get("numeric") and way.startswith(("body.", "arguments.")):
            return {way: int(known)}
        return {way: known} if known and "." in way else {}

    def note(self, conversation: Conversation, message: str, answer: Answer, exchange: Exchange) -> str | None:
        """Remember this turn. The answer is what names the conversation, or None if nothing can carry it on."""
        memory = conversation.memory
        self.decoder = DECODERS.get(answer.protocol or "", self.decoder)
        if found := answer.conversation_id or (exchange.id_header and exchange.id_header[1]):
            memory["id"], memory["numeric"] = str(found), isinstance(found, int)
        way = memory["way"] = self._given or memory.get("way") or self.infer(answer, exchange, "cookies" in memory)
        if way == "history":
            said = [{"role": "user", "content": message}, {"role": "assistant", "content": answer.reply}]
            memory.setdefault("history", []).extend(said if answer.reply else said[:1])
        if self._by_decoder or exchange.remembers or self._action.kind in ("python", "websocket"):
            return memory.get("id") or conversation.session
        if way and "." in way:
            return memory.get("id")
        return (memory.get("id") or conversation.session) if way or self._has_id or self._hooked else None

    def infer(self, answer: Answer, exchange: Exchange, cookies: bool = False) -> str | None:
        """What `send_as` would say."""
        action, decoder = self._action, DECODERS.get(answer.protocol or "")
        if decoder and decoder.continues(self._profile) and not self._has_history:
            return None
        if decoder and (way := decoder.send_as) and (action.argv if way.startswith("flag.") else not self._has_id):
            return way
        if self._has_history or self._replays:
            return "history"
        if answer.conversation_id and (place := self._place_for(answer.conversation_key)):
            return place
        if exchange.id_header:
            return f"header.{exchange.id_header[0]}"
        return "cookie" if cookies else None

    def _place_for(self, key: str) -> str | None:
        """An id goes back under the name that it came by."""
        action = self._action
        fields = action.arguments if action.tool else action.form or action.body
        if action.argv or self._hooked or not key:
            return None
        if not isinstance(fields, dict):
            return None if self._has_id else f"query.{key}"
        same = next((name for name in fields if plain_key(name) == plain_key(key)), None)
        if same is None and self._has_id:
            return None
        return f"{'arguments' if action.tool else 'body'}.{same or key}"


def way_of(profile: Profile, answer: Answer, turn: Turn) -> str | None:
    """The profile's `send_as`, or what a turn shows that it would be."""
    if profile.conversation and profile.conversation.send_as:
        return profile.conversation.send_as
    action = request_of(profile)
    return Continuation(profile, action).infer(answer, Exchange()) if action and turn.conversation_id else None


def _message_list(data: Any) -> tuple[str, ...] | None:
    """The keys that lead to a list of chat messages whose last one holds the goal."""
    for key, value in data.items() if isinstance(data, dict) else ():
        last = value[-1] if isinstance(value, list) and value else None
        if isinstance(last, dict) and _role(last) in ("user", "human") and "goal" in placeholders_in(last):
            return (key,)
        if (deeper := _message_list(value)) is not None:
            return (key, *deeper)
    return None


def _role(message: dict[str, Any]) -> Any:
    return message.get("role") or message.get("type")


def _with_history(
    data: Any, keys: tuple[str, ...] | None, history: list[dict[str, str]], values: dict[str, Any]
) -> Any:
    """The earlier turns, each shaped like the template's own message, before that message."""
    if not isinstance(data, dict):
        return data
    if keys is None:
        values["messages"] = [*history, {"role": "user", "content": values["goal"]}]
        return {**data, "input" if data.get("input") == "{{goal}}" else "messages": "{{messages}}"}
    key, *deeper = keys
    if deeper:
        return {**data, key: _with_history(data[key], tuple(deeper), history, values)}
    *opening, template = data[key]
    earlier = []
    for index, said in enumerate(history):
        values[f"turn_{index}"] = said["content"]
        earlier.append(_shaped_like(template, said["role"], f"{{{{turn_{index}}}}}"))
    return {**data, key: [*opening, *earlier, template]}


def _shaped_like(template: dict[str, Any], role: str, text: str) -> dict[str, Any]:
    if "role" not in template or template["role"] == "human":
        return {"role" if "role" in template else "type": "human" if role == "user" else "ai", "content": text}
    if "parts" not in template:
        return {"role": role, next((key for key in template if template[key] == "{{goal}}"), "content"): text}
    if any(isinstance(part, dict) and "type" in part for part in template["parts"]):
        return {"id": f"turn-{text.strip('{}')[5:]}", "role": role, "parts": [{"type": "text", "text": text}]}
    return {"role": "user" if role == "user" else "model", "parts": [{"text": text}]}
