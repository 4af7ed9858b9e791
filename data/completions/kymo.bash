# shellcheck shell=bash
# Completion for bash. Kymo itself says what may come next.

_kymo() {
    # shellcheck disable=SC2034 # bash-completion sets them all
    local cur prev words cword
    _init_completion -n = || return

    local quote='' lines word index
    [[ $cur != [\"\']* ]] || quote=${cur::1}
    local typed=${cur#"$quote"}
    [[ -n $quote ]] || typed=${typed//\\/}
    local program=${words[0]/#\~/$HOME}
    mapfile -t lines < <("$program" --complete "${words[@]:1:cword-1}" "$typed" 2>/dev/null)

    [[ $cur != --*=* ]] || cur=${cur#*=}
    case ${lines[0]-} in
    files) _filedir ;;
    folders) _filedir -d ;;
    programs)
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$cur")
        ;;
    hosts) _known_hosts_real -a -- "$cur" ;;
    pids) _pids ;;
    command)
        for ((index = 1; index < COMP_CWORD; index++)); do
            [[ ${COMP_WORDS[index]} != -- ]] || break
        done
        _command_offset $((index + 1))
        ;;
    esac
    for word in "${lines[@]:1}"; do
        word=${word%%$'\t'*}
        # Bash quotes file names, and closes a quote, but leaves the rest to us.
        if [[ -z $quote && ${lines[0]} != files && $word == *[^[:alnum:],._-]* ]]; then
            printf -v word %q "$word"
        fi
        COMPREPLY+=("$word")
    done
}

complete -F _kymo kymo
