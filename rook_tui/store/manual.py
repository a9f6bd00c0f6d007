"""The pages of the manual, which ships with Rook."""

import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rook_tui.store.files import read_text
from rook_tui.store.samples import shipped_folder


class Page(NamedTuple):
    topic: str
    """Its path in the manual, less `.md`."""
    path: Path
    text: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.topic).name

    @property
    def section(self) -> str:
        return self.topic.rpartition("/")[0]

    @property
    def title(self) -> str:
        heading = re.search(r"(?m)^# (.+)", self.text)
        return heading[1].strip() if heading else self.name


def pages() -> list[Page]:
    """Those at the top first, then each folder's."""
    folder = shipped_folder("docs")
    found = (
        Page(path.relative_to(folder).with_suffix("").as_posix(), path, read_text(path))
        for path in folder.rglob("*.md")
    )
    return sorted(found, key=lambda page: (page.section, page.name))


def named(topic: str, among: list[Page]) -> list[Page]:
    """The pages that a topic names most exactly. It may be written as a link in the manual is, or in words."""
    wanted = re.sub(r"[\s_]+", "-", re.sub(r"^(?:\.*/|docs/)+|(?:\.md)?(?:#.*)?$|/$", "", topic.strip().lower()))
    exact = [page for page in among if wanted == page.topic]
    return (
        exact
        or [page for page in among if wanted in (page.name, page.section)]
        or [page for page in among if wanted in page.name or wanted in page.title.lower().replace(" ", "-")]
    )


def mentioning(words: str, among: list[Page]) -> list[Page]:
    """Those that say it most often come first."""
    counts = {page: page.text.lower().count(words.lower()) for page in among}
    return sorted((page for page in among if counts[page]), key=lambda page: -counts[page])
