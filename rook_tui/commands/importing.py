"""`scenarios import`."""

from typing import TYPE_CHECKING, Annotated, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import indented, next_step, stack, text
from rook_tui.text.strings import one_line, plural, sentence

if TYPE_CHECKING:
    from collections.abc import Iterator

    from rich.console import RenderableType

    from rook_tui.importing.update import Imported
    from rook_tui.session import Session

_FORMATS = {"table": "a table", "promptfoo": "a promptfoo configuration", "adk": "an ADK evaluation set"}
_NAMED = 8
"""How many ids or places a line names, without `--verbose`."""


@command(
    "scenarios import",
    "Make scenarios of a table, a promptfoo configuration or an ADK evaluation set",
    details="A table has the columns goal, contains, not_contains, forbidden, tool, statement and tags. An assertion "
    "that Rook has no check for is named, and keeps its scenario from passing. Importing a file again updates its "
    "scenarios, keeps those that you edited, and excludes those whose cases are gone. No code in the file is run, and "
    "no agent is called.",
    examples=("rook scenarios import cases.xlsx", "rook scenarios import promptfooconfig.yaml --dry-run"),
)
async def import_scenarios(
    session: "Session",
    *,
    file: Annotated[str, Param("FILE", "A .csv, .tsv, .xlsx, .yaml or .json file.", complete="path")],
    dry_run: Annotated[bool, Param("--dry-run", "Say what would change, and write nothing.")],
    force: Annotated[bool, Param("--force", "Replace imported scenarios that you have edited.")],
) -> Outcome:
    from pathlib import Path

    from rook_tui.importing.update import import_cases

    path = Path(file).expanduser() if file.startswith("~/") else session.cwd / file
    imported = await import_cases(session, path, dry_run=dry_run, force=force)
    data = {"file": file, "dry_run": dry_run, **_document(imported)}
    return Outcome(data, stack(*_view(data, imported, None if session.options.verbose else _NAMED)))


def _document(imported: "Imported") -> dict[str, Any]:
    read, merged = imported.read, imported.merged
    cases = list(zip(merged.ids, read.cases, strict=True))
    assertions = [(name, case, assertion) for name, case in cases for assertion in case.assertions]
    carried = [assertion for _, _, assertion in assertions if not assertion.why_not]
    described = [
        ({"scenario_id": name, "where": case.where, "type": assertion.kind, "value": assertion.text}, assertion)
        for name, case, assertion in assertions
    ]
    unrunnable = {name: case.skip_reason for name, case in cases if case.skip_reason} | imported.invalid
    return {
        "agent_id": imported.store.id,
        "format": read.format,
        "cases": len(cases),
        "added": [scenario.id for scenario in merged.added],
        "updated": [scenario.id for scenario in merged.updated],
        "unchanged": [*merged.unchanged, *merged.elsewhere],
        "kept": merged.kept,
        "excluded": [scenario.id for scenario in merged.excluded],
        "assertions": {
            "total": len(assertions),
            "carried": len(carried),
            "need_model": sum(assertion.needs_model for assertion in carried),
            "approximate": sum(bool(assertion.difference) for assertion in carried),
        },
        "not_carried": [{**entry, "reason": assertion.why_not} for entry, assertion in described if assertion.why_not],
        "approximate": [
            {**entry, "reason": assertion.difference} for entry, assertion in described if assertion.difference
        ],
        "unrunnable": [{"scenario_id": name, "reason": reason} for name, reason in unrunnable.items()],
        "notes": [{"note": note, "where": list(dict.fromkeys(places))} for note, places in read.notes.items()],
        "profile": imported.profile and imported.profile.id,
    }


def _some(names: list[str], most: int | None) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if most and len(names) > most else "")


def _view(data: dict[str, Any], imported: "Imported", most: int | None) -> "Iterator[RenderableType]":
    yield f"{data['file']} is {_FORMATS[data['format']]} with {plural(data['cases'], 'case')}, for {data['agent_id']}."
    yield from _changes(data, imported, most)
    counts = data["assertions"]
    if counts["total"]:
        modelled = f" A model is needed to judge {counts['need_model']:,} of those." if counts["need_model"] else ""
        yield f"Carried over {counts['carried']:,} of {plural(counts['total'], 'assertion')}.{modelled}"
    headings = {
        "not_carried": "Not carried over. A scenario that depends on one of these can fail, but cannot pass:",
        "approximate": "Carried over with a difference:",
        "unrunnable": "Saved, but cannot run:",
    }
    for key, heading in headings.items():
        if data[key]:
            yield text(heading, "yellow")
            yield from map(indented, _by_reason(data[key], most))
    for note in data["notes"]:
        yield text(note["note"] + (f" ({_some(note['where'], most)})" if note["where"] else ""), "yellow")
    if profile := imported.profile:
        made = "Would make" if data["dry_run"] else "Made"
        yield f"{made} the profile `{profile.id}` from the HTTP provider: {one_line(profile.address)}"
    if data["dry_run"]:
        yield "Nothing was written."
    else:
        yield next_step("rook run" if imported.store.profiles.ids() else "rook profile add")


def _changes(data: dict[str, Any], imported: "Imported", most: int | None) -> "Iterator[str]":
    for key, done, planned, why in (
        ("added", "Added", "Would add", ""),
        ("updated", "Updated", "Would update", ""),
        ("excluded", "Excluded", "Would exclude", " The file no longer has the case of each. Nothing is deleted."),
        ("kept", "Kept", "Would keep", " You edited each, and its case changed or went. `--force` follows the file."),
    ):
        if names := data[key]:
            yield f"{planned if data['dry_run'] else done} {plural(len(names), 'scenario')}: {_some(names, most)}.{why}"
    if unchanged := imported.merged.unchanged:
        yield f"{plural(len(unchanged), 'scenario is', 'scenarios are')} up to date."
    if elsewhere := imported.merged.elsewhere:
        yield f"Already imported from another file: {_some(elsewhere, most)}."


def _by_reason(entries: list[dict[str, str]], most: int | None) -> "Iterator[RenderableType]":
    """A line for each type and reason, and under it the values."""
    groups: dict[tuple[str, str], list[dict[str, str]]] = {}
    for entry in entries:
        groups.setdefault((entry.get("type", ""), entry["reason"]), []).append(entry)
    for (kind, reason), members in groups.items():
        names = _some([entry["scenario_id"] for entry in members], most)
        yield text(
            f"{len(members):,} × {kind}: {sentence(reason, False)} ({names})"
            if kind
            else f"{names}: {sentence(reason, False)}"
        )
        values = list(dict.fromkeys(one_line(entry["value"], 100) for entry in members if entry.get("value")))
        shown = values if most is None else values[:3]
        yield from (text(f"  {value}", "dim") for value in shown)
        if len(shown) < len(values):
            yield text(f"  and {len(values) - len(shown):,} more, which `--verbose` lists", "dim")
