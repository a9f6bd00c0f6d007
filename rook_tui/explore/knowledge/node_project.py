"""How a JavaScript or TypeScript file is run, going by its project's package.json."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from posixpath import dirname, join, normpath, relpath, splitext
from typing import Any

from rook_tui.explore.tree import Tree
from rook_tui.protocols.answer import member
from rook_tui.text.json_data import json_or_text

_RUNTIMES = ("node", "bun")
_LOADERS = ("tsx", "ts-node")
_RESTARTERS = {"ts-node-dev": "ts-node", "tsnd": "ts-node"}
_BUILT = ("dist", "build", "out", "lib")
_WATCHES = ("watch", "--watch", "--hot", "--respawn", "--inspect")


def node_command(tree: Tree, home: str, file: str) -> list[str]:
    """To be run in `home`. It names the program itself, since `npm run` would hide what it starts."""
    manifest = join(home, "package.json")
    package = json_or_text(tree.text(manifest)) if manifest in tree else {}
    script = relpath(file, home or ".")
    needs = {**member(package, "dependencies"), **member(package, "devDependencies")}
    # ts-node cannot load a package of ES modules unaided.
    can_load = "tsx" in needs or ("ts-node" in needs and member(package).get("type") != "module")
    commands = list(_plain_scripts(package))
    direct = [words for words in commands if normpath(words[-1]) == script]
    built = [] if can_load else [words for words in commands if _is_built_from(normpath(words[-1]), script)]
    for program, *flags, target in (*direct, *built):
        kept = [flag for flag in flags if not flag.startswith(_WATCHES) and not _lacks_env_file(tree, home, flag)]
        return [program if program in _RUNTIMES else _installed(tree, home, program), *kept, normpath(target)]
    loader = None if script.endswith("js") else next((name for name in _LOADERS if name in needs), None)
    return [_installed(tree, home, loader) if loader else "node", script]


def _is_built_from(output: str, source: str) -> bool:
    """As `dist/cli/main.js` is from `src/cli/main.ts`."""
    folder, _, rest = output.partition("/")
    stem, ending = splitext(source)
    return folder in _BUILT and ending.endswith("ts") and splitext(rest)[0] in (stem, stem.partition("/")[2])


def _plain_scripts(package: Any) -> Iterator[list[str]]:
    """The words of each script that is one command, and that runs a file."""
    for line in member(package, "scripts").values():
        words = []
        with suppress(ValueError):
            words = shlex.split(str(line).removeprefix("npx "))
        if len(words) > 1 and not any(sign in line for sign in "&|;$<>"):
            program = _RESTARTERS.get(words[0], words[0])
            if program in (*_RUNTIMES, *_LOADERS):
                yield [program, *words[1:]]


def _lacks_env_file(tree: Tree, home: str, flag: str) -> bool:
    """Node does not start without the file, and a fresh clone has none."""
    name, _, path = flag.partition("=")
    return name == "--env-file" and bool(path) and not (tree.root / home / path).exists()


def _installed(tree: Tree, home: str, program: str) -> str:
    """In a monorepo, it may be installed further up."""
    path, folder = f"node_modules/.bin/{program}", home
    while folder and not (tree.root / folder / path).exists():
        folder = dirname(folder)
    return relpath(join(folder, path), home or ".") if (tree.root / folder / path).exists() else path
