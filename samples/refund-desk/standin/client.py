"""Starts the stdio servers of an MCP configuration and calls them."""

import json
import os
import re
import subprocess
from pathlib import Path


def expanded(text):
    """`${NAME:-default}`, as Claude Code reads it."""
    return re.sub(r"\$\{(\w+):-([^}]*)\}", lambda found: os.environ.get(found[1]) or found[2], text)


class Connection:
    def __init__(self, entry):
        self.process = subprocess.Popen(
            [expanded(entry["command"]), *entry.get("args", [])],
            env={**os.environ, **entry.get("env", {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.sent = 0

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def request(self, method, **params):
        self.sent += 1
        self.send(id=self.sent, method=method, params=params)
        for line in self.process.stdout:
            message = json.loads(line)
            if message.get("id") == self.sent and "method" not in message:
                return message.get("result") or {"isError": True, "content": [{"text": message["error"]["message"]}]}
        raise SystemExit("An MCP server stopped.")


class Client:
    def __init__(self, config):
        self.connections = [Connection(entry) for entry in json.loads(Path(config).read_text())["mcpServers"].values()]
        self.owners = {}
        for connection in self.connections:
            about = {"name": "stand-in", "version": "1.0"}
            connection.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
            connection.send(method="notifications/initialized")
            for listed in connection.request("tools/list").get("tools", []):
                self.owners[listed["name"]] = connection

    def call(self, name, **arguments):
        """The result's text, and whether it is an error."""
        if name not in self.owners:
            return f"No server offers {name}.", True
        result = self.owners[name].request("tools/call", name=name, arguments=arguments)
        return "\n".join(block.get("text", "") for block in result["content"]), bool(result.get("isError"))

    def close(self):
        for connection in self.connections:
            connection.process.communicate()
