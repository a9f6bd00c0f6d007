"""Replies that were paid for once, by the request that got them."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

from rook_tui.errors import RookError
from rook_tui.llm.settings import Endpoint
from rook_tui.store.files import read_json, write_file
from rook_tui.store.home import Home

_in_flight: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()


@dataclass(frozen=True)
class Slot:
    path: Path

    @classmethod
    def of(cls, home: Home, endpoint: Endpoint, request: dict[str, Any]) -> Self:
        name = sha256(json.dumps([endpoint.base_url, endpoint.model, request], sort_keys=True).encode()).hexdigest()
        return cls(home.cache / "answers" / name[:2] / f"{name[2:]}.json")

    def lock(self) -> asyncio.Lock:
        """Workers with the same question wait for the first one's answer."""
        return _in_flight.setdefault(self.path, asyncio.Lock())

    def read(self) -> dict[str, Any] | None:
        with suppress(RookError):
            reply = read_json(self.path)
            if isinstance(reply.get("content"), list) and "stop_reason" in reply:
                return reply
        return None

    def write(self, reply: dict[str, Any]) -> None:
        """A cache that cannot be written costs money, but must not lose the answer."""
        with suppress(RookError):
            write_file(self.path, json.dumps(reply), mode=0o600)
