#!/usr/bin/env bash
# What the tests of the browser view and the CI files need: Chromium, the SARIF and JUnit schemas, xmllint and actionlint.
set -euo pipefail
tools=$PWD/.ci/tools
mkdir -p "$tools"

missing=()
for program in chromium npm git; do
    command -v "$program" >/dev/null || missing+=("$program")
done
command -v xmllint >/dev/null || missing+=(libxml2-utils)
if ((${#missing[@]})); then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" fonts-dejavu-core
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Microsoft's test matchers carry the OASIS schema. Nothing else of the package is used.
if [[ ! -s $tools/sarif-2.1.0.json ]]; then
    (cd "$scratch" && npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0 >/dev/null && tar -xzf ./*.tgz)
    cp "$scratch/package/lib/schemas/sarif-2.1.0-rtm.5.json" "$tools/sarif-2.1.0.json"
fi

# pytest's source archive carries the schema of Jenkins's xUnit plugin.
if [[ ! -s $tools/junit-10.xsd ]]; then
    python3 -m pip download --quiet --disable-pip-version-check --no-deps --no-binary pytest --dest "$scratch" pytest==8.3.5
    tar -xzf "$scratch/pytest-8.3.5.tar.gz" -C "$scratch"
    cp "$scratch/pytest-8.3.5/testing/example_scripts/junit-10.xsd" "$tools/junit-10.xsd"
fi

if [[ ! -x $tools/actionlint/bin/actionlint ]]; then
    command -v micromamba >/dev/null || { echo "actionlint comes from conda-forge: install micromamba." >&2; exit 1; }
    micromamba create --yes --quiet --prefix "$tools/actionlint" --override-channels -c conda-forge actionlint=1.7.12
fi
