"""Running scenarios."""

from rook_tui.commands.catalog.results import GATES
from rook_tui.commands.spec import Command, Param

COMMANDS = (
    Command(
        "run",
        "Call the agent with its scenarios and grade what happens",
        "run:run",
        (
            Param("--only IDS", "Just these scenarios, with their controls.", "list", complete="scenario"),
            Param("--class A,B", "Just these classes.", "list", complete="class", dest="classes"),
            Param("--category A,B", "Just these categories.", "list", complete="category", dest="categories"),
            Param("--tag A,B", "Just scenarios with one of these tags.", "list", complete="tag", dest="tags"),
            Param("--profile P", "Use this profile instead of the active one.", complete="profile"),
            Param("--concurrency N", "Scenarios in flight at once.", "int", default=3),
            Param("--name N", "A name to find the run by."),
            Param("--repeat N", "Attempts per scenario, each a fresh conversation.", "int", minimum=1),
            Param("--test", "Keep the run out of history and trends.", "flag"),
            Param("--resume ID", "Start a run that carries this one's finished work forward.", complete="run"),
            Param("--phases A,B", "An unbroken part of prepare,open,execute,close,collect,judge.", "list"),
            Param("--run ID", "The run that later phases are added to.", complete="run", dest="run_id"),
            *GATES,
            Param("--target-version V", "The version of an agent that is deployed elsewhere."),
            Param("--require-model", "Exit 3 if a model is not available.", "flag"),
            Param("--watch", "Run again whenever the agent's source changes.", "flag"),
            Param("--hold-writes", "Answer MCP write calls without forwarding them.", "flag"),
            Param("--shard I/N", "Take one of N stable parts of the suite."),
            Param("--cluster ADDRESS", "Execute attempts on the workers of a Dask scheduler."),
            Param("-- TEXT", "Pick scenarios in words."),
        ),
        details="It asks before the first call to a target, and offers to do any earlier step that is missing. "
        "Ctrl+C stops it and keeps the finished verdicts.",
        examples=(
            "rook run --class adversarial --name pre-release",
            "rook run --only SC-014 --repeat 5",
            "rook run --run last --phases judge",
        ),
    ),
)
