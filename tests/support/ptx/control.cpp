// Branches, barriers, and the operations that the threads of a warp do together.
#include "tests/support/ptx/fault.h"
#include "tests/support/ptx/instruction_set.h"

namespace cmrf::ptx {
namespace {

void nothing(Warp& /*warp*/, const Instruction& /*instruction*/, ThreadMask /*threads*/) {}

void trap(Warp& warp, const Instruction& instruction, ThreadMask /*threads*/) {
  fault("trap at ", instruction.place(), ", in ", warp.block().grid.kernel.name);
}

void give_to_all(Register& result, ThreadMask threads, uint64_t value) {
  for_each_thread(threads, [&](int thread) { result[thread] = value; });
}

enum class Vote : uint8_t { kAll, kAny, kBallot };

// vote result, predicate, members
template <Vote kVote>
void vote(Warp& warp, const Instruction& instruction, ThreadMask threads) {
  const ThreadMask ayes = warp.threads_where(instruction.operands[1]) & threads;
  const bool passes = kVote == Vote::kAll ? ayes == threads : ayes != 0;
  give_to_all(warp.result(instruction.operands[0]), threads,
              kVote == Vote::kBallot ? ayes : to_bits(passes));
}

enum class Shuffle : uint8_t { kUp, kDown, kButterfly, kIndex };

// shfl result | whether the source is in range, value, distance or index, bounds, members
//
// `bounds` holds a mask that cuts the warp into segments, and the last thread of one to read from.
// A thread whose source is past that keeps its own value.
template <Shuffle kShuffle>
void shuffle(Warp& warp, const Instruction& instruction, ThreadMask threads) {
  const Register values = warp[instruction.operands[2]];
  for_each_thread(threads, [&](int thread) {
    const auto choice = static_cast<int>(warp[instruction.operands[3]][thread] & 31U);
    const uint64_t bounds = warp[instruction.operands[4]][thread];
    const auto segment_mask = static_cast<int>((bounds >> 8U) & 31U);
    const int segment = thread & segment_mask;
    const int bound = segment | (static_cast<int>(bounds & 31U) & ~segment_mask);
    const int source = kShuffle == Shuffle::kUp          ? thread - choice
                       : kShuffle == Shuffle::kDown      ? thread + choice
                       : kShuffle == Shuffle::kButterfly ? thread ^ choice
                                                         : segment | (choice & ~segment_mask);
    const bool in_range = kShuffle == Shuffle::kUp ? source >= bound : source <= bound;
    warp.result(instruction.operands[0])[thread] = values[in_range ? source : thread];
    warp.result(instruction.operands[1])[thread] = to_bits(in_range);
  });
}

}  // namespace

void add_control(InstructionSet& set) {
  set["bra"] = set["bra.uni"] = {.flow = Flow::kBranch};
  set["ret"] = set["exit"] = {.flow = Flow::kExit};
  set["trap"] = {.execute = trap};
  set["bar.sync"] = {.flow = Flow::kAlignedBarrier, .num_operands = 1};
  set["barrier.sync"] = {.flow = Flow::kBarrier, .num_operands = 1};
  set["nanosleep.u32"] = {.execute = nothing, .flow = Flow::kYield, .num_operands = 1};

  // Every write is visible at once here, so a fence has nothing to do.
  set["membar.cta"] = set["membar.gl"] = {.execute = nothing};

  const auto collective = [&](const char* mnemonic, Execute execute, uint8_t num_operands) {
    set[mnemonic] = {.execute = execute, .flow = Flow::kCollective, .num_operands = num_operands};
  };
  collective("bar.warp.sync", nothing, 1);
  collective("vote.sync.all.pred", vote<Vote::kAll>, 3);
  collective("vote.sync.any.pred", vote<Vote::kAny>, 3);
  collective("vote.sync.ballot.b32", vote<Vote::kBallot>, 3);
  collective("shfl.sync.up.b32", shuffle<Shuffle::kUp>, 6);
  collective("shfl.sync.down.b32", shuffle<Shuffle::kDown>, 6);
  collective("shfl.sync.bfly.b32", shuffle<Shuffle::kButterfly>, 6);
  collective("shfl.sync.idx.b32", shuffle<Shuffle::kIndex>, 6);
}

}  // namespace cmrf::ptx
