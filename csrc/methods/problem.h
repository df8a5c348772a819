// What the sampler is asked to do, and how it reports back.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "csrc/base/lazy.h"
#include "csrc/methods/plan/upload.h"
#include "csrc/methods/statistics.h"
#include "kernels/bit_passes.h"
#include "kernels/circuit/circuit_view.h"
#include "kernels/odds.h"
#include "kernels/philox.h"

namespace cmrf {
class PartPlan;
}

namespace cmrf::methods {

// How much work may go into compiling a part's circuit.
enum class Effort : uint8_t {
  kPlanned,   // what the planner thinks it is worth
  kModerate,  // that, or about a second
  kFull,      // the limit
};

using Poll = std::function<void()>;

// A part of the formula on one device.
struct PlannedPart {
  PartView view;

  // The plan that it comes from, which can compile it and has the clauses for a relaxation. A part
  // that is itself a relaxation or a trial has none, but may come with its circuit.
  const PartPlan* source = nullptr;
  bool may_compile = false;
  Uploader upload{};
  std::optional<CircuitView> given_circuit = std::nullopt;
  std::shared_ptr<Lazy<CircuitView>> uploaded_circuit = std::make_shared<Lazy<CircuitView>>();

  // The sweeps that `cftp` took in the last calls, or 0. It saves time, and changes no result.
  std::shared_ptr<std::atomic<double>> recent_sweeps = std::make_shared<std::atomic<double>>();

  bool has_hidden() const;

  // Compiles on first use, and gives null if the effort does not suffice.
  const CircuitView* circuit(Effort effort, const Poll& poll) const;
};

// All arrays are in the memory of the back end's device.
struct FormulaView {
  const int8_t* forced = nullptr;  // [columns] 1, 0 or kFree, by unit clauses
  PartView loose;                  // the variables in no clause
  std::vector<PlannedPart> parts;  // all others
};

// A part with only some of its clauses, under one row's logits. Its columns are the part's, in
// order.
struct Relaxation {
  FormulaView formula;  // of one part
  const double* logits = nullptr;
  ClauseView dropped;
  const Method* method = &kCircuit;
  int budget = 0;
  double acceptance = 0;  // the share of its samples that satisfy the dropped clauses
  double cost = 0;        // of one that does, in sweeps of the whole part
  ExactLogits exact;      // what `logits` were rounded from, if anything
};

struct Problem {
  const FormulaView& formula;
  Potentials potentials;
  Batch batch;
};

inline constexpr int kMaxBudget = 1 << 24;
inline constexpr int64_t kMaxRows = int64_t{1} << 31;
inline constexpr int64_t kMaxSamples = int64_t{1} << 32;

struct Strategy {
  const Method* method = &kAuto;
  int budget = 0;  // in rounds or sweeps; 0 picks one from the formula's size
  Key key = 0;
  bool counts_resamples = false;  // and sweeps, which takes longer

  Strategy on(Stream stream, uint32_t index = 0) const {
    return {method, budget, fork_key(key, stream, index)};
  }
};

// Receives each finished chunk, with one column for each variable.
using Sink = std::function<void(const Bits&)>;

// No sample of `row` can be given. The caller knows the user's terms, and words the message.
struct RowFailure : std::exception {
  enum class Cause : uint8_t {
    kInfeasible,
    kOutOfSteps,
    kNoCircuit,
    kHiddenVariables,
    kRareClause
  };

  RowFailure(Cause why, int64_t which_row, int spent = 0)
      : cause(why), row(which_row), steps(spent) {}

  Cause cause;
  int64_t row;
  int steps;
};

}  // namespace cmrf::methods
