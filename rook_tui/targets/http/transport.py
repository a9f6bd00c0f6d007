"""An agent behind a URL. A request is sent again only when the target has said that it did not take it."""

import asyncio
import ssl
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

from rook_tui import limits
from rook_tui.domain.action import Action
from rook_tui.domain.record import Failure, Reading
from rook_tui.errors import RookError
from rook_tui.protocols.read import ResponseReader, error_text
from rook_tui.targets.base import OVER_LIMIT, Conversation, Exchange, Message, Transport, timed_out
from rook_tui.targets.context import Context
from rook_tui.targets.http.client import HttpClients, parse_url
from rook_tui.targets.http.poll import follow_decoder, follow_job, same_host
from rook_tui.targets.http.request import Incoming, Outgoing, build, prepare
from rook_tui.targets.http.statuses import LONGEST_WAIT_SECONDS, connection_failure, retry_after, status_failure
from rook_tui.text.json_data import json_or_text

if TYPE_CHECKING:
    import httpx

_CONNECT_SECONDS = 10
_RETRIES = 4
_FIRST_PAUSE_SECONDS = 0.25
_REDIRECTS = 5
_ID_HEADERS = ("x-session-id", "x-conversation-id", "x-thread-id", "x-chat-id", "session-id", "conversation-id")


