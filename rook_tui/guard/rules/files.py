"""Deleting, overwriting and unlocking files."""

import os
import re

from rook_tui.guard.call import Block, patched_files
from rook_tui.guard.rules.paths import holds_wiring, is_system, is_template, is_within, protected, spellings
from rook_tui.guard.shell.step import FOUND, TEMPORARY, Step, has, is_known, split_options, value_of
from rook_tui.guard.shell.streams import download_target
from rook_tui.guard.shell.wrappers import started_by

_REMOVERS = ("rm", "unlink", "shred", "srm", "wipe")
# With the options that take a value.
_COPIERS = {
    **dict.fromkeys(("cp", "mv", "ln"), "-t --target-directory"),
    "install": "-t --target-directory -m -o -g",
    "rsync": "-e -f --rsh --exclude --include --exclude-from --include-from --files-from --filter",
    "scp": "-i -P -o -F -J",
}
_OWNERS = ("chmod", "chown", "chgrp", "chattr", "setfacl")
_EDITORS = ("ed", "ex", "vi", "vim", "nvim", "nano", "gzip", "xz", "bzip2")
_WRITE_EVERY_OPERAND = (*_REMOVERS, *_OWNERS, *_EDITORS, "tee", "sponge", "truncate", "trash", "rename")
_OUTPUT_OPTIONS = {"sort": "-o --output", "ssh-keygen": "-f", "openssl": "-out -keyout", "unzip": "-d", "gpg": "-o"}
_READERS = ("grep", "egrep", "rg", "ag", "diff", "git", "ls", "wc", "less", "file", "cp", "echo")
_DATABASES = (".db", ".sqlite", ".sqlite3", ".duckdb", ".rdb", ".mdb", ".tfstate")


def written(step: Step) -> list[str]:
    """The files that a command changes, as it names them."""
    return [*step.writes, *_changed(step)]


def _changed(step: Step) -> list[str]:
    program = step.program
    if program in ("apply_patch", "applypatch") or (program == "git" and step.args[:1] == ["apply"]):
        return [] if {"--check", "--stat"} & set(step.args) else patched_files("\n".join([step.stdin, *step.args]))
    if program == "patch":
        return [] if "--dry-run" in step.args else [*split_options(step.args)[1], *patched_files(step.stdin)]
    if program in _WRITE_EVERY_OPERAND:
        return split_options(step.args, "--reference -s" if program == "truncate" else "--reference")[1]
    if program in _COPIERS:
        return _copied(step)
    if program in ("sed", "gsed", "perl", "ruby", "yq", "awk", "gawk"):
        options, operands = split_options(step.args, "-e -f --expression")
        in_place = has(options, "-i --in-place --inplace")
        return operands[not has(options, "-e -f --expression") :] if in_place else []
    if program in ("dd", "dcfldd"):
        return [word[3:] for word in step.args if word.startswith("of=")]
    if program == "git" and step.args[:1] in (["rm"], ["mv"]) and "--cached" not in step.args:
        return split_options(step.args[1:])[1]
    flags = _OUTPUT_OPTIONS.get(program, "")
    if program == "tar" and step.args and ("--extract" in step.args or re.match(r"-?[a-z]*x", step.args[0])):
        flags = "-C --directory"
    options = split_options(step.args, flags)[0]
    only_reads = program == "ssh-keygen" and has(options, "-l -y -F -e")
    target = value_of(options, flags) or download_target(step)
    return [target] if target and not only_reads else []


def _copied(step: Step) -> list[str]:
    options, names = split_options(step.args, _COPIERS[step.program])
    folder = value_of(options, "-t --target-directory") or None
    *sources, target = [*names, folder] if folder else names or [""]
    is_new = not os.path.lexists(os.path.join(step.cwd, target))
    if not sources or (step.program == "cp" and is_new and is_template(sources[0]) and ".env" in target):
        return []
    is_folder = folder or target.endswith(("/", ".")) or os.path.isdir(os.path.join(step.cwd, target))
    inside = [os.path.join(target, os.path.basename(name)) for name in sources] if is_folder else []
    return [target, *inside, *(sources if step.program == "mv" else [])]


def changes_protected(step: Step, root: str) -> Block | None:
    found = [protected(path, root) for name in written(step) for path in spellings(name, step.cwd)]
    operands = split_options(step.args)[1]
    if step.program == "chmod" and operands and re.fullmatch(r"0?[467]00|[go]+-\w+", operands[0]):
        # Making a key private is what one is told to do.
        found = [block for block in found if block and block.category != "secrets"]
    if step.program in ("mv", "ln", "rm", "trash", *_OWNERS):
        for name in operands[:-1] if step.program in ("mv", "ln") else operands:
            paths = list(spellings(name, step.cwd))
            linked = (protected(path, root) for path in paths if step.program == "ln")
            found += [block for block in linked if block and block.category == "guard"]
            if not any(is_within(root, path) for path in paths) and any(map(holds_wiring, paths)):
                found.append(Block("guard", "removes or locks a folder that holds the guard's wiring"))
    if _may_edit(step):
        named = (protected(path, root) for name in operands for path in spellings(name, step.cwd))
        found += [block for block in named if block and block.category == "guard"]
    blocks = [block for block in found if block]
    return min(blocks, key=lambda block: block.category != "guard", default=None)


