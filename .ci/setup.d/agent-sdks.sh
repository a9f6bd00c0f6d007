#!/usr/bin/env bash
# The OpenAI Agents SDK and Pydantic AI, in a venv of their own: .ci/tools/agent-sdks/.
set -euo pipefail

packages=(openai-agents==0.28.0 "pydantic-ai-slim[anthropic,openai]==2.82.0")
folder=.ci/tools/agent-sdks

[ "$(cat "$folder/installed" 2>/dev/null)" = "${packages[*]}" ] && exit 0
python -m venv --clear "$folder"
"$folder/bin/pip" install --quiet --disable-pip-version-check "${packages[@]}"
echo "${packages[*]}" >"$folder/installed"
