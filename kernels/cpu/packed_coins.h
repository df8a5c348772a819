#pragma once

#include "kernels/coins.h"
#include "kernels/cpu/vector_word.h"

namespace cmrf::kernels {

// Copies the odds of a group and a column into each element of one entry of `to`.
template <class Word>
CMRF_INLINE void gather_entry(const OddsView& odds, Word group, Word column,
                              const OddsPlanes<Word>& to) {
  int64_t entry[kElements<Word>];
  for (int e = 0; e < kElements<Word>; ++e) {
    entry[e] = int64_t{group[e]} * odds.columns + column[e];
  }
  const OddsPlanes<Lanes> from = odds.planes;
  *to.pinned_true = gather<Word>([&](int e) CMRF_LAMBDA { return from.pinned_true[entry[e]]; });
  *to.pinned_false = gather<Word>([&](int e) CMRF_LAMBDA { return from.pinned_false[entry[e]]; });
  *to.likelier = gather<Word>([&](int e) CMRF_LAMBDA { return from.likelier[entry[e]]; });
  for (int d = 0; d < kTableDigits; ++d) {
    to.digits[d] =
        gather<Word>([&](int e) CMRF_LAMBDA { return from.digits[entry[e] * kTableDigits + d]; });
  }
}

// Coins for the sweeps of a tile that is narrower than the CPU's vectors, as in a pilot or a small
// batch. A Wide holds several variables, and a whole sweep is drawn at its first request.
template <class Word, class Wide>
class PackedCoins {
  static constexpr int kWords = kElements<Word>;
  static constexpr int kVariables = kElements<Wide> / kWords;

 public:
  CMRF_INLINE PackedCoins(const TileLaunch& launch, const Tile<Word>& tile, Wide* memory)
      : source_(launch, [&](int e) CMRF_LAMBDA { return tile.slot(e % kWords); }),
        count_(ceil_div(launch.part.num_vars, +kVariables)),
        columns_(memory),
        drawn_(memory + count_),
        odds_(OddsPlanes<Wide>::in(drawn_ + count_, count_)),
        wanted_(gather<Wide>([&](int e) CMRF_LAMBDA { return tile.running()[e % kWords]; })) {
    const PartView& part = launch.part;
    const auto group = gather<Wide>([&](int e) CMRF_LAMBDA { return tile.group(e % kWords); });
    for (int index = 0; index < count_; ++index) {
      columns_[index] = gather<Wide>([&](int e) CMRF_LAMBDA {
        return part.column[smaller(index * kVariables + e / kWords, part.num_vars - 1)];
      });
      gather_entry(launch.odds, group, columns_[index], odds_.from(index));
    }
  }

  CMRF_INLINE Word pinned_true(int v) const { return of_variable(odds_.pinned_true, v); }
  CMRF_INLINE Word pinned_false(int v) const { return of_variable(odds_.pinned_false, v); }

  CMRF_INLINE Word draw(int v, int step, Word /*wanted*/) const {
    if (step != drawn_step_) [[unlikely]] {
      draw_all(step);
    }
    return of_variable(drawn_, v);
  }

 private:
  static CMRF_INLINE Word of_variable(const Wide* plane, int v) {
    return reinterpret_cast<const Word*>(plane)[v];
  }

  CMRF_INLINE void draw_all(int step) const {
    for (int index = 0; index < count_; ++index) {
      drawn_[index] =
          source_.draw(odds_.from(index), columns_[index], columns_[index], step, wanted_);
    }
    drawn_step_ = step;
  }

  CoinSource<Wide> source_;
  int count_;
  Wide* columns_;
  Wide* drawn_;
  OddsPlanes<Wide> odds_;
  Wide wanted_;
  mutable int drawn_step_ = -1;
};

}  // namespace cmrf::kernels
