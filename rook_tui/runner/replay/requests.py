"""What a request asks of the model, in one form for every API, and how two requests differ."""

import json
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import Any, NamedTuple

from rook_tui.domain.recording import Instructions, Message, ModelAnswer
from rook_tui.domain.stand_in import ModelRequest
from rook_tui.protocols.answer import member, plain_key, text_of, word
from rook_tui.protocols.answering.encoding import WRITERS
from rook_tui.protocols.gemini import field_of
from rook_tui.protocols.json_values import listed_objects
from rook_tui.protocols.model_api import PastCall, UserMessage
from rook_tui.runner.replay.answers import calls_in, response_id
from rook_tui.runner.replay.fresh import FreshValues
from rook_tui.runner.replay.redaction import Redactor
from rook_tui.text.json_data import objects, parse_json
from rook_tui.text.strings import listed, map_strings, one_line

_CONVERSATION_KEYS = {"responses": "input", "gemini": "contents"}
_NO_OPTIONS = frozenset({"authorization", "headers", "authconfig", "apiauth", "cachecontrol", "container"})
"""Credentials, and what is new in each conversation or changes no answer."""
_ROLES = {"user": "a message to the model", "assistant": "an earlier answer", "body": "a request"}


class ComparableRequest(NamedTuple):
    instructions: Instructions
    messages: list[Message]

    @property
    def is_for_an_answer(self) -> bool:
        return self.instructions.api in WRITERS


class Closeness(NamedTuple):
    """How alike two requests are. Of all the recorded ones, the closest explains a request that matches none."""

    same_api: bool = False
    fewer_changed_instructions: int = 0
    """Their number, negated."""
    shared_messages: int = 0


class Difference(NamedTuple):
    words: str
    """As a clause."""
    closeness: Closeness = Closeness()
    recorded: Message | None = None
    seen: Message | None = None


