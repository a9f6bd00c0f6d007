#!/usr/bin/env bash
# The LangGraph server and LangChain, in a venv of their own: .ci/tools/langgraph/.
set -euo pipefail

packages=("langgraph-cli[inmem]==0.4.40" langgraph-api==0.16.7 langgraph==1.3.6 langchain==1.7.1 langchain-openai==1.8.11)
folder=.ci/tools/langgraph

[ "$(cat "$folder/installed" 2>/dev/null)" = "${packages[*]}" ] && exit 0
uv venv --quiet --clear --python python "$folder"
uv pip install --quiet --compile-bytecode --python "$folder/bin/python" "${packages[@]}"
echo "${packages[*]}" >"$folder/installed"
