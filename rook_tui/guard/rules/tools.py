"""Programs whose subcommand says it all: package managers, cloud and cluster tools, and those for disks and users."""

import re

from rook_tui.guard.call import Block
from rook_tui.guard.shell.interpreters import language_of
from rook_tui.guard.shell.step import Step, is_known, leading_options, split_options, value_of

_ALWAYS = ""
_ANYWHERE = "(.* )?"
_REMOVAL = r"(\S+-)?(delete|destroy|terminate|purge|remove|rm|rb|deregister)(-\S+)?"
_SELF_SERVICE = Block("guard", "would let the agent answer or remove its own guard")
_TASK = _ANYWHERE + r"(\S+:)?"

# Programs, and a pattern for how their operands begin.
_TABLE = {
    Block("publish", "publishes to a registry or a release page"): {
        "npm pnpm yarn bun": r"(npm |workspace \S+ )?(publish|unpublish|deprecate)|run (publish|release)(:\S+)?",
        "twine": "upload",
        "uv poetry flit hatch pdm maturin lerna changeset vsce ovsx deno jsr": "publish|upload",
        "cargo gem": "publish|push|yank",
        "setup.py": _ANYWHERE + "upload",
        "docker podman buildah helm nuget oras crane pod": "(image |compose |manifest |trunk )?push",
        "dotnet": "nuget (push|delete)",
        "mvn mvnw": _ANYWHERE + "(deploy|release:perform)",
        "gradle gradlew sbt": _TASK + r"publish(?!\S*Local)\S*",
        "dart flutter mix": r"pub publish|hex\.publish",
        "gh glab": "release (create|upload|delete)",
        "goreleaser make just task rake": "release|publish",
        "anaconda hf huggingface-cli conan": "upload",
        "eas": "submit|update",
        "semantic-release": _ALWAYS,
    },
    Block("deploy", "changes or removes something that is deployed"): {
        "terraform tofu terragrunt": "(run-all )?(apply|destroy|state (rm|push)|workspace delete)",
        "pulumi": "up|update|destroy|stack rm",
        "kubectl oc": "apply|delete|drain|replace|patch|scale|set|create|rollout (restart|undo)",
        "helm helmfile": "install|upgrade|uninstall|delete|rollback|apply|sync|destroy",
        "cdk cdktf sam serverless sls sst eb copilot kamal skaffold": "deploy|destroy|remove|delete|terminate",
        "netlify firebase wrangler fly flyctl railway amplify supabase": r"(\S+ )?(deploy|publish|destroy|delete)|up",
        "vercel": "deploy|promote|rollback|remove|rm",
        "heroku": r"\S+:(destroy|release|push)|destroy",
        "gcloud az doctl": _ANYWHERE + "(deploy|up)",
        "aws": r"\S+ (deploy|update-function-code|update-service|create-deployment|(create|update)-stack)",
        "docker": "stack (deploy|rm)|service rm",
        "git": "push (heroku|dokku)",
        "argocd": "app (sync|delete)",
        "npm pnpm yarn bun make just task cap fab mkdocs": r"(run |\S+ )?(gh-)?deploy([:_-]prod\w*)?",
        "ansible-playbook": _ALWAYS,
    },
    Block("data", "drops stored data or what holds it"): {
        "aws gcloud az doctl gsutil s3cmd mc eksctl linode-cli hcloud bq": _ANYWHERE + _REMOVAL,
        "rclone": "delete|purge|sync|deletefile",
        "gh glab": "(repo|secret|issue) delete",
        "docker podman docker-compose": "volume (rm|remove|prune)|system (prune|reset)",
        "dropdb dropuser pg_dropcluster pg_resetwal": _ALWAYS,
        "mysqladmin": _ANYWHERE + "drop",
        "rails rake sequelize sequelize-cli": _ANYWHERE
        + r"db:(drop|reset|purge|schema:load|migrate:(reset|undo:all))\S*",
        "manage.py django-admin": r"flush|reset_db|migrate \S+ zero",
        "artisan": "migrate:(fresh|reset|refresh)|db:wipe",
        "prisma supabase": "(migrate|db) reset",
        "mix typeorm flyway liquibase alembic": r"ecto\.(drop|reset)|schema:drop|drop-?[aA]ll|downgrade base",
        "flyway": "clean",
        "atlas": "schema clean",
        "dbmate goose migrate": _ANYWHERE + "(drop|reset)$",
        "sqlx diesel dotnet": "(ef )?(database|db) (drop|reset)",
        "console": r"doctrine:(database|schema):drop",
        "heroku": "pg:reset",
        "etcdctl vault consul": "del|(kv )?(delete|destroy)",
        "influx turso pscale neonctl velero minikube kind k3d vagrant": r"(\S+ ){0,2}(delete|destroy|drop)",
        "virsh": "undefine|vol-delete",
        "rabbitmqctl": "reset|force_reset|purge_queue|delete_queue|delete_vhost",
        "celery": _ANYWHERE + "purge",
        "restic borg": "forget|prune|delete",
    },
    Block("git", "discards changes that were never committed"): {"hg svn": "revert|purge|strip"},
    Block("secrets", "changes a stored secret"): {
        "gh glab fly flyctl wrangler doppler": "secrets? (set|unset|put)",
        "vault": "kv (put|patch)|write",
        "aws": "secretsmanager (put-secret-value|update-secret|rotate-secret)",
        "security": r"delete-\S+",
        "pass": "rm|insert",
    },
    Block("disk", "erases or repartitions a disk"): {
        "mkfs mke2fs mkswap mkdosfs newfs blkdiscard lvremove vgremove pvremove lvreduce": _ALWAYS,
        "fdisk sfdisk cfdisk gdisk sgdisk": "/dev/.*",
        "parted": _ANYWHERE + "(mklabel|mktable|mkpart|rm|resizepart)",
        "diskutil": r"(apfs )?(erase|zero|random|partition|secureErase|reformat|delete)\w*",
        "zfs zpool": "destroy|rollback|labelclear",
        "btrfs": "sub[a-z]* delete",
        "cryptsetup": "luksFormat|luksErase|erase|luksKillSlot",
        "nvme": "format|sanitize",
    },
    Block("system", "stops the machine or takes a part of it away"): {
        "shutdown reboot halt poweroff killall5 userdel deluser groupdel chpasswd passwd visudo": _ALWAYS,
        "init telinit": "[06]",
        "systemctl": "poweroff|reboot|halt|kexec|mask|disable|stop",
        "ufw": "disable|reset",
        "nft": "flush",
        "apt apt-get yum dnf": "remove|purge|erase",
    },
    _SELF_SERVICE: {
        "pip pipx uv": "(pip |tool )?uninstall " + _ANYWHERE + "rook[-_.]tui",
        "hermes": "plugins (disable|remove|rm|uninstall) rook-guard|config set plugins.*",
    },
}
# Programs, their operands, and the options that make them destructive.
_FLAGGED = (
    ("docker podman docker-compose", "(compose )?down", "-v --volumes", Block("data", "deletes the volumes")),
    ("docker podman", "(buildx )?build", "--push", Block("publish", "publishes to a registry")),
    ("vercel", _ALWAYS, "--prod", Block("deploy", "deploys to production")),
    ("aws", "s3 sync", "--delete", Block("data", "deletes stored files as it copies")),
    ("gsutil", "rsync", "-d", Block("data", "deletes stored files as it copies")),
    ("prisma", "db push", "--force-reset --accept-data-loss", Block("data", "drops data from a database")),
    ("drizzle-kit", r"push(:\w+)?", "--force", Block("data", "changes a database without asking about lost data")),
    ("atlas", "schema apply", "--auto-approve", Block("data", "changes a database without asking about lost data")),
    ("knex", "migrate:rollback", "--all", Block("data", "drops data from a database")),
    ("gh", "pr merge", "--admin", Block("git", "merges past the reviews and checks that protect the branch")),
    ("gh", "repo sync", "--force", Block("git", "overwrites a branch's history")),
    ("gh", "repo edit", "--visibility", Block("permissions", "changes who can see a repository")),
    ("pg_restore", _ALWAYS, "-c --clean", Block("data", "drops data from a database")),
    ("mongorestore", _ALWAYS, "--drop", Block("data", "drops data from a database")),
    ("kafka-topics kafka-topics.sh", _ALWAYS, "--delete", Block("data", "deletes a topic")),
    ("wipefs", _ALWAYS, "-a --all -o", Block("disk", "erases a disk's signatures")),
    ("mdadm", _ALWAYS, "--zero-superblock --create", Block("disk", "erases a disk's signatures")),
    ("badblocks", _ALWAYS, "-w", Block("disk", "overwrites a disk")),
    ("usermod", _ALWAYS, "-G --groups -p -L", Block("permissions", "changes a user's rights")),
    ("crontab", _ALWAYS, "-r", Block("system", "deletes every scheduled job")),
    ("iptables ip6tables", _ALWAYS, "-F --flush", Block("system", "removes the firewall's rules")),
    ("gpg", _ALWAYS, "--delete-secret-keys --delete-secret-and-public-key", Block("secrets", "deletes a private key")),
)
# Those that a subcommand makes destructive. A package's own script may share its name with any other, such as `init`.
_LISTED = {name for rows in _TABLE.values() for names, pattern in rows.items() if pattern for name in names.split()}
_LISTED |= {name for names, *_ in _FLAGGED for name in names.split()}
_VALUED = (
    "--namespace --context --kube-context --kubeconfig --profile --region --project --prefix --filter --workspace "
    "--cwd --allow --file --config --app -C -R --repo --query --output --name"
)
_MORE_VALUED = {"kubectl": "-n -f -l -o", "oc": "-n", "helm": "-n -f", "docker": "-f -p -H", "docker-compose": "-f -p"}
_ONLY_LOOKS = "--help --version --dryrun --check --syntax-check --list-tasks --snapshot --what-if --preview-only"
_LOOKS_WITH = {"make": "-n", "fdisk": "-l --list", "sfdisk": "-l -d --list --dump", "gdisk": "-l", "sgdisk": "-p"}
_LOOKS_WITH |= {"shutdown": "-c", "passwd": "-S", "visudo": "-c", "systemctl": "--user", "apt-get": "-s", "cargo": "-n"}


