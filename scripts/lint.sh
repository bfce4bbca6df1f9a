#!/usr/bin/env bash
# Checks the format of every C++ and CUDA file, then runs shellcheck and clang-tidy.
# Usage: lint.sh BUILD    (a folder configured with the tests and the benchmarks)
set -euo pipefail

build=$(realpath "$1")
cd "$(dirname "$0")/.."

git ls-files -z '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

# The compile commands are g++'s, and clang does not know all of their flags. backends/sycl
# is not among them: only DPC++ can parse it.
run-clang-tidy -p "$build" -quiet -j "$(nproc)" -extra-arg=-Wno-unknown-warning-option \
    -extra-arg=-Wno-ignored-optimization-argument -extra-arg=-fno-caret-diagnostics
echo "Format, shellcheck and clang-tidy found nothing."
