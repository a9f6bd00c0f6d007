"""What a configuration names in place of holding it: `file://` paths and `$ref`s."""

import glob
import os
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from rook_tui import limits
from rook_tui.errors import RookError
from rook_tui.guard.rules.paths import is_secret
from rook_tui.importing.cases import NoCounterpartError
from rook_tui.importing.files import DATA, data_of, text_of
from rook_tui.text.strings import one_line

FILE = "file://"
_CODE = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".py", ".rb", ".sh", ".go")
_OPAQUE = ("value", "config")
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".mp3", ".wav", ".mp4")


def is_file(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(FILE)


def is_code(reference: str) -> bool:
    name = reference.removeprefix(FILE)
    return name.startswith(("exec:", "package:", "python:")) or any(part.endswith(_CODE) for part in name.split(":"))


@dataclass
class _Spent:
    values: int = 0
    contents: dict[Path, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Folder:
    """Where relative paths start. A file that someone else wrote must not copy the user's other files into a test."""

    path: Path
    allowed: tuple[Path, ...]
    _spent: _Spent = field(default_factory=_Spent)

    @classmethod
    def of(cls, config: Path, root: Path) -> "Folder":
        folder = config.resolve().parent
        repository = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
        return cls(folder, (folder, root, *([] if repository == Path.home() else [repository])))

    def beside(self, file: Path) -> "Folder":
        return replace(self, path=file.parent)

    def paths(self, reference: str) -> list[Path]:
        """The files that a path or a glob names."""
        name = reference.removeprefix(FILE)
        if "\n" in (name := name.strip()):
            first = one_line(name.splitlines()[0])
            raise NoCounterpartError(
                f"more text follows {FILE}{first}, and a value that names a file holds nothing else"
            )
        if is_code(reference):
            raise NoCounterpartError(f"{name} is code, which Rook does not run")
        if "://" in name:
            raise NoCounterpartError(f"{name} is not a local file, and Rook fetches nothing")
        if ".." in Path(name.partition("*")[2]).parts:
            raise NoCounterpartError(f"{name} has `..` after a `*`, which could lead outside the project")
        # A test in a file of its own may name a path from there, or from the configuration.
        for start in dict.fromkeys((self.path, self.allowed[0])):
            self._check(start / name.partition("*")[0], name)
            is_there = os.path.exists(start / name)  # noqa: PTH110 (a name that is too long raises in pathlib)
            matches = [name] if is_there else glob.iglob(name, root_dir=start, recursive=True)  # noqa: PTH207
            if found := sorted(self._check(start / match, name) for match in islice(matches, limits.IMPORTED_CASES)):
                inner = [sorted(path.iterdir()) if path.is_dir() else [path] for path in found]
                return [self._check(path, name) for paths in inner for path in paths if path.is_file()]
        raise NoCounterpartError(f"there is no {one_line(name)}")

    def _check(self, path: Path, name: str) -> Path:
        try:
            real = path.resolve()
        except (OSError, ValueError, RuntimeError) as error:
            raise NoCounterpartError(f"{name} is not a path") from error
        if not any(real.is_relative_to(folder) for folder in self.allowed):
            raise NoCounterpartError(f"{name} lies outside the project, where Rook does not read")
        if is_secret(str(real).lower()):
            raise NoCounterpartError(f"{real.name} may hold secrets, which Rook keeps out of scenarios")
        return real

    def content(self, path: Path) -> Any:
        """The data of a YAML or JSON file, and the text of any other."""
        if path.suffix.lower() in _MEDIA:
            raise NoCounterpartError(f"{path.name} is not text. A scenario takes files under `attachments`")
        if path not in self._spent.contents:
            self._spent.contents[path] = data_of(path) if path.suffix.lower() in DATA else text_of(path).strip()
        return self._spent.contents[path]

    def loaded(self, value: Any) -> Any:
        """What a `file://` holds, or else the value itself. Several files give a list."""
        if not is_file(value):
            return value
        contents = [self.content(path) for path in self.paths(value)]
        return contents[0] if len(contents) == 1 else contents

    def resolved(self, value: Any, document: Any, depth: int = 0) -> Any:
        """With each `$ref` replaced. Those of a JSON Schema in a `value` are the schema's own, and stay."""
        self._spent.values += 1
        if depth > limits.NESTING or self._spent.values > limits.TABLE_CELLS:
            raise RookError(
                f"The configuration expands past the limit of {limits.TABLE_CELLS:,} "
                f"values or {limits.NESTING} levels. Look for a `$ref` or a file that names itself."
            )
        if isinstance(value, list):
            return [self.resolved(item, document, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        own = {key: self.resolved(item, document, depth + 1) for key, item in value.items() if key not in _OPAQUE}
        own |= {key: item for key, item in value.items() if key in _OPAQUE}
        if not isinstance(reference := value.get("$ref"), str):
            return own
        try:
            target = self._target(reference, document, depth)
        except NoCounterpartError:
            return own  # What holds it is named as not carried over.
        del own["$ref"]
        return {**target, **own} if isinstance(target, dict) else target

    def _target(self, reference: str, document: Any, depth: int) -> Any:
        name, _, pointer = reference.partition("#")
        target = document = self.loaded(FILE + name.removeprefix(FILE)) if name else document
        for step in filter(None, pointer.split("/")):
            step = step.replace("~1", "/").replace("~0", "~")
            try:
                target = target[int(step) if isinstance(target, list) else step]
            except (LookupError, ValueError, TypeError) as error:
                raise NoCounterpartError(f"`{reference}` names nothing") from error
        return self.resolved(target, document, depth + 1)
