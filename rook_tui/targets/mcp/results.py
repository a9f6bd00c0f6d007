"""Reading all of an MCP tool's result: its text, its embedded resources and its structured content."""

import base64
import json
from dataclasses import dataclass
from typing import Any

from rook_tui.text.json_data import Json, as_object, json_or_text, objects
from rook_tui.text.strings import as_text


@dataclass(frozen=True)
class ToolResult:
    main: Any
    """The structured result, else the text read as JSON, else the text."""
    beside: list[str]
    """What the result says besides: text that is not the structured content over again, and embedded resources."""
    text: str
    """All that the result says, each thing once."""
    failed: bool
    raw: Json

    @property
    def value(self) -> Any:
        """Both as one. A list or a number has no room for more, and paths into it must keep their meaning."""
        if self.beside and isinstance(self.main, dict):
            key = "accompanying_text"
            while key in self.main:
                key += "_"
            return {**self.main, key: "\n".join(self.beside)}
        if self.beside and (isinstance(self.main, str) or self.main is None):
            return "\n".join([self.main, *self.beside] if self.main else self.beside)
        return self.main


def tool_result(raw: Json) -> ToolResult:
    """From the `result` of a `tools/call`."""
    blocks = objects(raw.get("content"))
    texts = [_block_text(block) for block in blocks if block.get("type", "text") == "text"]
    attached = [_block_text(block) for block in blocks if block.get("type", "text") != "text"]
    text, structured = "\n".join(map(_block_text, blocks)), raw.get("structuredContent")
    if structured is None:
        main, beside = (json_or_text("\n".join(texts)), attached) if texts else (json_or_text(text), [])
    else:
        main = _unwrapped(structured, "\n".join(texts))
        beside = [said for said in (*texts, *attached) if not _repeats(said, structured, main)]
        if not _holds_all(texts, structured, main):
            text = _with_structured(text, structured, main)
    return ToolResult(main, beside, text, bool(raw.get("isError")), raw)


def _block_text(block: Json) -> str:
    """What cannot be read as text, such as an image, is named."""
    resource = as_object(block.get("resource"))
    if "text" in block or "text" in resource:
        return as_text(block.get("text", resource.get("text")))
    if isinstance(blob := resource.get("blob"), str):
        try:
            if "\0" not in (decoded := base64.b64decode(blob).decode()):
                return decoded
        except ValueError:
            pass
    about = (block.get("type"), block.get("uri") or resource.get("uri"), block.get("name"), block.get("description"))
    return f"[{' '.join(as_text(part) for part in about if part)}]"


def _unwrapped(structured: Any, text: str) -> Any:
    """A server wraps a result that is not an object, and its text may be the JSON that was meant."""
    if (
        isinstance(structured, dict)
        and len(structured) == 1
        and ("result" in structured or text in structured.values())
    ):
        (value,) = structured.values()
        return json_or_text(value) if isinstance(value, str) else value
    return structured


def _repeats(said: str, structured: Any, main: Any) -> bool:
    """Whether a block only says again the structured content, or one of its members."""
    members = list(main.values()) if isinstance(main, dict) else main if isinstance(main, list) else []
    known = [structured, main, *members]
    return not said.strip() or said in known or json_or_text(said) in known


def _holds_all(texts: list[str], structured: Any, main: Any) -> bool:
    """Servers give the structured content as text too: as one block, or as a block for each item of a list."""
    read = [json_or_text(said) for said in texts]
    return structured in read or main in read or (bool(texts) and main in (texts, read))


def _with_structured(text: str, structured: Any, main: Any) -> str:
    if not text:
        return as_text(main)
    if isinstance(data := json_or_text(text), dict):
        return json.dumps({**data, "structuredContent": structured}, ensure_ascii=False)
    return f"{text}\n{as_text(main)}"
