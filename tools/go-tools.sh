#!/usr/bin/env bash
# go-tools.sh FOLDER builds the tools of tools/go.mod into FOLDER, unless it has
# them in the pinned version, built by this release of Go.
set -euo pipefail

mkdir -p "$1"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")"
export GOWORK=off

release=$(go env GOVERSION | cut -d. -f1,2)
stale=()
while read -r package module version; do
  built=$(go version -m "$folder/${package##*/}" 2>/dev/null | tr '\t\n' '  ') || true
  [[ $built == *": $release"*" mod $module $version "* ]] || stale+=("$package")
done <<<"$(go list -f '{{.ImportPath}} {{.Module.Path}} {{.Module.Version}}' tool)"

if [ ${#stale[@]} -gt 0 ]; then
  echo "Building into $folder, which takes some minutes once: ${stale[*]##*/}"
  go build -buildvcs=false -o "$folder/" "${stale[@]}"
fi
