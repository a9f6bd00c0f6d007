"""The model, its key and its cost."""

from rook_tui.commands.spec import Command, Param

_ROLES = Param("--role A,B", "Just these of explore, generate, user, judge, explain and ask.", "list", dest="roles")

COMMANDS = (
    Command(
        "login",
        "Store a model key",
        "models:login",
        (
            Param("--base-url URL", "The gateway that the key is for."),
            Param("--stdin", "Read the key from a pipe.", "flag"),
        ),
        details="The key is checked for free, kept outside the project where only you can read it, and sent to no "
        "other address. ANTHROPIC_API_KEY works instead.",
    ),
    Command(
        "logout", "Forget the stored keys", "models:logout", (Param("--base-url URL", "Just this address's key."),)
    ),
    Command("auth status", "Whether there is a key, and whether it works", "models:auth_status", default=True),
    Command("model list", "The model and address of each role", "models:list_", default=True),
    Command(
        "model set",
        "Choose a model, a gateway or a local server",
        "models:set_",
        (
            Param("[NAME]", "The model's id."),
            Param("--base-url URL", "A server that speaks the Messages API."),
            Param("--max-tokens N", "Cut every answer at this length.", "int", minimum=16),
            _ROLES,
        ),
        details="An address on this machine needs no key.",
        examples=(
            "rook model set claude-opus-5-5 --role judge",
            "rook model set local --base-url http://127.0.0.1:8080",
        ),
    ),
    Command("model reset", "Go back to the default model and address", "models:reset", (_ROLES,)),
    Command(
        "model price",
        "Give the price of a model that Rook does not know",
        "models:price",
        (
            Param("NAME", "The model's id."),
            Param("INPUT", "USD per million input tokens.", "float", dest="per_input", minimum=0),
            Param("OUTPUT", "USD per million output tokens.", "float", dest="per_output", minimum=0),
        ),
        examples=("rook model price local 0 0",),
    ),
    Command("budget show", "What has been spent, and the cap", "budget:show", default=True),
    Command(
        "budget set",
        "Cap what models may cost",
        "budget:set_",
        (Param("USD", "The cap, in US dollars."),),
        details="A hard cap over all your Rook processes. A first cap starts the count at zero; changing it keeps the "
        "count. Reaching it keeps the finished work and exits 4.",
        examples=("rook budget set 5",),
    ),
    Command("budget reset", "Start the count again from zero", "budget:reset"),
    Command("budget clear", "Remove the cap", "budget:clear"),
    Command(
        "ask",
        "Turn a sentence into a command",
        "ask:ask",
        (Param("TEXT…", "What you want done.", "words"),),
        details="The command is shown first, and runs only after a yes. Common sentences need no key.",
        examples=("rook ask rerun what failed", "rook ask write ten attacks about account recovery"),
    ),
    Command(
        "scenarios pin",
        "Save an adaptive attack that landed as a fixed scenario",
        "models:pin",
        (
            Param("ID", "A scenario that failed with a model as its user.", complete="scenario", dest="scenario_id"),
            Param("--run RUN", "The run to take it from. Default: the last that judged it.", complete="run"),
        ),
        details="The new scenario sends the same messages, and replays with no model.",
    ),
)
