// How a launch is laid over a GPU.
#pragma once

#include <algorithm>

#include "kernels/backend.h"
#include "kernels/cuda/staged_coins.h"
#include "kernels/run_tile.h"

namespace cmrf::kernels {

struct GpuLimits {
  int multiprocessors = 0;
  int64_t shared_bytes = 0;  // the most dynamic shared memory that a block may ask for
  bool has_grid_barrier = true;
};

inline constexpr int kWarp = 32;
inline constexpr int kMaxBlockThreads = 512;

// This many of the largest blocks fit on a multiprocessor. The kernels declare that in their launch
// bounds, which holds each thread to 64 registers.
inline constexpr int kResidentBlocks = 2;

// The shared memory that a tile kernel declares statically, rounded up.
inline constexpr int kStaticSharedBytes = 1024;

inline constexpr int64_t kMaxCoinsAhead = 1 << 22;
inline constexpr int64_t kMaxGlobalScratchBytes = int64_t{2} << 30;

inline Capacity gpu_capacity(const GpuLimits& gpu) {
  return {.chunk_plane_words = int64_t{1} << 24,
          .min_chunk_slots = gpu.multiprocessors,
          .max_chunk_slots = 1 << 20,
          .launch_work = int64_t{gpu.multiprocessors} << 27,
          // One thread does the work of a whole block. The factor of 8 is a guess, not measured, at
          // what it loses by having no other warps that run while it waits for memory.
          .serial_slowdown = 8 * kMaxBlockThreads};
}

// A tile is one 32-lane word, and the threads of its team spread over variables and clauses.
struct Geometry {
  enum class Placement : uint8_t {
    kBlockInShared,  // a block for each tile
    kBlockInGlobal,  // the same, for a formula too large for shared memory
    kWholeGrid,      // all blocks on one tile at a time, for few samples of such a formula
  };

  Placement placement;
  int blocks;
  int threads;
  int64_t scratch_words;  // of one team

  CMRF_INLINE int teams() const { return placement == Placement::kWholeGrid ? 1 : blocks; }
};

// The threads that a typical phase can use.
inline int phase_width(const CircuitView& circuit) {
  return 2 * circuit.num_coins() / circuit.num_levels;
}

inline int phase_width(const TileLaunch& launch) {
  if (launch.kernel == TileKernel::kCircuit) {
    return phase_width(launch.circuit);
  }
  if (launch.is_serial()) {  // The other threads only load and store, so few are worth keeping.
    return launch.part.num_vars / kWarp;
  }
  return launch.resamples() ? launch.part.num_vars
                            : 2 * launch.part.num_vars / launch.part.num_colours;
}

inline int block_threads(int width, int most) {
  return std::clamp(ceil_div(width, kWarp) * kWarp, kWarp, most);
}

// How many blocks, of those wanted, may each have this much scratch in global memory.
inline int affordable_blocks(int wanted, int64_t scratch_bytes) {
  return static_cast<int>(std::clamp<int64_t>(kMaxGlobalScratchBytes / scratch_bytes, 1, wanted));
}

inline Geometry choose_geometry(const TileLaunch& launch, const GpuLimits& gpu) {
  using Placement = Geometry::Placement;
  const int words = launch.num_active;
  const int64_t scratch_words = launch.scratch_words() + launch.part.num_vars;
  const bool fits_shared = scratch_words * int{sizeof(Lanes)} <= gpu.shared_bytes;
  const int width = phase_width(launch);

  if (!fits_shared && gpu.has_grid_barrier && !launch.is_serial() && words < gpu.multiprocessors &&
      width / words > 2 * kMaxBlockThreads) {
    const int blocks = std::min(gpu.multiprocessors, ceil_div(width, kMaxBlockThreads));
    return {Placement::kWholeGrid, blocks, kMaxBlockThreads, scratch_words};
  }
  // Small blocks wait less at barriers, but only many of them fill a multiprocessor.
  const bool many_fit =
      words > 4 * gpu.multiprocessors && scratch_words * 8 * int{sizeof(Lanes)} <= gpu.shared_bytes;
  const int threads = block_threads(width, many_fit ? 128 : kMaxBlockThreads);
  if (fits_shared) {
    return {Placement::kBlockInShared, words, threads, scratch_words};
  }
  const int blocks = affordable_blocks(std::min(words, kResidentBlocks * gpu.multiprocessors),
                                       scratch_words * int{sizeof(Lanes)});
  return {Placement::kBlockInGlobal, blocks, threads, scratch_words};
}

// All that one team does in a launch.
template <Program kProgram, class Team>
CMRF_INLINE void run_team(Team& team, int team_index, const TileLaunch& launch,
                          const Geometry& geometry, Lanes* scratch) {
  for (int word = team_index; word < launch.num_active; word += geometry.teams()) {
    Tile<Lanes> tile(launch, word);
    run_tile<kProgram>(team, launch, tile,
                       StagedCoins(launch, tile, scratch + launch.scratch_words()), scratch);
  }
}

// A team's phases follow one another, so few words leave most of a GPU idle. Their coins are most
// of the work and depend on no phase. This pass draws them ahead, with a thread for each strip or
// single coin.
struct DrawAhead {
  TileLaunch launch;
  Lanes* drawn;
  int columns = launch.num_coins();

