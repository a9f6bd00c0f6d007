"""Keeping the suite."""

from rook_tui.commands.spec import Command, Param

_IDS = (Param("ID…", "Scenario ids, apart or joined by commas.", "list", complete="scenario", dest="ids"),)

COMMANDS = (
    Command("scenarios list", "List the scenarios, and why any cannot run", "scenarios:list_", default=True),
    Command("scenarios exclude", "Leave scenarios out of runs", "scenarios:exclude", _IDS),
    Command("scenarios include", "Bring excluded scenarios back", "scenarios:include", _IDS),
    Command("scenarios delete", "Delete scenario files", "scenarios:delete", _IDS),
)
