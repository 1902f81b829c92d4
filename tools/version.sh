#!/usr/bin/env bash
# Prints the version of this checkout: the tag v1.2.3 gives 1.2.3, and later commits
# give 1.2.3-4-gabcdef0. Before the first tag they count from 0.0.0.
set -euo pipefail

if tag=$(git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null); then
  echo "${tag#v}"
elif commit=$(git describe --always --exclude '*' --dirty 2>/dev/null); then
  echo "0.0.0-$(git rev-list --count HEAD)-g$commit"
else
  echo 0.0.0
fi
