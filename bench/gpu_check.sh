#!/usr/bin/env bash
# Checks what only a GPU can: builds, tests, compares CUDA with the CPU bit for bit, runs
# compute-sanitizer, and benchmarks. It needs PyTorch, nvcc and CMake, and no network.
#
#   bench/gpu_check.sh [GOOGLETEST_SOURCE_FOLDER]
#
# Every stage runs even if an earlier one fails, and the exit status is 0 only if all passed.
set -uo pipefail

gtest=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
python=$(command -v "${PYTHON:-python3}")
build=build-gpu
export PYTHONPATH=$PWD/$build/python
failed=()

stage() {
  local name=$1 start=$SECONDS
  shift
  echo "== $name"
  "$@" || failed+=("$name")
  echo "== $name: $((SECONDS - start)) s"
}

if ! architecture=$("$python" -c 'import torch; print("%d%d" % torch.cuda.get_device_capability())' 2>/dev/null); then
  echo "skipped: $python has no PyTorch that sees a GPU" >&2
  exit 77
fi

cmake -S . -B $build -DCMRF_TESTS=ON -DPython_EXECUTABLE="$python" \
  -DCMAKE_CUDA_ARCHITECTURES="$architecture" -DCMRF_GTEST_SOURCE="$gtest" &&
  cmake --build $build --parallel "$(nproc)" || exit 1
# Without this, the CUDA tests would be skipped and look passed.
"$python" -c 'import cmrf; assert cmrf.has_cuda_kernels(), "the build has no CUDA kernels"' || exit 1
echo "== build: $SECONDS s"

stage "host tests" ctest --test-dir $build --parallel "$(nproc)" --output-on-failure \
  --exclude-regex '^(Cuda\.|installed_package|demo)'
stage "CUDA against the CPU" timeout 90 $build/tests/api_tests --gtest_filter='Cuda.*'
stage "demo" timeout 30 $build/examples/train
if "$python" -c 'import pytest' 2>/dev/null; then
  stage "Python on CUDA" timeout 90 "$python" -m pytest -q -k cuda
fi

# Torch's caching allocator would hide reads past the end of a block.
sanitize() {
  PYTORCH_NO_CUDA_MEMORY_CACHING=1 timeout 120 compute-sanitizer --tool "$1" --error-exitcode 1 \
    --kernel-name kns=cmrf $build/tests/api_tests --gtest_filter="$2" >"$build/$1.log" 2>&1
}
sanitize_all() {
  local status=0 jobs=() job
  sanitize memcheck 'Cuda.*-*LargeBatches*' & jobs+=($!)
  sanitize synccheck 'Cuda.*-*LargeBatches*' & jobs+=($!)
  sanitize racecheck 'Cuda.EveryMethod*' & jobs+=($!)
  for job in "${jobs[@]}"; do wait "$job" || status=1; done
  tail -n 8 $build/{memcheck,synccheck,racecheck}.log
  return $status
}
stage "compute-sanitizer" sanitize_all

stage "C++ throughput" timeout 40 $build/bench/throughput
stage "against plain PyTorch" timeout 40 "$python" bench/sampling.py --device cuda \
  --batches 200 16384 524288 --rounds 3

echo "== total: $SECONDS s; failed: ${failed[*]:-none}"
[ ${#failed[@]} -eq 0 ]
