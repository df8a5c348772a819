// Words of Bernoulli(sigmoid(logit)) bits.
//
// A lane reads fair random bits until the first 1, and takes the binary digit of p at that place:
// digit i is taken with probability 2^-i, so the result is 1 with probability p. One random word
// serves one digit for all lanes. Random bits are most of a sampler's work, so a word of coins gets
// eight, and its few lanes that need more borrow bits that other lanes did not read.
//
// The bits are addressed by (key, word, group, column, time, block). A coin is therefore the same
// whichever lanes are wanted and however wide a Word is, and can be drawn again.
#pragma once

#include <type_traits>

#include "kernels/tile.h"

namespace cmrf::kernels {

inline constexpr int kBlockBits = 2;  // of the counter, for a coin's three blocks
inline constexpr int kMaxSteps = 1 << (32 - kBlockBits);
inline constexpr int kGroupBits = 27;
inline constexpr int kOwnDigits = 8;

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
    if constexpr (std::is_same_v<Word, Lanes>) {
      if (launch_.drawn != nullptr) {
        const int steps = launch_.end_step - launch_.begin_step;
        return launch_
            .drawn[(tile_.first() * steps + step - launch_.begin_step) * launch_.num_coins() + v];
      }
    }
    return draw_at(column(v), v, step, wanted);
  }

  // The same with the bits of another address, for a variable that is drawn twice in one step.
  CMRF_INLINE Word draw_at(int address, int v, int step, Word wanted) const {
    const Stored* digits = odds_.digits + int64_t{entry(v)} * kTableDigits;
    const uint32_t counter = static_cast<uint32_t>(launch_.time_of(step)) << kBlockBits;
    const auto [own] = philox<2>(key_, word_, address, group_, counter);

    // Only one lane in 64 reads its last two bits. If it is alone in that among the four lanes at
    // its place in each byte, it goes on with the two unread bits of each of the other three.
    const Word reads_last = ~(own[0] | own[1] | own[2] | own[3] | own[4] | own[5]);
    const Word has_rival = rotate<8>(reads_last) | rotate<16>(reads_last) | rotate<24>(reads_last);
    const Word lent[] = {rotate<8>(own[6]),  rotate<8>(own[7]),  rotate<16>(own[6]),
                         rotate<16>(own[7]), rotate<24>(own[6]), rotate<24>(own[7])};
    Word unlikely = digit_at_first_one(lent, digits + kOwnDigits, Word{}) & ~has_rival;
    unlikely = digit_at_first_one(own, digits, unlikely);

    const Word lent_a_one = lent[0] | lent[1] | lent[2] | lent[3] | lent[4] | lent[5];
    const Word undecided = wanted & reads_last & ~(own[6] | own[7]) & (has_rival | ~lent_a_one);
    if (any(undecided)) [[unlikely]] {
      unlikely |= decide_from_logits(address, v, counter + 2, undecided, has_rival);
    }
    return ((unlikely ^ odds_.likelier[entry(v)]) & ~pinned_false(v)) | pinned_true(v);
  }

 private:
  CMRF_INLINE int column(int v) const { return columns_ != nullptr ? columns_[v] : v; }
  CMRF_INLINE int entry(int v) const { return std::is_same_v<Stored, Lanes> ? column(v) : v; }

  template <int kCount>
  static CMRF_INLINE Word digit_at_first_one(const Word (&bits)[kCount], const Stored* digits,
                                             Word if_none) {
    CMRF_UNROLL
    for (int d = kCount - 1; d >= 0; --d) {
      if_none = select(bits[d], Word{} | digits[d], if_none);
    }
    return if_none;
  }

  // One lane in 4,000 gets here. It compares a random number with the digits that it has not read.
  CMRF_INLINE Word decide_from_logits(int address, int v, uint32_t counter, Word undecided,
                                      Word read_own_only) const {
    Word unlikely{};
    for (uint32_t elements = Ops::nonzero_bits(undecided); elements != 0;
         elements &= elements - 1) {
      const int e = lowest_lane(elements);
      Lanes below = 0;
      for (Lanes left = Ops::get(undecided, e); left != 0; left &= left - 1) {
        const int lane = lowest_lane(left);
        const int64_t row = launch_.words.chunk.row(tile_.group(e), lane);
        const double logit = launch_.odds.logits[row * launch_.odds.columns + column(v)];
        const int read =
            ((Ops::get(read_own_only, e) >> lane) & 1U) != 0 ? kOwnDigits : kTableDigits;
        const uint32_t group = Ops::get(group_, e) | (static_cast<uint32_t>(lane) << kGroupBits);
        const auto [r] = philox<1, Lanes>(key_, Ops::get(word_, e), address, group, counter);
        const bool is_below = ((uint64_t{r[1]} << 32U) | r[0]) < (threshold(logit) << read);
        below |= Lanes{is_below} << lane;
      }
      unlikely |= Ops::only(e, below);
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
