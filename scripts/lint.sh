#!/bin/sh
# Formatters and linters for all code in the project.
#   lint.sh check BUILD JOBS    runs every check, and fails if any did
#   lint.sh format BUILD JOBS   rewrites the files in the project's format
set -eu
action=$1 build=$2 jobs=$3
tools=$build/lint-tools/bin
failed=

c_and_cuda_files() {
    find src include tests examples bench -type f \
        \( -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' -o -name '*.cpp' -o -name '*.cl' \) -print0
}

check_format() {
    c_and_cuda_files | xargs -0 -n 40 -P "$jobs" clang-format-19 --dry-run --Werror
}

# Runs clang-tidy on the files that stdin names, which take the place of {} in the arguments. It counts the
# warnings that it hides in system headers even when told to be quiet.
tidy_each() {
    status=0
    xargs -d '\n' -I {} -P "$jobs" clang-tidy-19 --quiet "$@" >"$build/tidy.log" 2>&1 || status=1
    grep -v '^[0-9]* warnings* generated' "$build/tidy.log" || true
    return $status
}

check_tidy() {
    sed -n 's/^ *"file": "\(.*\)",*$/\1/p' "$build/compile_commands.json" | grep -vF "$(realpath "$build")/" |
        sort -u | tidy_each -p "$build" {}
}

# This covers the headers in include/, and the benchmark's kernels through the file that includes them.
# Sources that need NVIDIA's libraries are left out, and so are the checks against what test kernels do on purpose.
# The many small cases of tests/check go in as one file, and so do the steps of the ladders.
check_tidy_cuda() {
    purposeful=-bugprone-integer-division,-bugprone-infinite-loop,-bugprone-signed-char-misuse
    purposeful=$purposeful,-bugprone-misplaced-pointer-arithmetic-in-alloc,-clang-diagnostic-format*
    purposeful=$purposeful,-misc-redundant-expression,-misc-unused-parameters
    python3 -B tests/check/cases.py >"$build/check-cases.cu"
    python3 -B tests/examples/joined.py >"$build/ladders.cu"
    {
        printf '%s\n' "$build/check-cases.cu" "$build/ladders.cu"
        grep -rLE '<(thrust|cub|cuda)/|test: needs nvcc|lint: skip' --include='*.cu' examples tests bench/host bench/startup |
            grep -vE '^tests/check/.*/|^examples/[^/]*/([1-9]-|reference)[^/]*$|^examples/gemm/'
    } |
        tidy_each --config-file=.clang-tidy --checks="$purposeful" {} -- \
            -x cuda -std=c++17 --cuda-host-only -nocudainc -nocudalib --cuda-path=include \
            -Xclang -target-sdk-version=12.0 -D__CUDACC__ -Iinclude -Itests/programs -include cuda_runtime.h
}

check_ruff() {
    "$tools/ruff" check --quiet --exclude "$build" . && "$tools/ruff" format --quiet --check --exclude "$build" .
}

check_types() {
    find scripts src bench packaging examples/measure.py -name '*.py' -print0 | xargs -0 "$tools/mypy" --no-error-summary
}

check_includes() {
    python3 scripts/check_includes.py src
}

if [ "$action" = format ]; then
    c_and_cuda_files | xargs -0 -n 40 -P "$jobs" clang-format-19 -i
    exec "$tools/ruff" format --quiet --exclude "$build" .
fi

for check in format includes ruff types tidy tidy_cuda; do
    echo "lint: $check"
    "check_$check" || failed="$failed $check"
done
if [ -n "$failed" ]; then
    echo "lint: failed:$failed" >&2
    exit 1
fi
