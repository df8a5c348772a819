// Words of Bernoulli(sigmoid(logit)) bits.
//
// A lane reads fair random bits until the first 1, and takes the binary digit of p at that place:
// digit i is taken with probability 2^-i, so the result is 1 with probability p. One random word
// serves one digit for all lanes. Random bits are most of a sampler's work, so a word of coins gets
// nine, and its few lanes that need more borrow bits that other lanes did not read.
//
// Why the lent bits are fair. Lanes come in fours, at the same place in each byte. A lane ends
// early if there is a 1 among its first seven bits, and then never reads its eighth and ninth. A
// lane may borrow only if the other three of its four all end early, and it reads their six late
// bits only if its own nine are all 0. So in each four at most one lane borrows, and only bits that
// their owners ignore. Now fix the first seven bits of every lane. That settles who may borrow, and
// leaves all late bits independent and fair. Each lane goes on to read late bits that no other lane
// reads, and then fresh ones from corrections(). A lane that may not borrow takes those fresh bits
// sooner, which gives its coin the same law. Each coin therefore has probability p, whatever the
// other coins are.
//
// A stream of bits is addressed by (key, word, group, column, time). It serves that column's coin,
// or where all variables are drawn, a strip of them. A coin is therefore the same whichever lanes
// are wanted and however wide a Word is, and can be drawn again.
#pragma once

#include <type_traits>

#include "kernels/tile.h"
#include "kernels/xoshiro.h"

namespace cmrf::kernels {

inline constexpr int kMaxSteps = 1 << 30;
inline constexpr int kOwnDigits = 9;
inline constexpr int kLentDigits = kTableDigits - kOwnDigits;

// Odd, so that GPU threads that each write a strip use different banks of shared memory.
inline constexpr int kStrip = 33;

inline constexpr int kPrefetchDistance = 4;

// A generator's words depend on one another, so a strip takes them from two in turn.
inline constexpr int kStripGenerators = 2;

template <class Word, int kGenerators>
struct CoinStream {
  Xoshiro<Word> generators[kGenerators];
};

// The last word of a counter has the time and a block: one for each generator, or the last digits'.
inline constexpr uint32_t kBlocks = kStripGenerators + 1;

// The third word of a counter has a group, a mark for pilots, and for a coin's last digits a lane.
inline constexpr uint32_t kPilotBit = 1U << 26U;
inline constexpr unsigned kLaneShift = 27;

// Whose coin it is, and the address of its bits if it were drawn alone.
struct Coin {
  int column;
  int address = column;
};

// One lane in 13,000 gets here. It compares a random number with the digits that it has not read.
// Returns the lanes in which that gives the other value than `coins` has.
[[maybe_unused]] CMRF_RARE Lanes corrections(const TileLaunch& launch, Lanes word,
                                             Lanes marked_group, Coin coin, int step, Lanes coins,
                                             Lanes undecided, Lanes borrowed) {
  const Chunk& chunk = launch.words.chunk;
  const OddsView& odds = launch.odds;
  const auto group = static_cast<int>((marked_group & ~kPilotBit) - chunk.first_group);
  Lanes wrong = 0;
  for (Lanes left = undecided & ~odds.pinned(group, coin.column); left != 0; left &= left - 1) {
    const int lane = lowest_lane(left);
    const double logit = odds.logits[chunk.row(group, lane) * odds.columns + coin.column];
    const int read = ((borrowed >> lane) & 1U) != 0 ? kTableDigits : kOwnDigits;
    const auto [r] = philox<1, Lanes>(launch.key, word, static_cast<Lanes>(coin.address),
                                      marked_group | (static_cast<uint32_t>(lane) << kLaneShift),
                                      kBlocks * launch.time_of(step) + kStripGenerators);
    const bool is_below = ((uint64_t{r[1]} << 32U) | r[0]) < (threshold(logit) << read);
    wrong |= (coins ^ (is_below != (logit > 0) ? kAllLanes : 0)) & (1U << lane);
  }
  return wrong;
}

// Draws for a fixed slot in each element.
template <class Word>
class CoinSource {
  using Ops = WordOps<Word>;

 public:
  template <class SlotOf>
  CMRF_INLINE CoinSource(const TileLaunch& launch, SlotOf slot_of)
      : launch_(launch),
        word_(gather<Word>([&](int e) CMRF_LAMBDA {
          return static_cast<uint32_t>(launch.words.chunk.word_of(slot_of(e)));
        })),
        group_(gather<Word>([&](int e) CMRF_LAMBDA {
          const Chunk& chunk = launch.words.chunk;
          return static_cast<uint32_t>(chunk.first_group + chunk.group_of(slot_of(e))) |
                 (chunk.is_pilot(slot_of(e)) ? kPilotBit : 0);
        })) {}

  template <int kGenerators, class WordOrLanes>
  CMRF_INLINE CoinStream<Word, kGenerators> stream(WordOrLanes address, int step) const {
    const auto [seed] =
        philox<kGenerators>(launch_.key, word_, address, group_, kBlocks * launch_.time_of(step));
    CoinStream<Word, kGenerators> result;
    repeat<kGenerators>([&](int g) CMRF_LAMBDA {
      result.generators[g] = {seed[4 * g], seed[4 * g + 1], seed[4 * g + 2], seed[4 * g + 3]};
    });
    return result;
  }

