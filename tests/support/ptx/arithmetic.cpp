// The instructions that compute a register from others. Each is defined by what one thread does.
#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/support/ptx/fault.h"
#include "tests/support/ptx/instruction_set.h"

namespace cmrf::ptx {
namespace {

template <class Function, class... Arguments, size_t... kIndices>
void apply(Warp& warp, const Instruction& instruction, ThreadMask threads,
           std::index_sequence<kIndices...> /*arguments*/) {
  const std::array sources{warp[instruction.operands[kIndices + 1]].data()...};
  const auto compute = [&](int thread) {
    return to_bits(Function{}(from_bits<Arguments>(sources[kIndices][thread])...));
  };
  Register& result = warp.result(instruction.operands[0]);
  if (threads == kWholeWarp) {
    Register values;  // The result may also be a source, which would keep this from vectorizing.
    for (int thread = 0; thread < kWarpSize; ++thread) {
      values[thread] = compute(thread);
    }
    result = values;
  } else {
    for_each_thread(threads, [&](int thread) { result[thread] = compute(thread); });
  }
}

template <class Function, class Result, class... Arguments>
Instruction instruction_of(Result (Function::* /*call*/)(Arguments...) const) {
  const Execute execute = [](Warp& warp, const Instruction& instruction, ThreadMask threads) {
    apply<Function, Arguments...>(warp, instruction, threads,
                                  std::index_sequence_for<Arguments...>{});
  };
  return {.execute = execute, .num_operands = 1 + sizeof...(Arguments)};
}

// The parameters of the function give the types of the operands.
template <class Function>
void define(InstructionSet& set, const std::string& mnemonic, Function /*function*/) {
  set[mnemonic] = instruction_of<Function>(&Function::operator());
}

// Integer arithmetic wraps around, so it is done without a sign and in 64 bits.
template <class T>
void add_integer_arithmetic(InstructionSet& set) {
  using Exact = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
  static constexpr uint32_t kBits = 8 * sizeof(T);
  const std::string type = suffix<T>();
  define(set, "add" + type, [](uint64_t a, uint64_t b) -> T { return a + b; });
  define(set, "sub" + type, [](uint64_t a, uint64_t b) -> T { return a - b; });
  define(set, "neg" + type, [](uint64_t a) -> T { return -a; });
  define(set, "abs" + type, [](T a) -> T { return std::cmp_less(a, 0) ? -to_bits(a) : a; });
  define(set, "mul.lo" + type, [](uint64_t a, uint64_t b) -> T { return a * b; });
  define(set, "mad.lo" + type, [](uint64_t a, uint64_t b, uint64_t c) -> T { return a * b + c; });
  define(set, "mul.hi" + type, [](T a, T b) -> T { return (Exact{a} * b) >> kBits; });
  define(set, "mul.wide" + type, [](T a, T b) { return to_bits(a) * to_bits(b); });
  define(set, "mad.wide" + type, [](T a, T b, uint64_t c) { return to_bits(a) * to_bits(b) + c; });
  define(set, "min" + type, [](T a, T b) -> T { return std::min(a, b); });
  define(set, "max" + type, [](T a, T b) -> T { return std::max(a, b); });

  // A GPU gives some value for these and goes on, but no program means to use it.
  static constexpr auto kDivisor = [](T b) -> Exact {
    return b != 0 ? b : (fault("integer division by zero"), 0);
  };
  define(set, "div" + type, [](T a, T b) -> T { return a / kDivisor(b); });
  define(set, "rem" + type, [](T a, T b) -> T { return a % kDivisor(b); });

  // Unlike in C++, a shift by the whole width or more is defined.
  define(set, "shr" + type, [](T a, uint32_t by) -> T {
    return by < kBits ? a >> by : std::is_signed_v<T> ? a >> (kBits - 1) : 0;
  });
  define(set, "bfe" + type, [](T a, uint32_t first, uint32_t length) -> T {
    const uint32_t unused = 128 - std::min(length & 255U, kBits);
    const Exact shifted = Exact{a} >> std::min(first & 255U, kBits);
    return unused < 128 ? (shifted << unused) >> unused : 0;
  });
}

template <class T>
void add_logic(InstructionSet& set, const std::string& type) {
  define(set, "and" + type, [](T a, T b) -> T { return a & b; });
  define(set, "or" + type, [](T a, T b) -> T { return a | b; });
  define(set, "xor" + type, [](T a, T b) -> T { return a ^ b; });
  define(set, "not" + type, [](uint64_t a) { return from_bits<T>(~a); });
}

template <class T>
void add_bit_manipulation(InstructionSet& set) {
  static constexpr uint32_t kBits = 8 * sizeof(T);
  const std::string type = bits_suffix<T>();
  add_logic<T>(set, type);
  define(set, "shl" + type, [](T a, uint32_t by) -> T { return by < kBits ? a << by : 0; });
  set["shr" + type] = set.at("shr" + suffix<T>());
  define(set, "popc" + type, [](T a) { return std::popcount(a); });
  define(set, "clz" + type, [](T a) { return std::countl_zero(a); });
  define(set, "bfind.shiftamt" + suffix<T>(),
         [](T a) { return a != 0 ? std::countl_zero(a) : -1; });
  define(set, "brev" + type, [](T a) {
    T reversed = 0;
    for (uint32_t bit = 0; bit < kBits; ++bit) {
      reversed = (reversed << 1U) | ((a >> bit) & 1U);
    }
    return reversed;
  });
  define(set, "bfi" + type, [](T field, T into, uint32_t first, uint32_t length) -> T {
    const uint32_t shift = std::min(first & 255U, kBits);
    const auto mask = ((static_cast<unsigned __int128>(1) << std::min(length & 255U, kBits)) - 1);
    return (into & ~(mask << shift)) | ((field & mask) << shift);
  });
}

// These treat two 32-bit registers as one value.
void add_pair_operations(InstructionSet& set) {
  static constexpr auto kPair = [](uint32_t low, uint32_t high) {
    return (uint64_t{high} << 32U) | low;
  };
  define(set, "shf.l.wrap.b32", [](uint32_t low, uint32_t high, uint32_t by) -> uint32_t {
    return (kPair(low, high) << (by & 31U)) >> 32U;
  });
  define(set, "shf.r.wrap.b32", [](uint32_t low, uint32_t high, uint32_t by) -> uint32_t {
    return kPair(low, high) >> (by & 31U);
  });
  define(set, "prmt.b32", [](uint32_t low, uint32_t high, uint32_t choices) {
    uint32_t result = 0;
    for (uint32_t byte = 0; byte < 4; ++byte, choices >>= 4U) {
      const auto chosen = static_cast<int8_t>(kPair(low, high) >> (8 * (choices & 7U)));
      result |= static_cast<uint8_t>((choices & 8U) != 0 ? chosen >> 7 : chosen) << (8 * byte);
    }
    return result;
  });

  // The parser gives these two names to the forms of `mov` that have a list in braces.
  define(set, "pack.b64", kPair);
  const Execute unpack = [](Warp& warp, const Instruction& instruction, ThreadMask threads) {
    for_each_thread(threads, [&](int thread) {
      const uint64_t pair = warp[instruction.operands[2]][thread];
      warp.result(instruction.operands[0])[thread] = pair;
      warp.result(instruction.operands[1])[thread] = pair >> 32U;
    });
  };
  set["unpack.b64"] = {.execute = unpack, .num_operands = 3};
}

// Sums and products without ".rn" are left out on purpose. The assembler may fuse those, and the
// GPU would then round differently from the CPU.
template <class T>
void add_float_arithmetic(InstructionSet& set) {
  const std::string type = suffix<T>();
  define(set, "add.rn" + type, [](T a, T b) { return a + b; });
  define(set, "sub.rn" + type, [](T a, T b) { return a - b; });
  define(set, "mul.rn" + type, [](T a, T b) { return a * b; });
  define(set, "div.rn" + type, [](T a, T b) { return a / b; });
  define(set, "fma.rn" + type, [](T a, T b, T c) { return std::fma(a, b, c); });
  define(set, "sqrt.rn" + type, [](T a) { return std::sqrt(a); });
  define(set, "rcp.rn" + type, [](T a) { return 1 / a; });
  set["rcp.approx.ftz" + type] = set.at("rcp.rn" + type);  // CUDA's log refines it by itself.
  define(set, "neg" + type, [](T a) { return -a; });
  define(set, "abs" + type, [](T a) { return std::abs(a); });
  define(set, "copysign" + type, [](T sign, T a) { return std::copysign(a, sign); });
  // Of two zeros, the negative one is the smaller.
  define(set, "min" + type,
         [](T a, T b) { return a == b && std::signbit(a) ? a : std::fmin(b, a); });
  define(set, "max" + type,
         [](T a, T b) { return a == b && std::signbit(b) ? a : std::fmax(b, a); });

  // The comparisons that end in "u" also hold if either side is NaN.
  define(set, "setp.equ" + type, [](T a, T b) { return !std::islessgreater(a, b); });
  define(set, "setp.neu" + type, [](T a, T b) { return a != b; });
  define(set, "setp.ltu" + type, [](T a, T b) { return !std::isgreaterequal(a, b); });
  define(set, "setp.leu" + type, [](T a, T b) { return !std::isgreater(a, b); });
  define(set, "setp.gtu" + type, [](T a, T b) { return !std::islessequal(a, b); });
  define(set, "setp.geu" + type, [](T a, T b) { return !std::isless(a, b); });
  define(set, "setp.nan" + type, [](T a, T b) { return std::isunordered(a, b); });
  define(set, "setp.num" + type, [](T a, T b) { return !std::isunordered(a, b); });
}

template <class T>
void add_moves_and_comparisons(InstructionSet& set, const std::string& type) {
  define(set, "mov" + type, [](T a) { return a; });
  define(set, "selp" + type, [](T a, T b, bool first) { return first ? a : b; });
  define(set, "setp.eq" + type, [](T a, T b) { return a == b; });
  define(set, "setp.ne" + type, [](T a, T b) { return a < b || a > b; });
  define(set, "setp.lt" + type, [](T a, T b) { return a < b; });
  define(set, "setp.le" + type, [](T a, T b) { return a <= b; });
  define(set, "setp.gt" + type, [](T a, T b) { return a > b; });
  define(set, "setp.ge" + type, [](T a, T b) { return a >= b; });
}

// A value past the range of an integer type becomes the nearest in it. NaN has no such value, and
// GPUs differ in what they give.
template <class To, class From>
To saturated(From whole) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    return whole;
  } else {
    return !(whole > static_cast<From>(Limits::min())) ? Limits::min()
           : whole >= static_cast<From>(Limits::max()) ? Limits::max()
                                                       : static_cast<To>(whole);
  }
}

