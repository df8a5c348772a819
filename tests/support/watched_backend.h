#pragma once

#include <vector>

#include "kernels/backend.h"

namespace cmrf::testing {

using namespace kernels;

// Passes all work on to another back end, and lists the tile kernels that it launched. It may state
// another capacity, so that a small problem is cut up as a large one would be.
class WatchedBackend final : public Backend {
 public:
  explicit WatchedBackend(Backend& inner) : WatchedBackend(inner, inner.capacity()) {}
  WatchedBackend(Backend& inner, const Capacity& capacity)
      : Backend([&inner](size_t bytes) { return inner.allocate<std::byte>(bytes); }),
        inner_(inner),
        capacity_(capacity) {}

  Capacity capacity() const override { return capacity_; }
  void zero(void* memory, size_t bytes) override { inner_.zero(memory, bytes); }
  void run(const Pass& pass) override { inner_.run(pass); }
  void run(const TileLaunch& launch) override { inner_.run(launches.emplace_back(launch)); }
  void run(const CircuitLaunch& launch) override { inner_.run(launch); }
  Summary summarize(const Words& words) override { return inner_.summarize(words); }
  void list_running(const Words& words, int32_t* slots) override {
    inner_.list_running(words, slots);
  }
  void copy(void* to, const void* from, size_t bytes) override { inner_.copy(to, from, bytes); }

  std::vector<TileLaunch> launches;

 private:
  Backend& inner_;
  Capacity capacity_;
};

}  // namespace cmrf::testing
