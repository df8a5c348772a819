#include "csrc/compile/resolution.h"

#include <algorithm>
#include <iterator>
#include <span>

#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

constexpr size_t kMaxResolventSize = 12;

class Resolver {
 public:
  Resolver(const Ragged& clauses, const std::vector<bool>& hidden, Resolvents allowed,
           Budget& budget)
      : hidden_(hidden),
        allowed_(allowed),
        budget_(budget),
        holders_(2 * hidden.size()),
        queued_(hidden.size()),
        in_first_(2 * hidden.size()) {
    for (int c = 0; c < clauses.size(); ++c) {
      add(clauses[c]);
    }
  }

  Ragged run(int64_t work) {
    deadline_ = budget_.after(work);
    for (size_t i = 0; i < queue_.size() && budget_.spent() <= deadline_; ++i) {
      const int32_t variable = queue_[i];
      if (find_resolvents(variable)) {
        replace(variable);
      }
      queued_[variable] = false;
    }
    Ragged result;
    for (int c = 0; c < clauses_.size(); ++c) {
      if (!removed_[c]) {
        result.push_back(clauses_[c]);
      }
    }
    return result;
  }

 private:
  void add(std::span<const int32_t> clause) {
    for (const int32_t literal : clause) {
      if (hidden_[variable_of(literal)]) {
        holders_[literal].push_back(clauses_.size());
      }
    }
    clauses_.push_back(clause);
    removed_.push_back(false);
    enqueue_variables(clause);
  }

  void enqueue_variables(std::span<const int32_t> clause) {
    budget_.spend(8 * std::ssize(clause));
    for (const int32_t literal : clause) {
      if (const int32_t variable = variable_of(literal); hidden_[variable] && !queued_[variable]) {
        queued_[variable] = true;
        queue_.push_back(variable);
      }
    }
  }

  const std::vector<int32_t>& live_holders(int32_t literal) {
    budget_.spend(8 + std::ssize(holders_[literal]));
    std::erase_if(holders_[literal], [&](int32_t c) { return removed_[c]; });
    return holders_[literal];
  }

  // Returns whether they are allowed.
  bool find_resolvents(int32_t variable) {
    const std::vector<int32_t>& firsts = live_holders(positive(variable));
    const std::vector<int32_t>& seconds = live_holders(negated(positive(variable)));
    const int64_t most =
        allowed_ == Resolvents::kNone ? 0 : std::ssize(firsts) + std::ssize(seconds) - 1;
    resolvents_.begin.resize(1);
    resolvents_.items.clear();
    return seconds.empty() || std::ranges::all_of(firsts, [&](int32_t first) {
             mark(clauses_[first], variable, true);
             const bool fits = std::ranges::all_of(seconds, [&](int32_t second) {
               return resolve(clauses_[first], clauses_[second], variable) &&
                      resolvents_.size() <= most;
             });
             mark(clauses_[first], variable, false);
             return fits && budget_.spent() <= deadline_;
           });
  }

  void mark(std::span<const int32_t> clause, int32_t pivot, bool value) {
    budget_.spend(std::ssize(clause));
    for (const int32_t literal : clause) {
      in_first_[literal] = value && variable_of(literal) != pivot;
    }
  }

  // Needs `first` marked. Skips a tautology, and returns false if the resolvent is too long.
  bool resolve(std::span<const int32_t> first, std::span<const int32_t> second, int32_t pivot) {
    budget_.spend(8 + 4 * std::ssize(second));
    if (std::ranges::any_of(second, [&](int32_t l) { return in_first_[negated(l)]; })) {
      return true;
    }
    std::ranges::remove_copy(first, std::back_inserter(resolvents_.items), positive(pivot));
    std::ranges::copy_if(second, std::back_inserter(resolvents_.items),
                         [&](int32_t l) { return variable_of(l) != pivot && !in_first_[l]; });
    resolvents_.end_list();
    return resolvents_[resolvents_.size() - 1].size() <= kMaxResolventSize;
  }

  void replace(int32_t variable) {
    for (const int32_t literal : {positive(variable), negated(positive(variable))}) {
      for (const int32_t c : holders_[literal]) {
        removed_[c] = true;
        enqueue_variables(clauses_[c]);
      }
    }
    for (int r = 0; r < resolvents_.size(); ++r) {
      add(resolvents_[r]);
    }
  }

  const std::vector<bool>& hidden_;
  Resolvents allowed_;
  Budget& budget_;
  int64_t deadline_ = 0;
  Ragged clauses_;
  std::vector<bool> removed_;                  // [clause]
  std::vector<std::vector<int32_t>> holders_;  // [hidden literal], its clauses, some removed
  std::vector<int32_t> queue_;
  std::vector<bool> queued_;
  std::vector<bool> in_first_;  // [literal]
  Ragged resolvents_;
};

}  // namespace

Ragged resolve_hidden(const Ragged& clauses, const std::vector<bool>& hidden, Resolvents allowed,
                      int64_t work, Budget& budget) {
  if (std::ranges::count(hidden, true) == 0) {
    return clauses;
  }
  return Resolver(clauses, hidden, allowed, budget).run(work);
}

}  // namespace cmrf::dnnf
