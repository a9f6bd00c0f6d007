"""What one span holds, by whichever conventions it follows. Many spans follow two."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rook_tui.protocols.answer import member
from rook_tui.protocols.json_values import as_data, unquoted
from rook_tui.protocols.recorded import ai_sdk, gen_ai, openinference
from rook_tui.protocols.recorded.parts import plain_result, result_of
from rook_tui.protocols.recorded.spans import Content, Operation, Span
from rook_tui.protocols.recorded.transcript import Entry, Gap, Request, Result, Words
from rook_tui.text import values
from rook_tui.text.json_data import as_object
from rook_tui.text.strings import map_strings, storable

_CONTENT_KEY = re.compile(r"input|output|prompt|completion|message|response|request|result|args|arguments")
_CUT_MARK = re.compile(r"(?:[\[<(]truncated[^\n]{0,60}|\.\.\. ?truncated|^__REDACTED__|^\[redacted\])\Z", re.IGNORECASE)
_OPENS_JSON = re.compile(r'\{\s*"|\[\s*[{"]')
_SUMMARY_SPANS = ("(merged tools)", "(merged)")
"""Google's ADK adds a span that sums up the calls which it made in parallel."""


def is_cut(span: Span) -> bool:
    """An SDK cuts a value at its length limit and leaves no mark, so JSON that does not end is the usual sign."""
    for fields in (span.attributes, *(fields for _, fields in span.events)):
        for key, value in fields.items():
            if not isinstance(value, str) or len(value) < 2 or not ("content" in key or _CONTENT_KEY.search(key)):
                continue
            if _OPENS_JSON.match(value) and not key.endswith(("content", "text")):
                is_whole = value.rstrip().endswith(("}", "]")) and (
                    value.count("{") == value.count("}") or not isinstance(as_data(value), str)
                )
            else:
                # Length limits are round numbers: a multiple of 1,000, or a power of two.
                size = len(value)
                is_whole = size < 256 or (size % 1000 != 0 and size.bit_count() > 1)
            if not is_whole or _CUT_MARK.search(value[-80:]):
                return True
    return False


def operation_of(span: Span, texts: dict[str, str]) -> Operation:
    content = Content(ai_sdk.kind_of(span) or openinference.kind_of(span))
    if not openinference.is_silent(span):
        if ai_sdk.kind_of(span):
            ai_sdk.read(span, content)
        gen_ai.read(span, content)
        openinference.read(span, content)
    operation = Operation(content.kind or "wrapper", span.start, span.end, failed=span.error is not None)
    if content.kind == "tool" or content.tool:
        operation.is_unnamed = not content.tool
        name = content.tool or span.name.removeprefix("execute_tool").strip()
        if name in _SUMMARY_SPANS:
            return replace(operation, kind="wrapper")
        operation.result = _result(span, content)
        operation.request = Request(content.call_id or operation.result.id, name, _arguments(content.arguments))
        return operation
    sent, got = fullest(content.sent), fullest(content.got)
    prompt = [Words("system", content.prompt)] if content.prompt and sent else []
    operation.sent, operation.got = sent and _with_shared_texts([*prompt, *sent], texts), got
    operation.tools = content.tools
    return operation


def _with_shared_texts(entries: list[Entry], texts: dict[str, str]) -> list[Entry]:
    """Each call to a model repeats the history, of which memory should hold one copy."""
    for at, entry in enumerate(entries):
        if isinstance(entry, Words):
            entries[at] = Words(entry.role, texts.setdefault(entry.text, entry.text), entry.speaker)
        elif isinstance(entry, Result) and isinstance(entry.value, str):
            entries[at] = entry._replace(value=texts.setdefault(entry.value, entry.value))
    return entries


def fullest(accounts: Iterable[list[Entry] | None]) -> list[Entry] | None:
    """The account with the most calls and results, then one with no gap, then the first."""

    def worth(entries: list[Entry]) -> tuple[int, bool]:
        calls = sum(isinstance(entry, Request | Result) for entry in entries)
        return calls, not any(isinstance(entry, Gap) for entry in entries)

    given = list(filter(None, accounts))
    return max(given, key=worth) if len(given) > 1 else next(iter(given), None)


def _arguments(given: Any) -> Any:
    """Some libraries record Python's text for the arguments, or a function's `args` and `kwargs`."""
    value = as_data(given)
    if isinstance(value, str) and value.startswith("{'"):
        value = map_strings(values.decoded(value), storable)
    if "kwargs" in as_object(value) and not value.get("args") and value.keys() <= {"args", "kwargs"}:
        return value["kwargs"]
    return value


def _result(span: Span, content: Content) -> Result:
    value = as_data(unquoted(content.result))
    failed = span.error is not None or "error.type" in span.attributes
    message = member(value, "data") or member(value, "kwargs") or as_object(value)
    if "tool_call_id" in message and "content" in message:
        result = result_of(message)  # LangChain's tools return a message.
        return result._replace(failed=failed or result.failed)
    if value is None and failed:
        raised = next((fields.get("exception.message") for name, fields in span.events if name == "exception"), None)
        value = span.error or raised or span.attributes.get("error.type")
    return Result("", "", plain_result(value), failed or as_object(value).get("isError") is True)
