"""`docs`: the manual, in the terminal."""

from typing import TYPE_CHECKING, Annotated

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.parse import Catalog
from rook_tui.commands.spec import Param, standalone_command
from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.errors import RookError

if TYPE_CHECKING:
    from rich.console import Console, ConsoleOptions, RenderResult
    from rich.text import Text

    from rook_tui.store.manual import Page


class _PageView:
    """Laid out for a screen. A pipe gets the Markdown itself, which is what a program would want."""

    def __init__(self, page: "Page") -> None:
        self._page = page

    def __rich_console__(self, console: "Console", options: "ConsoleOptions") -> "RenderResult":
        from rich.markdown import Markdown
        from rich.segment import Segment

        # A link to another page is shown as its path, which `rook docs` takes as a topic.
        yield Markdown(self._page.text, hyperlinks=False) if options.is_terminal else Segment(self._page.text)


@standalone_command("docs", "Read the manual, or search it")
def show_docs(
    *,
    catalog: Catalog,
    words: Annotated[list[str], Param("[TOPIC…]", "A page, or words to look for. Left out, the pages are listed.")],
) -> Outcome:
    from rook_tui.store.manual import mentioning, named, pages

    every, topic = pages(), " ".join(words).strip()
    if not topic:
        others = text("`rook guide` is the short way in, and `rook help COMMAND` explains one command.", "dim")
        return _listing("The manual", every, others)
    found = named(topic, every)
    if len(found) == 1:
        (page,) = found
        return Outcome({**_described(page), "text": page.text}, _PageView(page))
    command = f"`rook help {topic}` explains the command." if catalog.members(topic) else ""
    if not (listed := found or mentioning(topic, every)):
        raise RookError(f"The manual says nothing of `{topic}`. {command or '`rook docs` lists its pages.'}")
    heading = f"Pages {'named' if found else 'that mention'} `{topic}`"
    return _listing(heading, listed, text(command, "dim") if command else None)


def _listing(heading: str, listed: "list[Page]", note: "Text | None") -> Outcome:
    rows = table((page.topic, page.title) for page in listed)
    view = stack(text(heading, "bold"), rows, "", next_step("rook docs TOPIC", "shows a page"), note)
    return Outcome({"pages": [_described(page) for page in listed]}, view)


def _described(page: "Page") -> dict[str, str]:
    return {"topic": page.topic, "title": page.title, "path": str(page.path)}
