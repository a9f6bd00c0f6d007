"""The items of OpenAI's Responses API that are not messages."""

from rook_tui.protocols.answer import text_of, word
from rook_tui.protocols.model_api import id_of
from rook_tui.protocols.recorded.parts import hosted_result, result_of
from rook_tui.protocols.recorded.transcript import Entry, Gap, Request, Result, Words
from rook_tui.protocols.responses import call_in, is_call
from rook_tui.text.json_data import Json

_OTHERS = ("reasoning", "item_reference", "compaction", "mcp_list_tools", "mcp_approval_response")


def is_item(item: Json) -> bool:
    kind = word(item.get("type"))
    return kind in _OTHERS or kind.endswith("_call_output") or is_call(item)


def read_item(item: Json, entries: list[Entry]) -> None:
    kind = word(item.get("type"))
    if is_call(item):
        _read_call(item, entries)
    elif kind.endswith("_call_output"):
        entries.append(result_of(item)._replace(failed=item.get("status") == "failed"))
    elif kind == "mcp_approval_response" and item.get("approve") is False:
        entries.append(Result(id_of(item.get("approval_request_id")), "", item.get("reason"), status="rejected"))
    elif kind == "reasoning" and (thought := text_of(item.get("content") or item.get("summary"))):
        entries.append(Words("thinking", thought))
    elif kind in ("item_reference", "compaction"):
        entries.append(Gap("it refers to earlier items that only the model's provider can read"))


def _read_call(item: Json, entries: list[Entry]) -> None:
    request, approval = Request(*call_in(item)), id_of(item.get("approval_request_id"))
    if approval and any(isinstance(entry, Request) and entry.id == approval for entry in reversed(entries)):
        request = request._replace(id=approval)
    else:
        entries.append(request)
    entries += hosted_result(item, request)
