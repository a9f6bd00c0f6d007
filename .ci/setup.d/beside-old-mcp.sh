#!/usr/bin/env bash
# Rook's dependencies in one venv with frameworks that hold `mcp` back: .ci/tools/beside-old-mcp/.
set -euo pipefail

packages=(crewai==1.15.44 strands-agents==1.70.0 langchain-mcp-adapters==0.3.2 pip pytest pytest-xdist)
folder=.ci/tools/beside-old-mcp
wanted="${packages[*]} $(sed -n '/^dependencies/,/^]/p' pyproject.toml | cksum)"

[ "$(cat "$folder/installed" 2>/dev/null)" = "$wanted" ] && exit 0
uv venv --quiet --clear --python python3 "$folder"
uv pip install --quiet --python "$folder/bin/python" --requirements pyproject.toml "${packages[@]}"
echo "$wanted" >"$folder/installed"