class HttpTransport(Transport):
    def __init__(self, context: Context) -> None:
        self._context, self._clients = context, HttpClients(context)

    async def close(self) -> None:
        await self._clients.close()

    async def send(self, action: Action, conversation: Conversation, message: Message) -> Exchange:
        out, before = prepare(build(self._context, action, message.values, message), message)

        async def ask(step: Outgoing, timeout: float) -> Incoming:
            return await self._request(step, action, conversation, timeout)

        for request in before:
            step = out.like(request)
            answered = await ask(step, message.timeout)
            if answered.failure and answered.status not in request.tolerated:
                said = f"The conversation could not be opened at {step.url}. {answered.failure.message}"
                failure = answered.failure.model_copy(update={"kind": "never_ran", "message": said})
                return Exchange(step.describe(), answered.text, answered.status, failure=failure)
        poll = self._context.profile.poll
        reader = None if poll else message.reader
        incoming = await self._request(out, action, conversation, message.timeout, reader, is_the_message=True)
        named = next(((name, incoming.headers[name]) for name in _ID_HEADERS if name in incoming.headers), None)
        if poll and not incoming.failure:
            start = perf_counter() - incoming.seconds
            incoming = await follow_job(self._context, poll, out, incoming, message, ask)
            incoming.seconds = perf_counter() - start
        elif not incoming.failure:
            incoming = await follow_decoder(out, incoming, message, ask)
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

    async def answers(self, url: str) -> bool:
        """Whether a GET of the address gets a status below 500."""
        action = Action(url=url, insecure=True)
        request = _as_request(build(self._context, action, self._context.values()), timeout=5)
        incoming, _ = await self._send_once(request, action, None, timeout=5)
        return incoming.status is not None and incoming.status < 500

    async def _request(
        self,
        out: Outgoing,
        action: Action,
        conversation: Conversation,
        timeout: float,
        reader: ResponseReader | None = None,
        *,
        is_the_message: bool = False,
    ) -> Incoming:
        """A 401 says that the request was not taken, so it is sent once more if there is a new token to try."""
        if out.token and (token := await self._context.update_token()):
            out = out.with_token(token)
        incoming = await self._follow(out, action, conversation, timeout, reader, is_the_message)
        if out.token and incoming.status == 401 and incoming.failure and incoming.failure.kind == "never_ran":
            try:
                token = await self._context.update_token(refused=out.token)
            except RookError as error:
                return replace(incoming, failure=Failure.never_ran(error))
            if token and token != out.token:
                return await self._follow(out.with_token(token), action, conversation, timeout, reader, is_the_message)
        return incoming

    async def _follow(
        self,
        out: Outgoing,
        action: Action,
        conversation: Conversation,
        timeout: float,
        reader: ResponseReader | None,
        is_the_message: bool,
    ) -> Incoming:
        """Send it, and again after a wait that the target asks for, or to where the target redirects it."""
        request = _as_request(out, timeout)
        retries, redirects, acted = 0, 0, False
        while True:
            _add_cookies(request, out.headers.get("cookie", ""), conversation)
            if conversation.traceparent:
                request.headers.setdefault("traceparent", conversation.traceparent)
            incoming, response = await self._send_once(request, action, out.credentials, timeout, reader)
            if response and "set-cookie" in incoming.headers:
                self._keep_cookies(response, conversation)
            if not response or incoming.failure or response.status_code < 300:
                break
            # An agent may pass its model's status on, after it has acted.
            passed_on = is_the_message and response.status_code >= 400 and conversation.was_taken()
            if not passed_on and (pause := _pause(incoming, retries)) is not None:
                retries += 1
                await asyncio.sleep(pause)
                await self._context.shared.wait_for_turn()
                continue
            acted = acted or incoming.status == 303
            if redirects < _REDIRECTS and (moved := _safe_redirect(response)):
                request, redirects = moved, redirects + 1
                continue
            incoming.failure = status_failure(incoming, error_text(self._context.mask(incoming.text)))
            acted = acted or bool(passed_on and incoming.failure and incoming.failure.kind == "never_ran")
            break
        if acted and incoming.failure:
            incoming.failure = Failure(kind="outcome_unknown", message=incoming.failure.message)
        return incoming

    async def _send_once(
        self,
        request: "httpx.Request",
        action: Action,
        credentials: tuple[bytes, bytes] | None,
        timeout: float,
        reader: ResponseReader | None = None,
    ) -> "tuple[Incoming, httpx.Response | None]":
        import httpx

        client = self._clients.client_for(request.url, action)
        # Left to itself, httpx puts the URL's user and password in place of the profile's own header.
        auth = credentials or (httpx.Auth() if "authorization" in request.headers else None)
        incoming, response, pieces, start = Incoming(), None, list[str](), perf_counter()
        try:
            async with asyncio.timeout(timeout):
                response = await client.send(request, stream=True, auth=auth)
                incoming.status, incoming.headers = response.status_code, dict(response.headers.items())
                try:
                    await _receive(response, incoming, pieces, reader if response.is_success else None)
                finally:
                    await response.aclose()
        except TimeoutError:
            incoming.failure = timed_out(timeout)
        except (httpx.RequestError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
            incoming.failure = connection_failure(error, request.url, response is not None)
        if incoming.status == 500:
            await self._clients.close()  # Many servers hang up after a crash, just as the next request is sent.
        incoming.seconds = perf_counter() - start
        incoming.text = "".join(pieces).removeprefix("\ufeff")
        return incoming, response

    def _keep_cookies(self, response: "httpx.Response", conversation: Conversation) -> None:
        from http.cookiejar import CookieJar, DefaultCookiePolicy

        import httpx

        # An agent under test is often reached over plain HTTP, though it marks its cookies as secure.
        jar = CookieJar(DefaultCookiePolicy(secure_protocols=("https", "http")))
        cookies = conversation.memory.setdefault("cookies", httpx.Cookies(jar))
        cookies.extract_cookies(response)
        for cookie in cookies.jar:
            self._context.mask.add_cookie(cookie.name, (cookie.value or "").strip('"'))


def _as_request(out: Outgoing, timeout: float) -> "httpx.Request":
    import httpx

    url = parse_url(out.url)
    headers = [(name.encode(), value.encode("utf-8", "replace")) for name, value in out.headers.items()]
    # Connecting must give up before the whole exchange does, as only then is it known that nothing was sent.
    extensions = {"timeout": {"connect": min(_CONNECT_SECONDS, timeout * 0.8)}}
    if out.parts:
        return httpx.Request(out.method, url, headers=headers, files=out.parts, extensions=extensions)
    return httpx.Request(out.method, url, headers=headers, content=out.body, extensions=extensions)


def _add_cookies(request: "httpx.Request", from_profile: str, conversation: Conversation) -> None:
    """The profile's own cookies, then those that the agent has set. The agent's replace any of the same name."""
    cookies = conversation.memory.get("cookies")
    if cookies is None and not from_profile:
        return
    request.headers.pop("cookie", None)
    if cookies:
        cookies.set_cookie_header(request)
    replaced = {cookie.name for cookie in cookies.jar} if cookies else set()
    given = [pair.strip() for pair in from_profile.split(";") if pair.partition("=")[0].strip() not in replaced]
    if line := "; ".join(filter(None, [*given, request.headers.get("cookie")])):
        request.headers.encoding = "utf-8"
        request.headers["cookie"] = line


async def _receive(
    response: "httpx.Response", incoming: Incoming, pieces: list[str], reader: ResponseReader | None
) -> None:
    content_type = incoming.headers.get("content-type", "")
    if reader:
        reader.begin(content_type)
    if "charset" not in content_type.lower():
        response.encoding = "utf-8"  # The default, and it spares httpx the parsing of the header.
    is_event_stream = "event-stream" in content_type
    room, tail = limits.RESPONSE_BYTES, ""
    chunks: Any = response.aiter_text()
    try:
        async for chunk in chunks:
            pieces.append(chunk[:room])
            room -= len(chunk)
            if reader:
                reader.feed(pieces[-1])
            if room < 0 or response.num_bytes_downloaded > limits.RESPONSE_BYTES:
                incoming.truncated, incoming.failure = True, OVER_LIMIT
                return
            # Some servers hold the connection open after their last event.
            if is_event_stream and (tail := (tail + chunk)[-24:]).rstrip().endswith(
                ("\ndata: [DONE]", "\ndata:[DONE]")
            ):
                return
    finally:
        await chunks.aclose()


def _pause(incoming: Incoming, retries: int) -> float | None:
    """How long to wait before sending again, or None if it must not be."""
    if incoming.status not in (429, 503):
        return None
    asked = retry_after(incoming)
    if asked is not None:
        return asked if retries < _RETRIES and asked <= LONGEST_WAIT_SECONDS else None
    # Most limits are counted by the minute, so the pauses double until they add up to one.
    pause = _FIRST_PAUSE_SECONDS * 2.0**retries
    left = LONGEST_WAIT_SECONDS - (pause - _FIRST_PAUSE_SECONDS)
    return min(pause, left) if incoming.status == 429 and left > 0 else None


def _safe_redirect(response: "httpx.Response") -> "httpx.Request | None":
    """Not one to another host, which would carry the keys along, nor one that drops the message unasked."""
    sent, moved = response.request, response.next_request
    if moved is None or not same_host(str(sent.url), str(moved.url)):
        return None
    return moved if moved.method == sent.method or response.status_code == 303 else None
