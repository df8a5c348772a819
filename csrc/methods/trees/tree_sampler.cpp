#include "csrc/methods/trees/tree_sampler.h"

#include <algorithm>

#include "csrc/methods/run/runner.h"
#include "csrc/methods/trees/tree_graph.h"

namespace cmrf::methods {
namespace {

using Result = Eliminate::Result;

// In the units of Capacity::launch_work.
constexpr int64_t kWorkPerStep = 16;

// What a walk may take where elimination is hard: some tens of seconds.
constexpr int64_t kPatientSteps = int64_t{1} << 31;

Words words_of(const TreeBatch& batch) {
  return {Chunk{.groups = 1}.with_fresh_words(batch.items()), batch.states};
}

// How many things of `words_each` fit in a chunk.
int affordable(const Backend& backend, int64_t words_each, int64_t wanted) {
  const Capacity capacity = backend.capacity();
  const int64_t fit =
      std::max<int64_t>(4 * capacity.chunk_plane_words / std::max<int64_t>(words_each, 1), 1);
  return static_cast<int>(std::min({fit, int64_t{capacity.max_chunk_slots}, wanted}));
}

// Only a covariance, which has a `direction`, carries derivatives.
int64_t factor_words(const TreeProblem& problem, const double* direction = nullptr) {
  const size_t bytes = direction != nullptr ? sizeof(Scaled<Dual>) : sizeof(Scaled<double>);
  return Factors<double>::count(problem.graph.num_nodes, problem.plan.elimination().view) *
         static_cast<int64_t>(bytes / sizeof(Lanes));
}

template <class Visit>
void for_each_row_range(const GraphRows& all, int64_t count, int most, Visit visit) {
  for (int64_t first = 0; first < count; first += most) {
    visit(GraphRows{all.graph, all.logits, all.first + first,
                    static_cast<int>(std::min<int64_t>(most, count - first))});
  }
}

// The factors of some rows, and the result that is asked for.
class Elimination {
 public:
  Elimination(Backend& backend, const TreeProblem& problem, const GraphRows& rows,
              Result result = Result::kFactors, const double* direction = nullptr,
              double* out = nullptr)
      : memory_(backend.allocate<Lanes>(rows.count * factor_words(problem, direction))),
        pass_{rows, problem.plan.elimination().view, memory_.get(), result, direction, out} {
    const Capacity capacity = backend.capacity();
    const int64_t launch_work =
        capacity.launch_work / kWorkPerStep / std::max(rows.count, capacity.min_chunk_slots);
    do {
      take_next_steps(problem.plan.elimination().link_begin, launch_work);
      backend.run(pass_);
      backend.poll();
    } while (pass_.end_step < pass_.total_steps());
  }

  const Eliminate& pass() const { return pass_; }

 private:
  void take_next_steps(const std::vector<int32_t>& link_begin, int64_t launch_work) {
    pass_.begin_step = pass_.end_step;
    pass_.most_links = 0;
    pass_.work = 0;
    while (pass_.end_step < pass_.total_steps() && pass_.work <= launch_work) {
      const int node = pass_.node_of(pass_.end_step++);
      const int links = link_begin[node + 1] - link_begin[node];
      pass_.most_links = std::max(pass_.most_links, links);
      pass_.work += int64_t{links} * links;
    }
  }

  std::shared_ptr<Lanes> memory_;
  Eliminate pass_;
};

// Samples for one range of rows, whose tables it builds on first use.
class TreeSampler {
 public:
  TreeSampler(Backend& backend, const TreeProblem& problem, const GraphRows& rows, Key key)
      : backend_(backend), problem_(problem), rows_(rows), key_(key) {}

  // Returns the summary after `budget` steps a node.
  Summary pop_cycles(const TreeBatch& batch, int budget) {
    const GraphView& graph = rows_.graph;
    if (!choices_) {
      choices_ = backend_.allocate<ArcChoice>(int64_t{rows_.count} * graph.num_arcs);
      backend_.run(BuildArcChoices{rows_, choices_.get()});
    }
    const auto scratch = backend_.allocate<int32_t>(2 * int64_t{batch.items()} * graph.num_nodes);
    const auto walks = backend_.allocate<PopCycles::Walk>(batch.items());
    PopCycles pass{batch, choices_.get(), fork_key(key_, Stream::kCyclePopping), walks.get(),
                   scratch.get()};
    const Capacity capacity = backend_.capacity();
    const int64_t steps = int64_t{budget} * graph.num_nodes;
    for (Summary summary{.todo_lanes = batch.items()};; pass.begin_step = pass.end_step) {
      const int64_t span = capacity.launch_work / kWorkPerStep /
                           std::max<int64_t>(summary.todo_lanes, capacity.min_chunk_slots);
      pass.end_step = std::min(steps, pass.begin_step + 4 * (span / 4 + 1));
      backend_.run(pass);
      summary = checked_summary(backend_, words_of(batch));
      if (summary.todo_lanes == 0 || pass.end_step == steps) {
        return summary;
      }
    }
  }

