"""One decision: classify the call, spend or request an approval, and note it for the record."""

import os
from typing import Any

from rook_tui.guard import journal
from rook_tui.guard.call import Block, ToolCall
from rook_tui.guard.classify import classify
from rook_tui.guard.places import approvals_folder, project_root


def payload_for(command: str | None, path: str | None) -> dict[str, Any]:
    if (command is None) == (path is None):
        raise ValueError("give either `--command` or `--path`")
    if command is not None:
        return {"tool_name": "Bash", "tool_input": {"command": command}}
    return {"tool_name": "Write", "tool_input": {"file_path": path}}


def call_of(payload: Any) -> ToolCall:
    """From the shape of Claude Code's PreToolUse event."""
    fields = payload if isinstance(payload, dict) else {}
    tool, given, cwd = fields.get("tool_name"), fields.get("tool_input"), fields.get("cwd")
    if not tool or not isinstance(tool, str) or not isinstance(given, dict):
        raise ValueError("a call needs `tool_name` and the object `tool_input`")
    folder = os.path.abspath(cwd) if cwd and isinstance(cwd, str) else os.getcwd()
    return ToolCall(tool, given, folder, str(fields.get("tool_use_id") or ""))


def decide(call: ToolCall, project: str, *, dry_run: bool = False) -> dict[str, Any]:
    """With `dry_run` nothing is stored, and no approval counts."""
    root = project_root(project)
    try:
        block = classify(call, root, os.environ)
    except Exception as error:
        block = Block("unreadable", f"The guard failed on this call ({type(error).__name__}: {error}).")
    if block is None:
        answer = {"decision": "allow", "category": None, "reason": "No rule applies."}
    else:
        answer = {"decision": "block", **block._asdict(), **({} if dry_run else _approval(call, root, block))}
    if not dry_run:
        journal.append("decision", call, **answer)
    return answer


def _approval(call: ToolCall, root: str, block: Block) -> dict[str, str]:
    from rook_tui.guard import approvals

    place = approvals_folder()
    asked = approvals.request(root, call, block)
    if approvals.spend(place, asked):
        return {"decision": "allow", "reason": f"{block.reason} The user approved it, once.", "approval": asked.id}
    try:
        approvals.save(place, asked)
    except OSError as error:
        return {"reason": f"{block.reason} It cannot be approved: {place} is not writable ({error.strerror})."}
    advice = f"Do not work around this. The user can allow this exact call once with `rook approve {asked.id}`."
    return {"reason": f"{block.reason} {advice}", "approval": asked.id}
