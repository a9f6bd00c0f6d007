"""`login`, `logout`, `auth status` and the `model` commands."""

from typing import TYPE_CHECKING, Annotated, Any, cast

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import next_step, stack, table
from rook_tui.errors import Exit, RookError
from rook_tui.llm.presets import PROVIDERS, ProviderName
from rook_tui.text.next_steps import with_its_step, with_step

if TYPE_CHECKING:
    from rook_tui.llm import keys
    from rook_tui.llm.roles import RoleModel
    from rook_tui.session import Session

_NO_KEY = "There is no model key. Rook works without one; `rook login` or ANTHROPIC_API_KEY adds a model."

_Roles = Annotated[
    list[str], Param("--role A,B", "Only these roles: explore, generate, user, judge, explain, ask.", commas=True)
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
        session.say(f"The key could not be checked. {with_its_step(standing.error)}", "warning")
    stored = f"Stored the key for {standing.endpoint.base_url}{', which accepts it' if standing.accepted else ''}."
    return Outcome(_standing(standing), stack(stored, next_step("rook budget set 5", "caps what it may spend")))


@command("logout", "Forget the stored keys")
async def logout(
    session: "Session", *, base_url: Annotated[str | None, Param("--base-url URL", "Just this address's key.")]
) -> Outcome:
    from rook_tui.llm import keys

    gone = keys.logout(session, base_url)
    return Outcome({"removed": gone}, f"Forgot the key for {', '.join(gone)}." if gone else "No key was stored.")


@command("auth status", "Say whether there is a key, and whether it works", default=True)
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


@command("model list", "Show the model and address of each role", default=True)
async def list_models(session: "Session") -> Outcome:
    return _roles_outcome(session)


def _roles_outcome(session: "Session") -> Outcome:
    from rook_tui.llm.offer import found_key, step_to_use
    from rook_tui.llm.roles import role_models

    roles = role_models(session)
    rows = [
        (role.role, role.provider, role.model, role.base_url, role.key_source or "none", _rates(role)) for role in roles
    ]
    view = table(rows, ("Role", "Provider", "Model", "Address", "Key", "$/M in, out"))
    found = None if any(role.key_source for role in roles) else found_key()
    offer = with_step("No model is in use.", step_to_use(*found)) if found else None
    return Outcome({"roles": [role._asdict() for role in roles]}, stack(view, offer))


def _rates(role: "RoleModel") -> str:
    return "unknown" if role.input_price is None else f"{role.input_price:g}, {role.output_price:g}"


@command(
    "model set",
    "Choose a model, from any provider",
    details="`openai` is any Chat Completions server, such as OpenRouter or vLLM. `claude-code` is a signed-in "
    "`claude` command. An address on this machine needs no key.",
    examples=(
        "rook model set claude-opus-5-5 --role judge",
        "rook model set gpt-5.5 --provider openai",
        "rook model set llama3.3 --provider ollama",
    ),
)
async def set_model(
    session: "Session",
    *,
    name: Annotated[str | None, Param("[NAME]", "The model's id.")],
    provider: Annotated[str | None, Param("--provider P", "Who serves the model.", choices=PROVIDERS)],
    base_url: Annotated[
        str | None, Param("--base-url URL", "A gateway or a local server, as the provider's SDK takes it.")
    ],
    max_tokens: Annotated[
        int | None,
        Param("--max-tokens N", "The longest answer, thinking included, in place of Rook's own limits.", minimum=16),
    ],
    roles: _Roles,
) -> Outcome:
    from rook_tui.llm.roles import choose

    choose(session, roles, name, base_url, max_tokens, cast("ProviderName | None", provider))
    return _roles_outcome(session)


@command(
    "model test",
    "Find out whether the judge's model is fit to judge",
    details="It rules on eight short labelled records. It is fit if it gets none wrong and decides at least six. "
    "Otherwise the exit code is 2.",
)
async def test_model(session: "Session") -> Outcome:
    from rook_tui.judge.model.fitness import SAMPLES, is_fit, try_judge
    from rook_tui.llm.access import open_client
    from rook_tui.llm.errors import no_model
    from rook_tui.llm.estimates import step_cost

    client = await open_client(session, "judge", step_cost(session, "judge", len(SAMPLES)), sent="Eight sample records")
    if client is None:
        raise session.trouble or no_model("This test", session.options.offline)
    rulings, model = await try_judge(client), client.endpoint.model
    right, wrong = sum(ruling.judged is ruling.label for ruling in rulings), sum(ruling.is_wrong for ruling in rulings)
    fit, counts = is_fit(rulings), f"{right} right, {wrong} wrong and {len(rulings) - right - wrong} left open"
    rows = (
        ("✓", ruling.shows, "")
        if ruling.judged is ruling.label
        else ("✗" if ruling.is_wrong else "?", ruling.shows, ruling.why)
        for ruling in rulings
    )
    advice = None if fit else next_step("rook model set NAME --role judge", "chooses a stronger one")
    view = stack(table(rows), "", f"{model} is {'' if fit else 'not '}fit to judge: {counts}.", advice)
    records = [ruling._asdict() for ruling in rulings]
    data = {"model": model, "fit": fit, "right": right, "wrong": wrong, "total": len(rulings), "records": records}
    return Outcome(data, view, Exit.OK if fit else Exit.GATE)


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