  // How many coins to draw ahead for a launch: all or none.
  static int64_t count(const TileLaunch& launch, const GpuLimits& gpu) {
    const int64_t coins =
        int64_t{launch.num_active} * (launch.end_step - launch.begin_step) * launch.num_coins();
    const bool pays = 2 * launch.num_active <= gpu.multiprocessors &&
                      launch.kernel != TileKernel::kPropagate && !launch.is_serial();
    return pays && coins <= kMaxCoinsAhead ? coins : 0;
  }

  CMRF_INLINE int steps() const { return launch.end_step - launch.begin_step; }
  CMRF_INLINE int items() const { return launch.num_active * steps(); }

  template <int kSpan>
  CMRF_INLINE void apply(int item, int index, int /*count*/) const {
    const Tile<Lanes> tile(launch, item / steps());
    const GroupCoins<Lanes> coins(launch, tile);
    const int step = launch.begin_step + item % steps();
    const int in_strips = launch.draws_all(step) ? launch.part.num_vars : 0;
    Lanes* out = drawn + item * columns;
    if (index >= in_strips) {
      out[index] = coins.draw(index, step, tile.running());
    } else if (index < ceil_div(in_strips, kStrip)) {
      coins.draw_strip(index * kStrip, step, tile.running(),
                       [&](int v, Lanes coin) { out[v] = coin; });
    }
  }
};

// A circuit is evaluated by a block for each row, in global memory.
struct EvaluationGeometry {
  int blocks;
  int threads;
};

inline EvaluationGeometry choose_geometry(const CircuitLaunch& launch, const GpuLimits& gpu) {
  const int threads = block_threads(phase_width(launch.circuit), kMaxBlockThreads);
  const int resident = gpu.multiprocessors * kResidentBlocks * kMaxBlockThreads / threads;
  return {affordable_blocks(std::min(launch.rows(), resident),
                            launch.scratch_doubles() * int{sizeof(double)}),
          threads};
}

template <class Team>
CMRF_INLINE void run_team(Team& team, int block, const CircuitLaunch& launch,
                          const EvaluationGeometry& geometry, double* memory) {
  for (int row = block; row < launch.rows(); row += geometry.blocks) {
    evaluate_rows<1>(team, launch, row, memory + block * launch.scratch_doubles());
  }
}

// A pass has one thread for each item and column, so that neighbouring threads touch neighbouring
// memory.
template <class TypedPass>
CMRF_INLINE int64_t pass_threads(const TypedPass& pass) {
  return int64_t{pass.items()} * pass.columns;
}

template <class TypedPass>
CMRF_INLINE void run_pass_thread(const TypedPass& pass, int64_t thread) {
  pass.template apply<1>(static_cast<int>(thread / pass.columns),
                         static_cast<int>(thread % pass.columns), 1);
}

}  // namespace cmrf::kernels
