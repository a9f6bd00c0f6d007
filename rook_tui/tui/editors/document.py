"""An editor for one document, as YAML and, where there is one, as a form."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from rook_tui.errors import RookError
from rook_tui.session import Session
from rook_tui.text.strings import slug
from rook_tui.tui import theme
from rook_tui.tui.editors.base import EditorScreen, Prose, Saved
from rook_tui.tui.editors.fields import Field, FieldList, worded
from rook_tui.tui.editors.yaml_area import YamlArea, edited_outside
from rook_tui.workspace.editing.documents import (
    Checked,
    ConflictError,
    Document,
    FormDocument,
    Problem,
    Values,
    problem_in,
)

T = TypeVar("T")


class DocumentEditor(EditorScreen[Saved], Generic[T]):
    """The YAML is what is checked and saved. In the form, it is the YAML as last seen plus the fields that changed."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save(False)"),
        Binding("ctrl+r", "save(True)"),
        Binding("ctrl+t", "toggle_view"),
        Binding("ctrl+o", "outside"),
        Binding("ctrl+g", "start_over"),
    ]
    AUTO_FOCUS = ""
    FIELDS: ClassVar[Sequence[Field]] = ()
    RUN_LABEL: ClassVar[str] = "save, judge"

    def __init__(self, session: Session, document: Document[T], *, can_run: bool = True) -> None:
        super().__init__(session, document.title, document.key)
        self.document, self._can_run = document, can_run
        self.yaml, self.form = YamlArea(), FieldList(self.FIELDS, self.offers)
        self.problems = Prose(classes="editor-news")
        self._in_form = False
        self._filled: Values = {}
        self._set_aside: dict[str, Any] = {}
        self._overwrites = self._tried_to_save = False
        self._as_opened: dict[str, Any] | None = None
        """The unsaved state of a stored document when it was opened, until it has been checked once."""

    def offers(self, field: str) -> Sequence[str]:
        return ()

    def first_field(self) -> str:
        return self.FIELDS[0].key

    def checked(self, written: str, checked: Checked[T]) -> None:
        """The text has been read again."""

    def views(self) -> ComposeResult:
        yield from (self.form, self.yaml, self.problems)

    def body(self) -> ComposeResult:
        yield from self.views()

    def keys(self) -> list[tuple[str, str]]:
        run = [("^r", self.RUN_LABEL)] if self._can_run else []
        view = [("^t", "YAML" if self._in_form else "form")] if self.FIELDS else []
        return [("^s", "save"), *run, *view, ("^o", "$EDITOR"), ("^g", "revert"), ("esc", "close")]

    def on_mount(self) -> None:
        if draft := self.draft.load() if self.draft else {}:
            self._restore(draft)
            self.say("Your unsaved draft is back. Ctrl+G sets it aside.", theme.UNSURE)
        else:
            self._load(self.document.start, in_form=True)
        self._as_opened = self.unsaved() if self.document.base else None
        self.paused()

    def _load(self, text: str, *, in_form: bool) -> Problem | None:
        """Returns why the form cannot show it, if it cannot."""
        problem = None
        if text != self.yaml.text:
            self.yaml.load_text(text)
        self._in_form = False
        if in_form and isinstance(self.document, FormDocument):
            try:
                self.form.fill(self.document.values(text))
                self._in_form, self._filled = True, self.form.values
            except RookError as error:
                problem = problem_in(error.message)
        self.form.display, self.yaml.display = self._in_form, not self._in_form
        if self._in_form:
            self.form.go_to(self.first_field())
        else:
            self.set_focus(self.yaml)
        self.show_keys()
        return problem

    @property
    def _changed(self) -> Values:
        values = self.form.values if self._in_form else {}
        return {key: value for key, value in values.items() if value != self._filled[key]}

    def _text_builder(self) -> Callable[[], str]:
        """A function that gives the YAML for what is typed now. It reads no widget, so a thread can call it."""
        text, changed = self.yaml.text, self._changed
        if changed and isinstance(self.document, FormDocument):
            return partial(self.document.with_values, text, changed)
        return lambda: text

    def unsaved(self) -> dict[str, Any]:
        is_as_it_began = self.yaml.text.splitlines() == self.document.start.splitlines()
        if is_as_it_began and not self._changed:
            return {}
        # A new one may begin otherwise next time, as a chat that has gone on does. The fields then apply to that.
        text = None if is_as_it_began and not self.document.base else self.yaml.text
        return {"text": text, "fields": self._changed, "in_form": self._in_form, "base": self.document.base}

    def _restore(self, draft: dict[str, Any]) -> None:
        self.document.base = draft["base"]
        self._load(self.document.start if draft["text"] is None else draft["text"], in_form=draft["in_form"])
        self.form.fill(draft["fields"])

    def on_field_list_changed(self) -> None:
        self.typed()

    def on_text_area_changed(self) -> None:
        self.typed()

    def paused(self) -> None:
        # Loading counts as typing, so on a slow machine a second check replaces the first, and must do its job.
        self.work(partial(self.check, go_to_problem=self.unsaved() == self._as_opened), "check")

    async def check(self, *, go_to_problem: bool = False) -> tuple[str, Checked[T]]:
        text = await asyncio.to_thread(self._text_builder())
        checked = await asyncio.to_thread(self.document.check, text)
        self._as_opened = None
        if go_to_problem and (problem := checked.blocker):
            if self._in_form and problem.field in self.form.rows:
                self.form.go_to(problem.field)
            else:
                # Keys may have come while it was being checked.
                self._load(self._text_builder()(), in_form=False)
                self.yaml.go_to(problem.line)
        self._show_problems(checked.problems)
        if not checked.blocker:
            self.nothing_is_wrong()
        self.checked(text, checked)
        return text, checked

    def _show_problems(self, problems: Sequence[Problem]) -> None:
        if not (self.document.base or self._tried_to_save):
            # Nobody needs to be told that a field which they have not reached is empty.
            values = self.form.values if self._in_form else {}
            problems = [problem for problem in problems if values.get(problem.field, self.unsaved())]
        self.form.show_problems(problems, insist=self._tried_to_save)
        self.yaml.show_problems(problems)
        apart = (problem for problem in problems if not (self._in_form and problem.field in self.form.rows))
        where = "In the YAML, line" if self._in_form else "Line"
        self.problems.show(Text("\n").join(worded(problem, f"{where} {problem.line}: ") for problem in apart))

    def action_toggle_view(self) -> None:
        if not self.FIELDS:
            return
        self.say("")
        try:
            problem = self._load(self._text_builder()(), in_form=not self._in_form)
        except RookError as error:
            self.failed(error)
            return
        if problem:
            self.yaml.go_to(problem.line)
            self.say("The form opens once this can be read as YAML.")
        self.paused()

    def action_start_over(self) -> None:
        """Go back to what is stored. Doing it again brings the typed text back."""
        typed, self._overwrites = self.unsaved(), False
        if self._set_aside and not typed:
            self._restore(self._set_aside)
            self.say("Your text is back.")
        else:
            try:
                self.document.reload()
            except RookError as error:
                self.failed(error)
                return
            self._load(self.document.start, in_form=self._in_form)
            self.say("Reverted. Ctrl+G again brings your text back." if typed else "")
        self._set_aside = typed
        self.typed()

    def action_outside(self) -> None:
        async def edit() -> None:
            text = self._text_builder()()
            line = None if self._in_form else self.yaml.cursor_location[0] + 1
            edited = await edited_outside(self.app, text, slug(self.document.title), line)
            if edited != text:
                self._load(edited, in_form=False)
                await self.save(run=False)

        if not self.is_working("save"):
            self.work(edit, "save")

    def action_save(self, run: bool) -> None:
        if not self.is_working("save") and (self._can_run or not run):
            self.work(partial(self.save, run=run), "save")

    async def save(self, *, run: bool) -> None:
        self._tried_to_save = True
        self.keep_draft()
        text, checked = await self.check(go_to_problem=True)
        if checked.blocker:
            self.refuse_to_save()
            return
        try:
            name = await asyncio.to_thread(self.document.save, text, overwrite=self._overwrites)
        except ConflictError as error:
            self._overwrites = True
            self.say(f"Not saved. {error.message} Ctrl+S saves over that; Ctrl+G shows it.", theme.UNSURE)
        else:
            self.finish(Saved(name, run))
