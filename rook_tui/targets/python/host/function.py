"""An agent that is a function. Its parameters' names and types say what it is given."""

from __future__ import annotations

import copy
import inspect
import re
from collections.abc import AsyncIterator, Iterator
from typing import Any

from .adapter import HISTORY_NAMES, MESSAGE_NAMES, Adapter, SetupError, Turn, wait_for
from .frameworks import framework_adapter
from .report import Report, plain

_ROLES = {
    **dict.fromkeys(MESSAGE_NAMES, "message"),
    **dict.fromkeys(HISTORY_NAMES, "messages"),
    **dict.fromkeys(("session", "session_id", "thread_id", "conversation_id"), "session"),
    **dict.fromkeys(("context", "ctx", "deps"), "context"),
    **dict.fromkeys(("attachments", "files"), "attachments"),
}
_FACTORY_PARAMETERS = ("config", "context", "ctx", "deps")
_LIST_TYPE = re.compile(r"(?:<class ')?(?:[\w.]+\.)?(?:list|sequence|iterable)\b", re.IGNORECASE)


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return [inspect.Parameter("message", inspect.Parameter.POSITIONAL_ONLY)]


def _is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and not parameter.kind.name.startswith("VAR_")


def is_factory(value: Any) -> bool:
    """Whether it can be called with no message, and so can only be there to make the agent."""
    if not callable(value):
        return False
    parameters = _parameters(value)
    if any(_is_required(parameter) and parameter.name not in _FACTORY_PARAMETERS for parameter in parameters):
        return False
    return inspect.isclass(value) or not any(
        _ROLES.get(parameter.name) in ("message", "messages") or parameter.kind is parameter.VAR_POSITIONAL
        for parameter in parameters
    )


def message_methods(instance: Any) -> list[str]:
    """The public methods whose first parameter is named as a message is."""
    methods = inspect.getmembers(type(instance), inspect.isfunction)
    firsts = ((name, first) for name, method in methods for first in _parameters(method)[1:2])
    return [name for name, first in firsts if not name.startswith("_") and first.name in MESSAGE_NAMES]


def factory_arguments(factory: Any, context: Any) -> dict[str, Any]:
    """LangGraph's factories take a `config`."""
    config = {"configurable": context if isinstance(context, dict) else {}}
    required = (parameter.name for parameter in _parameters(factory) if _is_required(parameter))
    return {name: config if name == "config" else context for name in required}


def _roles(function: Any, has_context: bool) -> list[tuple[inspect.Parameter, str]]:
    """What each parameter is given. A first one with a name of its own takes the message, and the rest is optional."""
    found: dict[str, inspect.Parameter] = {}
    parameters = [parameter for parameter in _parameters(function) if parameter.kind is not parameter.VAR_KEYWORD]
    for at, parameter in enumerate(parameters):
        role = _ROLES.get(parameter.name, "message" if at == 0 else None)
        if role == "message" and _LIST_TYPE.match(str(parameter.annotation)):
            role = "messages"
        if role and role not in found and (role != "context" or has_context):
            found[role] = parameter
        elif _is_required(parameter):
            raise SetupError(
                f"Rook has no value for the function's parameter `{parameter.name}`. It can give `message`, "
                "`messages`, `history`, `session_id`, `attachments` and, if the profile has one, `context`. "
                "Give any other a default. If it builds the agent, name a function with no parameters that calls it."
            )
    return [(parameter, role) for role, parameter in found.items()]


class FunctionAdapter(Adapter):
    title = "function"
    sees_calls = False

    def __init__(self, agent: Any, context: Any, report: Report) -> None:
        super().__init__(agent, context, report)
        self._roles = _roles(agent, context is not None)
        self._wanted = {role for _, role in self._roles}
        self.takes_attachments = "attachments" in self._wanted
        self._history: list[Any] = []
        self._lacks_reply = False

    def send(self, turn: Turn) -> None:
        if self._lacks_reply:
            self._history.append({"role": "assistant", "content": turn.last_reply})
        self._history.append({"role": "user", "content": turn.message})
        value = self._call(turn)
        if inspect.isawaitable(value):
            value = wait_for(value)
        if framework_adapter(value):
            raise SetupError(
                "The function made an agent of the message, so it is a factory that takes an argument. "
                "Write its call as the `object`, as in `app:build('a value')`."
            )
        if isinstance(value, (Iterator, AsyncIterator)):
            value = self._stream(value)
        else:
            value = _final_value(value)
            self.report.event("returned", value=value)
        self._remember(value)

    def _call(self, turn: Turn) -> Any:
        # Beside the message, the list holds only what came before it.
        messages = self._history[:-1] if "message" in self._wanted else self._history
        values = {
            "message": turn.message,
            "messages": copy.deepcopy(messages),
            "session": turn.session,
            "context": self.context,
            "attachments": turn.attachments,
        }
        positional, named = [], {}
        for parameter, role in self._roles:
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
                positional.append(values[role])
            else:
                named[parameter.name] = values[role]
        return self.agent(*positional, **named)

    def _stream(self, source: Any) -> list[Any]:
        """Returns what it yielded. An async generator stays in one task, which its context managers rely on."""
        pieces: list[Any] = []

        def take(piece: Any) -> None:
            pieces.append(piece)
            self.report.event("yielded", value=piece)

        async def take_all() -> None:
            async for piece in source:
                take(piece)

        if isinstance(source, AsyncIterator):
            wait_for(take_all())
        else:
            for piece in source:
                take(piece)
        return pieces

    def _remember(self, value: Any) -> None:
        """Messages join the history as they were returned. Of anything else, Rook works out the reply."""
        new = value.get("messages", [value]) if isinstance(value, dict) else value
        new = new if isinstance(new, list) else [new]
        self._lacks_reply = not (new and all(map(_is_message, new)))
        if self._lacks_reply:
            return
        if _user_messages(new) >= _user_messages(self._history):
            self._history = list(new)
        else:
            self._history = [*(self._history[:-1] if _user_messages(new[:1]) else self._history), *new]


def _final_value(value: Any) -> Any:
    """A function often passes on its framework's result as it is."""
    if hasattr(value, "final_output"):
        return value.final_output
    return value.output if hasattr(value, "all_messages") else value


def _role(message: Any) -> Any:
    return (message.get("role") or message.get("type")) if isinstance(message, dict) else None


def _is_message(value: Any) -> bool:
    data = plain(value)
    return bool(_role(data)) and not {"role", "content", "call_id", "summary"}.isdisjoint(data)


def _user_messages(messages: list[Any]) -> int:
    """A tool's result may come under the user's role too, but never as plain text."""
    return sum(_role(data) in ("user", "human") and isinstance(data.get("content"), str) for data in plain(messages))
