# shellcheck shell=sh
# For the scripts beside this one. The first failure ends the script.

fail() {
    printf 'FAILED: %s\n' "$*" >&2
    exit 1
}

# Usage: succeeds COMMAND...  Its output and errors are then in $output.
succeeds() {
    output=$("$@" 2>&1) || fail "$* ended with $?:
$output"
}

# Usage: same WHAT ACTUAL EXPECTED
same() {
    [ "$2" = "$3" ] || fail "$1 is
$2
instead of
$3"
}

# Usage: printed PATTERN
printed() {
    printf '%s\n' "$output" | grep -qE -- "$1" || fail "no $1 in:
$output"
}
