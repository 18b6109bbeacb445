#!/bin/sh
# Usage: hide-libraries.sh BUNDLE NEW_FOLDER COMMAND...
# Runs the command where the system's copies of profshim's dependencies cannot be loaded: the loader
# gives up at an empty file, and these stand between the bundle's libraries and the system's.
set -eu

bundle=$1
decoys=$2
shift 2
mkdir "$decoys"

for name in libdw libelf libjansson libunwind libunwind-x86_64 libpapi libpfm libcmocka \
    liblzma libbz2 libz libzstd libutf8proc libcapstone; do
    /sbin/ldconfig -p | sed -n "s/^[[:space:]]*\($name\.so[^ ]*\) .*/\1/p" | while read -r file; do
        : >"$decoys/$file"
    done
done

export LD_LIBRARY_PATH="$decoys:$LD_LIBRARY_PATH"
if "$bundle/profshim" --help >/dev/null 2>&1; then
    echo "The tool starts without the bundle's libraries, so the system's are not hidden." >&2
    exit 1
fi
exec "$@"
