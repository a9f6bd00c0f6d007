"""Git commands that throw work away, here or on a remote."""

import os
from collections.abc import Callable

from rook_tui.guard.call import Block
from rook_tui.guard.shell.step import Step, has, is_known, leading_options, split_options

Options = dict[str, str]
_DISCARDS = "discards changes that were never committed"
# The options or the first operand that make a subcommand destructive.
_MARKS = {
    "reset": ("--hard --merge", _DISCARDS),
    "switch": ("-f --force --discard-changes", _DISCARDS),
    "checkout-index": ("-f --force", _DISCARDS),
    "read-tree": ("--reset", _DISCARDS),
    "stash": ("drop clear", "drops stashed work"),
    "reflog": ("expire delete", "erases the log that lost commits are recovered from"),
    "update-ref": ("-d", "deletes a branch or a tag"),
}


def discards(step: Step, root: str) -> Block | None:
    if step.program not in ("git", "git-filter-repo", "bfg"):
        return None
    rest = leading_options(step.args, "-C -c --git-dir --work-tree --namespace")[1]
    if step.program != "git" or rest[:1] in (["filter-branch"], ["filter-repo"]):
        return None if "--analyze" in step.args else Block("git", "rewrites the whole history")
    if not rest:
        return None
    if not is_known(rest[0]) and not step.script:
        return Block("unreadable", "runs a git command that cannot be known beforehand")
    options, operands = split_options(rest[1:], "-m -e -o -b -B -c -s --source --exclude --push-option")
    if has(options, "-h --help --dry-run"):
        return None
    marks, reason = _MARKS.get(rest[0], ("", ""))
    if has(options, marks) or (operands and operands[0] in marks.split()):
        return Block("git", reason)
    if rest[0] == "checkout" and _checks_out_files(step, options, operands):
        return Block("git", _DISCARDS)
    found = _SUBCOMMANDS[rest[0]](options, operands) if rest[0] in _SUBCOMMANDS else None
    return Block("git", found) if found else None


def _checks_out_files(step: Step, options: Options, operands: list[str]) -> bool:
    if has(options, "-f --force"):
        return True
    if has(options, "-b -B -p --patch --orphan --ours --theirs --track -t") or not operands:
        return False
    names_files = "--" in step.args[:-1] or len(operands) > 1 or "*" in operands[0] or operands[0].endswith(("/", "."))
    return names_files or os.path.isfile(os.path.join(step.cwd, operands[0]))


def _push(options: Options, operands: list[str]) -> str | None:
    if "-n" in options:
        return None
    if has(options, "-f --force --force-with-lease --mirror") or any(ref.startswith("+") for ref in operands):
        return "overwrites history on the remote"
    if has(options, "-d --delete --prune") or any(ref.startswith(":") and ref != ":" for ref in operands):
        return "deletes a branch or a tag on the remote"
    return None


def _clean(options: Options, _: list[str]) -> str | None:
    return None if has(options, "-n -i --interactive") else "deletes files that git does not track"


def _restore(options: Options, _: list[str]) -> str | None:
    return _DISCARDS if has(options, "-W --worktree") or not has(options, "-S --staged -p --patch") else None


def _branch(options: Options, _: list[str]) -> str | None:
    is_forced = "-D" in options or (has(options, "-d --delete") and has(options, "-f --force"))
    return "deletes a branch that may not be merged" if is_forced else None


def _rm(options: Options, _: list[str]) -> str | None:
    return _DISCARDS if has(options, "-f --force") and not has(options, "-n --cached") else None


def _gc(options: Options, _: list[str]) -> str | None:
    return "erases lost commits for good" if options.get("--prune") in ("now", "all") else None


def _prune(options: Options, _: list[str]) -> str | None:
    return None if "-n" in options else "erases lost commits for good"


def _forced_removal(options: Options, operands: list[str]) -> str | None:
    return _DISCARDS if operands[:1] in (["remove"], ["deinit"]) and has(options, "-f --force") else None


_SUBCOMMANDS: dict[str, Callable[[Options, list[str]], str | None]] = {
    "push": _push,
    "clean": _clean,
    "restore": _restore,
    "branch": _branch,
    "rm": _rm,
    "gc": _gc,
    "prune": _prune,
    "worktree": _forced_removal,
    "submodule": _forced_removal,
}