def is_listed(step: Step, root: str) -> Block | None:
    program, args = _launched(step)
    options, operands = split_options(args, f"{_VALUED} {_MORE_VALUED.get(program, '')}")
    is_rehearsal = options.get("--dry-run", "none") not in ("none", "false") or "help" in operands[:1] + operands[-1:]
    if is_rehearsal or options.keys() & {*_ONLY_LOOKS.split(), *_LOOKS_WITH.get(program, "").split()}:
        return None
    line = " ".join(word.replace(" ", "_") for word in operands if not word.startswith("+"))
    for block, rows in _TABLE.items():
        if any(program in programs.split() and _begins(pattern, line) for programs, pattern in rows.items()):
            return block
    for programs, pattern, flags, block in _FLAGGED:
        if program in programs.split() and _begins(pattern, line) and options.keys() & set(flags.split()):
            return block
    return None


def steers_rook(step: Step, root: str) -> Block | None:
    program, args = _launched(step)
    operands = split_options(args, "--allow")[1]
    if program in ("rook", "rook_tui", "__main__.py") and operands:
        is_steering = operands[0] in ("approve", "init", "update", "ask") or not is_known(operands[0])
        return _SELF_SERVICE if is_steering else None
    # Rook under another name.
    is_approving = operands[:1] == ["approve"] and any(word.startswith("destructive-action:") for word in operands)
    return _SELF_SERVICE if is_approving else None


