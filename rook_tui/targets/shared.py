"""What all the instances of one target share: the pace of their messages, and their token."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from weakref import WeakValueDictionary

from rook_tui.domain.profile import seconds_between
from rook_tui.targets.base import TargetConfig
from rook_tui.text.strings import fingerprint


class Shared:
    def __init__(self, rate: str | None) -> None:
        self._interval = seconds_between(rate) if rate else 0
        self._last_sent: float | None = None
        self._pacing, self._fetching = asyncio.Lock(), asyncio.Lock()
        self._token: str | None = None

    async def wait_for_turn(self) -> None:
        """Messages are spaced evenly, which keeps within the rate however the agent counts its window."""
        if not self._interval:
            return
        async with self._pacing:
            if self._last_sent is not None:
                await asyncio.sleep(self._last_sent + self._interval - monotonic())
            self._last_sent = monotonic()

    async def token(self, fetch: Callable[[], Awaitable[str]], refused: str | None) -> str:
        """Workers that are refused at the same time get one new token between them."""
        async with self._fetching:
            if self._token is None or self._token == refused:
                self._token = await fetch()
            return self._token


_IN_USE: WeakValueDictionary[str, Shared] = WeakValueDictionary()


def shared_by(config: TargetConfig) -> Shared:
    """The same object for every open instance of this profile on this event loop."""
    profile = config.profile
    if not (profile.rate or profile.token):
        return Shared(None)
    key = fingerprint([id(asyncio.get_running_loop()), config.root, profile.brief()])
    return _IN_USE.setdefault(key, Shared(profile.rate))
