"""Every command, under the headings that help shows."""

from rook_tui.commands.catalog import (
    agents,
    basics,
    generation,
    guard,
    models,
    profiles,
    results,
    runs,
    scenarios,
    teams,
)
from rook_tui.commands.spec import Command

SECTIONS: dict[str, tuple[Command, ...]] = {
    "Start here": basics.COMMANDS,
    "Agents": agents.COMMANDS,
    "Scenarios": generation.COMMANDS + scenarios.COMMANDS,
    "Reaching the agent": profiles.COMMANDS,
    "Runs and results": runs.COMMANDS + results.COMMANDS,
    "Models and cost": models.COMMANDS,
    "Teams": teams.COMMANDS,
    "Guard and upkeep": guard.COMMANDS,
}
COMMANDS: dict[str, Command] = {command.name: command for section in SECTIONS.values() for command in section}


def members(group: str) -> list[Command]:
    """The command of that name, or those of the group."""
    return [command for name, command in COMMANDS.items() if name == group or name.startswith(group + " ")]