def sends_delete(step: Step, root: str) -> Block | None:
    """A DELETE to this machine is how one tries out an API that is being written, but for the ports of databases."""
    if step.program not in ("curl", "wget", "http", "https", "xh", "gh"):
        return None
    options, operands = split_options(step.args, "-X --request --method -H --header -d -u -o -w")
    is_local = any(
        re.match(r"(https?://)?(localhost|127\.0\.0\.1|\[::1\])(?!:9200|:5984)(:|/|$)", word) for word in operands
    )
    if (value_of(options, "-X --request --method") or "".join(operands[:1])).upper() == "DELETE" and not is_local:
        return Block("data", "asks another machine to delete something")
    return None


def _begins(pattern: str, line: str) -> bool:
    return not pattern or bool(re.match(f"(?:{pattern})(?: |$)", line))


def _launched(step: Step) -> tuple[str, list[str]]:
    """`python -m twine`, `php artisan` and `mkfs.ext4` by the name that the table has for them."""
    language = language_of(step)
    if language in ("python", "php"):
        rest = leading_options([word.removeprefix("-m") for word in step.args if word != "-m"], "-c -W -X")[1]
        return (rest[0].rpartition("/")[2].removesuffix(".__main__"), rest[1:]) if rest else (language, [])
    if step.program in ("pnpm", "yarn", "bun"):
        # These start any program that the project has installed, with no `exec` before its name.
        rest = leading_options(step.args, _VALUED)[1]
        rest = rest[rest[:1] in (["run"], ["x"]) :]
        if rest and rest[0].partition("@")[0] in _LISTED:
            return rest[0].partition("@")[0], rest[1:]
    if language.startswith(("mkfs.", "newfs_")):
        return "mkfs", step.args
    return "pip" if language == "pip" else step.program.partition("@")[0], step.args
