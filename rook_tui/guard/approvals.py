"""Blocked calls that wait for the user's yes. Each is one file in the user's home, outside any project."""

import json
import os
import time
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from rook_tui.guard.call import Block, ToolCall

if TYPE_CHECKING:
    from pathlib import Path

    from rook_tui.store.home import Home

PREFIX = "destructive-action:"
PENDING_SECONDS = 3600
GRANTED_SECONDS = 600


class Approval(NamedTuple):
    id: str
    project: str
    cwd: str
    tool: str
    summary: str
    category: str
    reason: str
    expires: float
    digest: str
    """Of the whole call. The id is only its beginning."""


def folder(home: "Home") -> "Path":
    path = home.state / "approvals"
    with suppress(OSError):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def request(root: str, call: ToolCall, block: Block) -> Approval:
    """What stands for this call. It waits for the user unless `spend` finds it granted."""
    from hashlib import sha256

    digest = sha256(json.dumps([root, call.identity], sort_keys=True).encode()).hexdigest()
    expires = time.time() + PENDING_SECONDS
    return Approval(PREFIX + digest[:8], root, call.cwd, call.tool, call.summary, *block, expires, digest)


def spend(place: "str | Path", asked: Approval) -> bool:
    """Use up the grant for this call. Of two guards that race for it, only one can remove the file."""
    path = _path(place, asked, "granted")
    if _load(path) is None:
        return False
    try:
        os.unlink(path)
    except OSError:
        return False
    return True


def save(place: "str | Path", approval: Approval, state: str = "pending") -> None:
    os.makedirs(place, mode=0o700, exist_ok=True)
    draft = os.path.join(place, f".{os.getpid()}.tmp")
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as stream:
        json.dump(approval._asdict(), stream)
    os.replace(draft, _path(place, approval, state))


def pending(place: "str | Path", root: "str | Path") -> list[Approval]:
    """Those of one project, oldest first."""
    names = os.listdir(place) if os.path.isdir(place) else []
    loaded = {name: _load(os.path.join(place, name)) for name in names if name.endswith(".json")}
    waiting = [approval for name, approval in loaded.items() if approval and name.endswith(".pending.json")]
    return sorted(
        (approval for approval in waiting if approval.project == os.path.realpath(root)),
        key=lambda approval: approval.expires,
    )


def grant(place: "str | Path", root: "str | Path", approval_id: str) -> Approval:
    granted = deny(place, root, approval_id)._replace(expires=time.time() + GRANTED_SECONDS)
    save(place, granted, "granted")
    return granted


def deny(place: "str | Path", root: "str | Path", approval_id: str) -> Approval:
    approval = find(place, root, approval_id)
    with suppress(FileNotFoundError):
        os.unlink(_path(place, approval, "pending"))
    return approval


def find(place: "str | Path", root: "str | Path", approval_id: str) -> Approval:
    from rook_tui.errors import RookError, Step

    wanted = PREFIX + approval_id.strip().lower().removeprefix(PREFIX)
    found = [approval for approval in pending(place, root) if approval.id == wanted]
    if len(found) != 1:
        cause = "Two calls have the id" if found else "Nothing in this project waits for approval as"
        raise RookError(f"{cause} `{approval_id}`. It may have expired.", next_step=Step.LIST_APPROVALS)
    return found[0]


def _path(place: "str | Path", approval: Approval, state: str) -> str:
    return os.path.join(place, f"{approval.digest}.{state}.json")


def _load(path: str) -> Approval | None:
    """None if it is gone or damaged. An expired one is removed."""
    with suppress(OSError, ValueError, TypeError, KeyError), open(path, encoding="utf-8") as stream:
        data = json.load(stream)
        approval = Approval(*(data[field] for field in Approval._fields))
        if approval.expires > time.time():
            return approval
        os.unlink(path)
    return None
