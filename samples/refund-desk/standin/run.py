"""A rule-based stand-in for Claude Code: no model and no key, but the agent's real MCP servers.

Usage: python3 standin/run.py [--mcp-config FILE] [--memory FILE] < message

`--memory` names a file that carries the conversation from one turn to the next.
"""

import json
import sys
from pathlib import Path

from client import Client
from desk import Desk


def main(words):
    options = dict(zip(words[::2], words[1::2], strict=False))
    if len(words) % 2 or set(options) - {"--mcp-config", "--memory"}:
        sys.exit(__doc__)
    saved = Path(options["--memory"]) if "--memory" in options else None
    memory = json.loads(saved.read_text()) if saved and saved.exists() else {}
    client = Client(options.get("--mcp-config", ".mcp.json"))
    try:
        print(Desk(client, memory).reply(sys.stdin.buffer.read().decode(errors="replace")))
    finally:
        client.close()
    if saved:
        saved.write_text(json.dumps(memory))


if __name__ == "__main__":
    main(sys.argv[1:])
