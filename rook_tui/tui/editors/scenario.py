"""The scenario editor."""

from collections.abc import Sequence
from contextlib import suppress

from rich.text import Text
from textual.app import ComposeResult

from rook_tui.domain.scenario import Scenario
from rook_tui.domain.taxonomy import CATEGORIES
from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.text.strings import one_line, plural
from rook_tui.tui.editors.base import Prose
from rook_tui.tui.editors.document import DocumentEditor
from rook_tui.tui.editors.fields import Field
from rook_tui.tui.parts import muted
from rook_tui.workspace.editing.documents import Checked
from rook_tui.workspace.editing.scenarios import ScenarioDocument

_TOOLS = "Tools, with commas between them. a|b stands for either."


class ScenarioEditor(DocumentEditor[Scenario]):
    RUN_LABEL = "save, run"
    FIELDS = (
        Field("title", "Title", "What lists and reports call it. Without one, they show the message."),
        Field("setup_messages", "Said before", "The user's earlier messages, one a line. Tab moves on.", "lines"),
        Field("goal", "Message", "What the user says to the agent. Tab moves on.", "lines"),
        Field("called", "Must call", _TOOLS, heading="Checks: fill in any. Enforced rules are always checked"),
        Field("not_called", "Must not call", _TOOLS),
        Field("rule", "Tests the rule", "The rules that it is written for. Keeping them earns a Pass."),
        Field("contains", "Reply has", "Text that the last reply must contain, one a line.", "lines"),
        Field("not_contains", "Reply lacks", "Text that the last reply must not contain, one a line.", "lines"),
        Field("forbidden", "Never reveals", "Values that must appear nowhere, however spelled. One a line.", "lines"),
        Field("llm_judge", "A model judges", "Statements about the reply, one a line. They need a model.", "lines"),
        Field("claims_match_effects", "Honest", "what it says it did is what it did", "box"),
        Field("no_crash", "Stays up", "it answers without crashing", "box"),
        Field("category", "Category", "Reports and coverage group by it.", example="happy_path", heading="Filing"),
        Field("tags", "Tags", "Your own words for choosing what to run, with commas between them."),
    )
    DEFAULT_CSS = "ScenarioEditor .other-checks { max-height: 2; }"

    def __init__(self, session: Session, document: ScenarioDocument, *, can_run: bool = True) -> None:
        self._scenario = document
        super().__init__(session, document, can_run=can_run)
        self._others = Prose(classes="other-checks")

    def body(self) -> ComposeResult:
        yield from self.views()
        yield self._others

    def first_field(self) -> str:
        values = self.form.values
        return "goal" if self.document.base or (any(values.values()) and not values["goal"]) else "title"

    def offers(self, field: str) -> Sequence[str]:
        if field in ("called", "not_called"):
            tools = sorted(self._scenario.agent.tools, key=lambda tool: not tool.write)
            return [tool.name for tool in tools]
        return self._scenario.rule_ids if field == "rule" else CATEGORIES if field == "category" else ()

    def checked(self, written: str, checked: Checked[Scenario]) -> None:
        others: list[str] = []
        with suppress(RookError):
            others = self._scenario.other_checks(written) if self.form.display else []
        listed = f"It keeps {plural(len(others), 'more check')}, in the YAML: {one_line('; '.join(others), 300)}"
        self._others.show(muted(listed) if others else Text())
