"""Sending one request, once. Whether it may have reached the agent is part of the result."""

import asyncio
import ssl
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from time import perf_counter
from typing import TYPE_CHECKING, Any

from rook_tui import limits
from rook_tui.domain.profile import Action
from rook_tui.domain.record import Failure
from rook_tui.errors import RookError
from rook_tui.targets.context import Context
from rook_tui.targets.exchange import OVER_LIMIT, timed_out
from rook_tui.targets.http.request import Outgoing, build
from rook_tui.text.template import fill_text

if TYPE_CHECKING:
    import httpx

LOOPBACK = ("127.0.0.1", "localhost", "::1", "0.0.0.0")
_CONNECT_SECONDS = 10
# Shorter than any common server's idle time-out: a request sent as the server hangs up could not be sent again.
_KEEPALIVE_SECONDS = 1.0


@dataclass(slots=True)
class Incoming:
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)
    cookies: list[str] = field(default_factory=list)
    text: str = ""
    seconds: float = 0
    truncated: bool = False
    failure: Failure | None = None
    """Why there is no whole response."""


class HttpClient:
    """One target's connections. It drives httpx's transports itself: no cookie jar, redirect or retry is shared."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._transports: dict[tuple[Any, ...], httpx.AsyncHTTPTransport] = {}

    def build(self, action: Action, values: Mapping[str, Any]) -> Outgoing:
        return build(self._context, action, values)

    async def close(self) -> None:
        while self._transports:
            await self._transports.popitem()[1].aclose()

    async def once(self, out: Outgoing, action: Action, timeout: float) -> Incoming:
        import httpx

        request = _request(out, timeout)
        transport = self._transport(request.url, action)
        incoming, body, start = Incoming(), bytearray(), perf_counter()
        try:
            async with asyncio.timeout(timeout):
                response = await transport.handle_async_request(request)
                try:
                    await _receive(response, incoming, body)
                finally:
                    await response.aclose()
        except TimeoutError:
            incoming.failure = timed_out(timeout)
        except (httpx.RequestError, ssl.SSLError) as error:
            incoming.failure = _failure(error, request.url, incoming.status is not None)
        incoming.seconds = perf_counter() - start
        incoming.text = _decode(body, incoming.headers.get("content-type", ""))
        return incoming

    def _transport(self, url: "httpx.URL", action: Action) -> "httpx.AsyncHTTPTransport":
        import httpx

        files = (action.ca_file, action.client_cert, action.client_key, action.unix_socket)
        key = (url.scheme, url.host, action.insecure, action.proxy, *files)
        if key not in self._transports:
            ca_file, cert, cert_key, socket = (name and str(self._context.path(name, {})) for name in files)
            proxy = fill_text(action.proxy, {}, self._context.variables) if action.proxy else _system_proxy(url)
            try:
                self._transports[key] = httpx.AsyncHTTPTransport(
                    verify=_tls(url.scheme == "https" and not action.insecure, ca_file, cert, cert_key),
                    limits=httpx.Limits(keepalive_expiry=_KEEPALIVE_SECONDS),
                    proxy=None if socket else proxy,
                    uds=socket,
                )
            except (OSError, ValueError, ImportError) as error:
                raise RookError(f"Cannot use the profile's certificates or proxy: {error}") from error
        return self._transports[key]


@lru_cache(maxsize=16)
def _tls(verify: bool, ca_file: str | None, cert: str | None, key: str | None) -> ssl.SSLContext:
    """Loading the system's authorities takes tens of milliseconds, so it is done once, and only to verify."""
    import httpx

    context = ssl.create_default_context(cafile=ca_file) if verify and ca_file else httpx.create_ssl_context(verify)
    if cert:
        context.load_cert_chain(cert, key, password="")
    return context


def _system_proxy(url: "httpx.URL") -> str | None:
    if url.host in LOOPBACK:
        return None
    from urllib.request import getproxies, proxy_bypass

    proxies = {} if proxy_bypass(url.host) else getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


@lru_cache(maxsize=64)
def parse_url(text: str) -> "httpx.URL":
    import httpx

    try:
        url = httpx.URL(text)
    except (httpx.InvalidURL, UnicodeError) as error:
        fix = "Send the goal in a body." if "too long" in str(error) else "Correct the profile's `url`."
        raise RookError(f"Not a usable URL: {error}. {fix}") from error
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise RookError(f"`{text}` is not a usable URL. It needs http:// or https://, a host, and a port up to 65535.")
    return url


def _request(out: Outgoing, timeout: float) -> "httpx.Request":
    import httpx

    url = parse_url(out.url)
    headers = [(name.encode(), value.encode("utf-8", "replace")) for name, value in out.headers.items()]
    if url.userinfo and "authorization" not in out.headers:
        headers.append((b"authorization", b"Basic " + b64encode(f"{url.username}:{url.password}".encode())))
    # Connecting must give up before the whole exchange does, as only then is it known that nothing was sent.
    extensions = {"timeout": {"connect": min(_CONNECT_SECONDS, timeout * 0.8)}}
    if out.parts:
        return httpx.Request(out.method, url, headers=headers, files=out.parts, extensions=extensions)
    return httpx.Request(out.method, url, headers=headers, content=out.content, extensions=extensions)


async def _receive(response: "httpx.Response", incoming: Incoming, body: bytearray) -> None:
    incoming.status = response.status_code
    for raw_name, raw_value in response.headers.raw:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
        incoming.headers[name] = value
        if name == "set-cookie":
            incoming.cookies.append(value)
    events = "event-stream" in incoming.headers.get("content-type", "")
    chunks: Any = response.aiter_bytes() if "content-encoding" in incoming.headers else response.aiter_raw()
    try:
        async for chunk in chunks:
            body += chunk[: limits.RESPONSE_BYTES + 1 - len(body)]
            if len(body) > limits.RESPONSE_BYTES:
                del body[limits.RESPONSE_BYTES :]
                incoming.truncated, incoming.failure = True, OVER_LIMIT
                return
            # Some servers hold the connection open after their last event.
            if events and body[-24:].rstrip().endswith((b"\ndata: [DONE]", b"\ndata:[DONE]")):
                return
    finally:
        await chunks.aclose()


def _decode(body: bytearray, content_type: str) -> str:
    charset = content_type.lower().partition("charset=")[2].split(";")[0].strip('" ')
    try:
        return body.decode(charset if charset and charset != "utf-8" else "utf-8-sig", "replace")
    except (LookupError, UnicodeError):
        return body.decode("utf-8-sig", "replace")


def _failure(error: Exception, url: "httpx.URL", answered: bool) -> Failure:
    import httpx

    where, cause = url.netloc.decode(), str(error) or type(error).__name__
    if isinstance(error, httpx.LocalProtocolError):
        message = "A header of the profile holds a line break or another character that HTTP forbids."
        return Failure(kind="never_ran", message=message, remedy="fix_input")
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            cause = "its certificate is not trusted. Name its authority in `ca_file`, or set `insecure: true`"
        elif cause == "All connection attempts failed":
            cause = "nothing is listening there. Start the agent"
        return Failure(kind="never_ran", message=f"Cannot connect to {where}: {cause.rstrip('.')}.", remedy="retry")
    what = "The response was cut before its end" if answered else f"{where} dropped the connection without answering"
    return Failure(kind="outcome_unknown", message=f"{what} ({cause.rstrip('.')}).")
