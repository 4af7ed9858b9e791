# shellcheck shell=bash
# The part of ./dev that has libFuzzer drive the targets of tests/fuzz.

build_fuzzer() {
    install_packages build test_build fuzz
    CC=clang configure build-fuzz -Dgui=disabled -Dtests=enabled -Dlibfuzzer=true \
        -Doptimization=1 -Ddebug=false -Db_sanitize=address,undefined -Db_lundef=false \
        -Dc_args='-gline-tables-only -fno-sanitize-recover=all -fsanitize=fuzzer-no-link'
    compile build-fuzz tests/fuzz/fuzz
    if [[ ! $KYMO_SAMPLES -nt ${root:?}/tests/fuzz/samples.py ]]; then
        rm -rf "$KYMO_SAMPLES"
        PYTHONPATH=$root/tests/support python3 -B "$root/tests/fuzz/samples.py" "$KYMO_SAMPLES"
    fi
}

# From libFuzzer's log. Coverage has levelled off if the second half of the runs added next to none.
summarise_fuzzing() {
    awk -v name="$1" '
        $3 == "cov:" { runs[++count] = substr($1, 2) + 0; edges[count] = $4 }
        $1 == "Done" { seconds = $5 }
        END {
            for (half = count; half > 1 && runs[half] * 2 > runs[count]; half--) {}
            printf "%-13s %9d runs %5d s %6d edges, %d of them in the second half\n",
                name, runs[count], seconds, edges[count], edges[count] - edges[half]
        }' "$2"
}

# fuzz_one NAME LONGEST_INPUT SECONDS. The seeds are written once, and then belong to the corpus.
fuzz_one() {
    local folder=$root/build-fuzz seeds=()
    local corpus=$folder/corpus/$1 log=$folder/logs/$1.log
    [[ -d $corpus ]] || seeds=("--seeds=$corpus")
    mkdir -p "$corpus" "$folder/logs" "$folder/faults"
    if "$root/tests/support/isolated.sh" "$folder/tests/fuzz/fuzz" "--target=$1" "${seeds[@]}" \
        "-max_len=$2" "-max_total_time=$3" -timeout=10 -malloc_limit_mb=512 -rss_limit_mb=2048 \
        -print_coverage=1 "-artifact_prefix=$folder/faults/$1-" "$corpus" >"$log" 2>&1; then
        summarise_fuzzing "$1" "$log"
    else
        echo "$1 has a fault; see $log"
        grep -E 'runtime error|does not hold|^SUMMARY|Test unit written' "$log"
        return 1
    fi
}

fuzz() (
    local names=() seconds=60
    while (($#)); do
        case $1 in
        --seconds) seconds=${2:-} && shift ;;
        -*) refuse ;;
        *) names+=("$1") ;;
        esac
        shift || refuse
    done
    [[ $seconds =~ ^[1-9][0-9]*$ ]] || refuse

    export KYMO_SOURCE=$root KYMO_SHARED=${KYMO_SHARED:-$root/../shared}
    export KYMO_SAMPLES=$root/build-fuzz/samples UBSAN_OPTIONS=print_stacktrace=1
    build_fuzzer
    local targets name longest status=0
    targets=$("$root/build-fuzz/tests/fuzz/fuzz")
    ((${#names[@]})) || mapfile -t names < <(cut -d ' ' -f 1 <<<"$targets")

    # Most targets write each input to a file, so that is best kept in memory.
    local -x TMPDIR
    TMPDIR=$(mktemp -d /dev/shm/kymo-fuzz-XXXXXX)
    trap 'rm -rf "$TMPDIR"' EXIT
    for name in "${names[@]}"; do
        longest=$(awk -v name="$name" '$1 == name { print $2 }' <<<"$targets")
        if [[ -z $longest ]]; then
            echo "dev: '$name' is none of the targets: $(cut -d ' ' -f 1 <<<"$targets" | xargs)" >&2
            exit 2
        fi
        fuzz_one "$name" "$longest" "$seconds" || status=1
    done
    exit "$status"
)
