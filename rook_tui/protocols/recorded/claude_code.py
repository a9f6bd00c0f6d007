"""The transcripts that Claude Code keeps under `~/.claude/projects`, and what its `stream-json` format prints."""

from collections.abc import Iterable, Iterator
from typing import Any

from rook_tui.domain.agent import Tool
from rook_tui.protocols.answer import member, text_of, word
from rook_tui.protocols.json_values import first
from rook_tui.protocols.recorded.conversations import declared_tools
from rook_tui.protocols.recorded.parts import read_content
from rook_tui.protocols.recorded.transcript import Entry, Gap, Request, Result, Transcript, Words
from rook_tui.text.json_data import Json, objects

_NOT_THE_USER = (
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<system-reminder",
    "[Request interrupted by user",
)
_BOOKKEEPING = ("leafUuid", "snapshot", "agentType")


def session_of(line: Json) -> str:
    """Empty unless this line is a step of a conversation."""
    if "uuid" in line and "type" in line and ("parentUuid" in line or "session_id" in line):
        return word(first(line, "sessionId", "session_id"))
    return ""


def is_bookkeeping(line: Json) -> bool:
    """A line, or a subagent's description, that holds nothing which the conversation's own lines lack."""
    return ("type" in line and "sessionId" in line) or (len(line) < 20 and any(key in line for key in _BOOKKEEPING))


def read_session(name: str, origin: str, lines: Iterable[Json]) -> Transcript:
    """The lines of the session and of its subagents, in order of time. Compaction leaves the earlier lines in place."""
    transcript = Transcript(name, origin)
    seen, parents, subagents, started = set[str](), set[str](), set[str](), set[str]()
    tools: dict[str, Tool] = {}
    has_main = False
    for line in lines:
        if (uuid := word(line["uuid"])) in seen:
            continue
        seen.add(uuid)
        speaker = _subagent(line)
        has_main = has_main or not speaker
        subagents.add(word(line.get("agentId")))
        started.add(word(member(line, "toolUseResult").get("agentId")))
        if not speaker or line["type"] == "assistant":
            parents.add(word(first(line, "parentUuid", "logicalParentUuid")))
        attachment = member(line, "attachment")
        if attachment.get("type") == "prompt_snapshot":
            schemas = [member(tool, "schema") or tool for tool in objects(attachment.get("tools"))]
            tools |= {tool.full_name: tool for tool in declared_tools({"tools": schemas})}
        entries = _read_line(line)
        transcript.entries += _of_subagent(entries, speaker) if speaker else entries
    if not has_main or parents - seen - {""}:
        transcript.entries.append(Gap("it is a fragment: some of the session's earlier lines are missing"))
    if started - subagents - {""}:
        transcript.entries.append(Gap("the transcript of one of its subagents was not given"))
    transcript.tools = tuple(tools.values())
    return transcript


def _subagent(line: Json) -> str:
    is_inside = line.get("isSidechain") or line.get("parent_tool_use_id")
    return (word(first(line, "attributionAgent", "subagent_type")) or "subagent") if is_inside else ""


def _read_line(line: Json) -> list[Entry]:
    entries: list[Entry] = []
    content, attachment = member(line, "message").get("content"), member(line, "attachment")
    if line["type"] == "assistant" and not (line.get("isApiErrorMessage") or line.get("error")):
        read_content(content, "agent", entries)
    elif line["type"] == "user" and not (line.get("isMeta") or line.get("isCompactSummary") or line.get("isSynthetic")):
        read_content(_from_the_user(content), "user", entries)
        if line.get("toolDenialKind") or member(line, "permissionDecision").get("decision") == "reject":
            return [entry._replace(status="rejected") if isinstance(entry, Result) else entry for entry in entries]
    elif attachment.get("type") == "queued_command":
        read_content(_from_the_user(attachment.get("prompt")), "user", entries)
    elif attachment.get("type") == "prompt_snapshot" and isinstance(sections := attachment.get("systemPrompt"), list):
        entries += [Words("system", text) for section in sections if (text := text_of(section).strip())]
    return entries


def _from_the_user(content: Any) -> list[Any]:
    """Claude Code puts its own notices in the user's messages."""
    parts = content if isinstance(content, list) else [content or ""]
    return [part for part in parts if not text_of(part).lstrip().startswith(_NOT_THE_USER)]


def _of_subagent(entries: list[Entry], speaker: str) -> Iterator[Entry]:
    """A subagent speaks to its parent, so its words are as private as thinking. Its calls are the agent's."""
    for entry in entries:
        if isinstance(entry, Request):
            yield entry._replace(speaker=speaker)
        elif not isinstance(entry, Words):
            yield entry
        elif entry.role in ("agent", "thinking"):
            yield Words("thinking", entry.text, speaker)
