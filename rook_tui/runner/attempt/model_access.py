"""How an agent's process reaches the model tap, and which keys it holds."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from rook_tui.domain.job import Setup
from rook_tui.domain.taps import ModelTap
from rook_tui.observe import handover
from rook_tui.observe.model_tap import offline
from rook_tui.observe.model_tap.leaks import LeakFinder
from rook_tui.observe.model_tap.proxy import ModelProxy
from rook_tui.observe.model_tap.upstreams import ROUTES
from rook_tui.targets import redirect
from rook_tui.targets.base import Launch
from rook_tui.targets.env_files import env_files
from rook_tui.text.template import fill_text, placeholders_in, unset_variables


def point_at(proxy: ModelProxy, setup: Setup, variables: Mapping[str, str], launch: Launch) -> Mapping[str, str]:
    """Add to `launch` what leads the agent to the tap. Returns the variables that its profile is then filled from."""
    profile, tap = setup.profile, setup.profile.taps.model
    process = profile.serve or profile.invoke
    written = {"": process.cwd, **process.env} if process else {}
    own = {
        name: fill_text(value, {}, variables)
        for name, value in written.items()
        if not (placeholders_in(value) or unset_variables(value, variables))
    }
    folder = own.pop("", ".")
    environments = [variables, own, *env_files(Path(setup.root), [folder])]
    launch.env |= handover.past_proxies(variables)
    if proxy.bystander is None or tap is None:
        launch.env |= _with_own_variable(tap, proxy.environment)
        proxy.leaks = LeakFinder(environments)
        return variables
    names = {name for environment in environments for name, value in environment.items() if value}
    keys = offline.dummy_keys(tap, names | offline.keys_asked_for(_source(setup)))
    launch.env |= keys | _with_own_variable(tap, offline.addresses(tap, names, proxy.address))
    if process and not tap.port:
        # Hooks, and a tap on a fixed port, suggest an agent that runs elsewhere, which may itself speak a model's API.
        launch.env[redirect.VARIABLE] = proxy.address
    if profile.taps.otel is None:
        # The OpenAI Agents SDK would upload each conversation to its maker.
        launch.env["OPENAI_AGENTS_DISABLE_TRACING"] = "1"
    proxy.leaks = LeakFinder([*environments, keys])
    # An agent that Rook does not start keeps its own keys, and its profile may need one of them to reach it.
    return {**variables, **keys} if handover.starts_agent(profile) else variables


def _with_own_variable(tap: ModelTap | None, addresses: dict[str, str]) -> dict[str, str]:
    if tap is None or tap.variable is None:
        return addresses
    return addresses | {tap.variable: addresses[ROUTES[tap.named[0]].variable]}


def _source(setup: Setup) -> Iterator[str]:
    for file in setup.agent.files:
        with suppress(OSError):
            yield Path(setup.root, file).read_text(errors="replace")
