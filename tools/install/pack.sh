#!/bin/sh
# Usage: pack.sh FOLDER/NAME.tar.gz
# Packs the files that git tracks, under NAME/. The same files and commit give the same bytes.
# The tarball carries the list of its files, so that it can be packed again without git.
set -eu

tarball=$1
list=.dist-files
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ -e .git ]; then
    git -c core.quotePath=false ls-files >"$scratch/$list"
    seconds=$(git log -1 --no-show-signature --format=%ct)
elif [ -f $list ]; then
    cp $list "$scratch/$list"
    seconds=$(stat -c %Y $list)
else
    echo "Only a git checkout or an unpacked tarball tells the source from stray files." >&2
    exit 1
fi

tar --create --file "$scratch/tar" --format=gnu --hard-dereference --no-recursion \
    --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
    --mtime="@${SOURCE_DATE_EPOCH:-$seconds}" --transform="s,^,$(basename "$tarball" .tar.gz)/,S" \
    --files-from "$scratch/$list" --directory "$scratch" $list
gzip -9 --no-name <"$scratch/tar" >"$tarball"
