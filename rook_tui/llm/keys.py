"""Storing, forgetting and checking model keys. A check asks for the list of models, which costs nothing."""

import asyncio
import sys
from contextlib import suppress
from dataclasses import replace
from select import select
from typing import Literal, NamedTuple

from rook_tui.errors import Exit, NextStep, RookError, Step
from rook_tui.llm import settings
from rook_tui.llm.addresses import clean_url
from rook_tui.llm.offer import found_key, step_to_use
from rook_tui.llm.settings import KEY_VARIABLE, ROLES, Endpoint
from rook_tui.session import Session

_CHECK_SECONDS = 5


class Standing(NamedTuple):
    """What is known about the key for one address."""

    endpoint: Endpoint
    accepted: bool | None = None
    """None if the server was not asked, or could not tell."""
    error: RookError | None = None


class Health(NamedTuple):
    status: Literal["PASS", "WARN", "FAIL"]
    detail: str
    error: RookError | None = None
    """Why it is a FAIL."""
    next_step: Step | NextStep | None = None
    """What would settle a WARN."""


async def login(session: Session, base_url: str | None, from_stdin: bool) -> Standing:
    """A key that the server rejects is not stored. One that cannot be checked is."""
    current = _endpoint_at(session, base_url)
    if current.provider == "claude-code":
        raise RookError("The `claude` command signs in by itself. Run it once, and sign in.", "login")
    url = current.base_url
    key = (await _read_key(session, url, from_stdin) or "").strip().strip("\"'")
    if not key or not key.isascii() or not key.isprintable() or " " in key:
        raise RookError("That is not a key: give it alone, on one line. Nothing was stored.", "login")
    standing = await _check(session, replace(current, key=key, key_source="login"))
    if standing.error and standing.error.remedy == "login":
        raise standing.error
    with session.home.edit("keys") as keys:
        keys[settings.key_name(url)] = key
    in_use = [endpoint for endpoint in endpoints(session) if endpoint.base_url == url]
    if not in_use:
        session.say(f"No role uses {url} yet.", "warning", Step.USE_BASE_URL.on(url))
    elif in_use[0].key_source == "environment":
        session.say(f"{in_use[0].key_variable} is set, and is used instead for as long as it is.", "warning")
    return standing


def _endpoint_at(session: Session, base_url: str | None) -> Endpoint:
    """The one in use at that address, which says how to check its key. With no address, the judge's."""
    judge = settings.endpoint(session.home, "judge")
    if not base_url:
        return judge
    served = (endpoint for endpoint in endpoints(session) if endpoint.provider != "claude-code")
    same = (endpoint for endpoint in served if settings.key_name(endpoint.base_url) == settings.key_name(base_url))
    return next(same, replace(judge, base_url=clean_url(base_url), provider="anthropic"))


async def _read_key(session: Session, url: str, from_stdin: bool) -> str | None:
    if session.asker.interactive:
        return await session.asker.read(f"API key for {url}", secret=True)
    if line := await asyncio.to_thread(_piped, from_stdin):
        return line
    raise RookError("There is no terminal.", "login", next_step=Step.PIPE_KEY.on(KEY_VARIABLE))


def _piped(wait: bool) -> str:
    """Unless told to, do not wait on a pipe that nobody may ever write to."""
    with suppress(OSError, ValueError):
        if sys.stdin and (wait or select([sys.stdin], [], [], 0.2)[0]):
            return sys.stdin.readline(4096)
    return ""


def logout(session: Session, base_url: str | None) -> list[str]:
    """The addresses whose keys were forgotten."""
    with session.home.edit("keys") as keys:
        gone = [url for url in keys if base_url is None or settings.key_name(url) == settings.key_name(base_url)]
        for url in gone:
            del keys[url]
    if variable := next((endpoint.key_variable for endpoint in endpoints(session) if endpoint.key_variable), None):
        session.say(f"{variable} is still set.", "warning", Step.UNSET_KEY)
    return gone


def endpoints(session: Session) -> list[Endpoint]:
    """One for each address in use."""
    of_roles = (settings.endpoint(session.home, role) for role in ROLES)
    return list({endpoint.base_url: endpoint for endpoint in of_roles}.values())


async def standings(session: Session) -> list[Standing]:
    return list(await asyncio.gather(*(_check(session, endpoint) for endpoint in endpoints(session))))


async def health(session: Session) -> Health:
    try:
        found = await standings(session) if settings.configured(session.home) else []
    except RookError as error:
        return Health("FAIL", "the model settings cannot be read", error)
    keyed = [standing for standing in found if standing.endpoint.key]
    if not keyed:
        other = found_key()
        return Health("WARN", "no key, which is optional", next_step=step_to_use(*other) if other else Step.LOG_IN)
    if failed := next((standing for standing in keyed if standing.error), None):
        assert failed.error is not None
        rejected = failed.error.exit_code is Exit.UNAUTHORIZED
        detail = f"{failed.endpoint.base_url} {'rejected the key' if rejected else 'did not answer as it should'}"
        return Health("FAIL", detail, failed.error)
    if keyless := next((standing.endpoint.base_url for standing in found if not standing.endpoint.key), None):
        return Health("WARN", f"no key for {keyless}", next_step=Step.LOG_IN_AT.on(keyless))
    return Health("PASS", "; ".join(f"{standing.endpoint.base_url}: {described(standing)}" for standing in keyed))


def described(standing: Standing) -> str:
    source = standing.endpoint.key_source
    if source is None:
        return "no key"
    key = {
        "environment": f"key from {standing.endpoint.key_variable}",
        "login": "stored key",
        "not needed": "no key needed",
    }[source]
    answered = "answers" if source == "not needed" else "accepted"
    return f"{key}, {'failed its check' if standing.error else answered if standing.accepted else 'not checked'}"


async def _check(session: Session, endpoint: Endpoint) -> Standing:
    if endpoint.key is None or session.options.offline:
        return Standing(endpoint)
    from rook_tui.llm.providers.base import load_provider

    try:
        return Standing(endpoint, await (await load_provider(endpoint)).check_key(endpoint, _CHECK_SECONDS) or None)
    except RookError as error:
        return Standing(endpoint, False if error.exit_code is Exit.UNAUTHORIZED else None, error)
