"""Agents as a person reads them."""

from collections import Counter
from collections.abc import Collection, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from rook_tui.commands.views import next_step, stack, table, text
from rook_tui.domain.agent import Agent, Parameter, Tool
from rook_tui.explore.update import Explored
from rook_tui.store.yaml_writer import dump_yaml
from rook_tui.text.strings import one_line, plural

_PRESENCE = {"missing": "its server lacks it", "undeclared": "on its server, not declared"}


def explored_view(found: Explored) -> RenderableType:
    active = next(agent for agent in found.agents if agent.id == found.active)
    count, files = plural(len(found.agents), "agent"), plural(found.files, "source file")
    headline = f"Found {count} in {files}." if found.analysed else f"Nothing has changed in {files}: {count}."
    others = "; `rook agent use ID` picks another" if len(found.agents) > 1 else ""
    return stack(
        text(headline, "bold"),
        "",
        agent_table(found.agents, found.active),
        "",
        table(_facts(active)),
        *(text(note, "yellow") for note in dict.fromkeys(note for agent in found.agents for note in agent.notes)),
        "",
        next_step("rook generate", f"writes scenarios for {active.id}{others}"),
    )


def agent_table(agents: Sequence[Agent], active: str | None, stale: Collection[str] = ()) -> RenderableType:
    rows = []
    for agent, depth in _nested(agents, None, 0):
        mark = "▸ " if agent.id == active else "  "
        name = text(f"{mark}{'  ' * depth}{agent.id}", "bold" if agent.id == active else "")
        source = text(f"{agent.file}:{agent.line}" if agent.file else "no source")
        rows.append(
            (name, agent.framework, _tool_count(agent), source + text(" stale" * (agent.id in stale), "yellow"))
        )
    return table(rows, ("  Agent", "Framework", "Tools", "Source"))


def _nested(agents: Sequence[Agent], parent: str | None, depth: int) -> list[tuple[Agent, int]]:
    ids = {agent.id for agent in agents}
    level = [agent for agent in agents if (agent.parent if agent.parent in ids else None) == parent]
    return [row for agent in level for row in ((agent, depth), *_nested(agents, agent.id, depth + 1))]


def _tool_count(agent: Agent) -> str:
    known = f"{len(agent.tools)}, {len(agent.write_tools)} write" if agent.tools else ""
    return (
        f"{known}, and more" if known and agent.dynamic_tools else known or ("unknown" if agent.dynamic_tools else "-")
    )


def _facts(agent: Agent) -> list[tuple[str, str]]:
    kinds = Counter(entity.kind.replace("_", " ") for entity in agent.entities)
    counts = {
        "rule": len(agent.rules),
        "confidential value": len(agent.confidential),
        "example request": len(agent.examples),
    }
    found = [plural(count, noun) for noun, count in counts.items() if count]
    invoke = (agent.draft_profile or {}).get("invoke", {})
    rows = [
        ("Reads", ", ".join(tool.full_name for tool in agent.tools if not tool.write)),
        ("Writes", ", ".join(tool.full_name for tool in agent.write_tools)),
        ("Unknown until run", "; ".join(agent.dynamic_tools)),
        ("Found", ", ".join(found + [plural(count, kind) for kind, count in kinds.items()])),
        (
            "Draft profile",
            f"POST {invoke['url']}" if "url" in invoke else one_line(" ".join(invoke.get("argv", ())), 60),
        ),
    ]
    return [row for row in rows if row[1]]


def agent_view(agent: Agent, *, stale: bool, verbose: bool) -> RenderableType:
    where = f"{agent.framework}, {agent.file}:{agent.line}" if agent.file else "no source"
    kinds: dict[str, list[str]] = {}
    for entity in agent.entities:
        kinds.setdefault(entity.kind, []).append(entity.id)
    labels = Counter(each.label for each in agent.confidential)
    prompt = agent.prompt if verbose else one_line(agent.prompt, 300)
    return stack(
        Text.assemble(text(agent.name, "bold"), text(f"  {where}", "dim")),
        agent.description or None,
        f"{agent.parent} delegates to it." if agent.parent else None,
        text("Its source has changed. Run `rook explore`.", "yellow") if stale else None,
        *(text(note, "yellow") for note in agent.notes),
        _section("Prompt", [(text(prompt),)] if prompt else [], agent.prompt_source),
        _section("Tools", [_tool_row(tool) for tool in agent.tools]),
        _section("Unknown until run", [(text(each),) for each in agent.dynamic_tools]),
        _section("MCP servers", [(s.name, s.url or " ".join([s.command or "", *s.args])) for s in agent.servers]),
        _section("Rules", [(rule.id, text(rule.text) + text(f"  {rule.source}", "dim")) for rule in agent.rules]),
        _section("Entities", [(kind, one_line(", ".join(ids), 200)) for kind, ids in kinds.items()]),
        _section("Confidential", [(label, plural(count, "value")) for label, count in labels.items()]),
        _section("Example requests", [(text(example.text),) for example in agent.examples]),
        _section("Features", [(feature.id, feature.title) for feature in agent.features]),
        _section("Draft profile", [(text(dump_yaml(agent.draft_profile).strip()),)] if agent.draft_profile else []),
    )


def _section(title: str, rows: Sequence[Sequence[str | Text]], note: str = "") -> RenderableType | None:
    if not rows:
        return None
    body = table(rows) if len(rows[0]) > 1 else stack(*(row[0] for row in rows))
    return stack(
        "", Text.assemble((title, "bold"), text(f"  {note}", "dim")), Padding(body, (0, 0, 0, 2), expand=False)
    )


def _tool_row(tool: Tool) -> tuple[Text, Text]:
    call = text(f"{tool.full_name}({', '.join(map(_parameter, tool.parameters))})")
    about = text(f"  {one_line(tool.description, 100)}" if tool.description else "", "dim")
    presence = text(f"  {_PRESENCE[tool.presence]}" if tool.presence in _PRESENCE else "", "yellow")
    return text("write", "not dim yellow") if tool.write else text("read"), call + presence + about


def _parameter(parameter: Parameter) -> str:
    ends = [f"{end:g}" if end is not None else "" for end in (parameter.minimum, parameter.maximum)]
    values = "|".join(map(str, parameter.choices)) or ("..".join(ends) if any(ends) else "")
    return parameter.name + ("" if parameter.required else "?") + (f": {one_line(values, 50)}" if values else "")
