"""Which variables point an agent at the model tap, and where the tap forwards each one's requests.

Clients disagree on which variable wins. So each has a route of its own, to the address that it held, and one that was
not set is set only if no client would then send its key and prompts somewhere new.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from rook_tui.domain.profile import Profile
from rook_tui.domain.taps import PROVIDERS, Provider
from rook_tui.errors import RookError
from rook_tui.targets.env_files import variables_in_file
from rook_tui.text.template import fill_text


class Route(NamedTuple):
    provider: Provider
    variable: str
    hosted: str = ""
    """Where the clients that read this variable go without it."""
    outranks: str = ""
    """A variable that names a gateway, and that some client ignores once this one is set."""
    under_named: str | None = None
    """What follows the upstream that a profile names, if this variable is then set too."""
    shows_path: bool = True
    """Whether the tap's address ends with the upstream's path, by which some clients decide what to add to it."""


_GOOGLE = "https://generativelanguage.googleapis.com"
ROUTES = {
    "anthropic": Route(
        "anthropic", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "LANGSMITH_GATEWAY", "", shows_path=False
    ),
    "anthropic_langchain": Route("anthropic", "ANTHROPIC_API_URL"),
    "anthropic_litellm": Route("anthropic", "ANTHROPIC_API_BASE"),
    "openai": Route("openai", "OPENAI_BASE_URL", "https://api.openai.com/v1", "OPENAI_API_BASE", "", shows_path=False),
    "openai_api_base": Route("openai", "OPENAI_API_BASE"),
    "azure": Route("azure", "AZURE_OPENAI_ENDPOINT", under_named=""),
    "azure_litellm": Route("azure", "AZURE_API_BASE", under_named=""),
    "gemini": Route("gemini", "GOOGLE_GEMINI_BASE_URL", _GOOGLE, under_named="", shows_path=False),
    "gemini_litellm": Route("gemini", "GEMINI_API_BASE", f"{_GOOGLE}/v1beta", under_named="/v1beta"),
    "vertex": Route("gemini", "GOOGLE_VERTEX_BASE_URL"),
}
"""By the first step of the tap's path."""
_VARIABLES = {name for route in ROUTES.values() for name in (route.variable, route.outranks) if name}
_ITSELF = "the tap itself"
_SWITCHED_OFF = ("", "0", "false", "no")


def upstreams(profile: Profile, variables: Mapping[str, str], root: Path | None = None) -> dict[str, str]:
    """By route: those that the profile names; if it names none, the addresses that the agent would use anyway."""
    return {name: url.rstrip("/") for name, url, _ in _choices(profile, variables, root) if url}


def left_alone(profile: Profile, variables: Mapping[str, str], root: Path) -> list[str]:
    """Why some of the agent's requests may go round the tap."""
    return [
        f"The model tap did not set {ROUTES[name].variable}, because {reason}. "
        f"To tap those requests, give their base URL as `taps.model.{ROUTES[name].provider}` in the profile."
        for name, _, reason in _choices(profile, variables, root)
        if reason
    ]


def split(name: str, upstream: str) -> tuple[str, str]:
    """What the tap puts before a request's path, and the path that it leaves for the agent to send."""
    path = urlsplit(upstream).path if ROUTES[name].shows_path else ""
    return upstream.removesuffix(path), path


def _choices(profile: Profile, variables: Mapping[str, str], root: Path | None) -> Iterator[tuple[str, str, str]]:
    """For each route, its upstream, or why it has none."""
    if (tap := profile.taps.model) is None:
        return
    process = profile.serve or profile.invoke
    own = process.env if process else {}
    named = {provider: fill_text(url, {}, variables) for provider in PROVIDERS if (url := getattr(tap, provider))}
    in_files = _in_env_files(root, process.cwd if process else ".") if root else {}

    def value_of(variable: str) -> str:
        return fill_text(own.get(variable, ""), {}, variables) or variables.get(variable, "")

    for name, route in ROUTES.items():
        if named and route.provider not in named:
            continue
        if name in named:
            yield name, _checked(name, named[name], tap.port), ""
        elif (url := value_of(route.variable)) and name in ("anthropic", "openai"):
            yield name, _checked(name, url, tap.port), ""
        elif url:
            problem = _problem(url, tap.port)
            yield (name, "", f"its value is {problem}") if problem else (name, url, "")
        elif route.variable in in_files:
            yield name, "", "a .env file sets it, and Rook cannot tell whether the agent loads that file"
        elif named:
            if route.under_named is not None:
                yield name, named[route.provider].rstrip("/") + route.under_named, ""
        elif _names_a_gateway(value_of(route.outranks) or in_files.get(route.outranks, ""), tap.port):
            yield name, "", f"some clients would then ignore {route.outranks}"
        else:
            yield name, route.hosted, ""


def _in_env_files(root: Path, cwd: str) -> dict[str, str]:
    """The addresses in the files that an agent may load as it starts, which a variable of Rook's would override."""
    start = (root / cwd).resolve()
    folders = [start, *(parent for parent in start.parents if parent.is_relative_to(root.resolve()))]
    files = [folder / name for folder in folders for name in (".env", ".env.local")]
    found: dict[str, str] = {}
    for path in (*files, *start.glob("*/.env")):
        with suppress(OSError):
            variables = variables_in_file(path) if path.is_file() else {}
            found |= {name: value for name, value in variables.items() if name in _VARIABLES}
    return found


def _names_a_gateway(value: str, port: int | None) -> bool:
    return value.lower() not in _SWITCHED_OFF and _problem(value, port) != _ITSELF


def _checked(provider: str, url: str, port: int | None) -> str:
    if problem := _problem(url, port):
        fix = f"Give the API's base URL as `taps.model.{provider}` in the profile."
        raise RookError(f"The model tap's upstream for {provider} is {problem}. {fix}")
    return url


def _problem(url: str, port: int | None) -> str:
    try:
        parts = urlsplit(url)
        own = parts.port == port and port is not None and parts.hostname in ("127.0.0.1", "localhost")
    except ValueError:
        return "not a base URL"
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        return "not a base URL"
    return _ITSELF if own else ""
