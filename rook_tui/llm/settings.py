"""Which model plays each role, where it is, and the key that goes there."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import Field, ValidationError

from rook_tui.domain.base import Model
from rook_tui.errors import RookError, Step
from rook_tui.store.home import Home

Role = Literal["explore", "generate", "user", "judge", "explain", "ask"]
KeySource = Literal["environment", "login", "not needed"]
ROLES: tuple[Role, ...] = get_args(Role)
HOSTED = "https://api.anthropic.com"
KEY_VARIABLE = "ANTHROPIC_API_KEY"

# The newest models whose prices are known: a budget cannot hold for any other.
_DEFAULT_MODEL = "claude-sonnet-5-5"
_SMALL_MODEL = "claude-haiku-5-5"


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str
    key: str | None = field(repr=False)
    key_source: KeySource | None
    max_tokens: int | None = None
    """The user's limit on the length of an answer."""


class _Choice(Model):
    model: str = ""
    base_url: str = ""
    max_tokens: int | None = Field(default=None, ge=1)


def endpoint(home: Home, role: Role) -> Endpoint:
    """A role's own setting wins over the one for all roles; at each level the environment wins over the file."""
    stored = home.read("models")
    own, shared = _choice(stored, role), _choice(stored, "all")
    default = _SMALL_MODEL if role == "ask" else _DEFAULT_MODEL
    names = (_env(f"ROOK_MODEL_{role.upper()}"), own.model, _env("ROOK_MODEL"), shared.model, default)
    urls = (_env(f"ROOK_BASE_URL_{role.upper()}"), own.base_url, _env("ROOK_BASE_URL"), shared.base_url)
    model = next(filter(None, names))
    chosen = next(filter(None, urls), None)
    url = clean_url(chosen) if chosen else _environment_url()
    return Endpoint(model, url, *_key(home, url, bool(chosen)), own.max_tokens or shared.max_tokens)


def _key(home: Home, url: str, chosen: bool) -> tuple[str | None, KeySource | None]:
    """A key goes only to the address that it was given for."""
    if _env(KEY_VARIABLE) and url == _environment_url():
        return _env(KEY_VARIABLE), "environment"
    if key := home.read("keys").get(url):
        return str(key), "login"
    return ("no-key", "not needed") if chosen and is_loopback(url) else (None, None)


def configured(home: Home) -> bool:
    """Whether any role could have a model. Without one, no other setting is read, so none can be in the way."""
    in_environment = _env(KEY_VARIABLE) or any(name.startswith("ROOK_BASE_URL") for name in os.environ)
    return bool(in_environment or home.read("keys") or home.read("models"))


def choose(
    home: Home, roles: Sequence[str], model: str | None, base_url: str | None, max_tokens: int | None = None
) -> None:
    """Store what is given, for some roles or, with none named, for all."""
    changes = {"model": model and model.strip(), "base_url": base_url and clean_url(base_url), "max_tokens": max_tokens}
    changes = {name: value for name, value in changes.items() if value}
    with home.edit("models") as stored:
        for role in roles or ["all"]:
            stored[role] = {**_choice(stored, role).brief(), **changes}


def forget(home: Home, roles: Sequence[str]) -> None:
    with home.edit("models") as stored:
        for role in roles or list(stored):
            stored.pop(role, None)


def foreign_headers(url: str) -> list[str]:
    """The names in `ANTHROPIC_CUSTOM_HEADERS`, if they were meant for another address. They often hold a key."""
    with suppress(RookError):
        if url == _environment_url():
            return []
    return [line.partition(":")[0].strip() for line in _env("ANTHROPIC_CUSTOM_HEADERS").split("\n") if ":" in line]


def secrets(home: Home) -> list[str]:
    """Every model key that Rook knows."""
    return [str(key) for key in (_env(KEY_VARIABLE), *home.read("keys").values()) if key]


def clean_url(url: str) -> str:
    """The address as the SDK wants it, whichever of its usual forms was pasted."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username or parts.query or not parts.netloc.isprintable():
        raise RookError(
            "The model's base URL must look like https://host[:port][/path], with no password or query. "
            "It may come from ANTHROPIC_BASE_URL or ROOK_BASE_URL.",
            next_step=Step.SET_BASE_URL,
        )
    path = parts.path.rstrip("/").removesuffix("/v1/messages").removesuffix("/v1")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _environment_url() -> str:
    return clean_url(_env("ANTHROPIC_BASE_URL") or HOSTED)


def _env(name: str) -> str:
    return os.environ.get(name, "").strip()


def _choice(stored: dict[str, Any], role: str) -> _Choice:
    try:
        return _Choice.model_validate(stored.get(role) or {})
    except ValidationError as error:
        raise RookError(f"The stored model settings for `{role}` are damaged.", next_step=Step.RESET_MODELS) from error
