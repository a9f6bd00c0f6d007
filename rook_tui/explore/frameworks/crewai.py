"""CrewAI keeps an agent's role in a YAML file, and may give it tools through its tasks."""

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.data import file_value
from rook_tui.explore.code.literals import field, text_of
from rook_tui.explore.code.program import Value, value_in
from rook_tui.explore.code.resolve import argument
from rook_tui.explore.code.uses import is_one_of
from rook_tui.explore.draft import Draft
from rook_tui.explore.tools import collect


def settings(site: Value) -> Value | None:
    """`config=self.agents_config["x"]`, which `@CrewBase` loads from the file of that name."""
    config = argument(site, None, "config")
    if config is None or field(config, "role") or not isinstance(config.node, n.Index):
        return config
    named = text_of(config.at(config.node.owner)) or "config/agents.yaml"
    file = site.program.tree.nearest(named, site.file)
    return field(file_value(site.program, file, parsed=True), text_of(config.at(config.node.key))) if file else None


def with_task_tools(site: Value, draft: Draft) -> Draft:
    for module in site.program.users(site.file, "Task", and_imported=True):
        for call, scope in module.calls.get("Task", ()):
            task = value_in(site.program, scope, call)
            if (tools := argument(task, None, "tools")) and is_one_of(site, argument(task, None, "agent")):
                collect(draft.toolbox, tools)
    return draft
