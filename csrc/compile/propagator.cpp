#include "csrc/compile/propagator.h"

#include <algorithm>
#include <utility>

namespace cmrf::dnnf {

Propagator::Propagator(int num_vars, const Ragged& clauses, Budget& budget)
    : budget_(budget),
      implications_(binary_implications(num_vars, clauses)),
      watches_(2 * num_vars),
      values_(2 * num_vars),
      origins_(num_vars) {
  budget_.spend(8 * int64_t{num_vars} + 4 * std::ssize(clauses.items));
  for (int c = 0; c < clauses.size(); ++c) {
    const auto clause = clauses[c];
    if (clause.size() > 2) {
      store(clause, 0);
    } else if (clause.empty() || (clause.size() == 1 && is_false(clause[0]))) {
      refuted_ = true;
    } else if (clause.size() == 1 && is_open(clause[0])) {
      assign(clause[0]);
    }
  }
  first_added_ = static_cast<ClauseRef>(arena_.size());
  propagate();
}

void Propagator::assign(int32_t literal, ClauseRef clause, int32_t partner) {
  values_[literal] = 1;
  values_[negated(literal)] = -1;
  origins_[variable_of(literal)] = {level(), clause, partner};
  trail_.push_back(literal);
}

void Propagator::decide(int32_t literal) {
  level_begin_.push_back(static_cast<int32_t>(trail_.size()));
  assign(literal);
}

void Propagator::backtrack(int target_level) {
  if (target_level == level()) {
    return;
  }
  for (const int32_t literal : trail_from(target_level + 1)) {
    values_[literal] = values_[negated(literal)] = 0;
  }
  propagated_ = level_begin_[target_level];
  trail_.resize(propagated_);
  level_begin_.resize(target_level);
}

bool Propagator::propagate() {
  while (!refuted_ && propagated_ < trail_.size()) {
    const int32_t falsified = negated(trail_[propagated_++]);
    if (!visit_binaries(falsified) || !visit_watches(falsified)) {
      refuted_ = level() == 0;
      return false;
    }
  }
  return !refuted_;
}

bool Propagator::visit_binaries(int32_t falsified) {
  const auto implied = implications_[negated(falsified)];
  budget_.spend(8 + std::ssize(implied));
  for (const int32_t literal : implied) {
    if (is_open(literal)) {
      assign(literal, kNoClause, falsified);
    } else if (is_false(literal)) {
      binary_conflict_ = {literal, falsified};
      conflict_ = binary_conflict_;
      return false;
    }
  }
  return true;
}

bool Propagator::visit_watches(int32_t falsified) {
  std::vector<Watch>& watches = watches_[falsified];
  budget_.spend(2 * std::ssize(watches));
  auto kept = watches.begin();
  for (auto watch = watches.begin(); watch != watches.end(); ++watch) {
    if (is_true(watch->blocker)) {
      *kept++ = *watch;
      continue;
    }
    const ClauseRef ref = watch->clause;
    const auto clause = literals(ref);
    const int32_t other = clause[0] ^ clause[1] ^ falsified;
    clause[0] = other;
    clause[1] = falsified;
    if (!is_true(other) && move_watch(ref)) {
      continue;
    }
    *kept++ = {other, ref};
    if (is_open(other)) {
      assign(other, ref);
    } else if (is_false(other)) {
      conflict_ = clause;
      watches.erase(kept, watch + 1);
      return false;
    }
  }
  watches.erase(kept, watches.end());
  return true;
}

// The search resumes where it last ended, so falsifying a whole clause takes linear time.
bool Propagator::move_watch(ClauseRef ref) {
  const auto clause = literals(ref);
  const int size = static_cast<int>(clause.size());
  int32_t& position = arena_[ref + kSearchFrom];
  for (int step = 2; step < size; ++step) {
    if (!is_false(clause[position])) {
      std::swap(clause[1], clause[position]);
      watches_[clause[1]].push_back({clause[0], ref});
      budget_.spend(8 + step);
      return true;
    }
    position = position + 1 == size ? 2 : position + 1;
  }
  budget_.spend(8 + size);
  return false;
}

std::span<const int32_t> Propagator::reason(int32_t variable) const {
  const Origin& origin = origins_[variable];
  if (origin.clause == kNoClause) {
    return {&origin.partner, origin.partner < 0 ? 0u : 1u};
  }
  const int32_t* header = arena_.data() + origin.clause;
  return {header + kHeaderSize + 1, header + kHeaderSize + header[kSize]};
}

Propagator::ClauseRef Propagator::store(std::span<const int32_t> clause, int glue) {
  const auto ref = static_cast<ClauseRef>(arena_.size());
  arena_.insert(arena_.end(), {static_cast<int32_t>(clause.size()), glue, 2});
  arena_.insert(arena_.end(), clause.begin(), clause.end());
  watches_[clause[0]].push_back({clause[1], ref});
  watches_[clause[1]].push_back({clause[0], ref});
  return ref;
}

Propagator::ClauseRef Propagator::add(std::span<const int32_t> clause) {
  budget_.spend(16 + std::ssize(clause));
  std::vector<int32_t> open;
  open.reserve(clause.size());
  for (const int32_t literal : clause) {
    if (is_true(literal)) {
      return kNoClause;
    }
    if (is_open(literal)) {
      open.push_back(literal);
    }
  }
  if (open.size() > 1) {
    return store(open, 0);
  }
  if (open.empty()) {
    refuted_ = true;
  } else {
    assign(open[0]);
    propagate();
  }
  return kNoClause;
}

void Propagator::remove(ClauseRef clause) {
  for (const int32_t literal : literals(clause).first(2)) {
    budget_.spend(std::ssize(watches_[literal]));
    std::erase_if(watches_[literal], [&](const Watch& watch) { return watch.clause == clause; });
  }
}

void Propagator::learn(std::span<const int32_t> clause, int glue) {
  const ClauseRef ref = clause.size() > 1 ? store(clause, glue) : kNoClause;
  if (is_open(clause[0])) {
    assign(clause[0], ref);
  }
}

void Propagator::forget() {
  const std::vector<int32_t> added(arena_.begin() + first_added_, arena_.end());
  budget_.spend(first_added_ + 4 * std::ssize(added) + std::ssize(watches_));
  std::vector<std::pair<int32_t, int32_t>> ranking;  // By glue, then the newest first.
  for (int32_t at = 0; at < std::ssize(added); at += kHeaderSize + added[at + kSize]) {
    ranking.emplace_back(added[at + kGlue], -at);
  }
  if (ranking.empty()) {
    return;
  }
  const auto median = ranking.begin() + std::ssize(ranking) / 2;
  std::ranges::nth_element(ranking, median);

  arena_.resize(first_added_);
  for (std::vector<Watch>& watches : watches_) {
    std::erase_if(watches, [&](const Watch& watch) { return watch.clause >= first_added_; });
  }
  for (int32_t at = 0; at < std::ssize(added); at += kHeaderSize + added[at + kSize]) {
    const auto clause = std::span(added).subspan(at + kHeaderSize, added[at + kSize]);
    const int32_t glue = added[at + kGlue];
    Origin& origin = origins_[variable_of(clause[0])];
    if (is_true(clause[0]) && origin.clause == first_added_ + at) {
      origin.clause = store(clause, glue);
    } else if (glue == 0 || std::pair(glue, -at) < *median) {
      store(clause, glue);
    }
  }
}

Ragged Propagator::residual(const Ragged& clauses) const {
  budget_.spend(2 * std::ssize(clauses.items));
  Ragged result;
  if (refuted_) {
    result.end_list();
    return result;
  }
  result.items.reserve(clauses.items.size());
  for (const int32_t literal : trail_) {
    result.push_back({&literal, 1});
  }
  for (int c = 0; c < clauses.size(); ++c) {
    if (std::ranges::none_of(clauses[c], [&](int32_t literal) { return is_true(literal); })) {
      std::ranges::copy_if(clauses[c], std::back_inserter(result.items),
                           [&](int32_t literal) { return is_open(literal); });
      result.end_list();
    }
  }
  return result;
}

}  // namespace cmrf::dnnf
