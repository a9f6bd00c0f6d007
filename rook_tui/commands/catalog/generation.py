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
)