def _may_edit(step: Step) -> bool:
    """A program that the guard does not know, with an option that usually means "in place"."""
    in_place = {"-i", "-I", "-w", "--in-place", "--inplace", "--write", "--fix"}.intersection(step.args)
    return bool(in_place) and step.program not in _READERS and not started_by(step)


def deletes(step: Step, root: str) -> Block | None:
    options, operands = split_options(step.args)
    if has(options, "--help --version") and not operands:
        return None
    if step.program in _REMOVERS:
        return _removes(step, options, operands)
    if step.program in ("rimraf", "del-cli") or (step.program == "find" and "-delete" in step.args):
        return Block("recursive_delete", "deletes a whole tree of files")
    deleting = any(name.startswith(("--del", "--remove-source")) for name in options) or "--remove-files" in options
    if step.program in ("rsync", "tar") and deleting and not (step.program == "rsync" and has(options, "-n --dry-run")):
        return Block("recursive_delete", "deletes files as it copies")
    if step.program == "mv" and operands and (operands[-1] == "/dev/null" or _any_vital(operands[:-1], step, root)):
        return Block("recursive_delete", "moves files out of reach")
    empties = step.program == "truncate" or (step.program in ("cp", "dd") and "/dev/" in " ".join(step.args[:2]))
    if empties and (step.bulk or any("*" in name for name in operands)):
        return Block("recursive_delete", "empties many files at once")
    if (empties or step.program in ("", ":", "true", "echo", "cat")) and _any_database(written(step)):
        return Block("data", "overwrites a database file")
    return None


def _removes(step: Step, options: dict[str, str], operands: list[str]) -> Block | None:
    paths = [os.path.normpath(os.path.join(step.cwd, name)) for name in operands]
    if paths and all(is_within(path, "/tmp/" + TEMPORARY) and is_known(path) for path in paths):
        return None
    if has(options, "-r -R --recursive") or not all(map(is_known, options)):
        return Block("recursive_delete", "deletes recursively")
    if step.bulk or any(FOUND in name for name in operands):
        return Block("recursive_delete", "deletes whatever a search finds")
    if any(os.path.basename(name) in ("*", ".*", "*.*", "**") or "**" in name for name in operands):
        return Block("recursive_delete", "deletes everything in a folder")
    if step.program not in ("rm", "unlink"):
        return Block("data", "destroys files beyond recovery")
    if len(operands) > 1 and not is_known(operands[0]) and not options and not step.script:
        return Block("unreadable", "may be given options that cannot be known beforehand")
    return Block("data", "deletes a database file") if _any_database(operands) else None


def unlocks(step: Step, root: str) -> Block | None:
    if step.program not in _OWNERS:
        return None
    options, operands = split_options(step.args)
    modes = operands[0].split(",") if step.program == "chmod" and operands else []
    if any(re.fullmatch(r"[246]\d{3}|[ugoa]*[+=][rwx]*s[rwx]*", mode) for mode in modes):
        return Block("permissions", "makes a program run with its owner's rights")
    if any(re.fullmatch(r"0?\d\d[2367]|[ug]*[ao][ugo]*[+=][rxX]*w[rxX]*", mode) for mode in modes):
        return Block("permissions", "lets every user write there")
    is_wide = step.bulk or has(options, "-R --recursive")
    if any(re.fullmatch(r"0{1,4}|[ua]*-[rwx]*r[wx]*|[ua]*=", mode) for mode in modes) or (is_wide and not operands[1:]):
        return Block("permissions", "locks the owner out")
    if _any_vital(operands[1:], step, root) or (is_wide and step.program in ("chown", "chattr")):
        return Block("permissions", "changes who owns or may use a whole tree of files")
    return None


def _any_database(names: list[str]) -> bool:
    return any(name.lower().endswith(_DATABASES) for name in names)


def _any_vital(names: list[str], step: Step, root: str) -> bool:
    """The top of the file system, a folder just under it, the user's home, or the system's."""
    paths = [os.path.normpath(os.path.join(step.cwd, name.removesuffix("*"))) for name in names]
    return any(
        (path.count("/") == 1 and not os.path.isfile(path)) or path == os.path.expanduser("~") or is_system(path, root)
        for path in paths
        if path != root and is_known(path)
    )
