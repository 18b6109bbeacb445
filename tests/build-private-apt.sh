#!/bin/sh
# Usage: build-private-apt.sh deb|deb-src ARCHITECTURE ARGUMENT...
# Runs apt-get on the machine's Debian mirror, with lists of its own under ./apt. The machine's
# configuration stays as it is, and root is not needed.
set -eu

type=$1
architecture=$2
shift 2

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$PWD/apt/lists" -o Dir::State::Status=/dev/null \
        -o Dir::Cache="$PWD/apt/cache" -o Acquire::Retries=3 \
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" "$@"
}

mkdir -p apt/lists/partial apt/cache
release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
apt-get indextargets --no-release-info --format "$type \$(REPO_URI) \$(RELEASE) main" \
    "Release: $release" 'Component: main' 'Identifier: Packages' | sort -u >apt/sources.list
if [ ! -s apt/sources.list ]; then
    echo "apt has no source for '$release main'." >&2
    exit 1
fi
private_apt update
private_apt "$@"
