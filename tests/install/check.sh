#!/bin/sh
# Usage: CUDA_HOME=... check.sh TARBALL STANDIN_FOLDER
# Installs from the tarball with clang and from a clone with gcc, and uses what was installed.
set -eu

tarball=$1
standin=$2
checkout=$PWD
name=$(basename "$tarball" .tar.gz)
# shellcheck source=tests/install/assertions.sh
. tests/install/assertions.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# The builds below are a user's own, and take nothing from the make that runs this.
unset MAKEFLAGS MFLAGS MAKELEVEL BUILD CFLAGS DESTDIR PREFIX

files_in() {
    (cd "$1" && find . ! -type d -printf '%m %P\n' | LC_ALL=C sort -k2)
}

without_git() {
    PATH=$scratch/no-git:$PATH "$@"
}

exports_of() {
    nm -D --defined-only "$1/lib/libprofshim.so" | cut -d' ' -f3
}

# Usage: check_tree PREFIX
check_tree() {
    same "the installed tree" "$(files_in "$1")" "755 bin/profshim
644 include/profshim.h
644 lib/libprofshim.so
644 lib/pkgconfig/profshim.pc
644 share/bash-completion/completions/profshim
644 share/doc/profshim/LICENSE
644 share/man/man1/profshim.1"
    same "what the library needs" "$(readelf -d "$1/lib/libprofshim.so" |
        sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | grep -v ld-linux)" libc.so.6
}

build_from_tarball() {
    mkdir no-git
    printf '#!/bin/sh\ntouch "%s/git-was-run"\nexit 127\n' "$scratch" >no-git/git
    chmod +x no-git/git
    tar -xzf "$tarball"
    ln -s "$CUDA_HOME" toolkit
    succeeds without_git make -C "$name" -j"$(nproc)" CC=clang CFLAGS="-O2 -Werror" \
        CUDA_HOME="$PWD/toolkit"
    cp "$name/build/libprofshim.so" as-built.so
}

check_that_the_tarball_makes_itself() {
    touch "$name/tools/stray.txt"
    succeeds without_git make -C "$name" dist
    cmp "$tarball" "$name/build/$name.tar.gz" || fail "the tarball gives another tarball"
}

check_that_a_lost_toolkit_stops_the_install() {
    mv toolkit lost
    ! output=$(make -C "$name" install PREFIX="$PWD/unwanted" 2>&1) || fail "CUDA was left out"
    printed "The build has CUDA, but"
    mv lost toolkit
}

# With a bare environment and a strict umask, as under sudo.
install_from_tarball() (
    umask 077
    succeeds env -i PATH="$scratch/no-git:/usr/bin:/bin" \
        make -C "$name" install DESTDIR="$PWD/packager's stage" PREFIX="/opt/my tools"
    mv "packager's stage/opt/my tools" "moved from tarball"
    cmp as-built.so "moved from tarball/lib/libprofshim.so" || fail "make install built anew"
    [ ! -e git-was-run ] || fail "the tarball's build ran git"
)

check_uninstall() {
    succeeds make -C "$name" install PREFIX="$PWD/shared prefix"
    install -m 755 /dev/null "shared prefix/bin/other"
    succeeds make -C "$name" uninstall PREFIX="$PWD/shared prefix"
    same "what uninstall left" "$(files_in "shared prefix")" "755 bin/other"
}

# An unpacked tarball has no history to clone, so it is given some.
install_from_clone() {
    origin=$checkout
    if [ ! -e "$checkout/.git" ]; then
        origin=$PWD/$name
        git -C "$origin" init --quiet
        git -C "$origin" add --pathspec-from-file=.dist-files
        git -C "$origin" -c user.name=test -c user.email=test@localhost commit --quiet -m Import
    fi
    succeeds git clone "$origin" clone
    # All other tests use gcc's optimised build.
    succeeds make -C clone -j"$(nproc)" install CC=gcc CFLAGS="-O0 -Werror" PREFIX="$PWD/prefix"
    same "what the build left in the clone" "$(git -C clone status --porcelain)" ""
    mv prefix moved-from-clone
}

echo "== From the tarball, with clang and without git"
build_from_tarball
check_that_the_tarball_makes_itself
check_that_a_lost_toolkit_stops_the_install
install_from_tarball
check_uninstall

echo "== From a clone, with gcc"
install_from_clone

cp -R "$name/docs/examples" examples
rm -rf "$name" clone toolkit
succeeds "$CUDA_HOME/bin/nvcc" -O2 -g -DUVM -cudart shared examples/saxpy.cu -o examples/saxpy
for prefix in "moved from tarball" moved-from-clone; do
    echo "== Using $prefix"
    check_tree "$prefix"
    (cd "$checkout" && sh tests/install/use.sh "$scratch/$prefix" "${name#profshim-}" \
        "$scratch/examples" "$standin")
done
same "clang's exports" "$(exports_of "moved from tarball")" "$(exports_of moved-from-clone)"
echo "Both installed trees work."
