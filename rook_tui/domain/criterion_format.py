"""A criterion as a scenario file has it.

In a file, any criterion may have any check's keys. All of them are validated and written back, used or not, because
a scenario's fingerprint is taken from what is written, and verdicts and triage marks are tied to that fingerprint.
"""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, GetPydanticSchema, SerializationInfo, create_model
from pydantic_core import core_schema

from rook_tui.domain.base import Authored, BadKeyError, Keyword, keyword
from rook_tui.domain.criterion import CHECKS, BaseCheck, Criterion
from rook_tui.domain.criterion_lists import SomeOfCheck

# The order in which they are validated and written.
_KEYS = (
    "id statement check value tool expect times args after unless_after turn succeeded probe with path equals matches "
    "exists contains goal rule max_ms max essential supporting doubt excused_by source to from other_reason function"
    " json_schema within_text references min_score call_order exact_spelling as_asked sequence members"
    " shortest longest counted_in match_as absent trimmed recased"
).split()
_MEMBERS = (
    "contains not_contains regex not_regex reply_is is_json word_overlap json_path call call_sequence handoff latency "
    "exact_text reply_length tokens some_of unread"
).split()
"""The checks that need nothing but the conversation."""
SPECIAL_KEYS = (
    "json_schema within_text references min_score call_order exact_spelling as_asked sequence members shortest longest "
    "counted_in match_as absent trimmed recased"
).split()
"""Each belongs to its own checks alone. Beside any other, it is a person's note."""
_EXPECTS = ("called", "not_called", "created", "modified", "deleted", "changed", "unchanged")


class _Spellings(Authored):
    vital = ("check", "expect", "args", "times", "after", "unless_after", "equals", "matches", "contains", "supporting")

    @classmethod
    def rewrite(cls, data: dict[str, Any]) -> dict[str, Any]:
        if "not_contains" in data and "contains" not in data:  # It is no misspelling of `contains`.
            raise BadKeyError(
                "not_contains", "`not_contains` would be ignored; write `check: not_contains` and `value`"
            )
        kind = CHECKS.get(keyword(str(data.get("check"))))
        if kind and kind.expects:
            # A verdict says `expected` and a hook says `arguments`, so people write them here too.
            for other, own in (("expected", "expect"), ("arguments", "args")):
                if other in data and own not in data:
                    data[own] = data.pop(other)
        elif "expected" in data:
            data.setdefault("expect", None)  # Here it is only a person's note.
        return data


def _one_of(words: Iterable[str]) -> Any:
    return Keyword[Literal[tuple(words)]]  # type: ignore[misc]


@cache
def _any_keys() -> type[Authored]:
    """A model with the fields of every check, none of them required."""
    fields: dict[str, Any] = {"check": (_one_of(CHECKS), "llm_judge"), "expect": (_one_of(_EXPECTS) | None, None)}
    for kind in CHECKS.values():
        for name, field in kind.model_fields.items():
            if name not in fields and field.is_required():
                fields[name] = (Annotated[field.annotation, Field(), *field.metadata], None)
            fields.setdefault(name, (field.annotation, field))
    # Beside any other check each of these is a person's note, of any shape.
    fields |= dict.fromkeys(("rule", "to", "function"), (Any, None))
    fields |= dict.fromkeys(SPECIAL_KEYS, (Any, None))
    fields["from_"] = (Any, Field(default=None, alias="from"))
    ordered = sorted(fields, key=lambda name: _KEYS.index(name.removesuffix("_")))
    return create_model("Criterion", __base__=_Spellings, **{name: fields[name] for name in ordered})


def read_criterion(data: object) -> Criterion:
    """Raises a ValueError, which is a ValidationError if one key is at fault."""
    if isinstance(data, BaseCheck):
        data = written(data)
    keys = _any_keys().model_validate(data).model_dump(exclude_defaults=True)
    check = keys.get("check", "llm_judge")
    kind = CHECKS[check]
    if check == "call":
        keys.setdefault("expect", "called")
    for name, field in kind.model_fields.items():
        if field.is_required() and keys.get(name) in (None, ""):
            hint = ". For a check that needs no model, add `check`" if check == "llm_judge" else ""
            raise BadKeyError(name, f"the check `{check}` needs `{name}`{hint}")
    if kind.expects and keys.get("expect") not in (None, *kind.expects):
        raise BadKeyError("expect", f"`expect` of the check `{check}` is one of: {', '.join(kind.expects)}")
    criterion = kind.model_validate(keys)
    if criterion.check == "some_of":
        _check_members(criterion)
    return criterion


def members_of(group: SomeOfCheck) -> list[Criterion]:
    return [
        read_criterion({key: value for key, value in member.items() if key != "weight"}) for member in group.members
    ]


def _check_members(group: SomeOfCheck) -> None:
    if not group.members or not all(isinstance(weight, int | float) and weight > 0 for weight in group.weights):
        raise BadKeyError("members", "`members` lists at least one check, and a `weight` is a number above 0")
    for member in members_of(group):
        if member.check not in _MEMBERS:
            raise BadKeyError("members", f"`{member.check}` cannot be a member. These can: {', '.join(_MEMBERS)}")


def written(criterion: BaseCheck) -> dict[str, Any]:
    """The keys that its file has, in their order."""
    return _in_order(criterion.brief())


def _in_order(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: keys[key] for key in _KEYS if key in keys} | keys


def _serialize(criterion: BaseCheck, info: SerializationInfo) -> dict[str, Any]:
    exclude: Any = info.exclude
    keys = criterion.model_dump(mode=info.mode, exclude=exclude, exclude_defaults=info.exclude_defaults)
    # A full dump lists every key, as JSON output always has.
    return _in_order(keys if info.exclude_defaults else _any_keys()().model_dump(mode=info.mode) | keys)


# A plain function in place of a union's schema, so that only the checks that a suite uses are ever built.
_SCHEMA = core_schema.no_info_plain_validator_function(
    read_criterion, serialization=core_schema.plain_serializer_function_ser_schema(_serialize, info_arg=True)
)
WrittenCriterion = Annotated[Criterion, GetPydanticSchema(lambda *_: _SCHEMA.copy())]
"""The type of a model's field that holds a criterion."""
