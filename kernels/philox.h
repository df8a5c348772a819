// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), one counter per element of a Word.
#pragma once

#include "kernels/word.h"

namespace cmrf::kernels {

using Key = uint64_t;

template <class Word>
struct RandomBlock {
  Word word[4];
};

// The counter is (c0, c1, c2, c3). The first round multiplies only c0 and c2, so with those fixed
// for a whole tile the compiler lifts it out of every loop.
template <class Word>
CMRF_INLINE RandomBlock<Word> philox(Key key, Word c0, uint32_t c1, Word c2, uint32_t c3) {
  using Ops = WordOps<Word>;
  auto k0 = static_cast<uint32_t>(key);
  auto k1 = static_cast<uint32_t>(key >> 32U);
  auto x0 = Ops::widen(c0);
  auto x1 = Ops::wide_constant(c1);
  auto x2 = Ops::widen(c2);
  auto x3 = Ops::wide_constant(c3);
  CMRF_UNROLL
  for (int round = 0; round < 10; ++round) {
    const auto product0 = Ops::multiply(x0, 0xD2511F53U);
    const auto product2 = Ops::multiply(x2, 0xCD9E8D57U);
    x0 = Ops::high(product2) ^ x1 ^ Ops::wide_constant(k0);
    x2 = Ops::high(product0) ^ x3 ^ Ops::wide_constant(k1);
    x1 = product2;
    x3 = product0;
    k0 += 0x9E3779B9U;
    k1 += 0xBB67AE85U;
  }
  return {{Ops::narrow(x0), Ops::narrow(x1), Ops::narrow(x2), Ops::narrow(x3)}};
}

// Every use of randomness has its own stream. A fallback that saw the coins on which an earlier
// method failed would be biased.
enum class Stream : uint8_t {
  kResampling,
  kCftp,
  kGibbs,
  kCircuit,
  kPilot,
  kCovariance,
  kLogPartitionPilot,
  kLogPartitionStage,
};

CMRF_INLINE Key fork_key(Key key, Stream stream, uint32_t index = 0) {
  const auto block = philox<Lanes>(key, static_cast<uint32_t>(stream), index, 0, 0);
  return (Key{block.word[1]} << 32U) | block.word[0];
}

}  // namespace cmrf::kernels
