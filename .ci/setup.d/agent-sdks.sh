#!/usr/bin/env bash
# Agent frameworks and model clients, in two venvs: .ci/tools/agent-sdks/ and .ci/tools/model-clients/.
set -euo pipefail

install() {
  local folder=.ci/tools/$1
  shift
  [ "$(cat "$folder/installed" 2>/dev/null)" = "$*" ] && return
  uv venv --quiet --clear --python python "$folder"
  uv pip install --quiet --compile-bytecode --python "$folder/bin/python" "$@"
  echo "$*" >"$folder/installed"
}

install agent-sdks openai-agents==0.28.0 "pydantic-ai-slim[anthropic,openai]==2.82.0"
install model-clients openai==3.76.1 anthropic==2.25.0 google-genai==3.12.0 google-adk==2.17.1 litellm==1.114.2 \
  langchain==1.7.1 langchain-openai==1.8.11 langchain-anthropic==1.9.3 langchain-google-genai==4.6.0
