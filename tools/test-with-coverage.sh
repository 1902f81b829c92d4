#!/usr/bin/env bash
# test-with-coverage.sh PERCENT PACKAGE... runs the tests with the race detector and
# fails unless they execute that share of the hand-written statements. What the built
# program executes in tests counts. Generated code and helpers of tests do not.
# `go tool cover -html bin/coverage/merged.out` shows the lines.
set -euo pipefail
cd "$(dirname "$0")/.."

minimum=$1
shift
out=$PWD/bin/coverage
rm -rf "$out"
mkdir -p "$out/program"

measured=$(go list "$@" | grep -vE '/test(/|$)|test$|/sqlcgen$' | paste -sd, -)
BOTHY_TEST_COVER_DIR=$out/program go test -race -count=1 -timeout=20m -coverpkg="$measured" -coverprofile="$out/tests.out" "$@" |
  sed -E 's/[[:space:]]+coverage: .*//; /^[[:space:]]+example\.com[^[:space:]]*$/d'
go tool covdata textfmt -i="$out/program" -o="$out/program.out"

git grep --untracked -lE '^// Code generated .* DO NOT EDIT\.$' -- '*.go' | sed 's|^|example.com/bothy/|' >"$out/generated"
# A block appears once for each test binary, as "file:range statements count".
awk -v minimum="$minimum" -v merged="$out/merged.out" '
  NR == FNR { generated[$0]; next }
  /^mode:/ { next }
  { split($1, place, ":"); if (!(place[1] in generated)) { size[$1] = $2; count[$1] += $3 } }
  END {
    print "mode: set" >merged
    for (block in size) {
      print block, size[block], (count[block] > 0) >merged
      all += size[block]
      if (count[block] > 0) covered += size[block]
    }
    printf "Statement coverage of hand-written Go: %.1f%% of %d; at least %d%% is required.\n", 100 * covered / all, all, minimum
    exit (100 * covered < minimum * all)
  }' "$out/generated" "$out/tests.out" "$out/program.out"
