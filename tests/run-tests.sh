#!/bin/sh
# Usage: [UNCROWDED="TEST..."] run-tests.sh STANDIN_FOLDER TEST...
# Runs every CMocka program, TEST_JOBS at a time, and ends with the count of their tests. The default
# is one more than there are CPUs, since many tests sleep. The UNCROWDED programs come last, with a
# CPU each.
set -u

# Prints a program's summary in one piece, and leaves its three counts in the folder.
run_one() {
    standin=$1
    log=$(mktemp "$2/log.XXXXXX")
    counts=$2/counts
    program=$3
    start=$(date +%s)
    case $program in
    *test_standin) LD_LIBRARY_PATH=$standin "$program" >"$log" 2>&1 ;;
    *) "$program" >"$log" 2>&1 ;;
    esac
    status=$?
    times >"$log.times"
    cpu=$(awk -F '[ms ]+' 'END { printf "%.0f", 60 * ($1 + $3) + $2 + $4 }' "$log.times")
    ok=$(grep -c '^\[       OK \]' "$log")
    run=$(grep -c '^\[ RUN      \]' "$log")
    skips=$(sed -n 's/^ *\([0-9][0-9]*\) SKIPPED TEST.*/\1/p' "$log")
    failures=$((run - ok - ${skips:-0}))
    if [ "$status" -ne 0 ] && [ "$failures" -eq 0 ]; then
        failures=1
    fi
    {
        echo "== $program: $ok passed in $(($(date +%s) - start)) s, with $cpu s of CPU"
        if [ "$failures" -ne 0 ]; then
            cat "$log"
        else
            grep '^needs ' "$log" | sort | uniq -c |
                sed 's/^ *\([0-9]*\) needs/   \1 skipped for want of/'
        fi
    } >"$log.summary"
    flock "$2" cat "$log.summary"
    echo "$ok $failures ${skips:-0}" >>"$counts"
}

if [ "$1" = --one ]; then
    shift
    run_one "$@"
    exit
fi

standin=$1
shift
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
: >"$folder/counts"

# Usage: run_all JOBS TEST...
run_all() {
    jobs=${TEST_JOBS:-$1}
    shift
    printf '%s\n' "$@" | xargs -P "$jobs" -I {} sh "$0" --one "$standin" "$folder" {}
}

run_all $(($(nproc) + 1)) "$@"
# shellcheck disable=SC2086 # The list is split into words on purpose.
{
    run_all "$(nproc)" ${UNCROWDED-}
    set -- "$@" ${UNCROWDED-}
}

# A program that left no counts has failed.
awk -v programs=$# '
    { passed += $1; failed += $2; skipped += $3 }
    END {
        failed += programs - NR
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed > 0
    }' "$folder/counts"
