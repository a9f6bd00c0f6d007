"""The commands that a new user needs first."""

from rook_tui.commands.spec import Command, Param

COMMANDS = (
    Command(
        "demo",
        "Watch Rook test a sample agent, with no key",
        "run:demo",
        (Param("[SAMPLE]", "triage-service (the default) or refund-desk.", complete="sample"),),
        details="Copies the sample to a scratch folder, then explores it, writes scenarios and runs them.",
    ),
    Command("guide", "The way from your agent's source to a report", "help:guide", standalone=True),
    Command(
        "help",
        "List the commands, or explain one",
        "help:show",
        (Param("[COMMAND…]", "A command or a group.", "words", complete="command"),),
        standalone=True,
    ),
)
