"""`login`, `logout`, `auth status`, `model …` and `scenarios pin`."""

from typing import Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.views import next_step, stack, table
from rook_tui.errors import Exit, RookError
from rook_tui.llm import keys
from rook_tui.llm import roles as choices
from rook_tui.llm.prices import set_price
from rook_tui.session import Session
from rook_tui.text.strings import plural

_NO_KEY = "There is no model key. Rook works without one; `rook login` or ANTHROPIC_API_KEY adds a model."


async def login(session: Session, base_url: str | None, stdin: bool) -> Outcome:
    standing = await keys.login(session, base_url, stdin)
    if standing.error:
        session.say(f"The key could not be checked. {standing.error.message}", "warning")
    stored = f"Stored the key for {standing.endpoint.base_url}{', which accepts it' if standing.accepted else ''}."
    return Outcome(_standing(standing), stack(stored, next_step("rook budget set 5", "caps what it may spend")))


async def logout(session: Session, base_url: str | None) -> Outcome:
    gone = keys.logout(session, base_url)
    return Outcome({"removed": gone}, f"Forgot the key for {', '.join(gone)}." if gone else "No key was stored.")


async def auth_status(session: Session) -> Outcome:
    found = await keys.standings(session)
    error = next((each.error for each in found if each.error), None)
    keyed = any(each.endpoint.key for each in found)
    data = {"authenticated": keyed and not error, "endpoints": [_standing(each) for each in found]}
    view = table((each.endpoint.base_url, keys.described(each)) for each in found)
    if error or not keyed:
        return Outcome.failed(error or RookError(_NO_KEY, "login", exit_code=Exit.UNAUTHORIZED), data, view)
    return Outcome(data, view)


def _standing(standing: keys.Standing) -> dict[str, Any]:
    endpoint = standing.endpoint
    return {"base_url": endpoint.base_url, "key_source": endpoint.key_source, "accepted": standing.accepted}


async def list_(session: Session) -> Outcome:
    roles = choices.cast(session)
    rows = [(each.role, each.model, each.base_url, each.key_source or "none", _rates(each)) for each in roles]
    view = table(rows, ("Role", "Model", "Address", "Key", "$/M in, out"))
    return Outcome({"roles": [each._asdict() for each in roles]}, view)


def _rates(role: choices.Casting) -> str:
    return "unknown" if role.input_price is None else f"{role.input_price:g}, {role.output_price:g}"


async def set_(
    session: Session, name: str | None, base_url: str | None, max_tokens: int | None, roles: list[str]
) -> Outcome:
    choices.choose(session, roles, name, base_url, max_tokens)
    return await list_(session)


async def reset(session: Session, roles: list[str]) -> Outcome:
    choices.forget(session, roles)
    return await list_(session)


async def price(session: Session, name: str, per_input: float, per_output: float) -> Outcome:
    set_price(session.home, name, per_input, per_output)
    data = {"model": name, "input_price": per_input, "output_price": per_output}
    return Outcome(data, f"{name} costs ${per_input:g} per million tokens in and ${per_output:g} out.")


async def pin(session: Session, scenario_id: str, run: str | None) -> Outcome:
    from rook_tui.generate.pin import pin

    fixed, new = pin(session, scenario_id, run)
    turns = plural(len(fixed.messages), "fixed turn")
    said = f"Saved {fixed.id}: {turns}, no model needed." if new else f"{fixed.id} already replays that conversation."
    return Outcome({"scenario_id": fixed.id, "created": new}, stack(said, next_step(f"rook run --only {fixed.id}")))
