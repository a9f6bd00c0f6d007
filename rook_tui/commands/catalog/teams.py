"""Projects, and sharing them."""

from rook_tui.commands.spec import Command, Param

_NAME = Param("NAME", "The project's name.")

COMMANDS = (
    Command("status", "Where each agent stands, here and against the remote", "status:status"),
    Command(
        "sync",
        "Share agents, scenarios, triage and runs through git",
        "teams:sync",
        (
            Param("--remote REMOTE", "A git remote's name or a URL; it is remembered. By default, origin."),
            Param("--keep SIDE", "Settle the files that both sides changed.", choices=("ours", "theirs", "both")),
            Param("--records", "Send the attempts' whole records too. They may hold what the agent leaked.", "flag"),
        ),
        details="It takes what is new upstream and sends what is new here, on the ref refs/rook/PROJECT. Your branch"
        " and index are not touched, and `--test` runs stay here. `--keep both` gives your scenario a new id.",
        examples=("rook sync", "rook sync --keep theirs"),
    ),
    Command("project list", "List the projects in this workspace", "teams:list_projects", default=True),
    Command("project create", "Start a separate set of agents", "teams:create_project", (_NAME,)),
    Command("project use", "Switch to a project", "teams:use_project", (_NAME,)),
)