  // Factors can be far larger than a row's other tables, so they may take the rows in pieces.
  void reinsert(const TreeBatch& batch) {
    const int most = affordable(backend_, factor_words(problem_), rows_.count);
    for_each_row_range(rows_, rows_.count, most, [&](const GraphRows& rows) {
      if (!elimination_ || elimination_->pass().rows.first != rows.first) {
        elimination_.reset();
        elimination_ = std::make_unique<Elimination>(backend_, problem_, rows);
      }
      TreeBatch piece = batch;
      piece.rows = rows;
      piece.states += (rows.first - rows_.first) * batch.samples;
      const int64_t entries = int64_t{piece.items()} * rows.graph.num_nodes;
      const auto nodes = backend_.allocate<ReinsertNodes::Node>(entries);
      const auto parent_arcs = backend_.allocate<int32_t>(entries);
      backend_.run(ReinsertNodes{piece, elimination_->pass().fill, elimination_->pass().factors,
                                 fork_key(key_, Stream::kReinsertion), nodes.get(),
                                 parent_arcs.get()});
    });
  }

 private:
  Backend& backend_;
  const TreeProblem& problem_;
  GraphRows rows_;
  Key key_;
  std::shared_ptr<ArcChoice> choices_;
  std::unique_ptr<Elimination> elimination_;
};

void eliminate(Backend& backend, const TreeProblem& problem, Result result, const double* direction,
               double* out) {
  for_each_row_range({problem.graph, problem.logits}, problem.rows,
                     affordable(backend, factor_words(problem, direction), problem.rows),
                     [&](const GraphRows& rows) {
                       const Elimination done(backend, problem, rows, result, direction, out);
                     });
}

}  // namespace

void sample_trees(Backend& backend, const TreeProblem& problem, int64_t samples, TreeMethod method,
                  int budget, Key key, uint8_t* trees) {
  const GraphView& graph = problem.graph;
  const int most_items = std::max(affordable(backend, 2 * int64_t{graph.num_nodes}, INT32_MAX),
                                  backend.capacity().min_chunk_slots / 4);
  const int most_rows = affordable(
      backend, int64_t{graph.num_arcs} * int{sizeof(ArcChoice) / sizeof(Lanes)}, most_items);
  const auto states =
      backend.allocate<WordState>(std::min<int64_t>(most_items, problem.rows * samples));
  for_each_row_range({graph, problem.logits}, problem.rows, most_rows, [&](const GraphRows& rows) {
    TreeSampler sampler(backend, problem, rows, key);
    const int most_samples = most_items / rows.count;
    for (int64_t first = 0; first < samples; first += most_samples) {
      const TreeBatch batch{
          rows,         problem.rows,
          first,        static_cast<int>(std::min<int64_t>(most_samples, samples - first)),
          states.get(), trees};
      backend.run(ResetWords{words_of(batch), 1});
      if (method == TreeMethod::kElimination) {
        sampler.reinsert(batch);
        continue;
      }
      Summary summary = sampler.pop_cycles(batch, budget);
      if (summary.todo_lanes > 0 && method == TreeMethod::kWilson) {
        throw RowFailure(RowFailure::Cause::kOutOfSteps,
                         rows.first + batch.row(summary.first_todo_slot), budget);
      }
      const auto patient =
          static_cast<int>(std::min<int64_t>(kPatientSteps / graph.num_nodes, kMaxTreeBudget));
      if (summary.todo_lanes > 0 && patient > budget && !problem.plan.is_easy_to_eliminate()) {
        summary = sampler.pop_cycles(batch, patient);
      }
      if (summary.todo_lanes > 0) {
        sampler.reinsert(batch);
      }
    }
  });
}

void tree_log_partition(Backend& backend, const TreeProblem& problem, double* out) {
  eliminate(backend, problem, Result::kLogPartition, nullptr, out);
}

void tree_marginals(Backend& backend, const TreeProblem& problem, const double* direction,
                    double* out) {
  eliminate(backend, problem, Result::kMarginals, direction, out);
}

}  // namespace cmrf::methods
