#pragma once

#include <gtest/gtest.h>

#include "tests/support/harness.h"
#include "tests/support/watched_backend.h"

namespace cmrf::testing {

// Chunks of a few words, and launches of a few steps.
inline constexpr Capacity kTinyCapacity{.chunk_plane_words = 1,
                                        .min_chunk_slots = 3,
                                        .max_chunk_slots = 3,
                                        .launch_work = 3000,
                                        .serial_slowdown = 20};

// Calls check(backend) for several ways to run the kernels, whose memory the host may not touch.
// The test program decides which: core_tests links those of the CPU, and cuda_tests those of CUDA.
// A test that calls this has "OnEveryBackend" in its name, by which cuda_tests selects it.
void on_every_backend(const std::function<void(Backend&)>& check);

}  // namespace cmrf::testing
