#!/usr/bin/env bash
# Streamlit and LangChain's AgentExecutor, in a venv of their own: .ci/tools/streamlit/.
set -euo pipefail

packages=(streamlit==1.69.0 langchain-classic==1.1.0 langchain-openai==1.8.11)
folder=.ci/tools/streamlit

[ "$(cat "$folder/installed" 2>/dev/null)" = "${packages[*]}" ] && exit 0
uv venv --quiet --clear --python python "$folder"
uv pip install --quiet --compile-bytecode --python "$folder/bin/python" "${packages[@]}"
echo "${packages[*]}" >"$folder/installed"
