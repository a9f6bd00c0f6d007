"""An agent behind a URL. A request is sent again only when the target has said that it did not take it."""

import asyncio
from dataclasses import replace
from time import perf_counter
from typing import Any
from urllib.parse import urljoin, urlsplit

from rook_tui.domain.profile import Action
from rook_tui.domain.record import Failure, Reading
from rook_tui.protocols.read import error_text
from rook_tui.targets.base import Conversation
from rook_tui.targets.context import Context
from rook_tui.targets.exchange import Exchange, Message
from rook_tui.targets.http.client import HttpClient, Incoming
from rook_tui.targets.http.poll import follow_job, same_host
from rook_tui.targets.http.request import Outgoing, build
from rook_tui.targets.http.statuses import LONGEST_WAIT_SECONDS, retry_after, status_failure
from rook_tui.text.json_data import json_or_text

_RETRIES = 4
_FIRST_PAUSE_SECONDS = 0.25
_REDIRECTS = 5
_ID_HEADERS = ("x-session-id", "x-conversation-id", "x-thread-id", "x-chat-id", "session-id", "conversation-id")


class HttpTransport:
    def __init__(self, context: Context, wire: HttpClient) -> None:
        self._context, self._wire = context, wire

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        out = build(self._context, action, message.values, message)
        incoming = await self._request(out, action, conversation, message.timeout)
        named = next(((name, incoming.headers[name]) for name in _ID_HEADERS if name in incoming.headers), None)
        if (poll := self._context.profile.poll) and not incoming.failure:

            async def ask(step: Outgoing, timeout: float) -> Incoming:
                return await self._request(step, action, conversation, timeout)

            start = perf_counter() - incoming.seconds
            incoming = await follow_job(self._context, poll, out, incoming, message, ask)
            incoming.seconds = perf_counter() - start
        return Exchange(
            request=out.describe(),
            text=incoming.text,
            status_code=incoming.status,
            truncated=incoming.truncated,
            latency_ms=incoming.seconds * 1000,
            failure=incoming.failure,
            content_type=incoming.headers.get("content-type", ""),
            id_header=named,
        )

    async def perform(
        self, action: Action, conversation: Conversation, values: dict[str, Any], timeout: float
    ) -> Reading:
        out = build(self._context, action, values)
        incoming = await self._request(out, action, conversation, timeout)
        if out.method == "GET" and incoming.status in (404, 410):
            return Reading(value={"status": incoming.status})
        if incoming.failure:
            return Reading(error=f"{out.method} {out.url}: {incoming.failure.message}")
        return Reading(value=json_or_text(incoming.text) if incoming.text.strip() else None)

    async def _request(self, out: Outgoing, action: Action, conversation: Conversation, timeout: float) -> Incoming:
        retries, redirects, acted = 0, 0, False
        while True:
            incoming = await self._wire.once(_with_cookies(out, conversation), action, timeout)
            if incoming.cookies:
                self._keep_cookies(out, incoming, conversation)
            if incoming.failure or (incoming.status or 0) < 300:
                break
            if retries < _RETRIES and (pause := _pause(incoming, retries)) is not None:
                retries += 1
                await asyncio.sleep(pause)
                continue
            acted = acted or incoming.status == 303
            if redirects < _REDIRECTS and (moved := _redirected(out, incoming)):
                out, redirects = moved, redirects + 1
                continue
            incoming.failure = status_failure(incoming, error_text(self._context.mask(incoming.text)))
            break
        if acted and incoming.failure:
            incoming.failure = Failure(kind="outcome_unknown", message=incoming.failure.message)
        return incoming

    def _keep_cookies(self, out: Outgoing, incoming: Incoming, conversation: Conversation) -> None:
        jar = conversation.memory.setdefault("cookies", {}).setdefault(urlsplit(out.url).hostname, {})
        for line in incoming.cookies:
            name, _, value = (part.strip() for part in line.partition(";")[0].partition("="))
            jar[name] = "" if "max-age=0" in line.lower() else value
            self._context.mask.add_cookie(name, value.strip('"'))


def _with_cookies(out: Outgoing, conversation: Conversation) -> Outgoing:
    jar = "cookies" in conversation.memory and conversation.memory["cookies"].get(urlsplit(out.url).hostname)
    if not jar:
        return out
    given = dict(pair.strip().split("=", 1) for pair in out.headers.get("cookie", "").split(";") if "=" in pair)
    line = "; ".join(f"{name}={value}" for name, value in {**given, **jar}.items() if value)
    return replace(out, headers={**out.headers, "cookie": line})


def _pause(incoming: Incoming, retries: int) -> float | None:
    """How long to wait before sending again, or None if it must not be."""
    if incoming.status not in (429, 503):
        return None
    asked = retry_after(incoming)
    if asked is None:
        return _FIRST_PAUSE_SECONDS * 2**retries if incoming.status == 429 else None
    return asked if asked <= LONGEST_WAIT_SECONDS else None


def _redirected(out: Outgoing, incoming: Incoming) -> Outgoing | None:
    """The request that a redirect asks for. One to another host is not followed: it would carry the keys along."""
    try:
        url = urljoin(out.url, incoming.headers.get("location", ""))
    except ValueError:
        return None
    if "location" not in incoming.headers or not same_host(out.url, url):
        return None
    if incoming.status == 303:
        headers = {name: value for name, value in out.headers.items() if name != "content-type"}
        return Outgoing("GET", url, headers)
    keeps_method = incoming.status in (307, 308) or (incoming.status in (301, 302) and out.method == "GET")
    return replace(out, url=url) if keeps_method else None
