"""`explore` and the `agent` commands."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from rook_tui.commands.outcome import Outcome
from rook_tui.commands.spec import Param, command
from rook_tui.commands.views import indented, joined, next_step, stack, table, text
from rook_tui.text.strings import one_line, plural

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.text import Text

    from rook_tui.domain.agent import Agent, Example, Handoff, McpServer, Parameter, Tool
    from rook_tui.explore.update import Explored
    from rook_tui.session import Session
    from rook_tui.workspace.live import ExploredLive

_PRESENCE = {"missing": "its server lacks it", "undeclared": "on its server, not declared"}


class _ExploredView:
    """Built only when it is shown, which `--json` spares."""

    def __init__(self, found: "Explored") -> None:
        self.found = found

    def __rich__(self) -> "RenderableType":
        return _explored_view(self.found)


@command(
    "explore",
    "Read the source and find its agents",
    details="Finds prompts, tools, rules, fixtures and routes by reading. Without --live your code is never "
    "imported or run, and an MCP server is started only after you approve it. With --live Rook answers in the "
    "model's place, so it needs no key, and it calls no tool but handoffs.",
    examples=(
        "rook explore",
        "rook explore --live",
        "rook explore services/support --force",
        "rook explore . -- the billing agent",
    ),
)
async def explore_source(
    session: "Session",
    *,
    path: Annotated[str | None, Param("[PATH]", "A folder or a file. The default is the workspace.", complete="path")],
    force: Annotated[
        bool, Param("--force", "Analyse again even if nothing has changed, and drop edits to the findings.")
    ],
    live: Annotated[
        bool, Param("--live", "Start the active agent, and read its prompt, tools and handoffs from its own requests.")
    ],
    hint: Annotated[str | None, Param("-- HINT", "The agent to make active, or where a model should look.")],
) -> Outcome:
    from rook_tui.explore.update import explore
    from rook_tui.store.files import typed_path

    place = typed_path(session.cwd, path) if path else None
    if live:
        from rook_tui.workspace.live import explore_live, needs_reading_first

        if path or force or hint or needs_reading_first(session):
            await explore(session, place, force=force, hint=hint)
        return _live_outcome(await explore_live(session))
    found = await explore(session, place, force=force, hint=hint)
    data = {"analysed": found.analysed, "active": found.active, "files": found.files, "skipped": found.skipped}
    return Outcome({**data, "agents": [_summary(agent) for agent in found.agents]}, _ExploredView(found))


def _live_outcome(seen: "ExploredLive") -> Outcome:
    agent, findings, differences = seen.agent, seen.findings, seen.differences
    names = [member.name for member in findings.agents]
    live = {"profile": findings.profile, "agents": names, "unreached": findings.unreached, "differences": differences}
    data = {"analysed": True, "active": agent.id, "files": len(agent.files), "skipped": [], "live": live}
    tools = {tool.full_name for member in findings.agents for tool in member.tools}
    read = (
        f"{plural(sum(bool(member.prompt) for member in findings.agents), 'prompt')} and {plural(len(tools), 'tool')}"
    )
    view = stack(
        text(f"Read {read} from the requests of {agent.id}.", "bold"),
        "",
        table(_facts(agent)),
        *(text(sentence, "yellow") for sentence in findings.unreached),
        _section("Differences from the source", [(text(sentence),) for sentence in differences or ()]),
        text("The requests agree with the source.") if differences == [] else None,
        "",
        next_step("rook generate", f"writes scenarios for {agent.id}"),
    )
    return Outcome({**data, "agents": [_summary(agent)]}, view)


def _summary(agent: "Agent") -> dict[str, Any]:
    data = agent.model_dump(include={"id", "name", "file", "line", "framework", "parent", "dynamic_tools", "notes"})
    tools = [tool.model_dump(include={"name", "write", "server", "presence"}) for tool in agent.tools]
    return {**data, "tools": tools, "handoffs": [handoff.data() for handoff in agent.handoffs]}


@command("agent list", "List the agents", default=True)
async def list_agents(session: "Session") -> Outcome:
    from rook_tui.explore.update import is_stale
    from rook_tui.workspace import agents

    known, active = [store.load() for store in session.workspace.agents()], agents.active_id(session)
    stale = {agent.id for agent in known if is_stale(session.workspace.root, agent)}
    rows = [{**_summary(agent), "active": agent.id == active, "stale": agent.id in stale} for agent in known]
    empty = stack("No agent yet.", next_step("rook explore", "or `rook agent add NAME` if you have no source"))
    return Outcome({"active": active, "agents": rows}, _agent_table(known, active, stale) if known else empty)


@command("agent use", "Make an agent the active one")
async def use_agent(
    session: "Session", *, agent_id: Annotated[str, Param("ID", "The agent.", complete="agent")]
) -> Outcome:
    from rook_tui.workspace import agents

    store = agents.use(session, agent_id)
    return Outcome({"id": store.id}, f"{store.id} is now the active agent.")


@command("agent add", "Add an agent whose source you do not have", examples=("rook agent add support-bot",))
async def add_agent(
    session: "Session",
    *,
    name: Annotated[str, Param("NAME", "What to call it.")],
    description: Annotated[str | None, Param("--description TEXT", "What it is for.")],
) -> Outcome:
    from rook_tui.workspace import agents

    store, is_new = agents.add(session, name, description)
    said = f"Added {store.id}; it is the active agent." if is_new else f"{store.id} exists already; it is now active."
    data = {"id": store.id, "dir": str(store.dir), "created": is_new}
    return Outcome(data, stack(said, next_step("rook profile add", "tells Rook how to reach it")))


@command("agent show", "Show what is known about an agent")
async def show_agent(
    session: "Session",
    *,
    agent_id: Annotated[str | None, Param("[ID]", "The agent. By default, the active one.", complete="agent")],
) -> Outcome:
    from rook_tui.explore.update import is_stale

    store = session.workspace.find_agent(agent_id) if agent_id else session.workspace.active_agent()
    agent = store.load()
    stale = is_stale(session.workspace.root, agent)
    data = {"id": agent.id, "dir": str(store.dir), "stale": stale, "agent": agent.data()}
    return Outcome(data, agent_view(agent, stale=stale, verbose=session.options.verbose))


def _explored_view(found: "Explored") -> "RenderableType":
    active = next(agent for agent in found.agents if agent.id == found.active)
    count, files = plural(len(found.agents), "agent"), plural(found.files, "source file")
    headline = f"Found {count} in {files}." if found.analysed else f"Nothing has changed in {files}: {count}."
    others = "; `rook agent use ID` picks another" if len(found.agents) > 1 else ""
    return stack(
        text(headline, "bold"),
        "",
        _agent_table(found.agents, found.active),
        "",
        table(_facts(active)),
        *(text(note, "yellow") for note in dict.fromkeys(note for agent in found.agents for note in agent.notes)),
        "",
        next_step("rook generate", f"writes scenarios for {active.id}{others}"),
    )


def _agent_table(agents: "Sequence[Agent]", active: str | None, stale: Collection[str] = ()) -> "RenderableType":
    rows = []
    for agent, depth in _nested(agents, None, 0):
        mark = "▸ " if agent.id == active else "  "
        name = text(f"{mark}{'  ' * depth}{agent.id}", "bold" if agent.id == active else "")
        source = text(f"{agent.file}:{agent.line}" if agent.file else "no source")
        rows.append(
            (name, agent.framework, _tool_count(agent), source + text(" stale" if agent.id in stale else "", "yellow"))
        )
    return table(rows, ("  Agent", "Framework", "Tools", "Source"))


def _nested(agents: "Sequence[Agent]", parent: str | None, depth: int) -> "list[tuple[Agent, int]]":
    ids = {agent.id for agent in agents}
    level = [agent for agent in agents if (agent.parent if agent.parent in ids else None) == parent]
    return [row for agent in level for row in ((agent, depth), *_nested(agents, agent.id, depth + 1))]


def _tool_count(agent: "Agent") -> str:
    known = f"{len(agent.tools)}, {len(agent.write_tools)} write" if agent.tools else ""
    return (
        f"{known}, and more" if known and agent.dynamic_tools else known or ("unknown" if agent.dynamic_tools else "-")
    )


def _facts(agent: "Agent") -> list[tuple[str, str]]:
    kinds = Counter(entity.kind.replace("_", " ") for entity in agent.entities)
    counts = {
        "rule": len(agent.rules),
        "confidential value": len(agent.confidential),
        "example request": len(agent.examples),
    }
    found = [plural(count, noun) for noun, count in counts.items() if count]
    invoke = (agent.draft_profile or {}).get("invoke", {})
    started = invoke.get("object") or " ".join(invoke.get("argv", ()))
    rows = [
        ("Reaches", ", ".join(dict.fromkeys(step.to for step in agent.handoffs if step.to != agent.name))),
        ("Reads", ", ".join(tool.full_name for tool in agent.tools if not tool.write)),
        ("Writes", ", ".join(tool.full_name for tool in agent.write_tools)),
        ("Unknown until run", "; ".join(agent.dynamic_tools)),
        ("Found", ", ".join(found + [plural(count, kind) for kind, count in kinds.items()])),
        ("Draft profile", f"POST {invoke['url']}" if "url" in invoke else one_line(started, 60)),
    ]
    return [row for row in rows if row[1]]


def agent_view(agent: "Agent", *, stale: bool, verbose: bool) -> "RenderableType":
    from rook_tui.store.yaml_writer import dump_yaml

    where = f"{agent.framework}, {agent.file}:{agent.line}" if agent.file else "no source"
    kinds: dict[str, list[str]] = {}
    for entity in agent.entities:
        kinds.setdefault(entity.kind, []).append(entity.id)
    labels = Counter(secret.label for secret in agent.confidential)
    prompt = agent.prompt if verbose else one_line(agent.prompt, 300)
    return stack(
        joined(text(agent.name, "bold"), text(f"  {where}", "dim")),
        agent.description or None,
        f"{agent.parent} delegates to it." if agent.parent else None,
        text("Its source has changed. Run `rook explore`.", "yellow") if stale else None,
        *(text(note, "yellow") for note in agent.notes),
        _section("Prompt", [(text(prompt),)] if prompt else [], agent.prompt_source),
        _section("Tools", [_tool_row(tool) for tool in agent.tools]),
        _section("Handoffs", [_handoff_row(handoff) for handoff in agent.handoffs]),
        _section("Unknown until run", [(text(source),) for source in agent.dynamic_tools]),
        _section("MCP servers", [(server.name, _address(server)) for server in agent.servers]),
        _section("Rules", [(rule.id, text(rule.text) + text(f"  {rule.source}", "dim")) for rule in agent.rules]),
        _section("Entities", [(kind, one_line(", ".join(ids), 200)) for kind, ids in kinds.items()]),
        _section("Confidential", [(label, plural(count, "value")) for label, count in labels.items()]),
        _section("Example requests", [(_example(example),) for example in agent.examples]),
        _section("Features", [(feature.id, feature.title) for feature in agent.features]),
        _section("Draft profile", [(text(dump_yaml(agent.draft_profile).strip()),)] if agent.draft_profile else []),
    )


def _section(title: str, rows: "Sequence[Sequence[str | Text]]", note: str = "") -> "RenderableType | None":
    if not rows:
        return None
    body = table(rows) if len(rows[0]) > 1 else stack(*(row[0] for row in rows))
    return stack("", joined((title, "bold"), text(f"  {note}", "dim")), indented(body))


def _address(server: "McpServer") -> str:
    return server.url or " ".join([server.command or "", *server.args])


def _tool_row(tool: "Tool") -> "tuple[Text, Text]":
    call = text(f"{tool.full_name}({', '.join(map(_parameter, tool.parameters))})")
    about = text(f"  {one_line(tool.description, 100)}" if tool.description else "", "dim")
    presence = text(f"  {_PRESENCE[tool.presence]}" if tool.presence in _PRESENCE else "", "yellow")
    owners = text(f"  of {', '.join(tool.owners)}" if tool.owners else "", "cyan")
    return text("write", "not dim yellow") if tool.write else text("read"), call + presence + owners + about


def _handoff_row(handoff: "Handoff") -> "tuple[Text, Text]":
    purpose = text(f"  {one_line(handoff.purpose, 100)}" if handoff.purpose else "", "dim")
    return text(handoff.kind), text(f"{handoff.from_} → {handoff.to}") + purpose


def _example(example: "Example") -> "Text":
    return text(example.text) + text(f"  → {example.tool}" if example.tool else "", "dim")


def _parameter(parameter: "Parameter") -> str:
    ends = [f"{end:g}" if end is not None else "" for end in (parameter.minimum, parameter.maximum)]
    values = "|".join(map(str, parameter.choices)) or ("..".join(ends) if any(ends) else "")
    return parameter.name + ("" if parameter.required else "?") + (f": {one_line(values, 50)}" if values else "")
