#!/usr/bin/env bash
# CrewAI, smolagents and Strands, in a venv of their own: .ci/tools/crewai-smolagents-strands/.
set -euo pipefail

packages=(crewai==1.15.44 "smolagents[openai]==1.26.0" "strands-agents[openai]==1.70.0" openai==2.54.0)
folder=.ci/tools/crewai-smolagents-strands

[ "$(cat "$folder/installed" 2>/dev/null)" = "${packages[*]}" ] && exit 0
uv venv --quiet --clear --python python3 "$folder"
uv pip install --quiet --python "$folder/bin/python" "${packages[@]}"
echo "${packages[*]}" >"$folder/installed"
