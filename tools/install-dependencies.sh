#!/bin/sh
# Installs the Debian packages that building and testing need, and any others that are named.
set -eu

building="gcc g++ libc6-dev libunwind-dev libpapi-dev libdw-dev libjansson-dev libsqlite3-dev"
building="$building libcapstone-dev libinih-dev libutf8proc-dev zlib1g-dev"
# Not gcc-offload-nvptx, which a few tests can use: beside CUDA 13, it breaks plain gcc -fopenacc.
testing="libcmocka-dev gfortran libblas-dev groff-base pkgconf sqlite3"

if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. Install your system's packages for: $building" >&2
    echo "and, for the tests: $testing" >&2
    exit 1
fi

missing=""
for package in $building $testing "$@"; do
    if [ "$(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null | head -n 1)" != installed ]; then
        missing="$missing $package"
    fi
done
[ -n "$missing" ] || exit 0

as_root=""
if [ "$(id -u)" != 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "As root, run: apt-get install$missing" >&2
        exit 1
    fi
    as_root=sudo
fi

echo "Installing$missing"
# One unreachable repository should not stop packages that come from the others.
$as_root apt-get update -qq || true
# shellcheck disable=SC2086 # The list is split into words on purpose.
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
