"""Which model plays each role, from which provider, and the key that goes there."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from pydantic import Field, ValidationError

from rook_tui.domain.base import Model
from rook_tui.errors import RookError, Step
from rook_tui.llm.addresses import clean_url, from_environment, is_loopback, key_variable, usual_url
from rook_tui.llm.presets import KEY_VARIABLES, PRESETS, PROVIDERS, SMALL_MODEL, ProviderName
from rook_tui.store.home import Home

Role = Literal[
    "explore",  # Reads the agent's source. It is sent the files that it asks for.
    "generate",  # Drafts rules and writes scenarios. It is sent the prompt, tools, rules, fixtures and test user.
    "user",  # Plays the user beyond a scenario's scripted turns. It is sent the conversation.
    "judge",  # Decides the checks and rules that are written in words. It is sent one attempt's record.
    "explain",  # Finds the likely cause of failures. It is sent the failures, and the files that it asks for.
    "ask",  # Turns a sentence into a command. It is sent the sentence and the list of commands.
]
KeySource = Literal["environment", "login", "not needed"]
ROLES: tuple[Role, ...] = get_args(Role)
KEY_VARIABLE = "ANTHROPIC_API_KEY"
"""The only key that Rook uses without being told to."""

_NO_KEY = "no-key"


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str
    """For `claude-code`, the command."""
    key: str | None = field(repr=False)
    key_source: KeySource | None
    max_tokens: int | None = None
    """The user's limit on the length of an answer, in place of Rook's own."""
    provider: ProviderName = "anthropic"
    key_variable: str | None = None
    """Where a key from the environment was found."""

    @property
    def place(self) -> str:
        return "the `claude` command" if self.provider == "claude-code" else self.base_url


class _Choice(Model):
    provider: ProviderName | None = None
    model: str = ""
    base_url: str = ""
    max_tokens: int | None = Field(default=None, ge=1)


def endpoint(home: Home, role: Role) -> Endpoint:
    """A role's own setting wins over the one for all roles; at each level the environment wins over the file."""
    stored = home.read("models")
    levels = [_in_environment(f"_{role.upper()}"), _choice(stored, role), _in_environment(""), _choice(stored, "all")]
    provider = _provider(levels)
    # A model's name and its address mean nothing to another provider than the one that they were set for.
    levels = [level for at, level in enumerate(levels) if _provider(levels[at:]) == provider]
    default = SMALL_MODEL if role == "ask" and provider == "anthropic" else PRESETS[provider].model
    model = next((level.model for level in levels if level.model), default)
    if not model:
        raise RookError(f"No model is chosen for the provider {provider}.", next_step=Step.CHOOSE_OTHER_MODEL)
    chosen = next((level.base_url for level in levels if level.base_url and provider != "claude-code"), None)
    url = clean_url(chosen, provider) if chosen else usual_url(provider)
    most = next((level.max_tokens for level in levels if level.max_tokens), None)
    variable = key_variable(provider, url)
    key, source = _key(home, provider, url, variable, is_chosen=bool(chosen) or provider != "anthropic")
    return Endpoint(model, url, key, source, most, provider, variable)


def _provider(levels: Sequence[_Choice]) -> ProviderName:
    return next((level.provider for level in levels if level.provider), "anthropic")


def _key(
    home: Home, provider: ProviderName, url: str, variable: str | None, *, is_chosen: bool
) -> tuple[str | None, KeySource | None]:
    """A key goes only to the address that it was given for."""
    if provider == "claude-code":
        return _NO_KEY, "not needed"
    stored = home.read("keys").get(key_name(url))
    # On this machine, a key that was stored for the very address is the better guess.
    if variable and not (stored and provider != "anthropic" and is_loopback(url)):
        return from_environment(variable), "environment"
    if stored:
        return str(stored), "login"
    is_open = provider == "ollama" or (is_chosen and is_loopback(url))
    return (_NO_KEY, "not needed") if is_open else (None, None)


def key_name(url: str) -> str:
    """What a key for this address is stored under."""
    return clean_url(clean_url(url).removesuffix("/openai"))


def configured(home: Home) -> bool:
    """Whether any role could have a model. Without one, no other setting is read, so none can be in the way."""
    is_set = any(name.startswith(("ROOK_BASE_URL", "ROOK_PROVIDER")) for name in os.environ)
    return bool(from_environment(KEY_VARIABLE) or is_set or home.read("keys") or home.read("models"))


def choose(
    home: Home,
    roles: Sequence[str],
    model: str | None,
    base_url: str | None,
    max_tokens: int | None = None,
    provider: ProviderName | None = None,
) -> None:
    """Store what is given, for some roles or, with none named, for all. Another provider starts afresh."""
    with home.edit("models") as stored:
        if provider and not roles and provider != (shared := _provider([_choice(stored, "all")])):
            # A role's own model and address stay with the provider that they were set for.
            for name in ROLES:
                own = _choice(stored, name)
                if (own.model or own.base_url) and not own.provider:
                    stored[name] = own.brief() | {"provider": shared}
        for role in roles or ["all"]:
            before = _choice(stored, role)
            current = _provider([before, _choice(stored, "all")])
            kept = before.brief() if provider in (None, current) else {}
            url = base_url and clean_url(base_url, provider or current)
            changes = {
                "provider": provider,
                "model": model and model.strip(),
                "base_url": url,
                "max_tokens": max_tokens,
            }
            stored[role] = kept | {name: value for name, value in changes.items() if value}


def forget(home: Home, roles: Sequence[str]) -> None:
    with home.edit("models") as stored:
        for role in roles or list(stored):
            stored.pop(role, None)


def secrets(home: Home) -> list[str]:
    """Every model key that Rook knows."""
    return [str(key) for key in (*map(from_environment, KEY_VARIABLES), *home.read("keys").values()) if key]


def _in_environment(suffix: str) -> _Choice:
    provider = from_environment(f"ROOK_PROVIDER{suffix}").lower()
    if provider and provider not in PROVIDERS:
        raise RookError(f"ROOK_PROVIDER{suffix} is `{provider}`. Choose from: {', '.join(PROVIDERS)}.")
    model, url = from_environment(f"ROOK_MODEL{suffix}"), from_environment(f"ROOK_BASE_URL{suffix}")
    return _Choice.model_validate({"provider": provider or None, "model": model, "base_url": url})


def _choice(stored: dict[str, Any], role: str) -> _Choice:
    try:
        return _Choice.model_validate(stored.get(role) or {})
    except ValidationError as error:
        raise RookError(f"The stored model settings for `{role}` are damaged.", next_step=Step.RESET_MODELS) from error
