#!/bin/sh
# Builds libpfm with its Arm and POWER event tables, for this machine, from Debian's source package.
# Usage: build-libpfm.sh FOLDER. The results are FOLDER/libpfm-aarch64.so and libpfm-powerpc.so.
set -eu

tests=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
rm -rf work
mkdir -p work
cd work

sh "$tests/build-private-apt.sh" deb-src "$(dpkg --print-architecture)" \
    source --download-only libpfm4

for architecture in aarch64 powerpc; do
    mkdir $architecture
    tar -xf libpfm4_*.orig.tar.* -C $architecture --strip-components=1
    # DBG holds libpfm's -Werror, which a newer compiler than its own would trip over.
    MAKEFLAGS="" make -s -C $architecture/lib ARCH=$architecture DBG=-w
    cp $architecture/lib/libpfm.so ../libpfm-$architecture.so
done

cd ..
rm -rf work
