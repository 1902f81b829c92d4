#!/bin/sh
# Builds bothy as it was at a git revision, once, and prints the path of the program.
# It prints no path if the revision is empty or not in this checkout, as in a shallow clone.
set -eu

revision=${1:-}
[ -n "$revision" ] || exit 0
if ! commit=$(git rev-parse --quiet --verify "$revision^{commit}" 2>/dev/null); then
	echo "There is no revision $revision in this checkout, so nothing is compared with it." >&2
	exit 0
fi

program=$PWD/bin/baseline/$commit/bothy
if [ ! -x "$program" ]; then
	source=$(mktemp -d)
	trap 'rm -rf "$source"' EXIT
	git archive "$commit" | tar -x -C "$source"
	go build -C "$source" -buildvcs=false -o "$program" ./services/server/cmd/bothy >&2
fi
echo "$program"
