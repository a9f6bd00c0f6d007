"""Finding agents and choosing one."""

from rook_tui.commands.spec import Command, Param

COMMANDS = (
    Command(
        "explore",
        "Read the source and find its agents",
        "explore:explore",
        (
            Param("[PATH]", "A folder or a file. The default is the workspace.", complete="path"),
            Param("--force", "Analyse again even if nothing has changed, and drop edits to the findings.", "flag"),
            Param("-- HINT", "The agent to make active, or where a model should look."),
        ),
        details="Finds prompts, tools, rules, fixtures and routes by reading. Your code is never imported or run, and "
        "an MCP server is started only after you approve it.",
        examples=("explore", "explore services/support --force", "explore . -- the billing agent"),
    ),
    Command("agent list", "List the agents", "agents:list_", default=True),
    Command(
        "agent use",
        "Make an agent the active one",
        "agents:use",
        (Param("ID", "The agent.", complete="agent", dest="agent_id"),),
    ),
    Command(
        "agent add",
        "Add an agent whose source you do not have",
        "agents:add",
        (Param("NAME", "What to call it."), Param("--description TEXT", "What it is for.")),
        examples=("agent add support-bot",),
    ),
    Command(
        "agent show",
        "Show what is known about an agent",
        "agents:show",
        (Param("[ID]", "The default is the active one.", complete="agent", dest="agent_id"),),
    ),
)
