"""The remote, and the project's ref on it."""

import re
from dataclasses import dataclass
from pathlib import Path

from rook_tui.errors import RookError
from rook_tui.store.files import typed_path
from rook_tui.store.home import Home
from rook_tui.store.sync.git import Git, GitError, without_login
from rook_tui.store.workspace import Workspace
from rook_tui.text.strings import fingerprint, slug

_ANSWER_SECONDS = 20
_DENIED = re.compile(r"(?i)authentication failed|could not read (username|password)|permission denied|error: 40[13]")


@dataclass(frozen=True)
class Upstream:
    git: Git
    remote: str
    """A remote's name, or a URL."""
    ref: str

    @property
    def label(self) -> str:
        return without_login(self.remote)

    @property
    def _seen(self) -> str:
        """Keeps what was fetched from being collected."""
        return f"refs/rook-seen/{fingerprint([self.label, self.ref])}"

    async def fetch(self) -> str | None:
        """The commit at the ref; None if nobody has synced this project yet."""
        try:
            listed = (await self.git.run("ls-remote", "--", self.remote, self.ref, timeout=_ANSWER_SECONDS)).split()
            if self.ref.encode() not in listed:
                return None
            quietly = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
            await self.git.run("fetch", *quietly, "--no-prune", "--", self.remote, f"+{self.ref}:{self._seen}")
        except GitError as error:
            raise self._explained("reach", error) from error
        return await self.git.text("rev-parse", "--verify", self._seen)

    async def push(self, commit: str, parent: str | None) -> bool:
        """False if someone else got there first. It is never forced."""
        try:
            alone = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
            await self.git.run("push", *alone, "--", self.remote, f"{commit}:{self.ref}")
        except GitError as error:
            if await self.fetch() != parent:
                return False
            raise self._explained("push to", error) from error
        await self.git.run("update-ref", self._seen, commit)
        return True

    def _explained(self, verb: str, error: GitError) -> GitError:
        denied = _DENIED.search(error.message)
        fix = "Make sure that git reaches it without a prompt" if denied else "Check the remote, then try again"
        cause = error.message.removeprefix("fatal: ").partition(" fatal: ")[0].rstrip(".")
        return GitError(f"Cannot {verb} `{self.label}`: {cause}. {fix}.", "repair_auth" if denied else "retry")


async def find_upstream(workspace: Workspace, home: Home, remote: str | None = None) -> Upstream | None:
    """The remote that is named, else the one that was last named here, else `origin`, else the only one."""
    remote = remote or home.read("remotes").get(str(workspace.root))
    root = workspace.root
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), None)
    if top and not remote:
        names = (await Git(top).text("remote")).split()
        remote = "origin" if "origin" in names else names[0] if len(names) == 1 else None
    if not remote:
        return None
    # Each workspace in a repository has a project named `default`.
    within = f"--{slug(root.relative_to(top).as_posix())}" if top and top != root else ""
    git = Git(top or await _private_repository(home, root))
    return Upstream(git, remote, f"refs/rook/{slug(workspace.project)}{within}")


def remember_remote(workspace: Workspace, home: Home, remote: str) -> None:
    """In the user's home, since a URL may hold a token or a path of this machine."""
    with home.edit("remotes") as remotes:
        remotes[str(workspace.root)] = remote


def as_remote(given: str, cwd: Path) -> str:
    if given.startswith("-") or not given.strip():
        raise RookError("The remote must be a git remote's name, a URL or the path of a repository.")
    path = typed_path(cwd, given)
    return str(path.resolve()) if (path / "HEAD").is_file() or (path / ".git").exists() else given


async def _private_repository(home: Home, root: Path) -> Path:
    """For a workspace that is in no repository."""
    folder = home.state / "sync" / f"{fingerprint(str(root))}.git"
    if not folder.exists():
        await Git(root).run("init", "--quiet", "--bare", str(folder))
    return folder
