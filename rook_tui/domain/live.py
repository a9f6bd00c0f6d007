"""What an agent's own requests to its model showed of it."""

from pydantic import Field

from rook_tui.domain.agent import Handoff, Tool
from rook_tui.domain.base import Model


class SeenAgent(Model):
    """One agent of the app, as it presented itself to its model."""

    name: str
    prompt: str = ""
    tools: list[Tool] = Field(default_factory=list)
    handoffs: list[Handoff] = Field(default_factory=list)
    routed_by: list[str] = Field(default_factory=list)
    """The answers that Rook had given the app's routers when this agent first asked."""
    arguments_are_data: bool = False
    """Its model's API cannot send a call whose arguments are not JSON."""


class SourceReading(Model):
    """What reading the source had found. Where it later finds something else, the requests are out of date."""

    prompts: dict[str, str] = Field(default_factory=dict)
    """By the name of each agent of the app."""
    tools: list[Tool] = Field(default_factory=list)
    handoffs: list[Handoff] = Field(default_factory=list)


class LiveFindings(Model):
    profile: str
    agents: list[SeenAgent] = Field(min_length=1)
    """The first is the one that a user talks to."""
    unreached: list[str] = Field(default_factory=list)
    """A sentence for each handoff that could not be followed."""
    not_offered: list[str] = Field(default_factory=list)
    """The tools that the source gives to agents which asked their model, and that no request held."""
    source: SourceReading = Field(default_factory=SourceReading)
