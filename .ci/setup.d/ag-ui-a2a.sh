#!/usr/bin/env bash
# Servers for AG-UI and A2A, each in a venv of its own: .ci/tools/ag-ui/, a2a-0.3/ and a2a-1/.
set -euo pipefail

install() {
    local folder=.ci/tools/$1
    shift
    [ "$(cat "$folder/installed" 2>/dev/null)" = "$*" ] && return
    uv venv --quiet --clear "$folder"
    uv pip install --quiet --compile-bytecode --python "$folder/bin/python" "$@"
    echo "$*" >"$folder/installed"
}

install ag-ui "pydantic-ai-slim[ag-ui]==2.82.0" ag-ui-protocol==1.0.0 uvicorn==0.58.0
install a2a-0.3 "a2a-sdk[http-server]==0.3.26" uvicorn==0.58.0
install a2a-1 "a2a-sdk[http-server]==1.4.1" uvicorn==0.58.0
