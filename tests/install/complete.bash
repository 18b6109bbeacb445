# Usage: bash complete.bash TOOL WORD...
# Prints what the completion offers for the last word, sorted. FILES is bash's own file completion.

# shellcheck source=tools/install/completion.bash
. "$(dirname "$0")/../../tools/install/completion.bash"

files=''
compopt() {
    [[ $2 != default ]] || files=FILES
}

COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
# Bash passes only what follows an equals sign.
_profshim "$1" "${COMP_WORDS[COMP_CWORD]#=}"
printf '%s\n' $files "${COMPREPLY[@]}" | LC_ALL=C sort -u | xargs
