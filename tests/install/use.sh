#!/bin/sh
# Usage: use.sh PREFIX VERSION EXAMPLES STANDIN_FOLDER
# Profiles the examples with an installed tree. EXAMPLES has heat.c, and saxpy built for UVM.
set -eu

prefix=$1
version=$2
examples=$3
standin=$4
# shellcheck source=tests/install/assertions.sh
. tests/install/assertions.sh

cd "$(mktemp -d "$examples/work-XXXXXX")"
# shellcheck disable=SC2046 # One name to a word.
unset LD_LIBRARY_PATH $(env | grep -o '^PROFSHIM_[A-Z_]*')
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig" ACC_DEVICE_TYPE=host
tool=$prefix/bin/profshim

# Usage: cells PROFILE TABLE COLUMN...  Puts those columns of each row into $output.
cells() {
    succeeds "$tool" report --table "$2" --format csv -o table.csv "$1"
    shift 2
    output=$(sqlite3 -separator ' ' :memory: '.import --csv table.csv rows' \
        "select $(printf '[%s],' "$@" | sed 's/,$//') from rows")
}

check_heat() {
    printed '^profshim  heat  pid'
    cells "$1" sites function api calls
    printed '^relax GOACC_parallel_keyed 1000$'
    printed '^main solve 1$'
}

check_saxpy() {
    printed '^mean [0-9.]+, expected 52.0$'
    printed '^profshim  saxpy  pid'
    cells "$1" sites function api calls
    printed '^step cudaDeviceSynchronize 100$'
    cells "$1" kernels kernel calls
    printed '^saxpy.* 100$'
    cells "$1" allocations kind bytes h2d_bytes
    printed '^managed 67108864 67108864$'
}

same "the tool's version" "$("$tool" --version)" "profshim $version"
same "pkg-config's version" "$(pkg-config --modversion profshim)" "$version"
same "the link flags" "$(pkg-config --libs profshim | xargs)" ""
# xargs undoes pkg-config's escapes.
pkg-config --cflags profshim |
    xargs gcc -O2 -g -fopenacc -foffload=disable "$examples/heat.c" -lm -o heat

mkdir links
ln -s "$tool" links/tool
ln -s "$(pkg-config --variable=library profshim | sed 's/\\ / /g')" links/library.so

succeeds env PROFSHIM_OUTPUT=by-name.json LD_LIBRARY_PATH="$prefix/lib" LD_PRELOAD=libprofshim.so ./heat
check_heat by-name.json
succeeds links/tool run --metrics faults-per-second -o by-tool.json -- ./heat
check_heat by-tool.json
cells by-tool.json processes faults-per-second
printed '^[1-9][0-9.]*$'

export STANDIN_THREADS_PER_NS=100
succeeds env PROFSHIM_OUTPUT=by-link.json LD_LIBRARY_PATH="$standin" \
    LD_PRELOAD="$PWD/links/library.so" "$examples/saxpy"
check_saxpy by-link.json
succeeds env PATH="$prefix/bin:$PATH" LD_LIBRARY_PATH="$standin" \
    profshim run -o by-path.json -- "$examples/saxpy"
check_saxpy by-path.json

succeeds "$tool" report by-path.json
printed '^Allocation '
succeeds "$tool" report --format html -o page.html by-path.json
succeeds grep -o -e '</html>' -e cudaDeviceSynchronize page.html
printed '</html>'
printed cudaDeviceSynchronize
succeeds "$tool" list gpu-metrics --format csv
printed '^achieved_occupancy,'
succeeds "$tool" doctor
printed "$(basename "$prefix")/lib/libprofshim.so"
