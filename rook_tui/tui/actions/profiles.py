"""The four ways to say how an agent is reached. Each ends in `profile add`."""

from rook_tui.errors import RookError
from rook_tui.tui.bar.bar import is_curl
from rook_tui.tui.dialogs.form import Field, Form
from rook_tui.tui.dialogs.picker import Choice, Menu, Search
from rook_tui.tui.main_screen import MainScreen

_WAYS = (
    ("curl", "Paste a curl", "from a browser, Postman or the API's docs"),
    ("command", "Give a command", "one that takes a goal and prints the reply"),
    ("http", "Fill in an HTTP form", "URL, method, headers and body"),
    ("mcp", "Pick an MCP tool", "from the servers that Rook knows"),
)
_DRAFT = ("draft", "Use Rook's draft", "worked out from the agent's source")


async def add(screen: MainScreen, name: str = "") -> None:
    card = screen.state.card
    ways = [*_WAYS, *([_DRAFT] if card and card.agent.draft_profile else [])]
    choices = [
        Choice(way, str(at), f"{label}: {about}", keys=str(at)) for at, (way, label, about) in enumerate(ways, 1)
    ]
    if way := await Menu("Add a profile: how is the agent reached?", choices).answer(screen.app):
        asks = {"curl": _curl, "command": _command, "http": _http, "mcp": _mcp}
        _save(screen, name, await asks[way](screen) if way in asks else ["--draft"])


def pasted(screen: MainScreen, text: str) -> object:
    if not is_curl(text):
        raise RookError("Only a curl can be pasted here; it becomes a profile. Press / to paste a command.")
    if screen.bar.prompt:
        screen.bar.close()

    async def confirm() -> None:
        _save(screen, "", await _curl(screen, text.replace("\r\n", "\n").replace("\r", "\n").strip() + "\n"))

    return confirm()


def _save(screen: MainScreen, name: str, options: list[str] | None) -> None:
    if options:
        screen.runner.type(["profile", "add", *([name] if name else []), *options])


async def _curl(screen: MainScreen, text: str = "") -> list[str] | None:
    field = Field(
        "A curl that reaches the agent, or a profile's YAML. Secrets in it are moved out of the project.",
        text,
        "lines",
        "curl …",
    )
    values = await Form("Add a profile", field).answer(screen.app)
    return [f"--text={values[0]}"] if values and values[0] else None


async def _command(screen: MainScreen) -> list[str] | None:
    field = Field(
        "A command. {{goal}} stands for the goal; without it, the goal goes to stdin.", example="claude -p {{goal}}"
    )
    values = await Form("Add a profile", field).answer(screen.app)
    return [f"--command={values[0]}"] if values and values[0] else None


async def _http(screen: MainScreen) -> list[str] | None:
    values = await Form(
        "Add a profile",
        Field("URL", example="http://127.0.0.1:8000/chat"),
        Field("Method", "POST"),
        Field("Headers, one a line", kind="lines", example="Authorization: Bearer ${TOKEN}"),
        Field("Body. {{goal}} stands for the goal.", '{"input": "{{goal}}"}', "lines"),
    ).answer(screen.app)
    if values is None:
        return None
    url, method, headers, body = values
    if not url:
        raise RookError("A profile needs a URL. Press P to start again.")
    given = {"url": url, "method": method, "body": body}
    options = [f"--{name}={value}" for name, value in given.items() if value]
    return options + [f"--header={line}" for line in headers.splitlines() if line.strip()]


async def _mcp(screen: MainScreen) -> list[str] | None:
    from rook_tui.targets.mcp.servers import offered_tools

    agent, job = screen.state.active.agent, screen.runner.begin("profile add")
    screen.status.say("Asking the MCP servers for their tools…")
    try:
        tools = await offered_tools(job.session, agent)
    finally:
        screen.runner.end(job)
    if not tools:
        raise RookError("No approved MCP server offers a tool. /mcp list shows the servers, and /mcp add adds one.")
    screen.status.clear()
    choices = [Choice(tool.full_name, tool.full_name, tool.description, "writes" * tool.write) for tool in tools]
    name = await Search("Which tool takes the goal?", choices).answer(screen.app)
    return [f"--mcp={name}"] if name else None
