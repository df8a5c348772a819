#include <random>

#include "tests/support/backends.h"

namespace cmrf::testing {
namespace {

// A result that depends on fresh memory then differs from run to run.
Memory allocate_noise(size_t bytes) {
  static std::mt19937 random(7);
  Memory memory = allocate_on_heap(bytes);
  std::generate_n(static_cast<uint8_t*>(memory.get()), bytes, std::ref(random));
  return memory;
}

}  // namespace

void on_every_backend(const std::function<void(Backend&)>& check) {
  for (const InstructionSet* set : supported_instruction_sets()) {
    for (const int threads : {1, 3}) {
      SCOPED_TRACE(std::string(set->name) + " on threads: " + std::to_string(threads));
      CpuBackend backend(allocate_on_heap, plain_threads(threads), *set);
      check(backend);
    }
  }
  SCOPED_TRACE("tiny chunks and launches");
  CpuBackend noisy(allocate_noise, {}, *supported_instruction_sets().front());
  WatchedBackend tiny(noisy, kTinyCapacity);
  check(tiny);
}

}  // namespace cmrf::testing
