"""A provider's address as its SDK takes it, and which key may go there."""

import os
from contextlib import suppress
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

from rook_tui.errors import RookError, Step
from rook_tui.llm.presets import OPENROUTER_HOST, OPENROUTER_KEY, PRESETS, ProviderName

_OLLAMA_PORT = 11434


def from_environment(name: str) -> str:
    return os.environ.get(name, "").strip()


def clean_url(url: str, provider: ProviderName = "anthropic") -> str:
    """Whichever of its usual forms was pasted. A key is stored under the form for Anthropic, which has no `/v1`."""
    url = url.strip()
    if provider == "ollama" and "://" not in url:  # OLLAMA_HOST is usually a host, perhaps with a port.
        url = f"http://{url}" if ":" in url else f"http://{url}:{_OLLAMA_PORT}"
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username or (parts.query and provider != "azure") or not parts.netloc.isprintable():
        raise RookError(
            "The model's base URL must look like https://host[:port][/path], with no password or query. "
            f"It may come from {PRESETS[provider].url_variable or 'ROOK_BASE_URL_ROLE'} or ROOK_BASE_URL.",
            next_step=Step.SET_BASE_URL,
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    if provider == "anthropic":
        path = path.removesuffix("/v1/messages").removesuffix("/v1")
    elif provider == "ollama":
        path = f"{path.removesuffix('/api').removesuffix('/v1')}/v1"
    elif provider == "azure":
        path = f"{path.partition('/openai')[0]}/openai/v1"
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def usual_url(provider: ProviderName) -> str:
    """Where the provider's own clients would go in this environment."""
    preset = PRESETS[provider]
    if provider == "claude-code":
        return preset.url
    if url := from_environment(preset.url_variable) or preset.url:
        return clean_url(url, provider)
    raise RookError(
        f"Azure needs your resource's address, and {preset.url_variable} is not set.", next_step=Step.SET_BASE_URL
    )


def key_variable(provider: ProviderName, url: str) -> str | None:
    """The variable that holds a key for this address. A key from the environment never goes to a stranger's."""
    host = urlsplit(url).hostname or ""
    if provider == "openai" and host == OPENROUTER_HOST and from_environment(OPENROUTER_KEY):
        return OPENROUTER_KEY
    name = next((name for name in PRESETS[provider].key_variables if from_environment(name)), None)
    is_own = provider != "anthropic" and (is_loopback(url) or (provider == "azure" and host.endswith(".azure.com")))
    return name if name and (is_own or _is_usual(provider, url)) else None


def _is_usual(provider: ProviderName, url: str) -> bool:
    if provider == "azure" and not from_environment(PRESETS[provider].url_variable):
        return False
    return url == usual_url(provider)


def foreign_headers(url: str, sdk: Literal["anthropic", "openai"] = "anthropic") -> list[str]:
    """Those that an SDK adds from the environment, if they were meant for another address. They often hold a key."""
    with suppress(RookError):
        if url == usual_url(sdk):
            return []
    lines = from_environment(f"{sdk.upper()}_CUSTOM_HEADERS").split("\n")
    return [line.partition(":")[0].strip() for line in lines if ":" in line]


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
