#!/bin/sh
# Builds libpfm with its Arm and POWER event tables, for this machine, from Debian's source package.
# Usage: build-libpfm.sh FOLDER. The results are FOLDER/libpfm-aarch64.so and libpfm-powerpc.so.
set -eu

mkdir -p "$1"
cd "$1"
rm -rf work
mkdir -p work/sources work/lists/partial work/cache
cd work

# apt gets a private list of source repositories, so that the machine's configuration stays as it is.
private_apt() {
    apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$PWD/sources" \
        -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/cache" "$@"
}

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016 # The fields are apt's, not the shell's.
apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
    "Release: $release" 'Component: main' 'Identifier: Packages' |
    sort -u >sources/debian.list
private_apt update
private_apt source --download-only libpfm4

for architecture in aarch64 powerpc; do
    mkdir $architecture
    tar -xf libpfm4_*.orig.tar.* -C $architecture --strip-components=1
    # DBG holds libpfm's -Werror, which a newer compiler than its own would trip over.
    MAKEFLAGS="" make -s -C $architecture/lib ARCH=$architecture DBG=-w
    cp $architecture/lib/libpfm.so ../libpfm-$architecture.so
done

cd ..
rm -rf work
