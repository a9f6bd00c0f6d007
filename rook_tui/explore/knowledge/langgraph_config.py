"""The graphs that a `langgraph.json` declares, and a profile that reaches one through LangGraph's own server."""

from collections.abc import Iterator
from posixpath import dirname, join, normpath
from typing import Any, NamedTuple

from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.data import parse_data
from rook_tui.explore.code.program import Program, Value, value_in
from rook_tui.explore.code.resolve import options, returned
from rook_tui.explore.knowledge.python_object import holds, needs_no_arguments
from rook_tui.explore.knowledge.python_project import interpreter
from rook_tui.explore.tree import CODE, Tree


class Graph(NamedTuple):
    name: str
    folder: str
    """Where its `langgraph.json` is."""
    file: str
    variable: str
    needs_server: bool = False
    """It is JavaScript, or a function that the server must hand a configuration to."""


def declared_graph(site: Value) -> Graph | None:
    """The entry that stands for the agent made at `site`."""
    program = site.program
    for folder in program.tree.folders_above(site.file):
        for graph in _graphs(program, folder):
            exported = value_in(program, program.module(graph.file).scope, n.Name(graph.variable))
            factories = [option for option in options(exported) if isinstance(option.node, n.Func)]
            results = [result for factory in factories for result in returned(factory)]
            if any(holds(value, site, any_reading=bool(factories)) for value in results or [exported]):
                configured = any(isinstance(f.node, n.Func) and not needs_no_arguments(f.node) for f in factories)
                return graph._replace(needs_server=configured or not graph.file.endswith(".py"))
    return None


def _graphs(program: Program, folder: str) -> Iterator[Graph]:
    settings_file = join(folder, "langgraph.json")
    settings = parse_data(program.tree, settings_file) if settings_file in program.tree else None
    graphs = settings.get("graphs") if isinstance(settings, dict) else None
    for name, entry in graphs.items() if isinstance(graphs, dict) else ():
        place, _, variable = str(entry.get("path") if isinstance(entry, dict) else entry).rpartition(":")
        if place.endswith(CODE):
            file: str | None = normpath(join(folder, place))
        else:
            file = program.imports.file_of(place, join(folder, "langgraph.py"))
        if file and file in program.tree:
            yield Graph(name, folder, file, variable)


def from_graph_server(tree: Tree, graph: Graph) -> dict[str, Any]:
    if graph.file.endswith(".py"):
        program = [join(dirname(interpreter(tree, graph.folder) or ""), "langgraph"), "dev", "--no-reload"]
    else:
        program = ["node_modules/.bin/langgraphjs", "dev"]
    base = "http://127.0.0.1:{{port}}"
    return {
        "id": "draft",
        "kind": "http",
        "protocol": "langgraph",
        "serve": {
            "argv": [*program, "--no-browser", "--host", "127.0.0.1", "--port", "{{port}}"],
            **({"cwd": graph.folder} if graph.folder else {}),
            "env": {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"},
            "ready": f"{base}/ok",
        },
        "invoke": {
            "method": "POST",
            "url": base + "/threads/{{session}}/runs/stream",
            "body": {
                "assistant_id": graph.name,
                "stream_mode": ["values", "messages-tuple"],
                "stream_subgraphs": True,
                "input": {"messages": [{"role": "user", "content": "{{goal}}"}]},
            },
        },
    }
