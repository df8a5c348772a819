// Words of Bernoulli(sigmoid(logit)) bits.
//
// A lane reads fair random bits until the first 1, and takes the binary digit of p at that place:
// digit i is taken with probability 2^-i, so the result is 1 with probability p. One random word
// serves one digit for all lanes, and halves the number of undecided ones.
//
// The bits are addressed by (key, word, group, column, step, digit). A coin therefore depends on
// no other lane, nor on the width of a Word, and can be drawn again.
#pragma once

#include <type_traits>

#include "kernels/tile.h"

namespace cmrf::kernels {

inline constexpr int kBlockBits = 3;  // of the counter, for the block of four digits
inline constexpr int kMaxSteps = 1 << (32 - kBlockBits);
inline constexpr int kGroupBits = 27;
inline constexpr int kTableBlocks = kTableDigits / 4;

// `Stored` is Lanes where the whole tile is of one group, and Word where odds were gathered for it.
template <class Word, class Stored>
class Coins {
  using Ops = WordOps<Word>;

 public:
  CMRF_INLINE Coins(const TileLaunch& launch, const Tile<Word>& tile, OddsPlanes<Stored> odds)
      : launch_(launch),
        tile_(tile),
        odds_(odds),
        key_(launch.key),
        columns_(launch.coin_columns()),
        word_(gather<Word>([&](int e) CMRF_LAMBDA {
          return static_cast<uint32_t>(launch.words.chunk.word_of(tile.slot(e)));
        })),
        group_(gather<Word>([&](int e) CMRF_LAMBDA {
          return static_cast<uint32_t>(launch.words.chunk.first_group + tile.group(e));
        })) {}

  CMRF_INLINE Word pinned_true(int v) const { return Word{} | odds_.pinned_true[entry(v)]; }
  CMRF_INLINE Word pinned_false(int v) const { return Word{} | odds_.pinned_false[entry(v)]; }
  CMRF_INLINE Word pinned(int v) const { return pinned_true(v) | pinned_false(v); }

  // Variable v's coins at `step`, valid in the lanes `wanted`. A pinned lane gets its pin.
  CMRF_INLINE Word draw(int v, int step, Word wanted) const {
    const Stored* digits = odds_.digits + int64_t{entry(v)} * kTableDigits;
    const uint32_t counter = static_cast<uint32_t>(step) << kBlockBits;
    Word undecided = wanted & ~pinned(v);
    Word unlikely{};
    for (int block = 0; block < kTableBlocks && any(undecided); ++block, digits += 4) {
      const auto [r] = philox(key_, word_, column(v), group_, counter + block);
      const Word digit = select(
          r[0], Word{} | digits[0],
          select(r[1], Word{} | digits[1], select(r[2], Word{} | digits[2], r[3] & digits[3])));
      unlikely |= undecided & digit;
      undecided &= ~(r[0] | r[1] | r[2] | r[3]);
    }
    if (any(undecided)) [[unlikely]] {
      unlikely |= decide_from_logits(v, counter + kTableBlocks, undecided);
    }
    return ((unlikely ^ odds_.likelier[entry(v)]) & ~pinned_false(v)) | pinned_true(v);
  }

 private:
  CMRF_INLINE int column(int v) const { return columns_ != nullptr ? columns_[v] : v; }
  CMRF_INLINE int entry(int v) const { return std::is_same_v<Stored, Lanes> ? column(v) : v; }

  // One lane in 65,536 gets here. It compares a random number with the threshold's other digits.
  CMRF_INLINE Word decide_from_logits(int v, uint32_t counter, Word undecided) const {
    Word unlikely{};
    for (int e = 0; e < kElements<Word>; ++e) {
      Lanes below = 0;
      for (Lanes left = Ops::get(undecided, e); left != 0; left &= left - 1) {
        const int lane = lowest_lane(left);
        const int64_t row = launch_.words.chunk.row(tile_.group(e), lane);
        const double logit = launch_.odds.logits[row * launch_.odds.columns + column(v)];
        const uint32_t address = Ops::get(group_, e) | (static_cast<uint32_t>(lane) << kGroupBits);
        const auto [r] = philox<Lanes>(key_, Ops::get(word_, e), column(v), address, counter);
        if (((uint64_t{r[1]} << 32U) | r[0]) < (threshold(logit) << kTableDigits)) {
          below |= Lanes{1} << lane;
        }
      }
      Ops::set(unlikely, e, below);
    }
    return unlikely;
  }

  const TileLaunch& launch_;
  const Tile<Word>& tile_;
  OddsPlanes<Stored> odds_;
  Key key_;
  const int32_t* columns_;
  Word word_;
  Word group_;
};

}  // namespace cmrf::kernels
