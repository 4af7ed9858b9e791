# shellcheck shell=bash
# The part of ./dev that measures Kymo beside its peers.

bench() {
    install_packages build test_build peers
    configure build -Dtests=enabled
    compile build benchmarks
    KYMO_BUILD=${root:?}/build PYTHONPATH=$root/tests/support \
        "$root/tests/support/isolated.sh" /usr/bin/python3 -B "$root/tests/bench/run.py" "$@"
}
