"""PowerShell, rewritten as the POSIX commands that do the same, so that one set of rules judges both.

The result is only ever read by the guard. It keeps what is run and on which files, and little else.
"""

import re
from typing import NamedTuple

from rook_tui.guard.shell.step import UnreadableError

_TOKEN = re.compile(
    r"""(?s)(?P<skipped>[ \t\r,]+|`\r?\n|<\#.*?\#>|\#[^\n]*|[\d*]>&\d)|(?P<end>&&|\|\||[;\n])|(?P<pipe>\|)"""
    r"""|(?P<redirect>[\d*]?>>?)|(?P<open>[$@]?\(|@?\{)|(?P<close>[)}])"""
    r"""|(?P<text>@'\r?\n.*?\n'@|'(?:[^']|'')*')|(?P<string>@"\r?\n.*?\n"@|"(?:`.|""|[^"`])*")"""
    r"""|(?P<word>&|(?:`.|\$\{[^}]*\}|[^\s;|&(){}'",>`])+)"""
)
_VARIABLE = re.compile(r"(?i)\$\{?(?:env:)?(\w+)\}?(?:(?<=_)\.\w+)?")
_CMDLETS = {
    "rm": "remove-item ri rm del erase rd rmdir",
    "tee": "set-content add-content clear-content out-file tee-object new-item export-csv sc ac clc ni",
    "cp": "copy-item copy cpi cp",
    "mv": "move-item rename-item move ren mi rni mv",
    "ls": "get-childitem gci dir ls",
    "cat": "get-content gc type cat",
    "cd": "set-location push-location sl cd",
    "curl": "invoke-webrequest invoke-restmethod iwr irm",
    "pgrep": "get-process gps",
    "kill": "stop-process spps taskkill",
    "grep": "where-object where ? select-string",
    "eval": "invoke-expression iex",
    "nohup": "start-process saps",
    "shutdown": "stop-computer restart-computer",
    "mkfs": "format-volume clear-disk remove-partition initialize-disk",
    "userdel": "remove-localuser",
    "echo": "if elseif else foreach for while do switch try catch finally function param return foreach-object % "
    "write-output write-host",
}
_PROGRAMS = {name: program for program, names in _CMDLETS.items() for name in names.split()}
# Parameters whose value is no file or process.
_OTHER_VALUES = "-value -encoding -itemtype -erroraction -ea -exclude -inputobject -body -headers".split()


class _Word(NamedTuple):
    kind: str
    text: str
    shell: str
    """The same word for a POSIX shell."""
    first: str = ""
    """For brackets: the first word inside them, such as a method's first argument."""


def as_posix(script: str) -> str:
    tokens, at = [], 0
    while at < len(script):
        if not (found := _TOKEN.match(script, at)):
            raise UnreadableError("it is not PowerShell syntax that the guard knows; try simpler commands")
        at = found.end()
        if found.lastgroup != "skipped":
            tokens.append((str(found.lastgroup), found[0]))
    return _block(tokens[::-1], nested=False)


def _block(tokens: list[tuple[str, str]], *, nested: bool) -> str:
    """Takes tokens from the list's end, up to the bracket that closes this block."""
    line, words, piped = "", list[_Word](), False
    while tokens:
        kind, text = tokens.pop()
        if kind == "close" and nested:
            break
        if kind == "open":
            first = _word(*tokens[-1]).shell if tokens else ""
            words.append(_Word("group", text, f'"$( {_block(tokens, nested=True)} )"', first))
        elif kind == "pipe" or (kind == "end" and words):
            line += _statement(words, piped) + (" | " if kind == "pipe" else "; ")
            words, piped = [], kind == "pipe"
        elif kind != "end":
            words.append(_word(kind, text))
    return line + _statement(words, piped)


def _word(kind: str, text: str) -> _Word:
    if kind == "redirect":
        return _Word(kind, text, text.lstrip("0123456789*"))
    if kind in ("text", "string"):
        text = text[2:-2] if text[0] == "@" else text[1:-1].replace(text[0] * 2, text[0])
    if kind == "text":
        return _Word(kind, text, _quoted(text))
    text = re.sub(r"(?s)`(.)", r"\1", text)
    pieces = _VARIABLE.split(text)
    # `$_` is whatever the pipeline found.
    shell = "".join(
        _quoted(piece) if at % 2 == 0 else '"$(ls)"' if piece == "_" else f'"${{{piece}}}"'
        for at, piece in enumerate(pieces)
    )
    inner = (as_posix(code) for code in re.findall(r"\$\(([^()]*)\)", text))
    return _Word(kind, text, shell + "".join(f'"$( {code} )"' for code in inner))


