"""Which taps a profile puts between the agent and its tools or its model."""

from typing import Any, Literal, get_args

from pydantic import Field, ValidationInfo, field_validator

from rook_tui.domain.base import Authored
from rook_tui.domain.later_keys import HasLaterKeys

Provider = Literal["anthropic", "openai", "azure", "gemini"]
PROVIDERS = get_args(Provider)


class ModelTap(HasLaterKeys, Authored):
    """With no upstream named, all are tapped, at the addresses that the agent would have used."""

    later_keys = ("variable",)

    anthropic: str | None = None
    """The base URL to forward Anthropic requests to."""
    openai: str | None = None
    """The base URL to forward OpenAI requests to."""
    azure: str | None = None
    """The endpoint to forward Azure OpenAI requests to."""
    gemini: str | None = None
    """The base URL to forward Gemini requests to."""
    port: int | None = Field(default=None, ge=1, le=65535)
    """A fixed port, for an agent that Rook does not start. Attempts then run one at a time."""
    variable: str | None = Field(default=None, pattern=r"^[A-Za-z_]\w*$", exclude_if=lambda value: value is None)
    """The agent's own variable for its model's base URL, which Rook then sets too. Name one provider beside it."""

    @property
    def named(self) -> list[Provider]:
        """The providers whose upstream is given."""
        return [provider for provider in PROVIDERS if getattr(self, provider)]

    @field_validator("variable")
    @classmethod
    def _one_provider_for_the_variable(cls, variable: str | None, info: ValidationInfo) -> str | None:
        if variable and sum(bool(info.data.get(provider)) for provider in PROVIDERS) != 1:
            raise ValueError(f'`variable` needs exactly one provider beside it, as in `openai: "${{{variable}}}"`')
        return variable

    @field_validator(*PROVIDERS)
    @classmethod
    def _an_address(cls, value: str | None) -> str | None:
        if value is not None and not value.startswith(("http://", "https://", "${")):
            raise ValueError("an upstream is a base URL that starts with http:// or https://")
        return value


class OtelTap(Authored):
    port: int | None = Field(default=None, ge=1, le=65535)
    """A fixed port, for an agent that Rook does not start. Attempts then run one at a time."""


class Taps(Authored):
    mcp: bool | None = None
    """Pass the agent's MCP calls through Rook. Left out, it is on if the profile uses `{{mcp_config}}`, or if it
    starts `claude` and `agent.yaml` lists a server.
    """
    model: ModelTap | None = None
    """Pass the agent's requests to its model through Rook. `true` taps every provider."""
    otel: OtelTap | None = None
    """Receive the agent's OpenTelemetry spans. `true` takes a free port."""

    @classmethod
    def rewrite(cls, data: dict[str, Any]) -> dict[str, Any]:
        for name in ("model", "otel"):
            if isinstance(switch := data.get(name), bool):
                data[name] = {} if switch else None
        return data
