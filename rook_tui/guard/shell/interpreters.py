"""Which text a shell, an interpreter or a database client is about to run."""

from typing import NamedTuple

from rook_tui.guard.shell.step import (
    FETCHED,
    UNKNOWN,
    Step,
    UnreadableError,
    is_known,
    leading_options,
    split_options,
    value_of,
)
from rook_tui.guard.shell.streams import STDIN, Files

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh", "source", "."})
POWERSHELLS = ("pwsh", "powershell")
# The options that carry code (without any, the first operand does), and the others that take a value.
LANGUAGES = {
    "python": ("-c", "-m -W -X"),
    "pypy": ("-c", "-m -W -X"),
    "node": ("-e -p --eval --print", "-r --require --import"),
    "bun": ("-e -p --eval --print", ""),
    "perl": ("-e -E", "-I -M"),
    "ruby": ("-e", "-I -r"),
    "php": ("-r", "-d -S"),
    **dict.fromkeys(POWERSHELLS, ("-c -Command -command", "-File -ExecutionPolicy")),
    "deno": ("", ""),
    "lua": ("-e", ""),
    **dict.fromkeys(("awk", "gawk", "mawk"), ("", "-F -v -f -i")),
}
SQL_CLIENTS = frozenset(
    "psql pgcli mysql mariadb mycli sqlite duckdb sqlcmd sqlplus cqlsh snowsql clickhouse-client cockroach mongo "
    "mongosh redis-cli valkey-cli clickhouse bq wrangler turso trino".split()
)


class Code(NamedTuple):
    text: str
    is_shell: bool = False
    args: tuple[str, ...] = ()
    """`$0`, `$1` and so on."""
    file: str = ""
    """The file on disk that it comes from."""


def language_of(step: Step) -> str:
    """`python3.12` is `python`."""
    return step.program.rstrip("0123456789.") or step.program


def code_of(step: Step, files: Files) -> Code | None:
    language = language_of(step)
    if language in SHELLS:
        return _shell(step, files)
    if language in POWERSHELLS and (code := _powershell(step)):
        return code
    if language in LANGUAGES:
        return _inline(step, files)
    if language in SQL_CLIENTS:
        named = value_of(split_options(step.args, "-f --file")[0], "-f --file")
        return Code(f"{step.stdin}\n{(named and files.read(step.cwd, named)) or ''}")
    if step.words and "/" in step.words[0] and is_known(step.words[0]):
        return _executable(step, files)
    return None


def _shell(step: Step, files: Files) -> Code | None:
    args = ["-" + arg[1:] if arg.startswith("+") else arg for arg in step.args]
    options, rest = leading_options(args, "-o -O --rcfile --init-file")
    if "-n" in options:
        return None
    if "-c" in options:
        return Code(rest[0], True, tuple(rest[1:])) if rest else None
    if not rest or "-s" in options or rest[0] in STDIN:
        return Code(step.stdin, True, ("sh", *rest))
    return _script(step, files, rest)


def _powershell(step: Step) -> Code | None:
    """Its options are whole words in any letter case, and all that follows `-Command` is the code."""
    for at, word in enumerate(map(str.lower, step.args), 1):
        if len(word) > 1 and "-command".startswith(word) and step.args[at:] != ["-"]:
            return Code(" ".join(step.args[at:]))
        if word == "-ec" or (len(word) > 1 and "-encodedcommand".startswith(word)):
            raise UnreadableError("its PowerShell is encoded")
    return None


def _script(step: Step, files: Files, words: list[str]) -> Code | None:
    text = files.read(step.cwd, words[0])
    on_disk = "" if files.is_written(step.cwd, words[0]) else words[0]
    return None if text is None else Code(text, True, tuple(words), on_disk)


def _executable(step: Step, files: Files) -> Code | None:
    code = _script(step, files, step.words)
    if code is None or code.text == UNKNOWN:
        return None
    first = code.text.partition("\n")[0]
    names = {word.rpartition("/")[2] for word in first.split()}
    return code if not first.startswith("#!") or names & SHELLS else None


def _inline(step: Step, files: Files) -> Code | None:
    """Code on the command line or on stdin, or in a file that this same line wrote. Other programs are not read."""
    carriers, valued = LANGUAGES[language_of(step)]
    options, rest = leading_options(step.args, f"{carriers} {valued}")
    if not carriers:
        rest = leading_options(rest[1:])[1] if rest[:1] == ["eval"] else rest
        return Code(rest[0]) if rest and "-f" not in options else None
    text = value_of(options, carriers)
    if text is not None:
        # Code that is given a download to read may well run it.
        runs_input = FETCHED in step.stdin and any(word in text for word in ("exec(", "eval(", "eval "))
        return Code(FETCHED if runs_input else text)
    if "-m" in options:
        return None
    if not rest or rest[0] in STDIN:
        return Code(step.stdin)
    return Code(files.read(step.cwd, rest[0]) or "") if files.is_written(step.cwd, rest[0]) else None
