#include "csrc/compile/search.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "csrc/model/cnf.h"

namespace cmrf::dnnf {
namespace {

constexpr int64_t kWorkPerLookup = 32;
constexpr int64_t kWorkPerNode = 200;
constexpr int64_t kWorkPerItem = 16;

}  // namespace

Search::Search(const Problem& problem, std::vector<int32_t> ranks, Budget& budget)
    : problem_(problem),
      ranks_(std::move(ranks)),
      budget_(budget),
      state_(problem.num_vars, problem.clauses, budget),
      solver_(state_, budget),
      pure_literals_(problem, state_, budget),
      splitter_(problem.clauses, state_, budget),
      variables_(indices(problem.num_vars)) {}

std::optional<Verdict> Search::run(int64_t work, int64_t max_bytes) {
  const int64_t deadline = budget_.after(work);
  if (frames_.empty()) {
    const Satisfiability result = solver_.extend(variables_, work);
    if (result != Satisfiability::kSatisfiable) {
      return result == Satisfiability::kUnknown ? std::nullopt : std::optional(Verdict{false, {}});
    }
    frames_.emplace_back().component.variables = variables_;
    expand_branch();
  }
  while (state_.level() > 0 || !pending_.empty()) {
    if (budget_.spent() > deadline) {
      return std::nullopt;
    }
    if (pending_.size() > top().pending_begin) {
      const Component component = pending_.back();
      pending_.pop_back();
      visit(component);
    } else {
      finish_branch();
    }
    check_memory(max_bytes);
  }
  const int32_t root = builder_.conjunction(top().branches[0]);
  return Verdict{true, extract(builder_.nodes(), root)};
}

// Learned clauses may also assign variables of other components. Those are left to their owners.
void Search::expand_branch() {
  Frame& frame = top();
  pure_literals_.assign(frame.component.variables);
  Branch& branch = frame.branches[frame.side];
  branch.clear();
  const size_t capacity = branch.literals.capacity();
  for (const int32_t variable : frame.component.variables) {
    if (const int32_t literal = positive(variable); !state_.is_open(literal)) {
      emit(state_.is_true(literal) ? literal : negated(literal), branch);
    }
  }
  frame_bytes_ += static_cast<int64_t>((branch.literals.capacity() - capacity) * sizeof(int32_t));
  frame.pending_begin = pending_.size();
  splitter_.split(frame.component.variables, pending_);
}

// Adds the component's node to the current branch, or opens a frame that will.
void Search::visit(const Component& component) {
  Branch& parent = top().branches[top().side];
  if (component.variables.size() == 1) {
    parent.add_child(compile_free_variable(component.variables[0]));
    return;
  }
  budget_.spend(kWorkPerLookup);
  if (const std::optional<int32_t> node = cache_.find(component.key)) {
    parent.add_child(*node);
    return;
  }
  if (std::ranges::all_of(component.variables,
                          [&](int32_t variable) { return problem_.outputs[variable].empty(); })) {
    return;
  }
  if (!component.lone_clause.empty()) {
    const int32_t node = compile_clause(component.lone_clause);
    cache_.insert(component.key, node);
    parent.add_child(node);
    return;
  }
  // The side of the known solution goes first: it needs no SAT call, and cannot fail.
  const int32_t decision = solver_.witness(choose_variable(component));
  state_.assume(decision);
  if (state_.level() == std::ssize(frames_)) {
    frames_.emplace_back();
  }
  top().component = component;
  top().decision = decision;
  top().side = 0;
  expand_branch();
}

void Search::finish_branch() {
  Frame& frame = top();
  const int parent_level = state_.level() - 1;
  if (frame.side == 0) {
    state_.backtrack(parent_level);
    state_.decide(negated(frame.decision));
    if (solver_.extend(frame.component.variables) == Satisfiability::kSatisfiable) {
      frame.side = 1;
      expand_branch();
      return;
    }
  }
  auto& [first, second] = frame.branches;
  budget_.spend(kWorkPerNode + kWorkPerItem * (first.size() + frame.side * second.size()));
  const int32_t node =
      frame.side == 0 ? builder_.conjunction(first) : builder_.decision(first, second);
  cache_.insert(frame.component.key, node);
  state_.backtrack(parent_level);
  top().branches[top().side].add_child(node);
}

int32_t Search::choose_variable(const Component& component) const {
  budget_.spend(2 * std::ssize(component.variables));
  std::tuple<int32_t, int64_t, int32_t> best{std::numeric_limits<int32_t>::max(), 0, 0};
  for (const int32_t variable : component.variables) {
    if (ranks_[variable] <= std::get<0>(best) && problem_.decidable[variable]) {
      const int64_t score = splitter_.occurrences(variable) + solver_.activity(variable);
      best = std::min(best, {ranks_[variable], -score, variable});
    }
  }
  return std::get<2>(best);
}

void Search::emit(int32_t literal, Branch& branch) const {
  for (const int32_t output : problem_.outputs[variable_of(literal)]) {
    branch.literals.push_back(output ^ (literal & 1));
  }
}

// A variable in no clause needs a node only to keep several outputs equal.
int32_t Search::compile_free_variable(int32_t variable) {
  if (problem_.outputs[variable].size() <= 1) {
    return kTrueNode;
  }
  const Fingerprint key{scramble(variable), 0};
  if (const std::optional<int32_t> node = cache_.find(key)) {
    return *node;
  }
  Branch on;
  Branch off;
  emit(positive(variable), on);
  emit(negated(positive(variable)), off);
  const int32_t node = builder_.decision(on, off);
  cache_.insert(key, node);
  return node;
}

// A chain of decisions on the open literals, in linear time where the search would be quadratic.
int32_t Search::compile_clause(std::span<const int32_t> clause) {
  std::optional<int32_t> some_true;  // Over the literals so far, as is `any_values`.
  int32_t any_values = kTrueNode;
  bool has_hidden = false;
  Branch on;
  Branch off;
  for (const int32_t literal : clause) {
    if (!state_.is_open(literal)) {
      continue;
    }
    budget_.spend(kWorkPerNode);
    has_hidden |= problem_.outputs[variable_of(literal)].empty();
    if (!has_hidden) {
      on.clear();
      emit(literal, on);
      on.add_child(any_values);
      off.clear();
      emit(negated(literal), off);
      off.add_child(some_true.value_or(kTrueNode));
      some_true = some_true ? builder_.decision(on, off) : builder_.conjunction(on);
    }
    on.clear();
    on.add_child(any_values);
    on.add_child(compile_free_variable(variable_of(literal)));
    any_values = builder_.conjunction(on);
  }
  return has_hidden ? any_values : some_true.value_or(kTrueNode);
}

// The peak comes when the nodes are copied out and regrouped, or when the cache doubles.
void Search::check_memory(int64_t max_bytes) const {
  constexpr int64_t kMaxIndexableBytes = int64_t{1} << 32;
  if (3 * builder_.bytes() + 2 * cache_.bytes() + frame_bytes_ > max_bytes ||
      builder_.bytes() > kMaxIndexableBytes) {
    throw OutOfBudget{};
  }
}

}  // namespace cmrf::dnnf
