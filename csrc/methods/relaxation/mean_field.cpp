#include "csrc/methods/relaxation/mean_field.h"

#include <algorithm>

#include "kernels/threshold.h"

namespace cmrf {
namespace {

constexpr int kIterations = 16;

// After each such share of the clauses is dropped, the others are rated anew.
constexpr int kRounds = 96;

// Probabilities stay this far from 0 and 1, so that a factor can be divided out of a product.
constexpr double kMargin = 1e-9;

double inside(double probability) { return std::clamp(probability, kMargin, 1 - kMargin); }

// Vectors of probabilities are by literal.
class MeanField {
 public:
  MeanField(const Ragged& clauses, std::span<const double> logits)
      : clauses_(clauses), is_dropped_(clauses.size()) {
    for (const double logit : logits) {
      const double tail = kernels::smaller_tail(logit);
      coin_.push_back(inside(logit > 0 ? 1 - tail : tail));
      coin_.push_back(1 - coin_.back());
    }
  }

  bool is_dropped(int j) const { return is_dropped_[j]; }
  void drop(int j) { is_dropped_[j] = true; }

  // How often each clause is violated if it alone is dropped.
  std::vector<double> violations() const {
    std::vector<double> is_true = coin_;
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      const std::vector<double> free = unblocked(is_true);
      for (Literal l = 0; l < std::ssize(coin_); ++l) {
        const double own = coin_[l] * free[l] + kMargin;
        const double other = coin_[negated(l)] * free[negated(l)] + kMargin;
        is_true[l] = inside((is_true[l] + own / (own + other)) / 2);
      }
    }
    std::vector<double> result(clauses_.size());
    for (int j = 0; j < clauses_.size(); ++j) {
      result[j] = none_of(j, is_true);
    }
    return result;
  }

  // How much more the chain would know without each clause. A literal that it frees counts for what
  // that one frees in turn.
  std::vector<double> gains() const {
    std::vector<double> known(coin_.size());
    std::vector<double> free;
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      free = unblocked(known);
      for (size_t l = 0; l < known.size(); ++l) {
        known[l] = coin_[l] * (known[l] + (1 - known[l]) * free[l]);
      }
    }
    free = unblocked(known);
    std::vector<double> gain(clauses_.size());
    std::vector<double> worth(coin_.size(), 1);
    for (int depth = 0; depth < 2; ++depth) {
      std::vector<double> next_worth(coin_.size());
      for (int j = 0; j < clauses_.size(); ++j) {
        const double open = is_dropped_[j] ? 0 : none_of(j, known);
        const auto gain_of = [&](Literal blocker) {
          const Literal l = negated(blocker);
          const double blocks = inside(open / (1 - known[blocker]));
          return worth[l] * coin_[l] * (1 - known[l]) / (1 - coin_[l] * (1 - free[l])) * free[l] *
                 blocks / (1 - blocks);
        };
        gain[j] = 0;
        for (const Literal l : clauses_[j]) {
          gain[j] += gain_of(l);
        }
        for (const Literal l : clauses_[j]) {
          next_worth[l] += (gain[j] - gain_of(l)) / (1 - known[l]);
        }
      }
      worth = std::move(next_worth);
    }
    return gain;
  }

 private:
  double none_of(int j, const std::vector<double>& probability) const {
    double product = 1;
    for (const Literal l : clauses_[j]) {
      product *= 1 - probability[l];
    }
    return product;
  }

  // For each literal: that each clause with its negation has another literal that holds.
  std::vector<double> unblocked(const std::vector<double>& holds) const {
    std::vector<double> result(holds.size(), 1);
    for (int j = 0; j < clauses_.size(); ++j) {
      if (!is_dropped_[j]) {
        const double open = none_of(j, holds);
        for (const Literal l : clauses_[j]) {
          result[negated(l)] *= 1 - inside(open / (1 - holds[l]));
        }
      }
    }
    return result;
  }

  const Ragged& clauses_;
  std::vector<bool> is_dropped_;
  std::vector<double> coin_;
};

}  // namespace

std::vector<int> order_of_dropping(const Ragged& clauses, std::span<const double> logits,
                                   double most_violations) {
  MeanField field(clauses, logits);
  const std::vector<double> violations = field.violations();
  std::vector<int> order;
  double total = 0;
  while (std::ssize(order) < clauses.size()) {
    const std::vector<double> gains = field.gains();
    std::vector<std::pair<double, int>> ranked;
    for (int j = 0; j < clauses.size(); ++j) {
      if (!field.is_dropped(j)) {
        ranked.emplace_back((violations[j] + kMargin) / (gains[j] + kMargin), j);
      }
    }
    const size_t count = std::min<size_t>(clauses.size() / kRounds + 1, ranked.size());
    std::ranges::partial_sort(ranked, ranked.begin() + count);
    for (const auto& [price, j] : std::span(ranked).first(count)) {
      total += violations[j];
      if (total > most_violations) {
        return order;
      }
      field.drop(j);
      order.push_back(j);
    }
  }
  return order;
}

}  // namespace cmrf
