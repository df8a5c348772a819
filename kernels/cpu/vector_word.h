// Words of 128, 256 and 512 lanes, on the vector extensions of GCC and Clang.
#pragma once

#include "kernels/word.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace cmrf::kernels {

using Word128 = Lanes __attribute__((vector_size(16)));
using Word256 = Lanes __attribute__((vector_size(32)));
using Word512 = Lanes __attribute__((vector_size(64)));

// The few operations that compilers do not find the one instruction for.
template <class Word>
struct VectorInstructions;

template <>
struct VectorInstructions<Word128> {
  using Pairs = uint64_t __attribute__((vector_size(16)));

  static CMRF_INLINE bool any(Word128 word) { return (Pairs(word)[0] | Pairs(word)[1]) != 0; }
  static CMRF_INLINE Pairs multiply_low(Pairs a, Pairs b) {
#ifdef __SSE2__
    return Pairs(_mm_mul_epu32(__m128i(a), __m128i(b)));
#else
    return (a & 0xFFFFFFFFU) * (b & 0xFFFFFFFFU);
#endif
  }
};

#ifdef __AVX2__
template <>
struct VectorInstructions<Word256> {
  using Pairs = uint64_t __attribute__((vector_size(32)));

  static CMRF_INLINE bool any(Word256 word) {
    return _mm256_testz_si256(__m256i(word), __m256i(word)) == 0;
  }
  static CMRF_INLINE Pairs multiply_low(Pairs a, Pairs b) {
    return Pairs(_mm256_mul_epu32(__m256i(a), __m256i(b)));
  }
};
#endif

#ifdef __AVX512F__
template <>
struct VectorInstructions<Word512> {
  using Pairs = uint64_t __attribute__((vector_size(64)));

  static CMRF_INLINE bool any(Word512 word) {
    return _mm512_test_epi32_mask(__m512i(word), __m512i(word)) != 0;
  }
  static CMRF_INLINE Pairs multiply_low(Pairs a, Pairs b) {
    return Pairs(_mm512_maskz_mul_epu32(0xFF, __m512i(a), __m512i(b)));
  }
};
#endif

template <class Word>
struct WordOps {
  using Instructions = VectorInstructions<Word>;
  using Pairs = typename Instructions::Pairs;

  static CMRF_INLINE bool any(Word word) { return Instructions::any(word); }
  static CMRF_INLINE Word nonzero_elements(Word word) { return Word(word != 0); }
  static CMRF_INLINE Lanes get(const Word& word, int element) { return word[element]; }
  static CMRF_INLINE void set(Word& word, int element, Lanes value) { word[element] = value; }

  // A vector multiplies every other element, so even and odd ones stay apart until the end.
  struct Wide {
    Pairs even;
    Pairs odd;

    CMRF_INLINE Wide operator^(const Wide& other) const {
      return {even ^ other.even, odd ^ other.odd};
    }
  };

  static CMRF_INLINE Wide widen(Word word) { return {Pairs(word), Pairs(word) >> 32U}; }
  static CMRF_INLINE Wide wide_constant(uint32_t value) {
    return {Pairs(splat<Word>(value)), Pairs(splat<Word>(value))};
  }
  static CMRF_INLINE Word narrow(const Wide& wide) {
    return Word((wide.even & 0xFFFFFFFFU) | (wide.odd << 32U));
  }
  static CMRF_INLINE Wide high(const Wide& wide) { return {wide.even >> 32U, wide.odd >> 32U}; }
  static CMRF_INLINE Wide multiply(const Wide& wide, uint32_t by) {
    const auto factor = Pairs(splat<Word>(by));
    return {Instructions::multiply_low(wide.even, factor),
            Instructions::multiply_low(wide.odd, factor)};
  }
};

}  // namespace cmrf::kernels
