"""Short programs in other languages, as in `python -c`. They are scanned for a few plain calls, not understood."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rook_tui.guard.call import Block
from rook_tui.guard.rules.data import in_sql

_STRING = r"""(?s)\"\"\".*?\"\"\"|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|(?:^|(?<=\s))(?:#|//)[^\n]*"""
_TREES = (
    r"\b(?:rmtree|remove_tree|removedirs|rm_rf|rm_r|remove_dir|remove_entry\w*|rimraf|removeSync|emptyDirSync)\b"
    r"|\bRemove-Item\b[^;\n]*-Recurse"
    r"|\b(?:rm|rmSync|rmdir|rmdirSync|remove)\s*\([^;\n]*\brecursive\b"
)
_LISTS = r"\b(?:r?glob|iglob|walk|listdir|iterdir|scandir|readdir(?:Sync)?)\b"
_REMOVES = r"\b(?:unlink(?:Sync)?|rmSync|os\.remove|File\.delete)\b"
_SPAWNS = (
    r"\b(?:system|popen|Popen|run|call|check_call|check_output|getoutput|exec|execSync|execFile|execFileSync|spawn"
    r"|spawnSync|shell_exec|passthru|terminal)\b\s*\(?\s*((?:[\[\],+\s]|[frb]?<\d+>)+)"
)
_WRITES = (
    r"\bopen\s*\(\s*(?:[\w.]+\()?[frb]?<(\d+)>\)?\s*,\s*(?:mode\s*=\s*)?<(\d+)>"
    r"|\b(?:writeFile|appendFile|unlink|remove|rename|replace|rm|write|delete|file_put_contents)(?:Sync)?[\s(]+<(\d+)>"
    r"|<(\d+)>\s*\)\s*(?:\.expanduser\(\))?\.(?:write_text|write_bytes|unlink|rename)"
)


class Scan(NamedTuple):
    block: Block | None
    commands: list[str]
    """Lines of shell that it starts."""
    written: list[str]


def scan(code: str, language: str) -> Scan:
    strings: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] in "#/":
            return ""
        width = 3 if text[:3] in ('"""', "'''") else 1
        strings.append(re.sub(r"\\(['\"\\])", r"\1", text[width:-width]))
        return ("system " if text[0] == "`" and language in ("perl", "ruby", "php") else "") + f"<{len(strings) - 1}>"

    bare = re.sub(_STRING, set_aside, re.sub(r"<(?=\d+>)", "< ", code))
    return Scan(_block(bare, strings), list(_commands(bare, strings)), list(_written(bare, strings)))


def _block(bare: str, strings: list[str]) -> Block | None:
    if re.search(_TREES, bare) or (re.search(_LISTS, bare) and re.search(_REMOVES, bare)):
        return Block("recursive_delete", "deletes a whole tree of files")
    if re.search(r"\brook_tui\b", bare):
        return Block("guard", "calls into Rook itself")
    if re.search(r"\b(?:exec|eval)\b.*\b(?:urlopen|requests\.get|httpx\.get|fetch|file_get_contents)\b", bare):
        return Block("remote_code", "runs code that was just downloaded")
    statements = re.findall(r"\b(?:execute|executescript|exec|query|text)\s*\(\s*[frb]?<(\d+)>", bare)
    return next(filter(None, (in_sql(strings[int(number)]) for number in statements)), None)


def _commands(bare: str, strings: list[str]) -> Iterator[str]:
    import shlex

    for arguments in re.findall(_SPAWNS, bare):
        words = [strings[int(number)] for number in re.findall(r"\d+", arguments)]
        if words:
            yield " ".join(words) if len(words) == 1 or "+" in arguments else shlex.join(words)


def _written(bare: str, strings: list[str]) -> Iterator[str]:
    for opened, mode, *others in re.findall(_WRITES, bare):
        if not opened or set(strings[int(mode)]) & set("wax+"):
            yield strings[int(opened or max(others))]
