"""Commands that end every process of a kind, or remove every container, whoever started them."""

import re

from rook_tui.guard.call import Block
from rook_tui.guard.shell.listings import CONTAINER_TOOLS, container_command, matches_many_programs
from rook_tui.guard.shell.step import EVERYTHING, Step, has, split_options

_EVERY_PROCESS = Block("system", "ends every process")
_EVERY_OF_A_KIND = Block("system", "ends every process of a kind, including those that others started")


def kills_everything(step: Step, root: str) -> Block | None:
    if step.program not in ("kill", "pkill", "killall") or "-l" in step.args or "-0" in step.args:
        return None
    if step.program == "kill":
        if step.args[-1:] in (["-1"], ["1"]):
            return _EVERY_PROCESS
        return _EVERY_OF_A_KIND if any(EVERYTHING in word for word in step.args) else None
    options, names = split_options(
        [word for word in step.args if not re.fullmatch("-[A-Z]{3,}", word)], "-u -U -s -P -g --signal --parent"
    )
    if any(re.search(r"\brook(\b|_tui)", name) for name in names):
        return Block("guard", "ends Rook")
    if (not names and has(options, "-u -U")) or set(names) & {".", ".*", "init", "systemd", "sshd"}:
        return _EVERY_PROCESS
    is_narrowed = has(options, "-P --parent -g -n --newest")
    return _EVERY_OF_A_KIND if any(map(matches_many_programs, names)) and not is_narrowed else None


def removes_every_container(step: Step, root: str) -> Block | None:
    if step.program not in CONTAINER_TOOLS:
        return None
    options, operands = container_command(step)
    verb = operands[0] if operands else ""
    takes_all = any(EVERYTHING in word for word in operands) or (has(options, "-a --all") and "--filter" not in options)
    prunes = verb == "prune" and "--filter" not in options and (takes_all or "container" in step.args)
    if prunes or (verb in ("rm", "remove", "rmi") and takes_all):
        return Block("data", "removes every container or image, including those that others made")
    return Block("system", "stops every container") if verb in ("kill", "stop") and takes_all else None
