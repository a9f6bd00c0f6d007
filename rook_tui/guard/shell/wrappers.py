"""Programs whose job is to start another command."""

import re

from rook_tui.guard.shell.step import UNKNOWN, Step, is_known, leading_options, split_options, value_of

Inner = list[str] | str
"""A command's words, or text that a shell will read."""

_CONTAINER = (
    "-e --env -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint --env-file --mount "
    "--platform -m --memory --cpus -l --label"
)
# A program and its subcommand: the options that take a value, and how many operands come before the command.
_PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -r -t -T -U --user --group --host --prompt --chdir --role --type", 0),
    "doas": ("-u -C", 0),
    "pkexec": ("--user", 0),
    "exec": ("-a", 0),
    "time": ("-f -o --format --output", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n --class --classdata", 0),
    "stdbuf": ("-i -o -e", 0),
    "strace": ("-e -o -p -s -u", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "chroot": ("", 1),
    "chrt": ("", 1),
    "taskset": ("", 1),
    "gosu": ("", 1),
    "nsenter": ("-t --target", 0),
    "systemd-run": ("-u -p --unit --property", 0),
    "sshpass": ("-p -f", 0),
    "screen": ("-S -c", 0),
    "npx": ("-p --package", 0),
    "uvx": ("--from --with -p --python", 0),
    "uv run": ("--with -p --python --project --directory --extra --group --env-file", 0),
    "conda run": ("-n -p --name --prefix --cwd", 0),
    "dotenv": ("-e -f", 0),
    "direnv exec": ("", 1),
    "heroku run": ("-a --app", 0),
    "railway run": ("-s -e --service --environment", 0),
    "micromamba run": ("-n -p --name --prefix", 0),
    "docker exec": (_CONTAINER, 1),
    "docker run": (_CONTAINER, 1),
    **dict.fromkeys(("builtin", "busybox", "toybox", "nohup", "setsid", "coproc", "caffeinate", "unshare"), ("", 0)),
    **dict.fromkeys(("fakeroot", "unbuffer", "chronic", "bunx", "pnpx", "cross-env", "xvfb-run", "noglob"), ("", 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "bundle exec"), ("", 0)),
    "{": ("", 0),  # as in `time -p { …; }`
    **dict.fromkeys(("npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), ("", 0)),
}
_CARRIERS = {
    **dict.fromkeys(("kubectl", "oc", "lxc", "incus", "multipass", "aws-vault", "doppler", "op", "mise"), ""),
    **dict.fromkeys(("gcloud", "vagrant", "nix-shell"), "-c --command --run"),
    **dict.fromkeys(("fly", "flyctl"), "-C --command"),
    "ansible": "-a --args",
}


def started_by(step: Step) -> list[Inner]:
    words = [step.program, *step.args]
    if words[0] in ("docker", "podman", "docker-compose"):
        skipped = leading_options(words[1 + (words[1:2] in (["compose"], ["container"])) :], "-f -p -H --context")[1]
        words = ["docker", *skipped]
    for length in (2, 1):
        if prefix := _PREFIXES.get(" ".join(words[:length])):
            rest = leading_options(words[length:], prefix[0])[1][prefix[1] :]
            return [_without_assignments(rest)] if rest else []
    reader = _READERS.get(step.program)
    return [inner for inner in reader(step) if inner] if reader else []


def runs_in_bulk(step: Step) -> bool:
    return step.program in ("xargs", "parallel", "find", "fd", "fdfind")


def _without_assignments(words: list[str]) -> list[str]:
    return words[next((at for at, word in enumerate(words) if not re.match(r"\w+=", word)), len(words)) :]


def _env(step: Step) -> list[Inner]:
    options, rest = leading_options(step.args[step.args[:1] == ["-"] :], "-u -C -S --unset --chdir --split-string")
    text = value_of(options, "-S --split-string")
    return [" ".join([text, *rest]) if text else _without_assignments(rest)]


def _command(step: Step) -> list[Inner]:
    options, rest = leading_options(step.args)
    return [] if "-v" in options or "-V" in options else [rest]


def _xargs(step: Step) -> list[Inner]:
    valued = "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"
    options, rest = leading_options(["-I{}" if arg in ("-i", "--replace") else arg for arg in step.args], valued)
    fed = step.stdin.strip() or UNKNOWN
    if mark := value_of(options, "-I -J --replace"):
        return [[word.replace(mark, line) for word in rest] for line in fed.splitlines()]
    return [[*rest, *([fed] if "-0" in options or not is_known(fed) else fed.split())]] if rest else []


def _parallel(step: Step) -> list[Inner]:
    rest = leading_options(step.args, "-j -n -N -I -S --jobs")[1]
    cut = rest.index(":::") if ":::" in rest else len(rest)
    return [" ".join([*rest[:cut], UNKNOWN])] if cut else [*rest[1:], step.stdin]


def _find(step: Step) -> list[Inner]:
    commands: list[list[str]] = []
    is_open = False
    for word in step.args:
        if is_open and word not in (";", "+"):
            commands[-1].append(word.replace("{}", UNKNOWN))
        elif is_open := word in ("-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch"):
            commands.append([])
    return [*commands]


def _ssh(step: Step) -> list[Inner]:
    valued = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
    rest = leading_options(leading_options(step.args, valued)[1][1:], valued)[1]
    return [" ".join(rest) or step.stdin]


def _with_option(step: Step) -> list[Inner]:
    options, operands = split_options(step.args, "-c --command -u -s -g -w --user --timeout")
    rest = leading_options(step.args, "-u -w --user --timeout")[1]
    plain = {"flock": rest[1:], "runuser": rest}.get(step.program, []) if operands else []
    return [value_of(options, "-c --command") or plain or step.stdin]


def _handed_on(step: Step) -> list[Inner]:
    """Tools that take a command after `--`, or as the value of an option."""
    carriers = _CARRIERS[step.program]
    rest = step.args[step.args.index("--") + 1 :] if "--" in step.args else []
    return [value_of(split_options(step.args, carriers)[0], carriers) or "", rest[0] if len(rest) == 1 else rest]


def _adb(step: Step) -> list[Inner]:
    return [" ".join(step.args[step.args.index("shell") + 1 :])] if "shell" in step.args else []


def _concurrently(step: Step) -> list[Inner]:
    return [*split_options(step.args, "-n -c --names --prefix-colors")[1]]


def _tmux(step: Step) -> list[Inner]:
    rest = leading_options(step.args, "-L -S -f")[1]
    if not rest or not rest[0].startswith(("new", "send", "split", "run")):
        return []
    words = leading_options(rest[1:], "-t -s -n -c -x -y -e -l -p")[1]
    return [" ".join("\n" if word in ("Enter", "C-m") else word for word in words)]


def _git(step: Step) -> list[Inner]:
    """An alias that is defined on the spot, and the subcommands that run a command."""
    aliases = [found[1] for word in step.args if (found := re.fullmatch(r"(?s)alias\.[\w-]+=(.*)", word))]
    inner: list[Inner] = [alias[1:] if alias.startswith("!") else f"git {alias}" for alias in aliases]
    if "submodule" in step.args and "foreach" in step.args:
        inner.append(" ".join(leading_options(step.args[step.args.index("foreach") + 1 :])[1]))
    if "rebase" in step.args:
        inner.append(value_of(split_options(step.args, "-x --exec")[0], "-x --exec") or "")
    return inner


def _eval(step: Step) -> list[Inner]:
    return [" ".join(leading_options(step.args, "-n --interval")[1] if step.program == "watch" else step.args)]


def _trap(step: Step) -> list[Inner]:
    return [text for text in leading_options(step.args)[1][:1] if text != "-"]


def _alias(step: Step) -> list[Inner]:
    return [word.partition("=")[2] for word in step.args]


def _scheduler(step: Step) -> list[Inner]:
    return [step.stdin]


_READERS = {
    "env": _env,
    "command": _command,
    "xargs": _xargs,
    "parallel": _parallel,
    "ssh": _ssh,
    "tmux": _tmux,
    "git": _git,
    "trap": _trap,
    "alias": _alias,
    **dict.fromkeys(("eval", "watch"), _eval),
    **dict.fromkeys(("at", "batch"), _scheduler),
    **dict.fromkeys(("find", "fd", "fdfind"), _find),
    **dict.fromkeys(("su", "runuser", "flock", "script", "sg"), _with_option),
    "adb": _adb,
    "concurrently": _concurrently,
    **dict.fromkeys(_CARRIERS, _handed_on),
}
