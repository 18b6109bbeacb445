# Bash completion for profshim. `profshim completions` says what each flag and the operands take.
# The helpers use _profshim's local variables: tool, command, takes and current.

# Takes the words, and what is typed already before one. Unlike compgen -W, it expands nothing in
# them, since a user's catalog may give a metric any name.
_profshim_offer() {
    local words word

    IFS=$' \n' read -r -d '' -a words <<<"$1"
    for word in "${words[@]}"; do
        [[ ${2-}$word != "$current"* ]] || COMPREPLY+=("${2-}$word")
    done
}

# Completes what follows the last comma.
_profshim_offer_in_list() {
    _profshim_offer "$1" "${current%"${current##*,}"}"
}

_profshim_offer_files() {
    compopt -o default
}

_profshim_listed() {
    "$tool" list "$1" --format csv 2>/dev/null | sed '1d; s/,.*//'
}

# The names that `profshim list` suggests when it is given an unknown one.
_profshim_suggested() {
    "$tool" list "$@" unknown 2>&1 | sed -E 's/.*(catalog has|known ones are) //; s/;.*//; s/,//g'
}

# Takes a placeholder, such as PATH or cpu|api|gpu.
_profshim_offer_for() {
    case $1 in
    *'|'*) _profshim_offer "${1//[][|]/ }" ;;
    PATH | FILE | DIR | INI | PROFILE | RESULTS | NAME=DIR) _profshim_offer_files ;;
    WHERE) _profshim_offer "stderr none" && _profshim_offer_files ;;
    esac
}

_profshim_value() {
    case $1 in
    --events | --metrics) _profshim_offer_in_list "$(_profshim_listed "${1#--}")" ;;
    --gpu-metrics) _profshim_offer_in_list "$(_profshim_listed gpu-metrics) default" ;;
    --cpu) _profshim_offer "$(_profshim_suggested metrics --cpu)" ;;
    --chip) _profshim_offer "$(_profshim_suggested gpu-metrics --chip)" ;;
    -*) _profshim_offer_for "${takes[$1]-}" ;;
    esac
}

# The profiled command starts at the word with this index.
_profshim_command_line() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
    else
        _profshim_offer_files
    fi
}

# Takes the word's index, and the first operand before it, if any.
_profshim_operand() {
    case $command/$2 in
    run/*) _profshim_command_line "$1" ;;
    list/gpu-metrics) _profshim_offer "$(_profshim_listed gpu-metrics) default" ;;
    list/?*) ;;
    *) _profshim_offer_for "${takes[operands]-}" ;;
    esac
}

_profshim_arguments() {
    local flag='' in_value='' operand='' word i

    # Bash makes three words of --flag=value, and of NAME=DIR.
    for ((i = 2; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if [[ $word == [=:] ]]; then
            in_value=yes
        elif [[ $in_value ]]; then
            in_value=''
        elif [[ $word == -- ]]; then
            _profshim_operand $((i + 1)) "$operand"
            return
        elif [[ $word == -* ]]; then
            flag=${word/#-o/--output}
            in_value=${takes[$flag]-}
            # A value in brackets may be left out.
            in_value=${in_value##[[]*}
        elif [[ $command == run && $word != [01] ]]; then
            _profshim_command_line "$i"
            return
        else
            operand=${operand:-$word}
        fi
    done

    if [[ $in_value || ${COMP_WORDS[COMP_CWORD]} == = ]]; then
        _profshim_value "$flag"
    elif [[ $current == -* ]]; then
        _profshim_offer "${!takes[*]}"
    else
        _profshim_operand "$COMP_CWORD" "$operand"
    fi
}

_profshim() {
    local tool=${1/#\~\//$HOME/} current=$2 command='' name values
    local -A takes=()

    COMPREPLY=()
    ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
    while read -r name values; do
        takes[$name]=$values
    done < <("$tool" completions ${command:+"$command"} 2>/dev/null)
    _profshim_arguments
    return 0
}

complete -F _profshim profshim
