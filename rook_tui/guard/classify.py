"""From a pending call to the reason for blocking it, if there is one."""

import os
from collections.abc import Iterator, Mapping

from rook_tui.guard.call import Block, ToolCall
from rook_tui.guard.project import Rules, load_rules
from rook_tui.guard.rules import data, files, git, paths, sweeps, tools
from rook_tui.guard.shell.interpreters import LANGUAGES, POWERSHELLS, language_of
from rook_tui.guard.shell.step import FETCHED, Step, UnreadableError, is_known

LONGEST_COMMAND = 1024 * 1024
_RULES = (
    tools.steers_rook,
    files.deletes,
    files.unlocks,
    git.discards,
    data.drops,
    tools.is_listed,
    sweeps.kills_everything,
    sweeps.removes_every_container,
    tools.sends_delete,
)


def classify(call: ToolCall, root: str, environ: Mapping[str, str]) -> Block | None:
    try:
        return next(_Inspection(load_rules(root), environ).blocks(call), None)
    except UnreadableError as error:
        return Block("unreadable", f"The guard cannot tell what this call does: {error}.")
    except RecursionError:
        return Block("unreadable", "The guard cannot tell what this call does: it is nested too deeply.")


class _Inspection:
    def __init__(self, rules: Rules, environ: Mapping[str, str]) -> None:
        self._rules = rules
        self._environ = environ

    def blocks(self, call: ToolCall) -> Iterator[Block]:
        cwd = os.path.realpath(call.folder)
        found = [self._rules.blocks_tool(call.tool), data.in_sql(call.sql) if call.sql else None]
        found += [self._written(name, cwd) for name in call.written]
        is_allowed = self._rules.allows_tool(call.tool)
        blocks = (_quoted(f"{call.tool} {call.summary}", block) for block in found if block)
        yield from (block for block in blocks if not (is_allowed and block.can_be_allowed))
        if call.command is not None and call.is_powershell:
            yield from self._powershell(Step([], cwd, source=call.command, code=call.command))
        elif call.command is not None:
            yield from self._shell(call.command, cwd, None)
        if call.typed is not None:
            yield from self._shell(call.typed, cwd, Step([], cwd, source=call.typed, script="a process's input"))
        if call.code is not None:
            yield from self._step(Step(["python"], cwd, source=call.code, code=call.code))

    def _shell(self, command: str, cwd: str, parent: Step | None) -> Iterator[Block]:
        from rook_tui.guard.shell.reader import read_steps

        if len(command) > LONGEST_COMMAND:
            raise UnreadableError("the command is longer than 1 MiB")
        if "\0" in command or (not parent and max(command, default="") >= "\U000f0000"):
            raise UnreadableError("the command holds NUL or a private-use character")
        for step in read_steps(command, cwd, self._environ, parent):
            yield from self._step(step)

    def _powershell(self, step: Step) -> Iterator[Block]:
        from rook_tui.guard.shell.powershell import as_posix

        if len(step.code) > LONGEST_COMMAND:
            raise UnreadableError("the command is longer than 1 MiB")
        yield from self._shell(as_posix(step.code), step.cwd, step)

    def _step(self, step: Step) -> Iterator[Block]:
        for block in filter(None, self._findings(step)):
            if not (block.can_be_allowed and self._rules.allows_command(step)):
                where = f" (in {step.script})" if step.script else ""
                yield _quoted(step.source, block._replace(reason=block.reason + where))
        if step.code and language_of(step) in LANGUAGES:
            yield from self._code(step)

    def _findings(self, step: Step) -> Iterator[Block | None]:
        root = self._rules.root
        if FETCHED in step.code or (step.words and FETCHED in step.words[0]):
            yield Block("remote_code", "runs code that was just downloaded")
        if not step.script and (not is_known(step.program) or (step.program != "[" and set(step.program) & set("*?["))):
            yield Block("unreadable", "runs a command that cannot be known beforehand")
        yield self._rules.blocks_command(step)
        yield from (rule(step, root) for rule in _RULES)
        spelled = [path for name in files.written(step) for path in paths.spellings(name, step.cwd)]
        yield from map(self._rules.blocks_path, spelled)
        block = files.changes_protected(step, root)
        if block and (block.category == "guard" or not all(map(self._rules.allows_path, spelled))):
            yield block

    def _code(self, step: Step) -> Iterator[Block]:
        from rook_tui.guard.rules.code import scan

        if language_of(step) in POWERSHELLS:
            yield from self._powershell(step)
        found = scan(step.code, language_of(step))
        for block in (found.block, *(self._written(os.path.expanduser(name), step.cwd) for name in found.written)):
            if block and not (block.can_be_allowed and self._rules.allows_command(step)):
                yield _quoted(step.source, block)
        for command in found.commands:
            # A string that only looks like a command, as in `regex.exec("(")`, is no reason to block.
            yield from self._shell(command, step.cwd, step._replace(script=step.script or "its code"))

    def _written(self, name: str, cwd: str) -> Block | None:
        for path in paths.spellings(name, cwd):
            block = self._rules.blocks_path(path) or paths.protected(path, self._rules.root)
            if block and not (block.can_be_allowed and self._rules.allows_path(path)):
                return block
        return None


def _quoted(subject: str, block: Block) -> Block:
    line = "".join(char if char.isprintable() else "?" for char in " ".join(subject[:400].split()))
    return block._replace(reason=f"`{line if len(line) <= 100 else line[:99] + '…'}` {block.reason}.")
