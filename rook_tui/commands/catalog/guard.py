"""The guard for coding agents, and keeping Rook itself in order."""

from rook_tui.commands.spec import Command, Param

_FRAMEWORK = Param(
    "--framework F",
    "The harness. Left out, it is detected.",
    choices=("claude-code", "pi", "operator", "tau", "hermes", "custom"),
)

COMMANDS = (
    Command(
        "init",
        "Wire the guard into a coding agent's harness",
        "guard:init",
        (_FRAMEWORK, Param("--remove", "Take the wiring out again.", "flag")),
        details="Merges with the harness's settings, and can be run again. `custom` prints a hook to paste.",
        examples=("rook init --framework claude-code", "rook init --remove"),
    ),
    Command(
        "guard",
        "Allow or block one pending tool call",
        "guard:guard",
        (
            Param("--command CMD", "A line of shell. It is classified, never run."),
            Param("--path PATH", "A file that is about to be written.", complete="path"),
            Param("--project DIR", "Whose rules and approvals count. Default: where the call runs.", complete="path"),
            Param("--dry-run", "Only classify: ask for no approval, and use none up.", "flag"),
            Param("--result", "Stdin holds a finished call with its `tool_response`, for a run's record.", "flag"),
        ),
        details=(
            "Without --command or --path it reads `tool_name` and `tool_input` as JSON on stdin. It prints one JSON "
            "line, and exits 0 to allow or 2 to block. Whatever it cannot read is blocked. It is a seat belt, not a "
            "sandbox."
        ),
        examples=("rook guard --dry-run --command 'git push --force'", "rook guard --path .env"),
    ),
    Command(
        "approve",
        "Let one blocked call through, once",
        "guard:approve",
        (
            Param("[ID]", "From the block's message. Left out, what is waiting is listed.", dest="approval_id"),
            Param("--deny", "Drop the request instead.", "flag"),
        ),
        details="The approval covers that exact call in this project. The agent has ten minutes to try it again.",
        examples=("rook approve", "rook approve destructive-action:1a2b3c4d"),
    ),
    Command(
        "doctor",
        "Check that Rook, the guard and the judge work here",
        "upkeep:doctor",
        (_FRAMEWORK,),
        details="Spends nothing and sends the agent no goal. Only a FAIL makes it exit 1.",
    ),
    Command(
        "export logs",
        "Bundle diagnostics and Rook's own logs, with secrets masked",
        "upkeep:export_logs",
        (
            Param("--out PATH", "A new folder, or a file ending in .zip.", default="rook-logs.zip", complete="path"),
            Param("--all-sessions", "Every session on this machine, not only the latest in this workspace.", "flag"),
        ),
        details="It holds no scenario, record or reply of your agent. Nothing is sent anywhere.",
        examples=("rook export logs --out rook-logs.zip",),
    ),
    Command(
        "update",
        "Upgrade Rook from where it was installed",
        "upkeep:update",
        (Param("--check", "Only show the installer, the source and the command.", "flag"),),
    ),
)
