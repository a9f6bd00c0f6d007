"""A profile that TestMu wrote. `Profile` itself reads `env`, `hook_env` and `result: {from: stdout}`."""

from typing import Any, get_args

from rook_tui.domain.base import misspelling
from rook_tui.domain.profile import HookPhase, Profile
from rook_tui.store.testmu.fitting import first_text, fitted, given

# These say what is called, how often, or what is taken for the reply, so one that cannot be read is an error.
_REQUIRED = ("invoke", "hooks", "serve", "poll", "token", "rate", "result", "reset", "probes", "watch", "taps")
_SECONDS = ("timeout_seconds", "delay_seconds")


def is_testmu_profile(data: dict[str, Any]) -> bool:
    keys = given(data)
    reads_from = isinstance(keys.get("result"), dict) and "from" in keys["result"]
    return reads_from or isinstance(keys.get("env"), list) or not keys.keys().isdisjoint(("local_id", "hook_env"))


def profile_from(data: dict[str, Any], profile_id: str, *, typos_are_errors: bool) -> Profile:
    """Raises ValidationError if what it calls cannot be read."""
    keys: dict[str, Any] = {**given(data), "id": profile_id}
    if isinstance(keys.get("hooks"), dict):
        hooks = {phase: _hook(hook) for phase, hook in given(keys["hooks"]).items() if hook}
        # A phase that Rook lacks is never run. One that is nearly one of its own stays, and is named as a mistake.
        keys["hooks"] = {phase: hook for phase, hook in hooks.items() if misspelling(phase, get_args(HookPhase))}
    unknown = keys.keys() - Profile.model_fields.keys() if typos_are_errors else ()
    profile, set_aside = fitted(Profile, keys, (*_REQUIRED, *unknown))
    if any(misspelling(key, ("concurrency",)) for key in set_aside):
        profile.concurrency = 1  # It sets some limit, and one at a time keeps to any.
    return profile


def _hook(hook: Any) -> Any:
    if not isinstance(hook, dict):
        return hook
    keys = {key: value for key, value in given(hook).items() if value or key not in _SECONDS}
    return {**keys, "script": first_text(keys, ("script", "path", "file")) or None}
