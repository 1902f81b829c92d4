#!/usr/bin/env bash
# lint-changed.sh BASE runs golangci-lint on the Go packages that have changed since the
# branch left BASE, whether or not the change is committed.
set -euo pipefail
cd "$(dirname "$0")/.."

fork=$(git merge-base "$1" HEAD)
packages=$(
  {
    git diff --name-only --diff-filter=d "$fork" -- '*.go'
    git ls-files --others --exclude-standard -- '*.go'
  } | sed -E 's|/[^/]*$||; s|^|./|' | sort -u
)
if [ -z "$packages" ]; then
  echo "No Go package differs from $1, so there is nothing to lint."
  exit
fi
xargs golangci-lint run <<<"$packages"