class RequestReader:
    """Reads one conversation's requests. Nothing that it returns holds a secret, or an id of the protocol's."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._calls: dict[str, str] = {}
        """The tool of each call, by its id, in the order in which the model made them."""
        self._stored: dict[str, list[Message]] = {}
        """The messages that led to each response, since a request may name one in place of repeating them."""

    def read(self, request: ModelRequest) -> ComparableRequest:
        hide = self._redactor.asked
        if not request.api:
            body = Message(role="body", text=hide(canonical(request.body)))
            return ComparableRequest(
                Instructions(api=hide(f"{request.method} {request.path}")), [body] if request.body else []
            )
        tools: dict[str, Any] = {
            ".".join(filter(None, (tool.namespace, tool.name))): {
                "description": tool.description,
                "parameters": _in_order(tool.schema),
            }
            for tool in request.tools
        }
        for name, hosted in _hosted_tools(request, self._redactor.revision):
            tools.setdefault(name, hosted)
        instructions = Instructions(
            api=request.api,
            model=hide(request.model),
            prompt=hide(request.prompt),
            tools=map_strings(dict(sorted(tools.items())), hide),
            output_schema=map_strings(_in_order(request.output_schema), hide),
            streamed=request.streamed,
            settings=map_strings(_settings(request), hide) if self._redactor.revision > 1 else {},
        )
        earlier = self._stored.get(word(request.body.get("previous_response_id")), [])
        return ComparableRequest(instructions, [*earlier, *self._messages(request)])

    def answered(self, asked: ComparableRequest, answer: ModelAnswer) -> None:
        self._calls |= calls_in(answer)
        if stored := response_id(answer):
            self._stored[stored] = asked.messages

    def _messages(self, request: ModelRequest) -> Iterator[Message]:
        """Tools that run at once may finish in any order, so their results are put in the order of their calls."""
        entries = list(self._entries(request))
        places = {call_id: place for place, call_id in enumerate(self._calls)}
        for are_results, group in groupby(entries, lambda entry: entry is not None and entry[1].role == "tool"):
            found = [entry for entry in group if entry]
            ordered = sorted(found, key=lambda entry: places.get(entry[0], 0)) if are_results else found
            yield from (message for _, message in ordered)

    def _entries(self, request: ModelRequest) -> Iterator[tuple[str, Message] | None]:
        """Each message with the id of the call that it answers. None stands for a call."""
        hide, key = self._redactor.asked, _CONVERSATION_KEYS.get(request.api, "messages")
        items = request.body.get(key)
        is_whole = not (request.body.get("previous_response_id") or request.body.get("conversation"))
        repeated: set[str] = set()
        if isinstance(items, str):
            yield "", Message(role="user", text=hide(items))
        for item in listed_objects(items):
            said = text_of(item.get("content")) or "".join(
                word(part.get("text")) for part in listed_objects(item.get("parts"))
            )
            if said and item.get("role") in ("assistant", "model"):
                yield "", Message(role="assistant", text=hide(said))
            has_results = False
            for entry in WRITERS[request.api].decoder.history({key: [item]}):
                if isinstance(entry, UserMessage):
                    yield "", Message(role="user", text=hide(entry.text))
                elif isinstance(entry, PastCall):
                    self._calls |= {entry.id: entry.name} if entry.id else {}
                    repeated |= {entry.id, entry.name}
                    yield None
                else:
                    tool, has_results = entry.name or self._calls.get(entry.id, ""), True
                    result = Message(role="tool", tool=tool, text=hide(entry.text), failed=entry.flagged)
                    result.unpaired = is_whole and self._redactor.revision > 1 and (entry.id or tool) not in repeated
                    yield entry.id, result
            if has_results and (beside := _text_beside_results(item)):
                yield "", Message(role="user", text=hide(beside))


def _hosted_tools(request: ModelRequest, revision: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Those that the provider runs, each with its options. Gemini names one by a key, and the others by a `type`."""
    for tool in listed_objects(request.body.get("tools")):
        if (kind := word(tool.get("type"))) not in ("", "function", "custom", "namespace"):
            if revision == 1:
                yield word(tool.get("name")) or kind, {"type": kind}
            else:
                yield word(tool.get("name") or tool.get("server_label")) or kind, _options(tool)
        elif request.api == "gemini" and revision > 1:
            named = (key for key in tool if plain_key(key) != "functiondeclarations" and tool[key] is not None)
            yield from ((key, _options(member(tool, key))) for key in named)


def _options(tool: dict[str, Any]) -> dict[str, Any]:
    return {key: _in_order(value) for key, value in sorted(tool.items()) if plain_key(key) not in _NO_OPTIONS}


def output_limit(request: ModelRequest) -> int | None:
    gemini = field_of(member(field_of(request.body, "generationConfig")), "maxOutputTokens")
    limits = (*(request.body.get(key) for key in ("max_completion_tokens", "max_output_tokens", "max_tokens")), gemini)
    return next((limit for limit in limits if type(limit) is int), None)


def _settings(request: ModelRequest) -> dict[str, Any]:
    body = request.body
    gemini = member(field_of(body, "generationConfig"))
    is_one_at_a_time = member(body, "tool_choice").get("disable_parallel_tool_use") is True
    settings = {
        "must_call_a_tool": request.must_call,
        "one_call_at_a_time": is_one_at_a_time or body.get("parallel_tool_calls") is False,
        "stop_sequences": body.get("stop") or body.get("stop_sequences") or field_of(gemini, "stopSequences"),
        "stored_prompt": member(body, "prompt"),
    }
    return {name: value for name, value in settings.items() if value}


def _text_beside_results(item: dict[str, Any]) -> str:
    blocks = [*objects(item.get("content")), *listed_objects(item.get("parts"))] if item.get("role") == "user" else []
    return "".join(word(member(block).get("text")) for block in blocks)


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _in_order(schema: Any, key: str = "") -> Any:
    """A schema that was built from a set lists its names in another order each time."""
    if isinstance(schema, dict):
        return {name: _in_order(schema[name], name) for name in sorted(schema)}
    if isinstance(schema, list):
        items = [_in_order(item) for item in schema]
        return sorted(items, key=canonical) if key in ("required", "enum") else items
    return schema


