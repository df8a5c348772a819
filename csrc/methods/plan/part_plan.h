#pragma once

#include <memory>

#include "csrc/base/lazy.h"
#include "csrc/compile/compiler.h"
#include "csrc/methods/plan/levelled_circuit.h"
#include "csrc/methods/plan/part.h"
#include "csrc/methods/problem.h"
#include "csrc/model/components.h"

namespace cmrf {

using methods::Effort;
using methods::Poll;

[[noreturn]] void throw_unsatisfiable();

// The compiler's work for Effort::kModerate.
int64_t moderate_work();

// Gives nothing if the limits do not suffice. Columns from `first_hidden` on are summed out.
std::optional<Circuit> try_compile(const Subformula& piece, int first_hidden,
                                   const CompileLimits& limits, const Poll& poll);

// One or more components that are sampled together, with all that their methods need.
class PartPlan {
 public:
  // Without a circuit, `failed_work` is a limit at which the compiler has given up on it.
  PartPlan(Subformula piece, int first_hidden, const std::optional<Circuit>& circuit,
           int64_t failed_work = 0);

  const Subformula& piece() const { return piece_; }
  const Part& part() const { return part_; }
  bool has_hidden() const {
    return !piece_.columns.empty() && piece_.columns.back() >= first_hidden_;
  }

  // None of these answers depends on earlier calls.

  // Whether the part has a circuit from the start, or `prs` and `cftp` fail on it at zero logits.
  bool needs_circuit(const Poll& poll) const;

  // Null if the effort does not suffice.
  const LevelledCircuit* compiled(Effort effort, const Poll& poll) const;

  // The same, but with the next higher effort for a part that needs a circuit. Not the full one at
  // once, since logits that are confident in a solution make any formula easy.
  const LevelledCircuit* circuit(Effort effort, const Poll& poll) const;

 private:
  std::unique_ptr<LevelledCircuit> levelled(const std::optional<Circuit>& circuit) const;
  bool samples_without_circuit(const Poll& poll) const;

  Subformula piece_;
  int first_hidden_;
  bool is_past_moderate_;
  Part part_;
  std::unique_ptr<LevelledCircuit> ready_;
  Lazy<bool> needs_circuit_;
  Lazy<std::unique_ptr<LevelledCircuit>> moderate_;
  Lazy<std::unique_ptr<LevelledCircuit>> full_;
};

}  // namespace cmrf
