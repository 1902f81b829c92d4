#!/usr/bin/env bash
# Runs a command beside a real S3, so that the store tests also run against one:
#
#   tools/with-seaweedfs.sh go test -p 1 -parallel 1 ./services/server/internal/modules/files/... ./services/server/test/files
#
# Run the tests one at a time. Some cut an upload off on purpose, and SeaweedFS can then close
# an inner connection that all uploads share, so that it answers another test's upload with 500.
#
# It installs SeaweedFS from conda-forge into bin/seaweedfs unless weed is on the PATH.
set -euo pipefail

if [ $# -eq 0 ]; then
  echo "usage: $0 COMMAND [ARGUMENT...]" >&2
  exit 2
fi

prefix="$(cd "$(dirname "$0")/.." && pwd)/bin/seaweedfs"
weed=$(command -v weed || echo "$prefix/bin/weed")
if [ ! -x "$weed" ]; then
  if ! command -v micromamba >/dev/null; then
    echo "$0: install micromamba, or put weed from SeaweedFS on the PATH" >&2
    exit 1
  fi
  echo "Installing SeaweedFS from conda-forge into $prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge seaweedfs
fi

# Each of the four ports has a twin for gRPC, 10000 higher. All lie below the range
# from which the system hands out ports.
port=${BOTHY_TEST_S3_PORT:-$((12000 + RANDOM % 2000 * 4))}
export BOTHY_TEST_S3_ENDPOINT="http://127.0.0.1:$port"
export BOTHY_TEST_S3_ACCESS_KEY=bothy-test
export BOTHY_TEST_S3_SECRET_KEY="secret-$RANDOM-$RANDOM"

# Each test has a bucket of its own, and each bucket takes several volumes.
data=$(mktemp -d)
AWS_ACCESS_KEY_ID=$BOTHY_TEST_S3_ACCESS_KEY AWS_SECRET_ACCESS_KEY=$BOTHY_TEST_S3_SECRET_KEY \
  "$weed" server -s3 -dir="$data" -ip=127.0.0.1 -ip.bind=127.0.0.1 \
  -s3.port="$port" -master.port=$((port + 1)) -volume.port=$((port + 2)) -filer.port=$((port + 3)) \
  -s3.port.iceberg=0 -s3.localSocket="$data/s3.sock" -filer.localSocket="$data/filer.sock" \
  -master.peers=none -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=1000 \
  >"$data/log" 2>&1 &
server=$!

# The data is throwaway, and a polite stop takes half a minute.
stop() {
  kill -KILL "$server" 2>/dev/null || true
  wait "$server" 2>/dev/null || true
  rm -rf "$data"
}
trap stop EXIT

# The S3 port opens before a volume can take writes, so this also stores something.
ready() {
  (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null &&
    curl --silent --fail --noproxy '*' --max-time 10 --output /dev/null --upload-file "$0" "http://127.0.0.1:$((port + 3))/ready"
}

until ready; do
  if ! kill -0 "$server" 2>/dev/null || [ $((tries = ${tries:-0} + 1)) -gt 600 ]; then
    echo "$0: SeaweedFS did not start on port $port (BOTHY_TEST_S3_PORT picks another):" >&2
    tail -n 20 "$data/log" >&2
    exit 1
  fi
  sleep 0.2
done

"$@"
