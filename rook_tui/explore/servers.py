"""The MCP servers that an agent is given, in a configuration file or in code."""

import re
from posixpath import basename, dirname, join, normpath
from typing import Any, Literal

from rook_tui.domain.agent import McpServer
from rook_tui.explore.code import nodes as n
from rook_tui.explore.code.literals import data_of, field, text_of
from rook_tui.explore.code.program import Value
from rook_tui.explore.code.resolve import entries, items, options
from rook_tui.explore.credentials import SECRET_NAME, as_variable
from rook_tui.explore.tree import CODE, Tree, file_of
from rook_tui.text.json_data import load_json
from rook_tui.text.strings import slug

_SETTINGS = ("command", "args", "url", "env", "headers", "type", "transport")
_PROJECT_FOLDER = re.compile(r"\$\{?CLAUDE_(PROJECT_DIR|PLUGIN_ROOT)(:-\.)?\}?|\$\{workspaceFolder\}")


def configured_servers(tree: Tree, file: str) -> list[McpServer]:
    """From `.mcp.json`, which may have comments and trailing commas."""
    try:
        data = load_json(tree.text(file) or "{}", comments=True)
    except ValueError as error:
        tree.skip(file, f"not valid JSON ({error})")
        return []
    table = data.get("mcpServers", data.get("servers", data)) if isinstance(data, dict) else None
    return [
        server(name, settings, tree.locate(file, 1, name), tree)
        for name, settings in (table.items() if isinstance(table, dict) else ())
        if isinstance(settings, dict) and (settings.get("command") or settings.get("url"))
    ]


def server(name: str, settings: dict[str, Any], source: str, tree: Tree, folder: str | None = None) -> McpServer:
    folder = dirname(file_of(source)) if folder is None else folder

    def plain(value: object) -> str:
        return _PROJECT_FOLDER.sub(".", str(value)).replace(str(tree.root / folder), ".")

    def table(key: str, prefix: str = "") -> dict[str, str]:
        given = settings.get(key)
        pairs = given.items() if isinstance(given, dict) else ()
        return {key: as_variable(prefix + key, f"${{{key}}}" if item is None else plain(item)) for key, item in pairs}

    args = [plain(arg) for arg in settings["args"]] if isinstance(settings.get("args"), list) else []
    return McpServer(
        name=name,
        command=plain(settings["command"]) if settings.get("command") else None,
        args=[_argument(name, before, arg) for before, arg in zip(["", *args], args, strict=False)],
        env=table("env"),
        cwd=normpath(join(folder, plain(settings.get("cwd") or "."))),
        url=as_variable(f"{name}_url", str(settings["url"])) if settings.get("url") else None,
        headers=table("headers", f"{name}_"),
        transport=_transport(settings) if settings.get("url") else None,
        source=source,
    )


def _transport(settings: dict[str, Any]) -> Literal["http", "sse"] | None:
    """Clients write `http`, `streamable-http`, `streamableHttp` or `streamable_http` for the same thing."""
    declared = str(settings.get("type") or settings.get("transport") or "").lower()
    return "sse" if declared == "sse" else "http" if declared.endswith("http") else None


def _argument(name: str, before: str, arg: str) -> str:
    if named := re.fullmatch(r"([\w-]+)(=|: )(.+)", arg):
        return named[1] + named[2] + as_variable(f"{name}_{named[1]}", named[3])
    secret = before.startswith("--") and "=" not in before and SECRET_NAME.search(before) and not arg.startswith("-")
    return as_variable(f"{name}_{before if secret else 'arg'}", arg)


def declared_servers(value: Value, name: str = "", depth: int = 0) -> list[McpServer]:
    """Any settings with a `command` or a `url` within a client's arguments, if they can be read in full."""
    found: list[McpServer] = []
    for option in options(value) if depth < 6 else ():
        node = option.node
        name = text_of(field(option, "name")) or name or getattr(node, "target", "")
        if field(option, "command", "url"):
            settings = {key: data_of(field(option, key)) for key in _SETTINGS}
            if _complete(settings):
                label = slug(name or basename(str((settings["args"] or ["server"])[-1])).partition(".")[0])
                found.append(server(label, settings, option.source, option.program.tree))
        elif isinstance(node, n.Map):
            found += [
                inner for key, item in entries(option) for inner in declared_servers(item, _key(key, name), depth + 1)
            ]
        elif isinstance(node, n.Seq):
            found += [inner for item in items(option) for inner in declared_servers(item, name, depth + 1)]
        elif isinstance(node, n.Call):
            parts = [*node.args, node.keywords, *([node.callee.owner] if isinstance(node.callee, n.Attr) else [])]
            found += [inner for part in parts for inner in declared_servers(option.at(part), name, depth + 1)]
    return found


def _key(key: str | None, name: str) -> str:
    return name if key is None or re.search(r"(?i)params|servers|transport|connection", key) else key


def _complete(settings: dict[str, Any]) -> bool:
    args = settings["args"] or []
    parts = [settings["command"] or settings["url"], *args] if isinstance(args, list) else [None]
    return all(isinstance(part, str) and "{" not in part and not part.startswith("/") for part in parts)


def entry_file(tree: Tree, declared: McpServer) -> str | None:
    """The server's source, when it is in the project."""
    folder = "" if declared.cwd == "." else declared.cwd
    for word in (*declared.args, declared.command or ""):
        module = word.replace(".", "/")
        built = re.sub(r"(^|/)(dist|build)/(.*)\.js$", r"\1src/\3.ts", word)
        for name in (word, built, f"{module}.py", f"{module}/__main__.py", f"src/{module}.py"):
            if (file := normpath(join(folder, name))) in tree and file.endswith(CODE):
                return file
    return None
