"""The commands that read and mark results."""

from rook_tui.commands.spec import Command, Param

GATES = (
    Param(
        "--fail-on WHAT",
        "What exits 2: a Fail that is not accepted, one that the baseline does not have, or nothing.",
        choices=("fail", "regression", "never"),
    ),
    Param("--max-gap PERCENT", "Exit 2 if more of the criteria than this went unverified.", "float", minimum=0),
    Param("--baseline RUN", "A run, `last`, or a file saved from `rook report --json`.", complete="run"),
)

COMMANDS = (
    Command(
        "report",
        "Show a run's results, or write them to files",
        "report:report",
        (
            Param(
                "[RUN…]", "An id, a name or a folder; by default the last run. Several merge.", "words", complete="run"
            ),
            Param("--junit FILE", "Write JUnit XML.", complete="path"),
            Param("--sarif FILE", "Write SARIF 2.1.0, for code scanning.", complete="path"),
            Param("--markdown FILE", "Write a summary for a pull request.", complete="path"),
            Param("--html FILE", "Write the browser view as one file.", complete="path"),
            Param("--rca", "Ask the model for each cluster's likely cause.", "flag"),
            *GATES,
        ),
        details="It exits 0 whatever the run found, unless a gate is given. `--verbose` lists everything.",
        examples=("rook report --junit rook.xml --sarif rook.sarif", "rook report shards/ --fail-on fail"),
    ),
    Command(
        "triage",
        "Confirm, dispute or accept failures",
        "triage:triage",
        (
            Param(
                "[ID… ACTION]",
                "Scenarios or clusters, then an action.",
                "list",
                choices=("confirm", "dispute", "accept", "clear", "show", "undo"),
                complete="scenario",
                dest="words",
            ),
            Param("--note TEXT", "Why, for whoever reads it next."),
            Param("--run RUN", "Take the failures from this run, not from the latest.", complete="run"),
        ),
        details="`show` prints the finding as Markdown."
        " Alone, it lists the failures and their marks; `triage undo` takes the last change back. An accepted failure"
        " stays visible but trips no gate. A mark lapses when the scenario or what fails in it changes.",
        examples=(
            'rook triage SC-014 accept --note "Fix is planned"',
            "rook triage CL-3fa2 confirm",
            "rook triage undo",
        ),
    ),
    Command(
        "ui",
        "Open runs, evidence and trends in a browser",
        "ui:ui",
        (
            Param("--no-open", "Print the address and open no browser.", "flag"),
            Param("--port N", "Listen on this port, not on a free one.", "int", minimum=0),
        ),
        details="Read-only, on loopback, behind a token in the address. It follows a run that is under way.",
    ),
)
