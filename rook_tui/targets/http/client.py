"""The httpx client for each way of reaching a host: its certificates, its proxy or its socket."""

import ssl
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from rook_tui.domain.action import SOCKET_STARTS, Action
from rook_tui.errors import RookError
from rook_tui.targets.context import Context
from rook_tui.text.template import fill_text

if TYPE_CHECKING:
    import httpx

LOOPBACK = ("127.0.0.1", "localhost", "::1", "0.0.0.0")
# Shorter than any common server's idle time-out: a request sent as the server hangs up could not be sent again.
_KEEPALIVE_SECONDS = 1.0


class HttpClients:
    """One target's connections. A client keeps no cookie, since cookies belong to one conversation."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._clients: dict[tuple[Any, ...], httpx.AsyncClient] = {}

    def client_for(self, url: "httpx.URL", action: Action) -> "httpx.AsyncClient":
        files = (action.ca_file, action.client_cert, action.client_key, action.unix_socket)
        key = (url.scheme, url.host, action.insecure, action.proxy, action.client_key_password, *files)
        if key not in self._clients:
            self._clients[key] = self._new_client(url, action)
        return self._clients[key]

    def _new_client(self, url: "httpx.URL", action: Action) -> "httpx.AsyncClient":
        import httpx

        route, limits = route_to(url, action, self._context), httpx.Limits(keepalive_expiry=_KEEPALIVE_SECONDS)
        try:
            transport = httpx.AsyncHTTPTransport(verify=route.tls, limits=limits, proxy=route.proxy, uds=route.socket)
        except (ValueError, ImportError) as error:
            raise RookError(f"Cannot use the profile's proxy: {error}") from error
        return _client_type()(transport=transport, trust_env=False)

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()


@cache
def _client_type() -> "type[httpx.AsyncClient]":
    import httpx

    class NoCookies(httpx.Cookies):
        def extract_cookies(self, response: httpx.Response) -> None:
            """Keeps none."""

    class Client(httpx.AsyncClient):
        cookies: Any = NoCookies()

    return Client


class Route(NamedTuple):
    tls: ssl.SSLContext
    proxy: str | None
    socket: str | None


def route_to(url: "httpx.URL", action: Action, context: Context) -> Route:
    files = (action.ca_file, action.client_cert, action.client_key, action.unix_socket)
    ca_file, cert, cert_key, socket = (name and str(context.path(name, {})) for name in files)
    proxy = fill_text(action.proxy, {}, context.variables) if action.proxy else _system_proxy(url)
    password = fill_text(action.client_key_password or "", {}, context.variables)
    try:
        tls = _tls(url.scheme == "https" and not action.insecure, ca_file, cert, cert_key, password)
    except (OSError, ValueError) as error:
        raise RookError(f"Cannot use the profile's certificates: {error}") from error
    return Route(tls, None if socket else proxy, socket)


@lru_cache(maxsize=16)
def _tls(verify: bool, ca_file: str | None, cert: str | None, key: str | None, password: str) -> ssl.SSLContext:
    """Loading the system's authorities takes tens of milliseconds, so it is done once, and only to verify."""
    import httpx

    context = ssl.create_default_context(cafile=ca_file) if verify and ca_file else httpx.create_ssl_context(verify)
    if cert:
        context.load_cert_chain(cert, key, password=password)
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


def as_http(url: str) -> str:
    """The address at which a WebSocket is opened. Any other stays as it is."""
    return f"http{url[2:]}" if url.lower().startswith(SOCKET_STARTS) else url
