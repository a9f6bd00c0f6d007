"""Reaching the agent: profiles, MCP servers, and values for `${VAR}`."""

from rook_tui.commands.spec import Command, Param

_PROFILE = Param("[NAME]", "A profile; the active one by default.", complete="profile")
_SERVER = Param("NAME", "The server's name.")
_GOAL = Param("--goal G", "The message to send, in place of a greeting.")
_EVERYWHERE = Param("--global", "For every workspace, not only this one.", "flag", dest="everywhere")

COMMANDS = (
    Command(
        "profile add",
        "Tell Rook how to reach the agent",
        "profiles:add",
        (
            Param("[NAME]", "What to call the profile."),
            Param(
                "--from FILE", "A file that holds a curl or a profile's YAML; - is stdin.", complete="path", dest="file"
            ),
            Param("--text TEXT", "The curl or the YAML itself."),
            Param("--command CMD", "The command that runs the agent. Without {{goal}}, the goal goes to stdin."),
            Param("--url URL", "The agent's address."),
            Param("--method M", "With --url: the method (POST)."),
            Param("--header H", "With --url: a header, as 'Name: value'.", "words", dest="headers"),
            Param("--body BODY", "With --url: an example body, or one with {{goal}}."),
            Param("--mcp SERVER.TOOL", "The MCP tool that is the agent.", dest="tool"),
            Param("--draft", "Use the way that `explore` found in the source.", "flag"),
            _GOAL,
            Param("--no-test", "Save it without calling the agent.", "flag"),
        ),
        details=(
            "Works out where the goal goes, and moves secrets to ${VAR}. Then it asks to send one greeting, to see "
            "where the reply, calls, usage and conversation come back. The new profile becomes the active one."
        ),
        examples=(
            "profile add staging --from call.txt",
            "profile add --command 'python agent.py {{goal}}'",
            'profile add --url http://127.0.0.1:8000/chat --body \'{"message": "hi"}\'',
        ),
    ),
    Command("profile list", "List the agent's profiles", "profiles:list_all", default=True),
    Command(
        "profile use",
        "Make a profile the active one",
        "profiles:use",
        (Param("NAME", "A profile.", complete="profile"),),
    ),
    Command("profile show", "Show a profile, and what its target has been seen to do", "profiles:show", (_PROFILE,)),
    Command(
        "profile test",
        "Call the agent, and show the raw exchange",
        "profiles:test",
        (_PROFILE, _GOAL),
        details="Also says which kinds of check the profile allows, and how to get the rest.",
    ),
    Command(
        "profile fix",
        "Find out why a profile no longer works, and mend it",
        "profiles:fix",
        (_PROFILE,),
        details="Sends greetings only. A repair is tried first, and saved only if it works and you agree.",
    ),
    Command("mcp list", "List the MCP servers that Rook may start and call", "servers:list_all", default=True),
    Command(
        "mcp get",
        "Show one server",
        "servers:get",
        (_SERVER, Param("--tools", "Start it and list its tools.", "flag")),
    ),
    Command(
        "mcp add",
        "Add a server by its command or its URL",
        "servers:add",
        (
            _SERVER,
            Param("[COMMAND…]", "Its URL, or after -- its command.", "words", dest="words"),
            Param("--url URL", "Its streamable HTTP address."),
            Param("--env NAME=VALUE", "A variable for its command.", "words"),
            Param("--header H", "A header for its URL, as 'Name: value'.", "words", dest="headers"),
        ),
        examples=("mcp add notes -- python servers/notes.py", "mcp add tracker http://127.0.0.1:8000/mcp"),
    ),
    Command("mcp remove", "Remove a server that you added", "servers:remove", (_SERVER,)),
    Command("mcp enable", "Let Rook use a server again", "servers:enable", (_SERVER,)),
    Command("mcp disable", "Keep Rook from using a server", "servers:disable", (_SERVER,)),
    Command("mcp approve", "Approve a server, until its definition changes", "servers:approve", (_SERVER,)),
    Command("env list", "List the names that have a value for ${VAR}", "variables:list_all", default=True),
    Command(
        "env set",
        "Keep a value for ${VAR}, outside the project",
        "variables:set_value",
        (
            Param("NAME", "The name, or NAME=VALUE."),
            Param("[VALUE]", "Left out, it is asked for unseen; - reads it from stdin."),
            _EVERYWHERE,
        ),
    ),
    Command("env rm", "Forget a value", "variables:remove", (Param("NAME", "The name."), _EVERYWHERE)),
)
