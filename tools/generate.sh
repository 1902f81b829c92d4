#!/usr/bin/env bash
# Generates the Go code and the configuration reference. With --check it does so in a
# copy of the working tree and fails on a difference, whatever is committed.
set -euo pipefail
cd "$(dirname "$0")/.."

generate() {
  cd "$1/services/server"
  sqlc generate
  go generate ./...
}

if [ "${1:-}" != --check ]; then
  generate .
  exit
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/found"
git ls-files -z --cached --others --exclude-standard |
  while IFS= read -r -d '' file; do [ ! -e "$file" ] || printf '%s\0' "$file"; done |
  tar -c --null -T - -f - | tar -x -C "$work/found" -f -
cp -R "$work/found" "$work/generated"
# sqlc never deletes, so the output of a removed query file would go unnoticed.
find "$work/generated" -path '*/sqlcgen/*.sql.go' -delete
(generate "$work/generated")
if ! (cd "$work" && diff -ru -x go.work.sum found generated); then
  echo "Generated files are out of date: run make generate, and delete any that is only in found/." >&2
  exit 1
fi
