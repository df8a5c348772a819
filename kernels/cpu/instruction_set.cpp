// Compiled once for each instruction set, which CMRF_INSTRUCTION_SET names. Nothing here may have
// external linkage but that one table: the linker would share it with the other sets.
#include "kernels/cpu/instruction_set.h"

#include "kernels/cpu/packed_coins.h"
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

  static CMRF_INLINE void merge(Word& target, Word word) { target |= word; }
};

template <class Word>
OddsPlanes<Word> gather_odds(const TileLaunch& launch, const Tile<Word>& tile, Word* memory) {
  const auto odds = OddsPlanes<Word>::in(memory, launch.num_coins());
  const auto group = gather<Word>([&](int e) { return tile.group(e); });
  const int32_t* columns = launch.coin_columns();
  for (int index = 0; index < launch.num_coins(); ++index) {
    const int v = columns != nullptr ? launch.part.by_column[index] : index;
    gather_entry(launch.odds, group, splat<Word>(columns != nullptr ? columns[v] : v),
                 odds.from(v));
  }
  return odds;
}

template <Program kProgram, class Word, class MakeCoins>
__attribute__((noinline)) void run_program(const TileLaunch& launch, Tile<Word> tile, Word* scratch,
                                           MakeCoins make_coins) {
  SoloTeam<Word> team;
  run_tile<kProgram>(team, launch, tile, make_coins(), scratch);
}

template <class Word>
void run_tile_of(const TileLaunch& launch, int first, void* memory) {
  auto* scratch = static_cast<Word*>(memory);
  Word* for_coins = scratch + coin_scratch_offset(launch);
  const Tile<Word> tile(launch, first);
  if constexpr (!std::is_same_v<Word, WidestWord>) {
    if (may_pack_coins(launch)) {
      return run_program<Program::kChain>(launch, tile, scratch, [&]() CMRF_LAMBDA {
        return PackedCoins<Word, WidestWord>(launch, tile,
                                             reinterpret_cast<WidestWord*>(for_coins));
      });
    }
  }
  visit_program(launch.kernel, [&](auto program) {
    if (tile.has_one_group()) {
      run_program<program.value>(launch, tile, scratch,
                                 [&]() CMRF_LAMBDA { return group_coins(launch, tile); });
    } else {
      const OddsPlanes<Word> odds = gather_odds(launch, tile, for_coins);
      run_program<program.value>(launch, tile, scratch, [&]() CMRF_LAMBDA {
        return Coins<Word, Word>(launch, tile, odds);
      });
    }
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
__attribute__((noinline)) void run_if_held(const Pass& any_pass, int64_t begin, int64_t end) {
  if (const TypedPass* held = std::get_if<TypedPass>(&any_pass)) {
    const TypedPass pass = *held;
    const int spans = ceil_div<int>(pass.columns, kCpuSpan);
    for (int64_t index = begin; index < end; ++index) {
      const int column = static_cast<int>(index % spans) * kCpuSpan;
      pass.template apply<kCpuSpan>(static_cast<int>(index / spans), column,
                                    smaller(pass.columns - column, kCpuSpan));
    }
  }
}

// std::visit would bring code with external linkage.
template <class... TypedPasses>
void run_any_pass(const std::variant<TypedPasses...>& pass, int64_t begin, int64_t end) {
  (run_if_held<TypedPasses>(pass, begin, end), ...);
}

}  // namespace

#define CMRF_QUOTE(name) #name
#define CMRF_NAME_OF(name) CMRF_QUOTE(name)

const InstructionSet CMRF_INSTRUCTION_SET{CMRF_NAME_OF(CMRF_INSTRUCTION_SET), kElements<WidestWord>,
                                          run_any_tile, evaluate, run_any_pass};

}  // namespace cmrf::kernels
