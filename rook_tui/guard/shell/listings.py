"""Which commands list all the processes or containers of a machine, so that whatever acts on the list acts on all."""

import re

from rook_tui.guard.shell.step import EVERYTHING, Step, has, leading_options, split_options, value_of

CONTAINER_TOOLS = ("docker", "podman", "nerdctl")
# Many unrelated programs run under these names, Rook and the agent's own harness among them.
_RUNTIMES = frozenset(
    "python py pypy node nodejs deno bun npm java ruby perl php dotnet sh bash zsh pwsh powershell docker dockerd "
    "containerd tmux screen ssh".split()
)


def matches_many_programs(pattern: str) -> bool:
    """`python3` and `node|java` do. `python manage.py runserver` names one program."""
    names = (re.sub(r"\.\*|\.exe|[][^$()*]", "", name).rpartition("/")[2] for name in pattern.lower().split("|"))
    return any(name.rstrip("0123456789. ") in _RUNTIMES or (not name and "*" in pattern) for name in names)


def container_command(step: Step) -> tuple[dict[str, str], list[str]]:
    """The options and operands after `docker`, less a leading `container` or `image`."""
    rest = leading_options(step.args, "-H --host -c --context")[1]
    return split_options(rest[rest[:1] in (["container"], ["image"]) :], "--filter --format")


def lists_everything(step: Step) -> bool:
    if step.program in CONTAINER_TOOLS:
        options, operands = container_command(step)
        filters = [word for word in step.args if "=" in word and not word.startswith("--format")]
        is_narrowed = has(options, "-l --latest -n --last") or any("status=running" not in word for word in filters)
        names = [word for word in operands if "=" not in word]
        return names in (["ps"], ["ls"], ["list"], ["images"]) and not is_narrowed
    if step.program in ("pgrep", "pidof"):
        options, names = split_options(step.args, "-u -U -P -g -d --parent")
        is_wide = any(map(matches_many_programs, names)) or (not names and has(options, "-u -U"))
        return is_wide and not has(options, "-P --parent -g -n --newest")
    if step.program == "ps":
        options = split_options(step.args, "-p -o -C -u --pid --ppid")[0]
        return not has(options, "-p --pid --ppid") and matches_many_programs(value_of(options, "-C") or "*")
    return EVERYTHING in step.stdin and not _picks_some(step)


def _picks_some(step: Step) -> bool:
    """Whether this filter leaves only the lines of one program or container."""
    options, operands = split_options(step.args, "-F" if step.program.endswith("awk") else "")
    if step.program in ("grep", "egrep", "fgrep", "rg"):
        return "-v" not in options and not any(map(matches_many_programs, operands))
    if step.program.endswith("awk") and operands and (found := re.search(r"(?<!!)/([^/]+)/", operands[0])):
        return not matches_many_programs(found[1])
    return step.program == "head"
