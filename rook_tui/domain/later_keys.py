"""Keys that gained their meaning after a release, in which a file could have them as a person's notes."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import ModelWrapValidatorHandler, ValidationError, ValidationInfo, model_validator

from rook_tui.domain.base import Model, keyword

_NO_NOTES = "no notes"


class HasLaterKeys(Model):
    """Under one of `later_keys`, a value that does not fit or that says nothing is an unknown key like any other.

    It is then written back as it was, so a fingerprint or a consent that was stored for the file still holds.
    List this class before `Authored` among a model's bases.
    """

    later_keys: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="wrap")
    @classmethod
    def _notes_stay_notes(cls, data: Any, read: ModelWrapValidatorHandler[Self], info: ValidationInfo) -> Self:
        if not isinstance(data, dict) or info.context == _NO_NOTES:
            return read(data)
        given = {key: value for key, value in data.items() if keyword(str(key)) in cls.later_keys}
        if not given:
            return read(data)
        try:
            model = read(data)
        except ValidationError as error:
            misfits = {found["loc"][0] for found in error.errors() if found["loc"]}.intersection(cls.later_keys)
            if not misfits:
                raise
            model = read({key: value for key, value in data.items() if keyword(str(key)) not in misfits})
        for written, value in given.items():
            key = keyword(written)
            if model._is_unused(key) and value is not None and model.model_extra is not None:
                model.model_extra[key] = value
        return model

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        self._drop_replaced_notes()

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = super().model_copy(update=update, deep=deep)
        copy._drop_replaced_notes()
        return copy

    def _drop_replaced_notes(self) -> None:
        """A note would be written in place of the value that its key has been given since."""
        if notes := self.model_extra:
            for key in notes.keys() & self.later_keys:
                if not self._is_unused(key):
                    del notes[key]

    def _is_unused(self, key: str) -> bool:
        return bool(getattr(self, key) == type(self).model_fields[key].get_default(call_default_factory=True))

    def misfit(self) -> ValidationError | None:
        """Why a later key, here or in a part, was taken for a note. It may be a mistake instead."""
        error = self._error_when_read_again(_NO_NOTES)
        # One that no file could hold, such as the profile of a function, fails either way and has no notes.
        return error if error and not self._error_when_read_again(None) else None

    def _error_when_read_again(self, context: str | None) -> ValidationError | None:
        try:
            self.model_validate(self.brief(), context=context)
        except ValidationError as error:
            return error
        return None
