// Compiled once for each instruction set, which CMRF_INSTRUCTION_SET names. Nothing here may have
// external linkage but that one table: the linker would share it with the other sets.
#include "kernels/cpu/instruction_set.h"

#include "kernels/cpu/mixed_coins.h"
#include "kernels/run_tile.h"

namespace cmrf::kernels {
namespace {

#ifdef __AVX512F__
using WidestWord = Word512;
#elif defined(__AVX2__)
using WidestWord = Word256;
#else
using WidestWord = Word128;
#endif

// One thread takes a whole tile, so a phase is a loop.
template <class Word>
struct SoloTeam {
  static CMRF_INLINE int size() { return 1; }

  template <class Phase>
  static CMRF_INLINE void each(int begin, int end, Phase phase) {
    for (int index = begin; index < end; ++index) {
      phase(index);
    }
  }

  template <class Phase>
  static CMRF_INLINE Word any_of(int begin, int end, Phase phase) {
    Word result{};
    for (int index = begin; index < end; ++index) {
      result |= phase(index);
    }
    return result;
  }

  // Lists a block's hits first, since a branch on each would be mispredicted.
  template <class Phase, class Use>
  static CMRF_INLINE Word where(int begin, int end, Phase phase, Use use) {
    constexpr int kBlock = 64;
    Word result{};
    for (int first = begin; first < end; first += kBlock) {
      Word words[kBlock];
      int indices[kBlock];
      int hits = 0;
      for (int index = first, last = smaller(first + kBlock, end); index < last; ++index) {
        const Word word = phase(index);
        words[index - first] = word;
        indices[hits] = index;
        hits += any(word) ? 1 : 0;
      }
      for (int hit = 0; hit < hits; ++hit) {
        result |= words[indices[hit] - first];
        use(indices[hit], words[indices[hit] - first]);
      }
    }
    return result;
  }

  static CMRF_INLINE void merge(Word& target, Word word) { target |= word; }
};

// The team of a team pass: one thread, which wakes its helpers for a phase that is wide enough.
struct PassTeam {
  const Helpers& helpers;

  // Helpers come and go, so a pass that divides its work by the team's size should not count them.
  static CMRF_INLINE int size() { return 1; }

  // Indices can differ much in their work, so the threads take short runs of them in turn.
  template <class Phase>
  CMRF_INLINE void each(int begin, int end, Phase phase) const {
    constexpr int kRun = 16;
    constexpr int kNarrowestShared = 128;
    if (helpers.count == 1 || end - begin < kNarrowestShared) {
      return SoloTeam<Lanes>::each(begin, end, phase);
    }
    const auto share = [&](int thread) {
      for (int first = begin + thread * kRun; first < end; first += helpers.count * kRun) {
        SoloTeam<Lanes>::each(first, smaller(first + kRun, end), phase);
      }
    };
    helpers.run(
        helpers.pool,
        [](const void* context, int thread) { (*static_cast<decltype(&share)>(context))(thread); },
        &share);
  }
};

template <Program kProgram, class Coins, class Word>
__attribute__((noinline)) void run_program(const TileLaunch& launch, Tile<Word> tile,
                                           Word* scratch) {
  SoloTeam<Word> team;
  run_tile<kProgram>(team, launch, tile, Coins(launch, tile), scratch);
}

template <class Word>
void run_tile_of(const TileLaunch& launch, int first, void* memory) {
  auto* scratch = static_cast<Word*>(memory);
  const Tile<Word> tile(launch, first);
  visit_program(launch.kernel, [&](auto program) {
    if constexpr (std::is_same_v<Word, WidestWord>) {
      if (tile.has_one_group()) {
        return run_program<program.value, GroupCoins<Word>>(launch, tile, scratch);
      }
    }
    run_program<program.value, MixedCoins<Word, WidestWord>>(launch, tile, scratch);
  });
}

void run_any_tile(const TileLaunch& launch, int first, int elements, void* scratch) {
#ifdef __AVX512F__
  if (elements == kElements<Word256>) {
    return run_tile_of<Word256>(launch, first, scratch);
  }
#endif
  if (elements == kElements<Word128>) {
    return run_tile_of<Word128>(launch, first, scratch);
  }
  run_tile_of<WidestWord>(launch, first, scratch);
}

void evaluate(const CircuitLaunch& launch, int first, int rows, void* scratch) {
  SoloTeam<Lanes> team;
  if (rows == 1) {
    evaluate_rows<1>(team, launch, first, static_cast<double*>(scratch));
  } else {
    evaluate_rows<kCpuRows>(team, launch, first, static_cast<double*>(scratch));
  }
}

template <class TypedPass>
__attribute__((noinline)) void run_if_held(const Pass& any_pass, int64_t begin, int64_t end,
                                           const Helpers& helpers) {
  if (const TypedPass* held = std::get_if<TypedPass>(&any_pass)) {
    const TypedPass pass = *held;
    for (int64_t index = begin; index < end; ++index) {
      if constexpr (TeamPass<TypedPass>) {
        PassTeam team{helpers};
        pass.run(team, static_cast<int>(index));
      } else {
        const int spans = ceil_div<int>(pass.columns, kCpuSpan);
        const int column = static_cast<int>(index % spans) * kCpuSpan;
        pass.template apply<kCpuSpan>(static_cast<int>(index / spans), column,
                                      smaller(pass.columns - column, kCpuSpan));
      }
    }
  }
}

// std::visit would bring code with external linkage.
template <class... TypedPasses>
void run_any_pass(const std::variant<TypedPasses...>& pass, int64_t begin, int64_t end,
                  const Helpers& helpers) {
  (run_if_held<TypedPasses>(pass, begin, end, helpers), ...);
}

}  // namespace

#define CMRF_QUOTE(name) #name
#define CMRF_NAME_OF(name) CMRF_QUOTE(name)

const InstructionSet CMRF_INSTRUCTION_SET{CMRF_NAME_OF(CMRF_INSTRUCTION_SET), kElements<WidestWord>,
                                          run_any_tile, evaluate, run_any_pass};

}  // namespace cmrf::kernels
