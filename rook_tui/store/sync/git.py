"""Git's plumbing. Nothing here reads or moves a branch, the index or the working tree."""

import asyncio
import os
import re
import signal
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.text.strings import one_line

Tree = dict[str, str]
"""The blob at each path."""

_SETTINGS = ("-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.sparseCheckout=false")
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_NOBODY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Rook"), ("EMAIL", "rook@localhost.invalid"))
}


class GitError(RookError):
    pass


def without_login(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


@dataclass(frozen=True)
class Git:
    dir: Path
    """The top of a working tree, or a bare repository."""

    async def run(
        self, *words: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 600
    ) -> bytes:
        """With no terminal of its own, neither git nor ssh can stop to ask for a password."""
        inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        environment = {**inherited, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **(env or {})}
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *("git", "-C", str(self.dir), *_SETTINGS, *words),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=environment,
                start_new_session=True,
            )
        except FileNotFoundError as error:
            raise RookError("Sharing needs `git`, which is not on the PATH. Install it.") from error
        try:
            out, err = await asyncio.wait_for(process.communicate(stdin), timeout)
        except TimeoutError as error:
            raise GitError(f"git {words[0]} gave no answer in {timeout:g} s", "retry") from error
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
        if process.returncode:
            raise GitError(one_line(without_login(err.decode(errors="replace")), 400), "retry")
        return out

    async def text(self, *words: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(await self.run(*words, stdin=stdin, env=env)).rstrip("\n")

    async def holds(self, *words: str) -> bool:
        with suppress(GitError):
            await self.run(*words)
            return True
        return False

    async def identity(self) -> str | None:
        """The name and address that a commit made here would have, if git knows any."""
        with suppress(GitError):
            return (await self.text("var", "GIT_COMMITTER_IDENT")).rpartition(">")[0] + ">"
        return None

    async def tree(self, commit: str | None) -> Tree:
        """Plain files only: a link or a submodule is never written to disk."""
        entries = (await self.text("ls-tree", "-r", "-z", "--full-tree", commit)).split("\0") if commit else []
        listed = (entry.split("\t", 1) for entry in entries if entry.startswith("100"))
        return {path: facts.rpartition(" ")[2] for facts, path in listed}

    async def hashes(self, paths: Sequence[Path], *, store_blobs: bool) -> list[str]:
        """With `store_blobs`, the files' contents are stored too."""
        names = b"".join(os.fsencode(path) + b"\n" for path in paths)
        command = ["hash-object", "-w"] if store_blobs else ["hash-object"]
        return (await self.text(*command, "--no-filters", "--stdin-paths", stdin=names)).split()

    async def contents(self, blobs: Sequence[str]) -> list[bytes]:
        out = await self.run("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs).encode())
        found, at = [], 0
        for _ in blobs:
            start = out.index(b"\n", at) + 1
            end = start + int(out[at:start].split()[2])
            found.append(out[start:end])
            at = end + 1
        return found

    async def commit(self, parent: str | None, changes: Mapping[str, str | None], message: str) -> str:
        """The parent's files with these blobs in place; None removes one."""
        nothing = "0" * len(parent or "")
        lines = (f"100644 {blob}\t{path}\0" if blob else f"0 {nothing}\t{path}\0" for path, blob in changes.items())
        with tempfile.TemporaryDirectory(prefix="rook-sync-") as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index"}
            await self.run("read-tree", parent or "--empty", env=index)
            await self.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)), env=index)
            tree = await self.text("write-tree", env=index)
        author = None if await self.identity() else _NOBODY
        return await self.text("commit-tree", tree, *(["-p", parent] if parent else []), "-m", message, env=author)
