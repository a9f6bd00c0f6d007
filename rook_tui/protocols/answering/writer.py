"""What the writers of the model APIs share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from secrets import token_hex
from typing import Any, ClassVar

from rook_tui.domain.stand_in import ModelRequest, OfferedTool, Reply, ReturnedResult, ToolCall
from rook_tui.protocols.answer import word
from rook_tui.protocols.model_api import ModelDecoder, ToolResult, UserMessage
from rook_tui.text.json_data import Json, json_or_text

NamedEvent = tuple[str, Json | str]
_CHARACTERS_PER_TOKEN = 4


class Writer(ABC):
    """One answer to one request."""

    decoder: ClassVar[type[ModelDecoder]]

    def __init__(self, request: ModelRequest, reply: Reply) -> None:
        self.request, self.reply = request, reply
        self.serial = token_hex(12)
        self.input_tokens = tokens_in(request.raw)
        self.output_tokens = tokens_in(reply.text + "".join(call.name + arguments_text(call) for call in reply.calls))

    @classmethod
    def read(cls, request: ModelRequest) -> ModelRequest:
        """The request, with what its body says filled in."""
        history = list(cls.decoder.history(request.body))
        results = (entry for entry in history if isinstance(entry, ToolResult))
        common = replace(
            request,
            api=cls.decoder.name,
            streamed=request.body.get("stream") is True,
            model=word(request.body.get("model")),
            user_messages=tuple(entry.text for entry in history if isinstance(entry, UserMessage)),
            results=tuple(ReturnedResult(result.id, result.name, result.text, result.flagged) for result in results),
        )
        return cls._read(common)

    @classmethod
    @abstractmethod
    def _read(cls, request: ModelRequest) -> ModelRequest:
        """Adds the prompt, the tools and what is demanded of the answer."""

    @abstractmethod
    def whole(self) -> Json: ...

    @abstractmethod
    def events(self) -> Iterator[NamedEvent]: ...

    @classmethod
    @abstractmethod
    def error(cls, status: int, message: str) -> Json: ...

    def offered(self, call: ToolCall) -> OfferedTool:
        return next((tool for tool in self.request.tools if tool.name == call.name), OfferedTool(call.name))


def tokens_in(text: str | bytes) -> int:
    return len(text) // _CHARACTERS_PER_TOKEN + 1


def arguments_text(call: ToolCall) -> str:
    return json.dumps(call.arguments or {}, default=str) if call.raw_arguments is None else call.raw_arguments


def arguments_value(call: ToolCall) -> Any:
    """For a format that holds arguments as data. Text that is not JSON can only go there as a string."""
    return json_or_text(arguments_text(call))


def free_text(call: ToolCall) -> str:
    """The input of a tool that takes text: the value of the call's only argument."""
    values = list(call.arguments.values()) if isinstance(call.arguments, dict) else []
    return values[0] if len(values) == 1 and isinstance(values[0], str) else arguments_text(call)


def halves(text: str) -> list[str]:
    """A stream sends its text in two pieces, so that an agent which keeps only the last one is found out."""
    return [piece for piece in (text[: len(text) // 2], text[len(text) // 2 :]) if piece]


def only(tools: list[OfferedTool], names: list[Any]) -> tuple[OfferedTool, ...]:
    """The tools that a request's choice of tool leaves. With no name, all of them."""
    chosen = [name for name in names if name]
    return tuple(tool for tool in tools if tool.name and (tool.name in chosen or not chosen))
