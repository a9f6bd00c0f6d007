"""What a command answers, for a program and for a person."""

from typing import TYPE_CHECKING, Any, NamedTuple, Self

from rook_tui.errors import Exit, RookError
from rook_tui.text.next_steps import with_its_step

if TYPE_CHECKING:
    from rich.console import RenderableType


class Outcome(NamedTuple):
    data: dict[str, Any]
    view: "RenderableType | None" = None
    """A `str` is shown as it is, never as markup."""
    exit_code: Exit = Exit.OK
    error: RookError | None = None
    """Set when the command failed. It may still have something to show."""

    @classmethod
    def failed(cls, error: RookError, data: dict[str, Any] | None = None, view: "RenderableType | None" = None) -> Self:
        return cls(data or {}, view, error.exit_code, error)

    def document(self) -> dict[str, Any]:
        failure = {**self.error.document(), "error": with_its_step(self.error)} if self.error else {}
        if "discarded" in failure:
            failure["reason"] = failure["error"]
        return {"ok": True, **self.data, **failure}
