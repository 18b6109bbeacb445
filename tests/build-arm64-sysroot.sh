#!/bin/sh
# Unpacks Debian's arm64 builds of the libraries that profshim needs, and installs nothing.
# Usage: build-arm64-sysroot.sh FOLDER. The libraries land in FOLDER/lib, their headers in
# FOLDER/include. libc and the compiler's own libraries come with the cross compiler.
set -eu

packages="libdw1 libdw-dev libelf1 libelf-dev libinih1 libinih-dev libjansson4 libjansson-dev"
packages="$packages libsqlite3-0 libsqlite3-dev libbz2-1.0 liblzma5 libzstd1 zlib1g"

mkdir -p "$1"
cd "$1"
rm -rf work include lib
mkdir -p work/sources work/lists/partial work/cache include lib
cd work

# apt gets private lists, so that the machine's configuration stays as it is.
private_apt() {
    apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/sources" \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$PWD/cache" \
        -o APT::Architecture=arm64 -o APT::Architectures=arm64 "$@"
}

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016 # The fields are apt's, not the shell's.
apt-get indextargets --no-release-info --format 'deb $(REPO_URI) $(RELEASE) main' \
    "Release: $release" 'Component: main' 'Identifier: Packages' |
    sort -u >sources/debian.list
private_apt update
# shellcheck disable=SC2086 # The list is split into words on purpose.
private_apt download $packages

for package in *.deb; do
    dpkg-deb --extract "$package" root
done
cp -a root/usr/include/. ../include
find root -path '*/aarch64-linux-gnu/lib*.so*' -exec cp -a {} ../lib \;

cd ..
rm -rf work
