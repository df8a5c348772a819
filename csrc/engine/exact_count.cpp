// The circuits are evaluated modulo one word-sized number after another, and the Chinese remainder
// theorem joins the results. No node then holds a long number, so memory is linear in the circuit.
#include "csrc/engine/exact_count.h"

#include <algorithm>
#include <numbers>

namespace cmrf {
namespace {

constexpr uint64_t kFirstModulus = (uint64_t{1} << 32U) - 1;
constexpr int kModulusBits = 31;      // at least
constexpr double kMaxWork = 1 << 30;  // in modular products
constexpr int kPassesOverDigits = 5;

uint64_t power(uint64_t base, uint64_t exponent, uint64_t modulus) {
  uint64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus) {
    result = exponent % 2 == 1 ? result * base % modulus : result;
  }
  return result;
}

// The probability that fair coins satisfy the circuit. An odd modulus has an inverse of 2.
uint64_t share_modulo(const kernels::CircuitView& circuit, uint64_t modulus) {
  std::vector<uint64_t> halves{1};
  std::vector<uint64_t> share(circuit.num_nodes);
  for (int node = 0; node < circuit.num_nodes; ++node) {
    for (int branch = circuit.branch_begin[node]; branch < circuit.branch_begin[node + 1];
         ++branch) {
      const int literals = circuit.literals.begin[branch + 1] - circuit.literals.begin[branch];
      while (std::ssize(halves) <= literals) {
        halves.push_back((halves.back() + halves.back() % 2 * modulus) / 2);
      }
      uint64_t product = halves[literals];
      for (int k = circuit.children.begin[branch]; k < circuit.children.begin[branch + 1]; ++k) {
        product = product * share[circuit.children.literals[k]] % modulus;
      }
      share[node] = (share[node] + product) % modulus;
    }
  }
  return share[circuit.root()];
}

class Decimal {
 public:
  explicit Decimal(std::string_view digits) {
    while (!digits.empty()) {
      const size_t count = std::min(kDigitsOfLimb, digits.size());
      limbs_.push_back(std::stoul(std::string(digits.substr(digits.size() - count))));
      digits.remove_suffix(count);
    }
  }

  uint64_t modulo(uint64_t modulus) const {
    uint64_t rest = 0;
    for (size_t i = limbs_.size(); i-- > 0;) {
      rest = (rest * kBase + limbs_[i]) % modulus;
    }
    return rest;
  }

  // `other` may be this number itself.
  void add_multiple(const Decimal& other, uint64_t factor) {
    limbs_.resize(std::max(limbs_.size(), other.limbs_.size()));
    uint64_t carry = 0;
    for (size_t i = 0; i < limbs_.size(); ++i) {
      carry += limbs_[i] + (i < other.limbs_.size() ? other.limbs_[i] * factor : 0);
      limbs_[i] = static_cast<uint32_t>(carry % kBase);
      carry /= kBase;
    }
    for (; carry > 0; carry /= kBase) {
      limbs_.push_back(static_cast<uint32_t>(carry % kBase));
    }
  }

  std::string digits() const {
    std::string text;
    for (size_t i = limbs_.size(); i-- > 0;) {
      text += std::to_string(kBase + limbs_[i]).substr(1);
    }
    return text.substr(std::min(text.find_first_not_of('0'), text.size() - 1));
  }

 private:
  static constexpr size_t kDigitsOfLimb = 9;
  static constexpr uint64_t kBase = 1'000'000'000;

  std::vector<uint32_t> limbs_;  // the lowest first
};

}  // namespace

std::optional<std::string> exact_count(const Plan& plan, const WholeNumber& factor,
                                       double log_count, const Poll& poll) {
  int64_t coins = plan.num_unconstrained() + factor.doublings;
  int64_t size = 0;
  std::vector<kernels::CircuitView> circuits;
  for (const PartPlan& part : plan.parts()) {
    const LevelledCircuit& circuit = *part.compiled(Effort::kFull, poll);
    coins += circuits.emplace_back(circuit.view(Uploader())).num_vars;
    size += circuit.num_nodes() + circuit.num_edges();
  }
  int64_t moduli = static_cast<int64_t>(log_count / std::numbers::ln2) / kModulusBits + 2;
  if (static_cast<double>(moduli) * static_cast<double>(size + kPassesOverDigits * moduli) >
      kMaxWork) {
    return std::nullopt;
  }

  const Decimal multiplier(factor.digits);
  Decimal count("0");
  Decimal product("1");  // of the moduli so far
  for (uint64_t modulus = kFirstModulus; moduli > 0; modulus -= 2) {
    // Fermat's test passes few numbers but primes, and the inverse then shows if one will do.
    if (power(2, modulus - 1, modulus) != 1) {
      continue;
    }
    const uint64_t rest = product.modulo(modulus);
    const uint64_t inverse = power(rest, modulus - 2, modulus);
    if (rest * inverse % modulus != 1) {
      continue;
    }
    uint64_t residue = power(2, coins, modulus) * multiplier.modulo(modulus) % modulus;
    for (const kernels::CircuitView& circuit : circuits) {
      residue = residue * share_modulo(circuit, modulus) % modulus;
    }
    const uint64_t missing = (residue + modulus - count.modulo(modulus)) % modulus;
    count.add_multiple(product, missing * inverse % modulus);
    product.add_multiple(product, modulus - 1);
    --moduli;
    poll();
  }
  return count.digits();
}

}  // namespace cmrf
