#include "tests/support/ptx/launch.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>

#include "tests/support/ptx/fault.h"
#include "tests/support/ptx/heap.h"
#include "tests/support/ptx/warp.h"

namespace cmrf::ptx {
namespace {

// Threads that poll memory for this many turns, while no block passes a barrier, wait in vain.
constexpr int kMostTurnsOfPolling = 100'000;

// A GPU promises no order among blocks or warps, so no result may depend on the one that is used.
template <class Items>
void shuffle(Items& items) {
  static std::mt19937 random(1);
  std::ranges::shuffle(items, random);
}

class RunningBlock {
 public:
  enum class Turn : uint8_t { kStuck, kPolled, kPassedBarrier, kFinished };

  RunningBlock(Grid& grid, uint32_t index, size_t shared_bytes, std::span<Register> registers)
      : block_{grid, index, Region(shared_bytes, "shared")} {
    const int each = grid.kernel.num_registers;
    for (uint32_t first = 0; first < grid.block_threads; first += kWarpSize) {
      order_.push_back(
          &warps_.emplace_back(block_, first, registers.subspan(first / kWarpSize * each, each)));
    }
  }

  Turn take_turn() {
    shuffle(order_);
    bool any_ran = false;
    bool all_stopped = true;
    bool all_exited = true;
    for (Warp* warp : order_) {
      any_ran |= warp->run();
      all_stopped &= (warp->exited() | warp->at_barrier()) == warp->threads();
      all_exited &= warp->exited() == warp->threads();
    }
    if (all_exited) {
      return Turn::kFinished;
    }
    if (!all_stopped) {
      return any_ran ? Turn::kPolled : Turn::kStuck;
    }
    if (!block_.grid.kernel.is_from_cub) {
      require_one_barrier();
    }
    block_.last_barrier = ++block_.grid.clock;
    std::ranges::for_each(warps_, &Warp::pass_barrier);
    return Turn::kPassedBarrier;
  }

 private:
  void require_one_barrier() const {
    const Warp& waiting = *std::ranges::find_if(warps_, &Warp::at_barrier);
    const Instruction& barrier = waiting.last_instruction(std::countr_zero(waiting.at_barrier()));
    for (const Warp& warp : warps_) {
      for_each_thread(warp.threads(), [&](int thread) {
        const Instruction& own = warp.last_instruction(thread);
        if (&own != &barrier && (own.flow != Flow::kBarrier || barrier.flow != Flow::kBarrier)) {
          fault("divergent barrier at ", barrier.place(), ": thread ", warp.first_thread() + thread,
                " of block ", block_.index, " does not reach it, in ", block_.grid.kernel.name);
        }
      });
    }
  }

  Block block_;
  std::deque<Warp> warps_;
  std::vector<Warp*> order_;
};

// Gives the blocks turns until all have finished.
void run_at_once(Grid& grid, std::span<const uint32_t> indices, size_t shared_bytes) {
  using Turn = RunningBlock::Turn;
  const size_t each = (grid.block_threads + kWarpSize - 1) / kWarpSize * grid.kernel.num_registers;
  static std::vector<Register> registers;  // Kept, since they can take hundreds of megabytes.
  registers.resize(std::max(registers.size(), indices.size() * each));

  std::deque<RunningBlock> blocks;
  for (const uint32_t index : indices) {
    blocks.emplace_back(grid, index, shared_bytes,
                        std::span(registers).subspan(blocks.size() * each, each));
  }
  for (int turns_of_polling = 0;; ++turns_of_polling) {
    bool all_finished = true;
    bool any_polled = false;
    bool any_passed_barrier = false;
    for (RunningBlock& block : blocks) {
      const Turn turn = block.take_turn();
      all_finished &= turn == Turn::kFinished;
      any_polled |= turn == Turn::kPolled;
      any_passed_barrier |= turn == Turn::kPassedBarrier;
    }
    if (all_finished) {
      return;
    }
    if (any_passed_barrier) {
      turns_of_polling = 0;
    } else if (!any_polled || turns_of_polling > kMostTurnsOfPolling) {
      fault("deadlock in ", grid.kernel.name);
    }
  }
}

}  // namespace

void launch(const Kernel& kernel, const LaunchShape& shape, void* const* arguments) {
  static Time clock = 0;
  Grid grid{kernel, std::vector<uint8_t>(kernel.parameter_bytes), shape.blocks, shape.block_threads,
            clock};
  for (const Parameter& parameter : kernel.parameters) {
    std::memcpy(&grid.parameters[parameter.offset], *arguments++, parameter.bytes);
  }
  const size_t shared_bytes = kernel.static_shared_bytes + shape.dynamic_shared_bytes;
  std::vector<uint32_t> indices(shape.blocks);
  std::iota(indices.begin(), indices.end(), 0);
  if (!kernel.is_from_cub) {  // A block of its scans waits for the blocks before it.
    shuffle(indices);
  }

  if (shape.is_cooperative) {
    constexpr size_t kWorkspaceBytes = 8;
    Heap& heap = Heap::instance();
    grid.workspace = heap.allocate(kWorkspaceBytes);
    std::fill_n(heap.find(grid.workspace).region->overwrite(0, kWorkspaceBytes), kWorkspaceBytes,
                0);
    run_at_once(grid, indices, shared_bytes);
    heap.free(grid.workspace);
  } else {
    for (const uint32_t& index : indices) {
      run_at_once(grid, {&index, 1}, shared_bytes);
    }
  }
}

}  // namespace cmrf::ptx
