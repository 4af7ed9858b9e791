#compdef kymo
# Completion for zsh. Kymo itself says what may come next.

local -a lines described
local line typed=$PREFIX ret=1
[[ -n $compstate[quote] ]] || typed=${(Q)typed}
lines=(${(f)"$(${(Q)~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$typed" 2>/dev/null)"})

if [[ $lines[1] == command ]]; then
    local dashes=$words[(i)--]
    shift $dashes words
    (( CURRENT -= dashes ))
    _normal
    return
fi

compset -P 1 '--*='
for line in $lines[2,-1]; do
    described+=("${${line%%$'\t'*}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
done
_describe -t values kymo described && ret=0

case $lines[1] in
files) _files && ret=0 ;;
folders) _files -/ && ret=0 ;;
programs) _alternative 'commands:program:_command_names -e' 'files:file:_files' && ret=0 ;;
hosts) _alternative 'hosts:host:_hosts' 'accounts:account:_user_at_host' && ret=0 ;;
pids) _pids && ret=0 ;;
esac
return ret