def difference(recorded: ComparableRequest, seen: ComparableRequest, fresh: FreshValues) -> Difference | None:
    """The first one. `fresh` learns the ids and times that differ on the way to it."""
    known = len(fresh.renamed)
    found = _first_difference(recorded, seen, fresh)
    # An id that turned out to be new must not have stayed as it was earlier in the request.
    return found or (_first_difference(recorded, seen, fresh) if len(fresh.renamed) > known else None)


def _first_difference(recorded: ComparableRequest, seen: ComparableRequest, fresh: FreshValues) -> Difference | None:
    was, is_now = recorded.instructions.api, seen.instructions.api
    if fresh.difference(was, is_now, may_mint=False):
        return Difference(f"the agent asked `{one_line(is_now)}` where it had asked `{one_line(was)}`")
    changes = list(_changed_instructions(recorded.instructions, seen.instructions, fresh))
    for place, (old, new) in enumerate(zip_longest(recorded.messages, seen.messages)):
        if words := _changed_message(old, new, fresh):
            closeness = Closeness(True, -len(changes), place)
            return Difference(changes[0], closeness) if changes else Difference(words, closeness, old, new)
    return Difference(changes[0], Closeness(True, -len(changes), len(seen.messages) + 1)) if changes else None


def _changed_instructions(old: Instructions, new: Instructions, fresh: FreshValues) -> Iterator[str]:
    if changed := fresh.difference(old.prompt, new.prompt, may_mint=False):
        yield f"the prompt changed: {changed}"
    if added := [f"`{name}`" for name in new.tools if name not in old.tools]:
        yield f"the tools changed: the model is now offered {one_line(listed(added))}"
    if gone := [f"`{name}`" for name in old.tools if name not in new.tools]:
        yield f"the tools changed: the model is no longer offered {one_line(listed(gone))}"
    for name in (name for name in old.tools if name in new.tools):
        if changed := fresh.difference(canonical(old.tools[name]), canonical(new.tools[name]), may_mint=False):
            yield f"the schema of the tool `{name}` changed: {changed}"
            break
    if changed := fresh.difference(canonical(old.output_schema), canonical(new.output_schema), may_mint=False):
        yield f"the schema of the answer changed: {changed}"
    if changed := fresh.difference(canonical(old.settings), canonical(new.settings), may_mint=False):
        yield f"the request's settings changed: {changed}"
    if old.model != new.model:
        yield f"the model changed: `{one_line(old.model)}` is now `{one_line(new.model)}`"
    if old.streamed != new.streamed:
        yield f"the agent now asks for {'a stream' if new.streamed else 'a whole answer'}"


def _changed_message(old: Message | None, new: Message | None, fresh: FreshValues) -> str | None:
    if new is None:
        return f"the agent no longer sends the model {_quoted(old)}"
    if old is None:
        return f"the agent now also sends the model {_quoted(new)}"
    if (old.role, old.tool) != (new.role, new.tool):
        return f"the agent sent the model {_quoted(new)} where it had sent {_quoted(old)}"
    if changed := fresh.difference(_comparable(old.text), _comparable(new.text), may_mint=True):
        return f"{_name(new)} changed: {changed}"
    if old.failed != new.failed:
        return f"{_name(new)} is {'now' if new.failed else 'no longer'} marked as an error"
    if new.unpaired and not old.unpaired:
        return f"the agent now sends {_name(new)} without the call that it answers, which a model's API refuses"
    return None


def _comparable(text: str) -> str:
    """The order of an object's keys, and the spacing of JSON, say nothing."""
    data = parse_json(text) if text.lstrip()[:1] in ("{", "[") else None
    return canonical(data) if isinstance(data, dict | list) else text


def _name(message: Message) -> str:
    return _ROLES.get(message.role) or f"the result of {f'`{message.tool}`' if message.tool else 'a tool'}"


def _quoted(message: Message | None) -> str:
    return f"{_name(message)} (“{one_line(message.text)}”)" if message else "nothing"
