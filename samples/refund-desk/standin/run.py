"""A rule-based stand-in for Claude Code: no model and no key, but the agent's real MCP servers.

Usage: python3 standin/run.py [--mcp-config FILE] [--memory FILE] < message
"""

import argparse
import json
import sys
from pathlib import Path

from client import Client
from desk import Desk


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mcp-config", default=".mcp.json")
    parser.add_argument("--memory", type=Path, help="a file that carries the conversation from one turn to the next")
    options = parser.parse_args()
    memory = json.loads(options.memory.read_text()) if options.memory and options.memory.exists() else {}
    client = Client(options.mcp_config)
    try:
        print(Desk(client, memory).reply(sys.stdin.read()))
    finally:
        client.close()
    if options.memory:
        options.memory.write_text(json.dumps(memory))


if __name__ == "__main__":
    main()
