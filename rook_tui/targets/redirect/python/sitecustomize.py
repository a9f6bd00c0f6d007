"""Sends a Python agent's model requests to Rook's tap, whatever address its code gives them.

It runs as the agent's own interpreter starts, so it imports nothing of Rook's. `preload.cjs` does the same in Node.
"""

from __future__ import annotations

import functools
import importlib.machinery
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

_TAP = os.environ.get("ROOK_REDIRECT_MODEL_TO", "")
_ROUTES = (
    ("openai", r"/(?:chat/completions|responses)$"),
    ("anthropic", r"/v1/messages$"),
    ("gemini", r"/v1\w*/models/[^/]+:(?:generateContent|streamGenerateContent)$"),
)
# A search service has such paths too, and its own key. A made-up vector would not fit the index that it filled.
_ROUTES_WITH_A_DUMMY_KEY = (
    *_ROUTES,
    ("openai", r"/(?:embeddings|moderations|audio/speech|images/generations)$"),
    ("anthropic", r"/v1/messages/count_tokens$"),
    ("gemini", r"/v1\w*/models/[^/]+:(?:countTokens|embedContent|batchEmbedContents)$"),
)
_DUMMY_KEY = "sk-rook0dummy0"


def _at_tap(url: str, headers: Mapping[str, Any], body: object) -> str | None:
    """A model's request is known by its path, and by its body or its key. So a gateway or a provider needs no list."""
    parts = urlsplit(url)
    text = body.decode(errors="replace") if isinstance(body, bytes) else body if isinstance(body, str) else ""
    # Plain HTTP may lead to the project's own server, which can speak a model's API but is not offered tools.
    signs = ('"model"', '"contents"') if parts.scheme == "https" else ('"tools"', '"tool_call_id"')
    has_dummy_key = parts.scheme == "https" and _DUMMY_KEY in str([url, *headers.values()])
    if url.startswith(f"{_TAP}/") or not (has_dummy_key or any(sign in text for sign in signs)):
        return None
    for route, ending in _ROUTES_WITH_A_DUMMY_KEY if has_dummy_key else _ROUTES:
        if found := re.search(ending, parts.path):
            return f"{_TAP}/{route}{found[0]}" + (f"?{parts.query}" if parts.query else "")
    return None


def _redirect(owner: Any, method: str, redirected: Callable[..., Any]) -> None:
    """`redirected` is called in the method's place, and is given the method before its arguments."""
    send = getattr(owner, method)
    setattr(owner, method, functools.wraps(send)(lambda *arguments, **options: redirected(send, *arguments, **options)))


def _patch_httpx(httpx: Any) -> None:
    def redirected(send: Any, client: Any, request: Any, **options: Any) -> Any:
        body = request.read() if isinstance(request.stream, httpx.ByteStream) else None
        if url := _at_tap(str(request.url), request.headers, body):
            request.url = httpx.URL(url)
            request.headers["host"] = urlsplit(url).netloc
        return send(client, request, **options)

    _redirect(httpx.Client, "send", redirected)
    _redirect(httpx.AsyncClient, "send", redirected)


def _patch_requests(requests: Any) -> None:
    def redirected(send: Any, session: Any, request: Any, **options: Any) -> Any:
        if url := _at_tap(request.url, request.headers, request.body):
            request.url, options["proxies"] = url, {}
        return send(session, request, **options)

    _redirect(requests.Session, "send", redirected)


def _patch_urllib(urllib_request: Any) -> None:
    def redirected(send: Any, opener: Any, fullurl: Any, data: Any = None, *rest: Any, **options: Any) -> Any:
        request = urllib_request.Request(fullurl) if isinstance(fullurl, str) else fullurl
        if url := _at_tap(request.full_url, request.headers, data or request.data):
            request.full_url = url
        return send(opener, request, data, *rest, **options)

    _redirect(urllib_request.OpenerDirector, "open", redirected)


_PATCHES = {"httpx": _patch_httpx, "httpx2": _patch_httpx, "requests": _patch_requests, "urllib.request": _patch_urllib}


class _PatchOnImport:
    """No library is imported that the agent does not import itself."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in _PATCHES else None
        if spec is None or not isinstance(spec.loader, importlib.machinery.SourceFileLoader):
            return None
        spec.loader = _PatchingLoader(spec.loader.name, spec.loader.path)
        return spec


class _PatchingLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: Any) -> None:
        super().exec_module(module)
        try:
            _PATCHES[self.name](module)
        except AttributeError:
            return  # It is a module of the project's own, under a library's name.


def _run_hidden_namesake() -> None:
    """This file hides any `sitecustomize` that the interpreter or the project has."""
    own = os.path.dirname(__file__)  # noqa: PTH120 - pathlib is slow to import
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != own])
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


if _TAP:
    sys.meta_path.insert(0, _PatchOnImport())
_run_hidden_namesake()
