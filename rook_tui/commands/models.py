"""`login`, `logout`, `auth status` and the `model` commands."""

from typing import TYPE_CHECKING, Annotated, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import next_step, stack, table
from rook_tui.errors import Exit, RookError
from rook_tui.text.next_steps import explained

if TYPE_CHECKING:
    from rook_tui.llm import keys
    from rook_tui.llm.roles import Casting
    from rook_tui.session import Session

_NO_KEY = "There is no model key. Rook works without one; `rook login` or ANTHROPIC_API_KEY adds a model."

_Roles = Annotated[
    list[str], Param("--role A,B", "Just these of explore, generate, user, judge, explain and ask.", commas=True)
]


@command(
    "login",
    "Store a model key",
    details="The key is checked for free, kept outside the project where only you can read it, and sent to no other"
    " address. ANTHROPIC_API_KEY works instead.",
)
async def login(
    session: "Session",
    *,
    base_url: Annotated[str | None, Param("--base-url URL", "The gateway that the key is for.")],
    stdin: Annotated[bool, Param("--stdin", "Read the key from a pipe.")],
) -> Outcome:
    from rook_tui.llm import keys

    standing = await keys.login(session, base_url, stdin)
    if standing.error:
        session.say(f"The key could not be checked. {explained(standing.error)}", "warning")
    stored = f"Stored the key for {standing.endpoint.base_url}{', which accepts it' if standing.accepted else ''}."
    return Outcome(_standing(standing), stack(stored, next_step("rook budget set 5", "caps what it may spend")))


@command("logout", "Forget the stored keys")
async def logout(
    session: "Session", *, base_url: Annotated[str | None, Param("--base-url URL", "Just this address's key.")]
) -> Outcome:
    from rook_tui.llm import keys

    gone = keys.logout(session, base_url)
    return Outcome({"removed": gone}, f"Forgot the key for {', '.join(gone)}." if gone else "No key was stored.")


@command("auth status", "Whether there is a key, and whether it works", default=True)
async def auth_status(session: "Session") -> Outcome:
    from rook_tui.llm import keys

    found = await keys.standings(session)
    error = next((standing.error for standing in found if standing.error), None)
    keyed = any(standing.endpoint.key for standing in found)
    data = {"authenticated": keyed and not error, "endpoints": [_standing(standing) for standing in found]}
    view = table((standing.endpoint.base_url, keys.described(standing)) for standing in found)
    if error or not keyed:
        return Outcome.failed(error or RookError(_NO_KEY, "login", exit_code=Exit.UNAUTHORIZED), data, view)
    return Outcome(data, view)


def _standing(standing: "keys.Standing") -> dict[str, Any]:
    endpoint = standing.endpoint
    return {"base_url": endpoint.base_url, "key_source": endpoint.key_source, "accepted": standing.accepted}


@command("model list", "The model and address of each role", default=True)
async def list_models(session: "Session") -> Outcome:
    return _roles_outcome(session)


def _roles_outcome(session: "Session") -> Outcome:
    from rook_tui.llm.roles import cast

    roles = cast(session)
    rows = [
        (casting.role, casting.model, casting.base_url, casting.key_source or "none", _rates(casting))
        for casting in roles
    ]
    view = table(rows, ("Role", "Model", "Address", "Key", "$/M in, out"))
    return Outcome({"roles": [casting._asdict() for casting in roles]}, view)


def _rates(role: "Casting") -> str:
    return "unknown" if role.input_price is None else f"{role.input_price:g}, {role.output_price:g}"


@command(
    "model set",
    "Choose a model, a gateway or a local server",
    details="An address on this machine needs no key.",
    examples=("rook model set claude-opus-5-5 --role judge", "rook model set local --base-url http://127.0.0.1:8080"),
)
async def set_model(
    session: "Session",
    *,
    name: Annotated[str | None, Param("[NAME]", "The model's id.")],
    base_url: Annotated[str | None, Param("--base-url URL", "A server that speaks the Messages API.")],
    max_tokens: Annotated[int | None, Param("--max-tokens N", "Cut every answer at this length.", minimum=16)],
    roles: _Roles,
) -> Outcome:
    from rook_tui.llm.roles import choose

    choose(session, roles, name, base_url, max_tokens)
    return _roles_outcome(session)


@command("model reset", "Go back to the default model and address")
async def reset_model(session: "Session", *, roles: _Roles) -> Outcome:
    from rook_tui.llm.roles import forget

    forget(session, roles)
    return _roles_outcome(session)


@command("model price", "Give the price of a model that Rook does not know", examples=("rook model price local 0 0",))
async def price_model(
    session: "Session",
    *,
    name: Annotated[str, Param("NAME", "The model's id.")],
    per_input: Annotated[float, Param("INPUT", "USD per million input tokens.", minimum=0)],
    per_output: Annotated[float, Param("OUTPUT", "USD per million output tokens.", minimum=0)],
) -> Outcome:
    from rook_tui.llm.prices import set_price

    set_price(session.home, name, per_input, per_output)
    data = {"model": name, "input_price": per_input, "output_price": per_output}
    return Outcome(data, f"{name} costs ${per_input:g} per million tokens in and ${per_output:g} out.")
