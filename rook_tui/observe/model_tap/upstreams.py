"""Where the model tap forwards to."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from rook_tui.domain.profile import Profile
from rook_tui.errors import RookError
from rook_tui.text.template import fill

VARIABLES = {"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL"}
_HOSTED = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


def upstreams(profile: Profile, variables: Mapping[str, str]) -> dict[str, str]:
    """Those that the profile names; if it names none, the addresses that the agent would use without the tap."""
    tap = profile.taps.model
    if tap is None:
        return {}
    found = {provider: fill(url, {}, variables) for provider in VARIABLES if (url := getattr(tap, provider))}
    if not found:
        process = profile.serve or profile.invoke
        own = process.env if process else {}
        for provider, name in VARIABLES.items():
            found[provider] = fill(own.get(name, ""), {}, variables) or variables.get(name) or _HOSTED[provider]
    for provider, url in found.items():
        _check(provider, url, tap.port)
    return {provider: url.rstrip("/") for provider, url in found.items()}


def _check(provider: str, url: str, port: int | None) -> None:
    fix = f"Give the API's base URL as `taps.model.{provider}` in the profile."
    try:
        parts = urlsplit(url)
        own = port is not None and parts.port == port and parts.hostname in ("127.0.0.1", "localhost")
    except ValueError:
        parts, own = urlsplit(""), False
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise RookError(f"The model tap's upstream for {provider} is not a base URL. {fix}")
    if own:
        raise RookError(f"The model tap's upstream for {provider} is the tap itself. {fix}")
