# shellcheck shell=bash
# The part of ./dev that prepares and runs the tests.

prepare_windows_tests() {
    install_packages windows wine
    export KYMO_WINE_TEMPLATE=${root:?}/build-windows/wine-prefix
    build_with_tests build-windows
    if (($# == 0)) || [[ $* == *names* ]]; then
        build # kymo.exe reads what it records
    fi
    if (($# == 0)) || [[ $* == *gui* ]]; then
        build_window_for_wine
    fi
}

prepare_linux_tests() {
    install_packages build test_build test
    unpack_servers
    build_with_tests build
    if [[ $* == *consumers* ]]; then
        install_consumers
    fi
}

# Builds what a suite depends on and no more, by having `true` run in each test's place.
build_suite() {
    quietly meson test -C "$root/$1" --suite "$2" --wrapper true --logbase built
}

build_for_linux() {
    # Warnings are errors as for lint, which would compile it all again. No test reads variables.
    build_with_tests build ${CI:+-Dwerror=true -Dc_args=-fno-var-tracking}

    # Unoptimised, these build in less than half the time.
    local options=(-Dgui=disabled -Dtests=enabled -Doptimization=0 -Ddebug=false)
    build_in build-asan "${options[@]}" -Db_sanitize=address,undefined \
        -Dc_args='-g1 -fno-sanitize-recover=all'
    configure build-tsan "${options[@]}" -Db_sanitize=thread -Dc_args=-g1
    build_suite build-tsan threads
}

install_the_rest_and_build_for_windows() {
    install_packages test windows wine
    unpack_servers
    install_consumers
    build_with_tests build-windows ${CI:+-Ddebug=false}
}

# Installing keeps one core busy at most, so most of it goes on while the other compiles.
prepare_everything() {
    install_packages build test_build ${CI:+lint}
    build_for_linux &
    local linux_pid=$! status=0
    (install_the_rest_and_build_for_windows 2>&1 | cat >&2) & # no second line of progress
    wait "$!" || status=1
    wait "$linux_pid" || status=1
    return "$status"
}

test_in() {
    meson test -C "$root/$1" --print-errorlogs "${@:2}"
}

# mingw has no sanitizer library, so undefined behaviour ends in an illegal instruction.
test_windows_ubsan() {
    prepare_windows_tests core
    build_with_tests build-windows-ubsan -Doptimization=1 -Ddebug=false -Dwerror=false \
        -Dc_args='-fsanitize=undefined -fsanitize-undefined-trap-on-error'
    test_in build-windows-ubsan --suite core
}

# The tests under Wine mostly wait, so they run beside the others that can share the machine.
test_everything() {
    prepare_everything

    local status=0 shared=(--no-rebuild --no-suite alone) wine_log=$root/build-windows/tests.log
    test_in build-windows "${shared[@]}" --num-processes $(($(nproc) + 1)) >"$wine_log" 2>&1 &
    local wine_pid=$!
    test_in build "${shared[@]}" || status=1
    test_in build-asan "${shared[@]}" --suite core || status=1
    test_in build-tsan "${shared[@]}" --suite threads || status=1
    wait "$wine_pid" || status=1
    cat "$wine_log"

    local alone=(--no-rebuild --suite alone --logbase alone)
    test_in build-windows "${alone[@]}" --no-suite gui || status=1
    test_in build "${alone[@]}" || status=1
    ((status == 0)) || echo "dev: tests failed; see above" >&2
    return "$status"
}

run_tests() {
    case ${1:-} in
    '') test_everything ;;
    windows)
        prepare_windows_tests "${@:2}"
        test_in build-windows "${@:2}"
        ;;
    windows-ubsan) test_windows_ubsan ;;
    *)
        prepare_linux_tests "$@"
        test_in build "$@"
        ;;
    esac
}
