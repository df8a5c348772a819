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

// Draws for a fixed slot in each element.
template <class Word>
class CoinSource {
  using Ops = WordOps<Word>;

 public:
  template <class SlotOf>
  CMRF_INLINE CoinSource(const TileLaunch& launch, SlotOf slot_of)
      : launch_(launch),
        key_(launch.key),
        first_time_(launch.time_of(0)),
        time_step_(launch.time_of(1) - first_time_),
        word_(gather<Word>([&](int e) CMRF_LAMBDA {
          return static_cast<uint32_t>(launch.words.chunk.word_of(slot_of(e)));
        })),
        group_(gather<Word>([&](int e) CMRF_LAMBDA {
          return static_cast<uint32_t>(launch.words.chunk.first_group +
                                       launch.words.chunk.group_of(slot_of(e)));
        })) {}

  // The coins of each element's `column`, whose odds come first in `odds`, from the bits at
  // `address`. They are valid in the lanes `wanted`. A pinned lane gets its pin.
  template <class Stored, class WordOrLanes>
  CMRF_INLINE Word draw(const OddsPlanes<Stored>& odds, WordOrLanes column, WordOrLanes address,
                        int step, Word wanted) const {
    const uint32_t counter = static_cast<uint32_t>(first_time_ + step * time_step_) << kBlockBits;
    const auto [own] = philox<2>(key_, word_, address, group_, counter);

    // Only one lane in 64 reads its last two bits. If it is alone in that among the four lanes at
    // its place in each byte, it goes on with the two unread bits of each of the other three.
    const Word reads_last = ~(own[0] | own[1] | own[2] | own[3] | own[4] | own[5]);
    const Word has_rival = rotate<8>(reads_last) | rotate<16>(reads_last) | rotate<24>(reads_last);
    const Word lent[] = {rotate<8>(own[6]),  rotate<8>(own[7]),  rotate<16>(own[6]),
                         rotate<16>(own[7]), rotate<24>(own[6]), rotate<24>(own[7])};
    Word unlikely = digit_at_first_one(lent, odds.digits + kOwnDigits, Word{}) & ~has_rival;
    unlikely = digit_at_first_one(own, odds.digits, unlikely);

    const Word lent_a_one = lent[0] | lent[1] | lent[2] | lent[3] | lent[4] | lent[5];
    const Word undecided = wanted & reads_last & ~(own[6] | own[7]) & (has_rival | ~lent_a_one);
    if (any(undecided)) [[unlikely]] {
      unlikely |=
          decide_from_logits(Word{} | column, Word{} | address, counter + 2, undecided, has_rival);
    }
    return ((unlikely ^ *odds.likelier) & ~*odds.pinned_false) | *odds.pinned_true;
  }

 private:
  template <int kCount, class Stored>
  static CMRF_INLINE Word digit_at_first_one(const Word (&bits)[kCount], const Stored* digits,
                                             Word if_none) {
    CMRF_UNROLL
    for (int d = kCount - 1; d >= 0; --d) {
      if_none = select(bits[d], Word{} | digits[d], if_none);
    }
    return if_none;
  }

  // One lane in 4,000 gets here. It compares a random number with the digits that it has not read.
  CMRF_INLINE Word decide_from_logits(Word column, Word address, uint32_t counter, Word undecided,
                                      Word read_own_only) const {
    const Chunk& chunk = launch_.words.chunk;
    Word unlikely{};
    for (uint32_t elements = Ops::nonzero_bits(undecided); elements != 0;
         elements &= elements - 1) {
      const int e = lowest_lane(elements);
      const uint32_t group = Ops::get(group_, e);
      Lanes below = 0;
      for (Lanes left = Ops::get(undecided, e); left != 0; left &= left - 1) {
        const int lane = lowest_lane(left);
        const int64_t row = chunk.row(static_cast<int>(group - chunk.first_group), lane);
        const double logit = launch_.odds.logits[row * launch_.odds.columns + Ops::get(column, e)];
        const int read =
            ((Ops::get(read_own_only, e) >> lane) & 1U) != 0 ? kOwnDigits : kTableDigits;
        const auto [r] =
            philox<1, Lanes>(key_, Ops::get(word_, e), Ops::get(address, e),
                             group | (static_cast<uint32_t>(lane) << kGroupBits), counter);
        const bool is_below = ((uint64_t{r[1]} << 32U) | r[0]) < (threshold(logit) << read);
        below |= Lanes{is_below} << lane;
      }
      unlikely |= Ops::only(e, below);
    }
    return unlikely;
  }

  const TileLaunch& launch_;
  Key key_;
  int first_time_;  // Copies, so that the compiler can lift what depends on them out of a sweep.
  int time_step_;
  Word word_;
  Word group_;
};

// A tile's coins and pins, by variable. `Stored` is Lanes where the whole tile is of one group, and
// Word where odds were gathered for it.
template <class Word, class Stored>
class Coins {
 public:
  CMRF_INLINE Coins(const TileLaunch& launch, const Tile<Word>& tile, OddsPlanes<Stored> odds)
      : launch_(launch),
        first_(tile.first()),
        source_(launch, [&](int e) CMRF_LAMBDA { return tile.slot(e); }),
        odds_(odds),
        columns_(launch.coin_columns()) {}

  CMRF_INLINE Word pinned_true(int v) const { return Word{} | odds_.pinned_true[entry(v)]; }
  CMRF_INLINE Word pinned_false(int v) const { return Word{} | odds_.pinned_false[entry(v)]; }
  CMRF_INLINE Word pinned(int v) const { return pinned_true(v) | pinned_false(v); }

  CMRF_INLINE Word draw(int v, int step, Word wanted) const {
    if constexpr (std::is_same_v<Word, Lanes>) {
      if (launch_.drawn != nullptr) {
        const int steps = launch_.end_step - launch_.begin_step;
        return launch_
            .drawn[(first_ * steps + step - launch_.begin_step) * launch_.num_coins() + v];
      }
    }
    return draw_at(column(v), v, step, wanted);
  }

  // With the bits of another address, for a variable that is drawn twice in one step.
  CMRF_INLINE Word draw_at(int address, int v, int step, Word wanted) const {
    return source_.draw(odds_.from(entry(v)), static_cast<Lanes>(column(v)),
                        static_cast<Lanes>(address), step, wanted);
  }

 private:
  CMRF_INLINE int column(int v) const { return columns_ != nullptr ? columns_[v] : v; }
  CMRF_INLINE int entry(int v) const { return std::is_same_v<Stored, Lanes> ? column(v) : v; }

  const TileLaunch& launch_;
  int first_;
  CoinSource<Word> source_;
  OddsPlanes<Stored> odds_;
  const int32_t* columns_;
};

}  // namespace cmrf::kernels
