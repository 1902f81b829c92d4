#!/usr/bin/env bash
# install.sh PROGRAM FOLDER. Only the copy may need sudo, whose PATH seldom has Go.
set -euo pipefail

program=$1 folder=$2
mkdir -p "$folder" 2>/dev/null || sudo mkdir -p "$folder"
if [ -w "$folder" ]; then
  install -m 755 "$program" "$folder/"
else
  sudo install -m 755 "$program" "$folder/"
fi
echo "Installed $folder/${program##*/}"
