#!/usr/bin/env bash
# Claude Code and the official filesystem MCP server, in .ci/tools/claude-code/node_modules/.bin/.
set -euo pipefail

packages=(@anthropic-ai/claude-code@2.1.358 @modelcontextprotocol/server-filesystem@2026.8.31)
folder=.ci/tools/claude-code

[ "$(cat "$folder/installed" 2>/dev/null)" = "${packages[*]}" ] && exit 0
command -v npm >/dev/null || { apt-get update -qq && apt-get install -y -qq nodejs npm; }
mkdir -p "$folder"
npm install --prefix "$folder" --no-audit --no-fund --loglevel=error "${packages[@]}"
"$folder/node_modules/.bin/claude" --version
echo "${packages[*]}" >"$folder/installed"