template <class To, class From>
void add_conversions(InstructionSet& set) {
  const std::string types = suffix<To>() + suffix<From>();
  if constexpr (std::is_floating_point_v<From> &&
                (std::is_integral_v<To> || std::is_same_v<To, From>)) {
    define(set, "cvt.rzi" + types, [](From a) { return saturated<To>(std::trunc(a)); });
    define(set, "cvt.rni" + types, [](From a) { return saturated<To>(std::nearbyint(a)); });
    define(set, "cvt.rmi" + types, [](From a) { return saturated<To>(std::floor(a)); });
    define(set, "cvt.rpi" + types, [](From a) { return saturated<To>(std::ceil(a)); });
  } else {
    const bool rounds = std::is_floating_point_v<To> && !std::is_same_v<From, float>;
    define(set, (rounds ? "cvt.rn" : "cvt") + types, [](From a) { return static_cast<To>(a); });
  }
}

}  // namespace

void add_arithmetic(InstructionSet& set) {
  for_types<int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>([&]<class T>() {
    add_integer_arithmetic<T>(set);
    add_moves_and_comparisons<T>(set, suffix<T>());
  });
  for_types<uint16_t, uint32_t, uint64_t>([&]<class T>() {
    add_bit_manipulation<T>(set);
    add_moves_and_comparisons<T>(set, bits_suffix<T>());
  });
  for_types<float, double>([&]<class T>() {
    add_float_arithmetic<T>(set);
    add_moves_and_comparisons<T>(set, suffix<T>());
  });
  add_logic<bool>(set, ".pred");
  define(set, "mov.pred", [](bool a) { return a; });
  add_pair_operations(set);

  for_types<int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float, double>(
      [&]<class To>() {
        for_types<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float,
                  double>([&]<class From>() { add_conversions<To, From>(set); });
      });
}

}  // namespace cmrf::ptx