def _quoted(text: str) -> str:
    """A backslash parts a path as a slash does."""
    return "'" + text.replace("\\", "/").replace("'", "'\\''") + "'" if text else "''"


def _statement(words: list[_Word], piped: bool) -> str:
    if words and (assigned := re.fullmatch(r"(?s)(?:\[.*\])?\$(?:env:)?(\w+)(=.*)?", words[0].text)):
        rest = [_word("word", assigned[2][1:])] if assigned[2] and assigned[2] != "=" else []
        if assigned[2] or [word.text for word in words[1:2]] == ["="]:
            return f'{assigned[1]}="$( {_statement(rest + words[1 if assigned[2] else 2 :], False)} )"'
    is_called = bool(words) and words[0].kind == "word" and words[0].text in ("&", ".")
    words = words[is_called:]
    if not words:
        return ":"
    name, everything = words[0].text.lower().removesuffix(".exe"), " ".join(word.shell for word in words)
    if any(word.kind == "word" and re.search(r"(?i)\.download(?:string|data)$", word.text) for word in words):
        return f"curl {everything}" + (" | sh" if _PROGRAMS.get(name) == "eval" else "")
    if re.search(r"directory\]::delete$", name):
        return f"rm -r {everything}"
    if re.search(r"file\]::(?:write|append|delete)\w*$", name) and words[1:]:
        return f"tee {words[1].first} < /dev/null; echo {everything}"
    if words[0].kind == "group" or not (is_called or (words[0].kind == "word" and re.match(r"[a-z./\\%?]", name))):
        return f"echo {everything}"
    if name == "cmd" and words[2:]:
        return as_posix(" ".join(word.text for word in words[2:]))
    if name in _PROGRAMS:
        return _cmdlet(_PROGRAMS[name], words[1:], piped)
    program = _word(words[0].kind, re.sub(r"(?i)\.exe$", "", words[0].text))
    return " ".join(word.shell for word in (program, *words[1:]))


def _cmdlet(program: str, words: list[_Word], piped: bool) -> str:
    named: dict[str, str] = {}
    operands, others, redirects = list[_Word](), list[str](), list[str]()
    previous = _Word("", "", "")
    for word in words:
        before = previous.text.lower() if previous.kind == "word" else ""
        if "redirect" in (word.kind, previous.kind):
            redirects.append(word.shell)
        elif word.kind == "word" and re.fullmatch(r"-[A-Za-z-]+(?::.*)?|/(?:[sqft]|im|pid)", word.text, re.IGNORECASE):
            parameter, _, value = word.text.partition(":")
            named[parameter.lower()] = value.lower()
            operands += [_word("word", value)] if value and "path" in parameter.lower() else []
        elif before in (*_OTHER_VALUES, "-outfile", "-method"):
            named[before] = word.shell
            others.append(word.shell)
        else:
            # The destination goes last, wherever it was written.
            is_after_destination = "-destination" in list(named)[:-1] or ("-destination" in named and before[:1] != "-")
            operands.insert(len(operands) - (is_after_destination and bool(operands)), word)
        previous = word
    # What is left out may hold a command of its own.
    start = f"ignored={''.join(others)} " if others else ""
    return f"{start}{_command(program, named, operands, piped)} {' '.join(redirects)}"


def _command(program: str, named: dict[str, str], operands: list[_Word], piped: bool) -> str:
    given = " ".join(word.shell for word in operands)
    if named.get("-whatif", "$false") != "$false":
        return f"echo {given}"
    if program == "rm":
        recursive = any("-recurse".startswith(name) or name in ("/s", "-rf", "-fr", "--recursive") for name in named)
        return f"{'xargs ' if piped else ''}rm {'-r' if recursive else '-f'} -- {given}"
    if program == "tee" and "-value" not in named:
        return f"tee {operands[0].shell if operands else ''} < /dev/null; echo {given}"
    if program == "kill":
        return "xargs kill" if piped else f"{'kill' if '-id' in named or '/pid' in named else 'pkill'} {given}"
    if program == "pgrep" and not operands:
        return "ps ax"
    if program == "curl":
        saved = f"-o {named['-outfile']}" if "-outfile" in named else ""
        return f"curl -X {named.get('-method') or 'GET'} {saved} {given}"
    if program == "eval":
        if operands and operands[0].kind in ("text", "string") and "$" not in operands[0].text:
            return as_posix(operands[0].text)
        return f"sh -c {given}" if operands else "sh"
    if program == "nohup":
        return as_posix(" ".join(word.text for word in operands if word.kind != "group")) + f"; echo {given}"
    return f"{program} {given}"
