#!/usr/bin/env bash
# What ADK's evaluator needs beside ADK to score a reply, in a folder for PYTHONPATH: .ci/tools/rouge-score/.
set -euo pipefail

packages=(rouge-score==0.1.2 nltk==3.10.4)
folder=.ci/tools/rouge-score

[ "$(cat "$folder/installed" 2>/dev/null)" = "${packages[*]}" ] && exit 0
rm -rf "$folder"
uv pip install --quiet --compile-bytecode --python python --target "$folder" "${packages[@]}"
echo "${packages[*]}" >"$folder/installed"
