#include "csrc/model/local_lemma.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "csrc/base/interrupt.h"
#include "csrc/model/simplify.h"

namespace cmrf {
namespace {

// Counts, for one clause at a time, the variables that it shares with each other one.
class Neighbours {
 public:
  Neighbours(int num_vars, const Ragged& clauses)
      : clauses_(clauses), holding_(clauses.transposed(2 * num_vars)), shared_(clauses.size()) {}

  std::span<const int32_t> of_variable(int v) const {
    return {holding_[positive(v)].begin(), holding_[negated(positive(v))].end()};
  }

  // The fewest variables that clause j shares with a neighbour.
  int least_shared(int j) {
    std::vector<int> found;
    for (const Literal literal : clauses_[j]) {
      for (const int other : of_variable(variable_of(literal))) {
        if (other != j && shared_[other]++ == 0) {
          found.push_back(other);
        }
      }
    }
    int fewest = INT32_MAX;
    for (const int other : found) {
      fewest = std::min(fewest, std::exchange(shared_[other], 0));
    }
    return fewest;
  }

 private:
  const Ragged& clauses_;
  Ragged holding_;
  std::vector<int> shared_;
};

// The clauses that hold any of a stack of variables.
class Cover {
 public:
  Cover(const Ragged& clauses, const Neighbours& neighbours)
      : neighbours_(neighbours), depth_(clauses.size()) {}

  int size() const { return size_; }

  // Costs only the variables after those that the stack already starts with.
  void become(std::span<const int32_t> variables) {
    const size_t kept = std::ranges::mismatch(stack_, variables).in1 - stack_.begin();
    for (; stack_.size() > kept; stack_.pop_back()) {
      for (const int j : neighbours_.of_variable(stack_.back())) {
        size_ -= --depth_[j] == 0 ? 1 : 0;
      }
    }
    for (const int32_t v : variables.subspan(kept)) {
      stack_.push_back(v);
      for (const int j : neighbours_.of_variable(v)) {
        size_ += depth_[j]++ == 0 ? 1 : 0;
      }
    }
  }

 private:
  const Neighbours& neighbours_;
  std::vector<int32_t> stack_;
  std::vector<int> depth_;  // [clause]
  int size_ = 0;
};

// Clauses that share their most frequent variables are counted one after another, so that those
// are paid for once. A bound spares most clauses the count.
int most_neighbours(const Ragged& clauses, const Neighbours& neighbours) {
  constexpr int64_t kFrequent = 64;
  const auto degree = [&](int v) { return std::ssize(neighbours.of_variable(v)); };
  Ragged variables = clauses;
  std::ranges::transform(variables.items, variables.items.begin(), variable_of);
  std::vector<int> others;
  std::vector<int> order;
  for (int j = 0; j < clauses.size(); ++j) {
    const std::span list = std::span(variables.items).subspan(clauses.begin[j], clauses[j].size());
    const bool has_frequent =
        std::ranges::any_of(list, [&](int v) { return degree(v) > kFrequent; });
    if (has_frequent) {
      std::ranges::sort(list, {}, [&](int v) { return std::pair(-degree(v), v); });
    }
    (has_frequent ? order : others).push_back(j);
  }
  std::ranges::sort(order, std::ranges::lexicographical_compare,
                    [&](int j) { return variables[j]; });
  order.insert(order.end(), others.begin(), others.end());

  Cover cover(clauses, neighbours);
  int most = 0;
  for (const int j : order) {
    int64_t bound = 0;
    for (const int v : variables[j]) {
      bound += degree(v) - 1;
    }
    if (std::min<int64_t>(bound, clauses.size() - 1) > most) {
      poll_interrupt();
      cover.become(variables[j]);
      most = std::max(most, cover.size() - 1);
    }
  }
  return most;
}

bool meets_k_cnf_condition(int num_vars, const Ragged& clauses, Neighbours& neighbours) {
  double degree = 0;
  for (int v = 0; v < num_vars; ++v) {
    degree = std::max(degree, static_cast<double>(neighbours.of_variable(v).size()));
  }
  for (int j = 0; j < clauses.size(); ++j) {
    const auto k = static_cast<double>(clauses[j].size());
    if (k == 0 || clauses[j].size() != clauses[0].size() ||
        degree > std::exp2(k / 2) / (6 * std::numbers::e) ||
        neighbours.least_shared(j) < std::min(std::log2(degree * k), k / 2)) {
      return false;
    }
  }
  return true;
}

int index_among(const Ragged& given, std::span<const Literal> normal_form) {
  const auto is_in_form = [&](Literal literal) {
    return std::ranges::binary_search(normal_form, literal);
  };
  for (int j = 0;; ++j) {
    if (Ragged one; std::ranges::all_of(given[j], is_in_form)) {
      one.push_back(given[j]);
      if (normalized(one).items.size() == normal_form.size()) {
        return j;
      }
    }
  }
}

}  // namespace

LocalLemma examine(const Ragged& given, std::span<const double> logits) {
  const auto num_vars = static_cast<int>(logits.size());
  const Ragged clauses = normalized(given);
  LocalLemma result;
  if (const auto pair = find_non_extremal_pair(num_vars, clauses)) {
    result.witness = {index_among(given, clauses[pair->front()]),
                      index_among(given, clauses[pair->back()])};
  }
  for (int j = 0; j < clauses.size(); ++j) {
    double violated = 1;
    for (const Literal literal : clauses[j]) {
      violated /= 1 + std::exp(is_negative(literal) ? -logits[variable_of(literal)]
                                                    : logits[variable_of(literal)]);
    }
    result.p = std::max(result.p, violated);
  }
  Neighbours neighbours(num_vars, clauses);
  result.d = most_neighbours(clauses, neighbours);
  result.meets_k_cnf_condition = std::ranges::count(logits, 0.0) == num_vars &&
                                 meets_k_cnf_condition(num_vars, clauses, neighbours);
  return result;
}

}  // namespace cmrf
