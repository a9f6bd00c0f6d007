"""What every provider does.

A request and a reply have the shape of the Messages API's, whichever provider takes them: `system`, `messages`,
`tools`, `tool_choice`, `output_config` and `max_tokens` in; `content` and `stop_reason` out.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

from rook_tui.llm.presets import PRESETS
from rook_tui.llm.prices import Tokens
from rook_tui.llm.settings import Endpoint

SILENCE_SECONDS = 600
"""A local model on a CPU can be silent for minutes while it reads a prompt."""

OnText = Callable[[str], None]


@dataclass
class Meter:
    """What is known about a request's cost, however it ends."""

    billable: bool = True
    tokens: Tokens | None = None


class Provider(Protocol):
    async def send(self, endpoint: Endpoint, body: dict[str, Any], meter: Meter, on_text: OnText) -> dict[str, Any]:
        """One request, with no retry: each needs its own reservation. Raises one of `llm.errors`."""

    async def check_key(self, endpoint: Endpoint, seconds: float) -> bool:
        """Costs nothing. False if there is no way to tell."""


async def load_provider(endpoint: Endpoint) -> Provider:
    """Off the event loop, so that the screen keeps moving."""
    provider: Any = await asyncio.to_thread(import_module, f"{__package__}.{PRESETS[endpoint.provider].module}")
    return provider  # type: ignore[no-any-return]
