#!/bin/sh
# Unpacks Debian's arm64 builds of the libraries that profshim needs, and installs nothing.
# Usage: build-arm64-sysroot.sh FOLDER. The libraries land in FOLDER/lib, their headers in
# FOLDER/include. libc and the compiler's own libraries come with the cross compiler.
set -eu

packages="libdw1 libdw-dev libelf1 libelf-dev libinih1 libinih-dev libjansson4 libjansson-dev"
packages="$packages libsqlite3-0 libsqlite3-dev libbz2-1.0 liblzma5 libzstd1 zlib1g zlib1g-dev"
packages="$packages libutf8proc2 libutf8proc-dev libcapstone4 libcapstone-dev"

tests=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
rm -rf work include lib
mkdir -p work include lib
cd work

# shellcheck disable=SC2086 # The list is split into words on purpose.
sh "$tests/build-private-apt.sh" deb arm64 download $packages

for package in *.deb; do
    dpkg-deb --extract "$package" root
done
cp -a root/usr/include/. ../include
find root -path '*/aarch64-linux-gnu/lib*.so*' -exec cp -a {} ../lib \;
# Its package links it by an absolute path.
ln -sf libz.so.1 ../lib/libz.so

cd ..
rm -rf work
