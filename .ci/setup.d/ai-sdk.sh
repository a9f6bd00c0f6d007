#!/usr/bin/env bash
# Vercel's AI SDK 7, 5 and 4, with the Node.js that the newest needs, in .ci/tools/ai-sdk/.
set -euo pipefail

node=nodejs=22.22.3
packages=(ai@7.1.5 @ai-sdk/openai@4.0.133 ai5@npm:ai@5.0.296 ai4@npm:ai@4.3.19 zod@3.25.76)
folder=$PWD/.ci/tools/ai-sdk

[ "$(cat "$folder/installed" 2>/dev/null)" = "$node ${packages[*]}" ] && exit 0
command -v micromamba >/dev/null || { echo "Node.js 22 comes from conda-forge: install micromamba." >&2; exit 1; }
mkdir -p "$folder"
micromamba create --yes --quiet --prefix "$folder/node" --override-channels -c conda-forge "$node"
PATH="$folder/node/bin:$PATH" npm install --prefix "$folder" --no-audit --no-fund --loglevel=error "${packages[@]}"
echo "$node ${packages[*]}" >"$folder/installed"
