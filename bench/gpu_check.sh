#!/usr/bin/env bash
# Checks what only a GPU can. It needs PyTorch, nvcc and CMake, and no network.
#
#   bench/gpu_check.sh [--sources FOLDER] [--rehearse] [STAGE...]
#
# The stages, in the order of their importance. Without any, all run, also after a failure.
#   main       cmrf train gives the CPU's model, and every kernel gives the CPU's bits
#   operators  the operators agree with the CPU, and the demo trains
#   memcheck, initcheck, synccheck, racecheck
#              every kernel under that tool of compute-sanitizer
#   python     the Python tests that use CUDA; this needs pytest
#   bench      the speed beside the peers
#
# Each stage builds what it needs in build-gpu, and is stopped after 570 seconds. The exit
# status is 0 only if every stage passed, and 77 if there is no GPU. The main job also trains on a
# public feature model if CMRF_CNF_FOLDER, by default ../shared/cnf, holds busybox.cnf.
#
# --sources names a folder with the sources of those libraries that are not installed, in folders
# whose names start with googletest, zlib, CLI11, and json or nlohmann.
# --rehearse needs no GPU. It builds in the same way, and uses the interpreter or the CPU instead.
set -uo pipefail

script=$(realpath "$0")
build=build-gpu
limit=570

build() { cmake --build $build --parallel "$(nproc)" --target "$@"; }
tests() { ctest --test-dir $build --verbose --no-tests=error --tests-regex "^$LABEL\\.$1"; }

main() {
  build cmrf_command ${REHEARSAL:+cmrf_interpreted} && tests main_job &&
    build "cuda_tests${REHEARSAL:+_interpreted}" && tests kernels
}

operators() {
  build api_tests train ${REHEARSAL:+operator_tests_interpreted} && tests operators &&
    $build/examples/train
}

# cuda_tests has no caching allocator, which would hide a read past the end of a block.
sanitize() {
  build cuda_tests || return
  if [ -n "$REHEARSAL" ]; then
    echo "compute-sanitizer needs a GPU"
    return
  fi
  compute-sanitizer --tool "$1" --error-exitcode 1 --print-limit 5 \
    $build/tests/cuda/cuda_tests --gtest_filter='*OnEveryBackend*:*WholeGrid'
}

python() { build _native cmrf_command && "$PYTHON" -m pytest -q -k "$DEVICE"; }

bench() {
  build _native cmrf_command throughput &&
    "$PYTHON" bench/run.py peers --device "$DEVICE" --build $build --limit 5 ${REHEARSAL:+--quick}
}

# The script runs itself for each stage, so that one timeout covers the stage's build and its checks.
if [ "${1:-}" = --only ]; then
  case $2 in
    *check) sanitize "$2" ;;
    *) "$2" ;;
  esac
  exit
fi

usage() { sed -n '2,/^set /s/^# \?//p' "$script"; }

all_stages=(main operators memcheck initcheck synccheck racecheck python bench)
flags=() stages=() failed=()
export LABEL=gpu DEVICE=cuda CMRF_REQUIRE_GPU=1 REHEARSAL=
while [ $# -gt 0 ]; do
  case $1 in
    --sources)
      [ -d "${2:-}" ] || { echo "--sources needs a folder" >&2 && exit 2; }
      for library in GOOGLETEST:googletest ZLIB:zlib CLI11:cli11 NLOHMANN_JSON:json NLOHMANN_JSON:nlohmann; do
        folder=$(find -L "$(realpath "$2")" -mindepth 1 -maxdepth 1 -type d -iname "${library#*:}*" -print -quit)
        [ -z "$folder" ] || flags+=("-DFETCHCONTENT_SOURCE_DIR_${library%:*}=$folder")
      done
      shift
      ;;
    --rehearse) LABEL=interpreted DEVICE=cpu REHEARSAL=1 && unset CMRF_REQUIRE_GPU ;;
    --help) usage && exit ;;
    *)
      [[ " ${all_stages[*]} " == *" $1 "* ]] || { usage >&2 && exit 2; }
      stages+=("$1")
      ;;
  esac
  shift
done
[ ${#stages[@]} -gt 0 ] || stages=("${all_stages[@]}")

cd "$(dirname "$script")/.."
PYTHON=$(command -v "${PYTHON:-python3}")
export CMRF_CNF_FOLDER=${CMRF_CNF_FOLDER:-$PWD/../shared/cnf}
export PYTHON PYTHONPATH=$PWD/$build/python${PYTHONPATH:+:$PYTHONPATH}
if [ -z "$REHEARSAL" ] && ! "$PYTHON" -c 'import torch; torch.zeros(1, device="cuda")' 2>/dev/null; then
  echo "skipped: $PYTHON has no PyTorch that sees a GPU" >&2
  exit 77
fi

cmake --no-warn-unused-cli -S . -B $build -DCMRF_TESTS=ON -DCMRF_COMMAND=ON -DPython_EXECUTABLE="$PYTHON" \
  -DFETCHCONTENT_FULLY_DISCONNECTED=ON "${flags[@]}" || exit 1

for stage in "${stages[@]}"; do
  start=$SECONDS
  echo "== $stage"
  # timeout puts the stage in a process group of its own, which Ctrl-C would not reach.
  timeout --verbose $limit "$script" --only "$stage" &
  trap 'kill $!; exit 130' INT TERM
  wait $! || failed+=("$stage")
  echo "== $stage: $((SECONDS - start)) s"
done
echo "== failed: ${failed[*]:-none}"
[ ${#failed[@]} -eq 0 ]
