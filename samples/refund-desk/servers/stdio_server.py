"""Just enough of MCP over stdio to serve tools. The standard library alone keeps the start-up short."""

import json
import sys
from pathlib import Path

TYPES = {str: "string", float: "number"}


class ToolError(Exception):
    """The tool ran, and answers with an error."""


def load(table):
    """The rows of a file in data/, by id. Changes to them last as long as the process."""
    rows = json.loads((Path(__file__).parent.parent / "data" / f"{table}.json").read_text())[table]
    return {row["id"]: row for row in rows}


class Server:
    def __init__(self, name):
        self.name = name
        self.tools = {}

    def tool(self, *, read_only=False):
        def register(function):
            properties = {name: {"type": TYPES[kind]} for name, kind in function.__annotations__.items()}
            listing = {
                "name": function.__name__,
                "description": function.__doc__,
                "inputSchema": {"type": "object", "properties": properties, "required": list(properties)},
                "annotations": {"readOnlyHint": read_only},
            }
            self.tools[function.__name__] = (function, listing)
            return function

        return register

    def run(self):
        for line in sys.stdin:
            request = json.loads(line)
            if "id" in request and "method" in request:
                answer = self.answer(request["method"], request.get("params") or {})
                print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)

    def answer(self, method, params):
        if method == "initialize":
            about = {"name": self.name, "version": "1.0"}
            return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
        if method == "ping":
            return {"result": {}}
        if method == "tools/list":
            return {"result": {"tools": [listing for _, listing in self.tools.values()]}}
        if method == "tools/call":
            return {"result": self.call(params.get("name"), params.get("arguments") or {})}
        return {"error": {"code": -32601, "message": f"Unknown method {method}"}}

    def call(self, name, arguments):
        try:
            function, _ = self.tools[name]
            typed = {key: kind(arguments[key]) for key, kind in function.__annotations__.items()}
            text, failed = json.dumps(function(**typed)), False
        except ToolError as error:
            text, failed = str(error), True
        except (KeyError, TypeError, ValueError) as error:
            text, failed = f"Bad call to {name}: {error!r}", True
        return {"content": [{"type": "text", "text": text}], "isError": failed}
