"""What the `profile` commands show."""

from typing import TYPE_CHECKING, Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.domain.profile import Capabilities
from rook_tui.domain.record import Turn
from rook_tui.profiles.add import Added
from rook_tui.profiles.check import Check
from rook_tui.store.files import shown
from rook_tui.text.strings import as_text, clip, one_line

if TYPE_CHECKING:
    from rook_tui.profiles.fix import Fixed

_RAW_CHARACTERS = 4000


def _indented(part: RenderableType) -> Padding:
    return Padding(part, (0, 0, 0, 2), expand=False)


def _mark(good: bool) -> Text:
    return text("✓", "green") if good else text("–", "dim")


def added(result: Added) -> RenderableType:
    profile, check = result.profile, result.check
    notes = list(result.notes)
    if result.secrets:
        notes.append(f"Secrets were moved to {', '.join(result.secrets)}, kept outside the project (`rook env list`).")
    parts: list[RenderableType | None] = [
        Text.assemble("Added the profile ", text(profile.id, "bold"), ", now active: ", text(profile.address)),
        text(shown(result.path), "dim"),
        _indented(table(("•", note) for note in notes)) if notes else None,
    ]
    if check and check.failure:
        return stack(*parts, text(f"✗ {check.failure.message}", "red"), next_step("rook profile fix"))
    if check:
        return stack(
            *parts, "", _found(check), "", next_step("rook run", "or `rook profile test` for the raw exchange")
        )
    step = f"rook env set {result.unset[0]}" if result.unset else "rook profile test"
    return stack(*parts, text(result.untried, "yellow") if result.untried else None, next_step(step))


def _found(check: Check) -> RenderableType:
    turn = check.record.turns[0]
    calls = ", ".join(call.name for call in turn.observed or turn.calls or ())
    found = {**check.found, **({"calls": "seen through the tap"} if check.record.taps else {})}
    seen = {
        "reply": f'"{one_line(turn.reply, 44)}"',
        "calls": one_line(calls, 60) or "none this time",
        "usage": f"{turn.usage.total_tokens:,} tokens" if turn.usage else "",
    }
    rows = [
        (name, Text.assemble(text(where), "  ", text(seen.get(name, ""), "dim")) if where else text("not found", "dim"))
        for name, where in found.items()
    ]
    return table(rows)


def _exchange(turn: Turn) -> RenderableType:
    ended = (
        f"HTTP {turn.status_code}" if turn.status_code else "" if turn.exit_code is None else f"exit {turn.exit_code}"
    )
    raw = clip(turn.raw.strip(), _RAW_CHARACTERS)
    more = f"({len(turn.raw):,} characters in all; `--json` has them)" if len(turn.raw) > _RAW_CHARACTERS else ""
    return stack(
        text("→ sent", "bold"),
        _indented(text(clip(turn.request or turn.user, _RAW_CHARACTERS))),
        Text.assemble(("← received", "bold"), text(f"  {ended or 'no status'}, {turn.latency_ms:,.0f} ms", "dim")),
        _indented(text(raw) if raw else text("nothing", "dim")),
        _indented(text(more, "dim")) if more else None,
        _indented(text(f"stderr: {turn.stderr.strip()[-1000:]}", "dim")) if turn.stderr.strip() else None,
        "",
    )


def tested(check: Check) -> RenderableType:
    exchanges = [_exchange(turn) for turn in check.record.turns]
    if not check.abilities:
        return stack(*exchanges)
    rows = [
        (_mark(each.possible), each.checks, text(each.detail, "" if each.possible else "dim"))
        for each in check.abilities
    ]
    return stack(*exchanges, _found(check), "", text("What can be checked", "bold"), table(rows))


def listing(profiles: list[dict[str, Any]]) -> RenderableType:
    if not profiles:
        return stack("This agent has no profile.", next_step("rook profile add"))
    rows = [
        (
            text(f"{'▸' if each['active'] else ' '} {each['id']}", "bold" if each["active"] else "none"),
            each["kind"] or text("broken", "red"),
            each["address"] or each["error"],
            _mark(each["works"]),
        )
        for each in profiles
    ]
    return table(rows, ("  profile", "kind", "reaches", "seen to work"))


def seen(known: Capabilities) -> RenderableType:
    if not known.works:
        return next_step("rook profile test", "it has not been seen to work yet")
    shows = {"replies": True, "calls": known.calls, "usage": known.usage, "several turns": known.turns}
    return text(f"Seen so far: {', '.join(name for name, does in shows.items() if does)}.", "dim")


def fixed(result: "Fixed") -> RenderableType | None:
    if not result.problem:
        return stack(
            text(f"✓ The profile {result.check.profile.id} works. There is nothing to mend.", "green"),
            _found(result.check),
        )
    if result.check.failure:
        return stack(*(text(f"Tried, without success: {why}", "dim") for why in result.tried)) if result.tried else None
    parts: list[RenderableType] = [text(f"✗ {result.problem}", "red")]
    for repair in result.repairs:
        changes = [(key, "removed" if value is None else as_text(value)) for key, value in repair.changes.items()]
        parts += [text(f"→ {repair.why}"), *([_indented(table(changes))] if changes else [])]
    return stack(
        *parts, text("✓ It works again." if result.saved else "With that it works.", "green"), _found(result.check)
    )
