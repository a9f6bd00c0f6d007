"""What each part of one target shares: the config, its placeholders and its secrets."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rook_tui.domain.action import Action
from rook_tui.domain.agent import McpServer
from rook_tui.domain.profile import Profile, Serve, TokenCommand
from rook_tui.errors import RookError
from rook_tui.targets.base import Conversation, TargetConfig
from rook_tui.targets.env_files import env_files
from rook_tui.targets.process import ending, last_words, run
from rook_tui.targets.shared import shared_by
from rook_tui.text.secrets import Masker, is_secret_name
from rook_tui.text.template import fill_text, unset_error, unset_variables


class Context:
    def __init__(self, config: TargetConfig) -> None:
        self.config, self.profile, self.root, self.variables = config, config.profile, config.root, config.variables
        self.fixed: dict[str, Any] = {}
        """Placeholders that belong to the instance, such as `port`."""
        self.mask = masker_for(config)
        self.shared = shared_by(config)
        self._own_id = bool(config.profile.invoke and config.profile.invoke.mentions("session", "conversation"))

    def require_variables(self) -> None:
        """Fail before the first attempt, not in each of them."""
        profile = self.profile
        parts = [part.brief() for part in (*profile.actions, profile.serve, profile.token) if part]
        hooks = [profile.hook_variables(phase) for phase in profile.hooks]
        if unset := unset_variables([profile.needs, parts, hooks], self.variables):
            raise unset_error(unset, {name: purpose for name, purpose, _ in profile.needed_variables})

    async def update_token(self, refused: str | None = None) -> str | None:
        """The value of `{{token}}`, if the profile has one. Its command runs again once that value is `refused`."""
        if self.profile.token is None:
            return None
        token = await self.shared.token(partial(self._fetch_token, self.profile.token), refused)
        if token != self.fixed.get("token"):
            self.mask.add_credential(token, "{{token}}")
            self.fixed["token"] = token
        return token

    async def _fetch_token(self, command: TokenCommand) -> str:
        argv, cwd, env = self.command(command, self.values())
        seconds = self.profile.timeout_seconds
        finished = await run(argv, cwd=cwd, env=env, timeout=seconds)
        lines = finished.stdout.strip().splitlines()
        if finished.exit_code is None:
            why = f"did not finish within {seconds:g} s"
        elif finished.exit_code:
            why = ending(finished.exit_code)
        elif len(lines) != 1:
            why = "must print the token alone, on one line"
        else:
            return lines[0]
        raise RookError(f"The profile's `token` command {why}.{last_words(finished.stderr)}", "repair_auth")

    def values(self, conversation: Conversation | None = None) -> dict[str, Any]:
        values = {**self.fixed, **self.config.launch.placeholders}
        if conversation:
            values["session"] = conversation.session
            values["conversation"] = conversation.memory.get("id") or conversation.session
            values.update(conversation.launch.placeholders)
        return values

    def command(
        self,
        action: Action | Serve | TokenCommand,
        values: Mapping[str, Any],
        conversation: Conversation | None = None,
        defaults: Mapping[str, str] | None = None,
    ) -> tuple[list[str], Path, dict[str, str]]:
        """The argv, the folder and the whole environment. What an observer adds wins over the profile."""
        env = {**os.environ, **self.variables, "ROOK_WORKSPACE": str(self.root), **(defaults or {})}
        if "port" in self.fixed and not self.profile.fixed_port:
            env["ROOK_PORT"] = str(self.fixed["port"])
        if conversation:
            env["ROOK_SESSION"] = conversation.session
            env["ROOK_TURN"] = str(len(conversation.turns))
            env["ROOK_CONVERSATION"] = conversation.memory.get("id") or (conversation.session if self._own_id else "")
            env.update({"ROOK_STATE_DIR": str(conversation.state_dir)} if conversation.state_dir else {})
        env.update({name: fill_text(value, values, self.variables) for name, value in action.env.items()})
        env.update({**self.config.launch.env, **(conversation.launch.env if conversation else {})})
        argv = [fill_text(word, values, self.variables) for word in action.argv]
        return argv, self.path(action.cwd, values), env

    def path(self, written: str, values: Mapping[str, Any]) -> Path:
        return self.root / os.path.expanduser(fill_text(written, values, self.variables))  # noqa: PTH111 - never raises


def masker_for(config: TargetConfig) -> Masker:
    """Knows every secret that the profile, its MCP servers or the agent's environment could show."""
    mask, profile = _profile_masker(config), config.profile
    programs = (*profile.actions, profile.serve, profile.token, *config.servers)
    folders = [_resolved(program.cwd, config.variables) for program in programs if program]
    # An agent that Rook does not start was often started from the same shell, or from the same files.
    for environment in (config.variables, *env_files(config.root, folders)):
        mask.add_environment(environment)
    return mask


def _profile_masker(config: TargetConfig) -> Masker:
    mask, profile = Masker(config.root), config.profile
    mask.add_variables(
        [profile.brief(), profile.needs, *(server.brief() for server in config.servers)], config.variables
    )
    parts: list[Action | McpServer] = [*profile.actions, *config.servers]
    for part in parts:
        for name, value in part.headers.items():
            if is_secret_name(name):
                mask.add_credential(_resolved(value, config.variables))
        mask.add_url(_resolved(part.url or "", config.variables))
        mask.add_environment(part.env)
    for action in profile.actions:
        mask.add_url(_resolved(action.proxy or "", config.variables))
        mask.add(_resolved(action.client_key_password or "", config.variables))
        if action.basic_auth:
            mask.add(both := _resolved(action.basic_auth, config.variables))
            mask.add(both.partition(":")[2])
    for program in (profile.serve, profile.token):
        mask.add_environment(program.env if program else {})
    for phase in profile.hooks:
        mask.add_environment(profile.hook_variables(phase))
    return mask


def literal_secrets(profile: Profile) -> Masker:
    """Masks the secrets that someone wrote into the profile itself."""
    return _profile_masker(TargetConfig(profile, Path("/"), {}))


def _resolved(text: str, variables: Mapping[str, str]) -> str:
    return "" if unset_variables(text, variables) else fill_text(text, {}, variables)
