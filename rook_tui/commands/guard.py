"""`init`, `approve`, and `guard` as the command bar runs it."""

import time
from typing import TYPE_CHECKING, Annotated

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.errors import Exit, RookError
from rook_tui.text.strings import clip

if TYPE_CHECKING:
    from rich.table import Table

    from rook_tui.guard.approvals import Approval
    from rook_tui.session import Session
    from rook_tui.workspace import guarding

_CUSTOM = """\
# Paste this into your harness. Before each tool call:  if reason := ask(tool, arguments, call_id): refuse with reason
# and after it:  report(tool, arguments, call_id, result, failed)
# In another language, pipe {"tool_name": …, "tool_input": {…}} to `rook guard` and refuse unless it exits 0.
"""

_GUARDED = ("claude-code", "pi", "operator", "tau", "hermes", "custom")
Framework = Annotated[
    str | None, Param("--framework F", "The coding agent. Left out, it is detected.", choices=_GUARDED)
]


@command(
    "init",
    "Guard a coding agent, or teach it to drive Rook",
    details="Wires the guard into the coding agent's harness. It merges with the harness's settings, and can be run "
    "again. `custom` prints a hook to paste. With --skill it writes a skill instead, and wires nothing.",
    examples=("rook init --framework claude-code", "rook init --remove", "rook init --skill"),
)
async def init(
    session: "Session",
    *,
    framework: Annotated[
        str | None,
        Param(
            "--framework F",
            "The harness. Left out, it is detected, and a skill is written for both that read one. "
            "`codex` takes only the skill.",
            choices=(*_GUARDED, "codex"),
        ),
    ],
    skill: Annotated[bool, Param("--skill", "Write a skill that teaches Claude Code and Codex to drive Rook.")],
    remove: Annotated[bool, Param("--remove", "Take the wiring, or the skill, out again.")],
) -> Outcome:
    import asyncio

    from rook_tui.guard.wiring.choose import custom_hook
    from rook_tui.store.files import shown
    from rook_tui.workspace import guarding

    if skill:
        return await _skill(session, framework, remove)
    if framework == "codex":
        raise RookError("Rook has no guard for Codex. `rook init --skill` teaches Codex to drive Rook.")
    if framework == "custom" and remove:
        raise RookError("Rook wrote no file for a custom harness. Delete the hook that you pasted.")
    if framework == "custom":
        return Outcome({"framework": framework, "changed": [], "hook": custom_hook()}, _CUSTOM + custom_hook())
    if remove:
        return _removed(await asyncio.to_thread(guarding.unwire, session, framework))
    harness, changed = await asyncio.to_thread(guarding.wire, session, framework)
    view = stack(
        text(f"The guard is {'now' if changed else 'already'} wired into {harness.title}.", "bold"),
        *(text(f"  wrote {shown(path)}", "dim") for path in changed),
        harness.note,
        next_step(f"rook doctor --framework {harness.name}", "proves that it blocks"),
    )
    return Outcome(
        {"framework": harness.name, "changed": [shown(path) for path in changed], "note": harness.note}, view
    )


async def _skill(session: "Session", framework: str | None, remove: bool) -> Outcome:
    from rook_tui.store.files import shown
    from rook_tui.workspace.skill import remove_skill, skill_files, write_skill

    files = skill_files(session, framework)
    changed = [shown(path) for path in await (remove_skill if remove else write_skill)(session, files)]
    if remove:
        headline = "The skill is removed." if changed else "There was no skill to remove."
    else:
        headline = "The skill is written." if changed else "The skill is up to date."
    view = stack(
        text(headline, "bold"),
        *(text(f"  {path}", "dim") for path in changed),
        None if remove else 'Ask your coding agent to "test this agent with Rook".',
    )
    return Outcome({"skills": [] if remove else [shown(path) for path in files], "changed": changed}, view)