  // The stream's next coins, which are valid in the lanes `wanted`. `odds` are the planes of a
  // CoinOdds, and coin_of(e) says whose they are in element e.
  template <int kGenerators, class WordOrLanes, class CoinOf>
  CMRF_INLINE Word draw(CoinStream<Word, kGenerators>& stream,
                        const WordOrLanes (&odds)[kOddsPlanes], int step, Word wanted,
                        CoinOf coin_of) const {
    const auto next_bits = [&](int d)
                               CMRF_LAMBDA { return stream.generators[d % kGenerators].next(); };
    // Horner's rule from the last digit: a lane that reads past digit d takes the change after it.
    Word change{};
    const auto read = [&](int d, Word bits) CMRF_LAMBDA { change = ~bits & (change ^ odds[d]); };

    // Only one lane in 128 reads its last two bits. If it is alone in that among the four lanes at
    // its place in each byte, it goes on with the two unread bits of each of the other three.
    const Word last = next_bits(kOwnDigits - 1);
    const Word next_to_last = next_bits(kOwnDigits - 2);
    const Word lent[] = {rotate<8>(next_to_last),  rotate<8>(last),
                         rotate<16>(next_to_last), rotate<16>(last),
                         rotate<24>(next_to_last), rotate<24>(last)};
    repeat<kLentDigits>(
        [&](int back) CMRF_LAMBDA { read(kTableDigits - 1 - back, lent[kLentDigits - 1 - back]); });
    read(kOwnDigits - 1, last);
    read(kOwnDigits - 2, next_to_last);
    const Word ends_late = last | next_to_last;
    const Word ends_on_loan = lent[0] | lent[1] | lent[2] | lent[3] | lent[4] | lent[5];
    Word ends_early{};
    repeat<kOwnDigits - 2>([&](int back) CMRF_LAMBDA {
      const Word bits = next_bits(kOwnDigits - 3 - back);
      read(kOwnDigits - 3 - back, bits);
      ends_early |= bits;
    });
    const Word opposite = rotate<16>(ends_early);
    const Word may_borrow = opposite & rotate<8>(ends_early & opposite);

    Word coins = change ^ odds[kFirstValuePlane];
    const Word undecided = wanted & ~(ends_early | ends_late | (may_borrow & ends_on_loan));
    if (any(undecided)) [[unlikely]] {
      for (uint32_t left = Ops::nonzero_bits(undecided); left != 0; left &= left - 1) {
        const int e = lowest_lane(left);
        coins ^= Ops::only(
            e, corrections(launch_, Ops::get(word_, e), Ops::get(group_, e), coin_of(e), step,
                           Ops::get(coins, e), Ops::get(undecided, e), Ops::get(may_borrow, e)));
      }
    }
    return coins;
  }

 private:
  const TileLaunch& launch_;
  Word word_;
  Word group_;
};

// The coins of a tile whose words are all of one group. A pinned lane's coin is its pin.
//
// Kernels take any class with these three draws. Where a team is one thread, draw_all() makes each
// coin as it is used, and the arithmetic of coins fills the waits for memory.
template <class Word>
class GroupCoins {
 public:
  CMRF_INLINE GroupCoins(const TileLaunch& launch, const Tile<Word>& tile)
      : source_(launch, [&](int e) CMRF_LAMBDA { return tile.slot(e); }),
        odds_(launch.odds.coins + launch.odds.entry(tile.group(0), 0)),
        columns_(launch.coin_columns()),
        num_vars_(launch.part.num_vars) {}

  CMRF_INLINE Word draw(int v, int step, Word wanted) const {
    return draw_at(column(v), v, step, wanted);
  }

  // With the bits of another address, for a variable that is drawn twice in one step.
  CMRF_INLINE Word draw_at(int address, int v, int step, Word wanted) const {
    auto stream = source_.template stream<1>(static_cast<Lanes>(address), step);
    return next(stream, {column(v), address}, step, wanted);
  }

  // Calls use(v, coin) for each variable of the part, in phases that keep the given order.
  template <class Team, class Use>
  CMRF_INLINE void draw_all(Team& /*team*/, Order /*order*/, int step, Word wanted, Use use) const {
    for (int first = 0; first < num_vars_; first += kStrip) {
      draw_strip(first, step, wanted, use);
    }
  }

  template <class Use>
  CMRF_INLINE void draw_strip(int first, int step, Word wanted, Use use) const {
    auto stream =
        source_.template stream<kStripGenerators>(static_cast<Lanes>(column(first)), step);
    for (int v = first, end = smaller(first + kStrip, num_vars_); v < end; ++v) {
      prefetch(odds_ + column(smaller(v + kPrefetchDistance, num_vars_ - 1)));
      use(v, next(stream, {column(v)}, step, wanted));
    }
  }

 private:
  CMRF_INLINE int column(int v) const { return columns_ != nullptr ? columns_[v] : v; }

  template <class AnyStream>
  CMRF_INLINE Word next(AnyStream& stream, Coin coin, int step, Word wanted) const {
    // A GPU thread fetches its copy in four wide loads. A CPU broadcasts each plane from memory.
    const std::conditional_t<kElements<Word> == 1, CoinOdds, const CoinOdds&> odds =
        odds_[coin.column];
    return source_.draw(stream, odds.planes, step, wanted,
                        [&](int /*element*/) CMRF_LAMBDA { return coin; });
  }

  CoinSource<Word> source_;
  const CoinOdds* odds_;
  const int32_t* columns_;
  int num_vars_;
};

}  // namespace cmrf::kernels
