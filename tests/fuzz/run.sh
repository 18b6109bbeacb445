#!/bin/sh
# Usage: run.sh PROGRAM TARGET RUNS SEED
# Starts from our own small files. An input that fails is left beside the program.
set -eu

program=$1
corpus=$program.corpus
rm -rf "$corpus"
mkdir "$corpus"

case $2 in
profile) cp tests/fixtures/format-*.json "$corpus" ;;
recording) cp tests/fixtures/format-*.rec "$corpus" ;;
nvprof) cp tests/fixtures/nvidia/*.txt tests/fixtures/nvidia/*.csv "$corpus" ;;
sqlite)
    for script in tests/fixtures/nvidia/*.sql; do
        sqlite3 -cmd 'PRAGMA page_size=512' "$corpus/$(basename "$script" .sql)" < "$script"
    done
    ;;
any_format) cp tests/fuzz/seeds/*/*.txt tests/fuzz/seeds/*/*.log tests/fixtures/nvidia/*.txt "$corpus" ;;
*) cp tests/fuzz/seeds/"$2"/* "$corpus" ;;
esac

if "$program" -runs="$3" -seed="$4" -timeout=60 -close_fd_mask=3 -artifact_prefix="$program." \
    "$corpus" > "$program.log" 2>&1; then
    echo "  FUZZ  $2: $3 inputs"
else
    tail -n 60 "$program.log"
    exit 1
fi
