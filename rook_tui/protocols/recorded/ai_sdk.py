"""The spans of Vercel's AI SDK."""

from rook_tui.protocols.answer import word
from rook_tui.protocols.json_values import as_data, first
from rook_tui.protocols.model_api import id_of
from rook_tui.protocols.recorded.conversations import declared_tools, prompt_in, read_sent
from rook_tui.protocols.recorded.messages import read_messages
from rook_tui.protocols.recorded.spans import Content, Kind, Span
from rook_tui.text.json_data import as_object


def kind_of(span: Span) -> Kind | None:
    operation = word(span.attributes.get("ai.operationId"))
    if operation == "ai.toolCall" or "ai.toolCall.name" in span.attributes:
        return "tool"
    if operation.endswith((".doGenerate", ".doStream")):
        return "model"
    return "wrapper" if operation else None


def is_a_step(span: Span) -> bool:
    """The SDK makes such a span only inside another."""
    return ".do" in word(span.attributes.get("ai.operationId")) or kind_of(span) == "tool"


def read(span: Span, content: Content) -> None:
    attributes = span.attributes
    if content.kind == "tool":
        content.tool, content.call_id = (
            word(attributes.get("ai.toolCall.name")),
            id_of(attributes.get("ai.toolCall.id")),
        )
        content.arguments = first(attributes, "ai.toolCall.args", "ai.toolCall.input")
        content.result = first(attributes, "ai.toolCall.result", "ai.toolCall.output")
        return
    if "ai.prompt.messages" in attributes:
        content.sent.append(read_sent(attributes["ai.prompt.messages"]))
    elif prompt := as_object(as_data(attributes.get("ai.prompt"))):
        content.sent.append([*prompt_in(prompt), *(read_sent(first(prompt, "messages", "prompt")) or ())])
    said = first(attributes, "ai.response.text", "ai.response.object", "ai.result.text", "ai.result.object")
    calls = first(attributes, "ai.response.toolCalls", "ai.result.toolCalls")
    if said is not None or calls is not None:
        content.got.append(read_messages([{"role": "assistant", "content": word(said), "tool_calls": calls}]))
    content.tools = declared_tools({"tools": attributes.get("ai.prompt.tools")})
