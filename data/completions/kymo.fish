# Completion for fish. Kymo itself says what may come next.

function __kymo_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l token (commandline --current-token --cut-at-cursor)
    set -l typed (string unescape -- "$token")
    set -l program (string replace --regex -- '^~' $HOME $words[1])
    set -l lines ($program --complete $words[2..] "$typed" 2>/dev/null)

    set -l option (string match --regex -- '^--[^=]+=' "$typed")
    set -l value (string replace --regex -- '^--[^=]+=' '' "$token")
    set -l found $lines[2..]
    switch "$lines[1]"
        case files
            # What fish offers for a command that it does not know.
            set -a found (complete --do-complete="__kymo_unknown $value")
        case folders
            set -a found (__fish_complete_directories "$value")
        case programs
            set -a found (complete --do-complete="$value")
        case hosts
            set -a found (__fish_complete_user_at_hosts)
        case pids
            set -a found (__fish_complete_pids)
        case command
            set -e words[1..(contains --index -- -- $words)]
            complete --do-complete=(string join -- ' ' (string escape -- $words) "$token")
            return
    end
    string join -- \n "$option"$found
end

complete --command kymo --no-files --arguments '(__kymo_complete)'
