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
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

_TAP = os.environ.get("ROOK_REDIRECT_MODEL_TO", "")
_ROUTES = (
    ("openai", r"/(?:chat/completions|responses)$"),
    ("anthropic", r"/v1/messages$"),
    ("gemini", r"/v1\w*/models/[^/]+:(?:generateContent|streamGenerateContent)$"),
)


def _at_tap(url: str, body: object) -> str | None:
    """A model's request is known by its path and its body, so a gateway or a compatible provider needs no list."""
    parts = urlsplit(url)
    text = body.decode(errors="replace") if isinstance(body, bytes) else body if isinstance(body, str) else ""
    # Plain HTTP may lead to the project's own server, which can speak a model's API but is not offered tools.
    signs = ('"model"', '"contents"') if parts.scheme == "https" else ('"tools"', '"tool_call_id"')
    if url.startswith(f"{_TAP}/") or not any(sign in text for sign in signs):
        return None
    for route, ending in _ROUTES:
        if found := re.search(ending, parts.path):
            return f"{_TAP}/{route}{found[0]}" + (f"?{parts.query}" if parts.query else "")
    return None


def _before(owner: Any, method: str, change: Callable[[Any, dict[str, Any]], None]) -> None:
    """Let `change` see the request, and the options, of each call of a method that sends one."""
    send = getattr(owner, method)

    @functools.wraps(send)
    def redirected(*arguments: Any, **options: Any) -> Any:
        change(arguments[1] if len(arguments) > 1 else options.get("request"), options)
        return send(*arguments, **options)

    setattr(owner, method, redirected)


def _patch_httpx(httpx: Any) -> None:
    def change(request: Any, options: dict[str, Any]) -> None:
        if isinstance(request.stream, httpx.ByteStream) and (url := _at_tap(str(request.url), request.read())):
            request.url = httpx.URL(url)
            request.headers["host"] = urlsplit(url).netloc

    _before(httpx.Client, "send", change)
    _before(httpx.AsyncClient, "send", change)


def _patch_requests(requests: Any) -> None:
    def change(request: Any, options: dict[str, Any]) -> None:
        if url := _at_tap(request.url, request.body):
            request.url, options["proxies"] = url, {}

    _before(requests.Session, "send", change)


def _patch_urllib(urllib_request: Any) -> None:
    def change(request: Any, options: dict[str, Any]) -> None:
        if isinstance(request, urllib_request.Request) and (url := _at_tap(request.full_url, request.data)):
            request.full_url = url

    _before(urllib_request.OpenerDirector, "open", change)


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