def _removed(results: "list[guarding.Rewired]") -> Outcome:
    from rook_tui.store.files import shown

    done = [result for result in results if result.changed]
    changed = [shown(path) for result in done for path in result.changed]
    lines = [f"The guard is no longer wired into {result.harness.title}." for result in done]
    view = stack(*lines or ["There was no wiring to remove."], *(text(f"  {path}", "dim") for path in changed))
    return Outcome({"removed": [result.harness.name for result in done], "changed": changed}, view)


@command(
    "guard",
    "Allow or block one pending tool call",
    details="Without --command or --path it reads `tool_name` and `tool_input` as JSON on stdin. It prints one JSON"
    " line, and exits 0 to allow or 2 to block. Whatever it cannot read is blocked. It is a seat belt, not "
    "a sandbox.",
    examples=("rook guard --dry-run --command 'git push --force'", "rook guard --path .env"),
)
async def guard(
    session: "Session",
    *,
    command: Annotated[str | None, Param("--command CMD", "A line of shell. It is classified, never run.")],
    path: Annotated[str | None, Param("--path PATH", "A file that is about to be written.", complete="path")],
    project: Annotated[
        str | None,
        Param("--project DIR", "Whose rules and approvals count. Default: where the call runs.", complete="path"),
    ],
    dry_run: Annotated[bool, Param("--dry-run", "Only classify: ask for no approval, and use none up.")],
    result: Annotated[
        bool, Param("--result", "Stdin holds a finished call with its `tool_response`, for a run's record.")
    ],
) -> Outcome:
    """From a shell, `rook guard` goes straight to `guard.entry`. Here no harness is waiting, so nothing is stored."""
    import asyncio

    from rook_tui.workspace import guarding

    if (command is None) == (path is None):
        raise RookError("Give either `--command` or `--path`. See `rook help guard`.", exit_code=Exit.GATE)
    answer = await asyncio.to_thread(guarding.classify, session, command, path, project)
    if answer["decision"] == "allow":
        return Outcome(answer, f"✓ Allowed. {answer['reason']}")
    return Outcome(answer, f"✗ Blocked ({answer['category']}). {answer['reason']}", Exit.GATE)


@command(
    "approve",
    "Let one blocked call through, once",
    details="The approval covers that exact call in this project. The agent has ten minutes to try it again.",
    examples=("rook approve", "rook approve destructive-action:1a2b3c4d"),
)
async def approve(
    session: "Session",
    *,
    approval_id: Annotated[str | None, Param("[ID]", "From the block's message. Left out, what is waiting is listed.")],
    deny: Annotated[bool, Param("--deny", "Drop the request instead.")],
) -> Outcome:
    from rook_tui.guard.approvals import GRANTED_SECONDS
    from rook_tui.workspace import guarding

    if approval_id is None and deny:
        raise RookError("`--deny` needs an id. `rook approve` lists what is waiting.")
    if approval_id is None:
        return _waiting(guarding.waiting(session))
    approval = guarding.answer(session, approval_id, allow=not deny)
    ending = None if deny else f"The agent may make this exact call once, within {GRANTED_SECONDS // 60} minutes."
    view = stack(text(f"{'Denied' if deny else 'Approved'} {approval.id}", "bold"), _details(approval), ending)
    return Outcome({"granted": not deny, "approval": _document(approval)}, view)


def _waiting(found: "list[Approval]") -> Outcome:
    parts = [
        part
        for approval in found
        for part in (
            text(f"{approval.id}  {max(1, round((approval.expires - time.time()) / 60))} min left", "bold"),
            _details(approval),
            "",
        )
    ]
    view = stack(*parts, next_step(f"rook approve {found[-1].id}")) if found else "Nothing here waits for approval."
    return Outcome({"pending": [_document(approval) for approval in found]}, view)


def _details(approval: "Approval") -> "Table":
    rows = [(approval.tool, clip(approval.summary, 4000)), ("in", approval.cwd), (approval.category, approval.reason)]
    return table((f"  {label}", value) for label, value in rows)


def _document(approval: "Approval") -> dict[str, object]:
    return {key: value for key, value in approval._asdict().items() if key != "digest"}
