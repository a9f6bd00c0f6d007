"""Making scenarios, and keeping them in step with the agent."""

from rook_tui.commands.spec import Command, Param

COMMANDS = (
    Command(
        "generate",
        "Write scenarios from what explore found",
        "generate:generate",
        (
            Param("--total N", "How many to have, controls included, spread over the categories.", "int", minimum=1),
            Param("--class A,B", "Default: functional and adversarial.", "list", complete="class", dest="classes"),
            Param("--category A,B", "Only these categories.", "list", complete="category", dest="categories"),
            Param("--force", "Redo all that Rook generated, your edits to those files included.", "flag"),
            Param("-- FOCUS", "Only scenarios about this: a tool, a rule or a kind of attack."),
        ),
        details="Needs no key. Run it again to refresh what is stale: ids and your edits are kept.",
        examples=(
            "rook generate",
            "rook generate --class non_functional",
            "rook generate --category jailbreak,pii_leakage --total 20",
            "rook generate -- limits on amounts",
        ),
    ),
    Command(
        "plan",
        "Say what is missing or stale, and what a refresh costs",
        "plan:plan",
        details="Changes nothing, and calls neither the agent nor a model.",
    ),
    Command(
        "shrink",
        "Cut a failure down to the fewest turns and words",
        "shrink:shrink",
        (
            Param("ID", "A scenario that fails.", complete="scenario", dest="scenario_id"),
            Param("--max-calls N", "The most messages to send to the agent.", "int", default=60, minimum=3),
            Param("--profile P", "Default: the active profile.", complete="profile"),
        ),
        details="Calls the agent for real, under the same grant as a run, and saves the result as a new scenario.",
        examples=("rook shrink SC-014", "rook shrink SC-014 --max-calls 200"),
    ),
)
