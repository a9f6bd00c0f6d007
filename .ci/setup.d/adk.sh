#!/usr/bin/env bash
# Google's ADK with its API server, and LiteLLM for other providers' models, in a venv of their own: .ci/tools/adk/.
set -euo pipefail

packages=(google-adk==2.17.1 litellm==1.114.2)
folder=.ci/tools/adk

[ "$(cat "$folder/installed" 2>/dev/null)" = "${packages[*]}" ] && exit 0
uv venv --quiet --clear --python python "$folder"
uv pip install --quiet --compile-bytecode --python "$folder/bin/python" "${packages[@]}"
echo "${packages[*]}" >"$folder/installed"
