# shellcheck shell=bash
# The part of ./dev that checks and formats the sources.

sources() {
    git ls-files -z --cached --others --exclude-standard "$@"
}

# Tests that run beside clang-tidy may have Meson write the original anew.
write_tidy_commands() {
    python3 -B scripts/tidy/copy_commands.py "$1"
}

# Many files take no longer to check than clang-tidy takes to start, so each run gets several. Huge
# pages spare it most of its page faults.
tidy_files() {
    GLIBC_TUNABLES=glibc.malloc.hugetlb=1 xargs -r -d '\n' -n 8 -P "$(nproc)" \
        clang-tidy --quiet "-p=$1/tidy" "--extra-arg-before=-isystem${root:?}/scripts/tidy" 2>&1 |
        { grep -v 'warnings\? generated' || true; }
}

# Checks each C file with the first build folder that compiles it.
tidy() {
    local folder left status=0
    left=$(sources '*.c' | tr '\0' '\n' | sort)
    for folder in build build-windows build-windows-gui; do
        comm -12 <(echo "$left") <(sort "$folder/tidy/sources") | tidy_files "$folder" || status=1
        left=$(comm -23 <(echo "$left") <(sort "$folder/tidy/sources"))
    done
    if [[ -n $left ]]; then
        echo "dev: no build compiles ${left//$'\n'/, }" >&2
        status=1
    fi
    return "$status"
}

lint_quickly() {
    install_packages build test_build windows lint
    sources '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror
    sources dev .ci/run '*.sh' '*.bash' | xargs -0 shellcheck
    sources '*.py' | xargs -0 -r black --quiet --check --diff --line-length 100
    sources '*.py' | xargs -0 -r pyflakes3
    build_with_tests build -Dwerror=true
    build_with_tests build-windows
    write_tidy_commands build
    write_tidy_commands build-windows
}

# The portable build has compiled the rest.
compile_what_only_the_full_windows_build_has() {
    local objects
    mapfile -t objects < <(paste build-windows-gui/tidy/{sources,objects} |
        awk 'NR == FNR { built[$1]; next } !($1 in built) { print $2 }' build-windows/tidy/sources -)
    compile build-windows-gui "${objects[@]}"
}

# It changes no folder that the tests use, so it can run beside them.
lint_slowly() {
    configure_with_toolchain build-windows-gui borrow_libraries.py
    write_tidy_commands build-windows-gui
    compile_what_only_the_full_windows_build_has
    tidy
}

lint() {
    cd "$root" || return
    case $* in
    '')
        lint_quickly
        lint_slowly
        ;;
    quick) lint_quickly ;;
    slow) lint_slowly ;;
    *) refuse ;;
    esac
    echo "dev: lint${1:+ $1} passed"
}

format() {
    install_packages lint
    cd "$root" || return
    sources '*.c' '*.h' | xargs -0 clang-format -i
    sources '*.py' | xargs -0 -r black --quiet --line-length 100
}
