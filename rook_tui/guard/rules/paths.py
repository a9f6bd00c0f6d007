"""Files that an agent must not change without a yes."""

import os
import re
from collections.abc import Iterator

import rook_tui
from rook_tui.guard.call import Block
from rook_tui.guard.places import LOG_VARIABLE, RULES, approvals_folder

_WIRING = (
    *(".claude/settings.json", ".claude/settings.local.json", ".claude/hooks/rook-guard.sh"),
    *(".pi/extensions/rook-guard.ts", ".pi/settings.json", ".pi/agent/settings.json"),
    *(".tau/extensions/rook_guard.py", ".tau/settings.json"),
    *(".hermes/config.yaml", ".hermes/plugins/rook-guard", ".operator-use/rook_guard.py"),
    RULES,
)
_SECRET_FOLDERS = (".ssh", ".gnupg", ".aws", ".kube", ".azure", ".config/gcloud", ".config/gh", ".password-store")
_SECRET_NAMES = {".env", ".envrc", ".netrc", ".pypirc", ".pgpass", ".git-credentials", ".vault-token", ".htpasswd"}
_SECRET_NAMES |= {"id_rsa", "id_ed25519", "id_ecdsa", "id_dsa", "authorized_keys", "credentials", ".credentials.json"}
_SECRET_NAMES |= {f"{stem}.{kind}" for stem in ("secrets", "credentials") for kind in ("json", "yml", "yaml", "toml")}
_SECRET_ENDINGS = (".pem", ".key", ".p12", ".pfx", ".jks", ".keystore", ".env", "/.docker/config.json")
_TEMPLATES = (".example", ".sample", ".template", ".dist", ".defaults", ".schema")
_SYSTEM = ("/etc", "/boot", "/bin", "/sbin", "/lib", "/lib64", "/usr", "/var/lib", "/var/log", "/var/spool", "/sys")
_SYSTEM_ON_MACOS = ("/system", "/library", "/private/etc")
_START_UP = {".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile", ".zshenv"}
_DISKS = ("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper", "loop", "mem", "kmem")


def spellings(name: str, cwd: str) -> Iterator[str]:
    """The absolute path, what it matches if it is a pattern, and where those lead if they are links."""
    path = os.path.normpath(os.path.join(cwd, name)).replace("\0", "")
    paths = ["/" + path.lstrip("/")]
    if set(name) & set("*?["):
        from glob import iglob
        from itertools import islice

        paths += islice(iglob(path), 2000)
    for spelling in paths:
        yield spelling
        yield os.path.realpath(spelling)


def protected(path: str, root: str) -> Block | None:
    """Why this absolute path must not be written to. Letter case is ignored, as macOS does."""
    lower = path.lower()
    if any(f"/{name}/" in lower + "/" for name in _WIRING) or any(is_within(path, own) for own in _own_places()):
        return Block("guard", "changes the guard's own wiring, rules or approvals")
    if is_secret(lower):
        return Block("secrets", "changes a file that holds secrets")
    if lower.startswith(tuple(f"/dev/{disk}" for disk in _DISKS)):
        return Block("disk", "writes straight to a disk")
    if "/.git/" in lower and not lower.endswith((".lock", "/info/exclude", "_editmsg")) and "/.git/hooks/" not in lower:
        return Block("git", "changes the inside of a git repository")
    if is_system(path, root) or lower.startswith("/proc/sys") or path in (_at_home(name) for name in _START_UP):
        return Block("system", "changes the files of the system or of its start-up")
    return None


def holds_wiring(path: str) -> bool:
    """Whether moving or locking this folder would take the guard with it."""
    folders = {name[: found.start()] for name in _WIRING for found in re.finditer("/", name)}
    return path.lower().endswith(tuple(f"/{folder}" for folder in folders)) or any(
        is_within(own, path) for own in _own_places() if own != os.environ.get(LOG_VARIABLE)
    )


def is_secret(path: str) -> bool:
    name = os.path.basename(path)
    if is_template(name):
        return False
    in_folder = any(f"/{folder}/" in path + "/" for folder in _SECRET_FOLDERS)
    is_named = name in _SECRET_NAMES or name.startswith((".env.", ".env*")) or path.endswith(_SECRET_ENDINGS)
    return in_folder or is_named or path == _at_home(".npmrc").lower()


def is_template(name: str) -> bool:
    return any(mark in os.path.basename(name) for mark in _TEMPLATES)


def is_system(path: str, root: str) -> bool:
    """A project may well live under /usr/src or /var/lib."""
    inside = any(is_within(path.lower(), folder) for folder in (*_SYSTEM, *_SYSTEM_ON_MACOS))
    return inside and not (root.count("/") > 2 and is_within(path, root))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _at_home(name: str) -> str:
    return os.path.join(os.path.expanduser("~"), name)


def _own_places() -> list[str]:
    places = [approvals_folder(), os.path.dirname(rook_tui.__file__)]
    if home := os.environ.get("ROOK_HOME"):
        places.append(os.path.join(os.path.abspath(os.path.expanduser(home)), "config"))
    if hermes := os.environ.get("HERMES_HOME"):
        places += [os.path.join(hermes, "config.yaml"), os.path.join(hermes, "plugins", "rook-guard")]
    if log := os.environ.get(LOG_VARIABLE):
        places.append(log)
    return [*places, _at_home(".config/rook-tui"), _at_home("Library/Application Support/rook-tui")]
