// Exact samples from a relaxation: a row's formula without the clauses that its logits rarely
// violate. A sample of that which satisfies them too is a sample of the whole.
#pragma once

#include <map>

#include "csrc/methods/run/runner.h"

namespace cmrf::methods {

// Samples the relaxation, and calls use(candidates, lanes) for each chunk. `lanes` has, for each
// slot, the candidates that satisfy the dropped clauses.
void draw_candidates(Backend& backend, const Relaxation& relaxation, const Batch& batch, Key key,
                     const std::function<void(const Bits&, const std::vector<Lanes>&)>& use);

// For one part and one range of rows.
class RejectionSampler {
 public:
  RejectionSampler(Backend& backend, const PlannedPart& part, const Odds& odds, Key key,
                   double most_cost)
      : backend_(backend), part_(part), odds_(odds), key_(key), most_cost_(most_cost) {}

  // Finishes the rows that have a relaxation of at most this cost, and calls done(count of lanes)
  // for each. For each other row with lanes to do, in order, it calls otherwise(group, its lanes).
  void sample(const Words& words, double cost, const std::function<void(int64_t)>& done,
              const std::function<void(int, Lanes)>& otherwise);

 private:
  const Relaxation* relaxation_of(int group, int lane);
  void fill(const Words& words, int group, int lane, const std::vector<WordState>& states);

  Backend& backend_;
  const PlannedPart& part_;
  const Odds& odds_;
  Key key_;
  double most_cost_;
  std::map<int64_t, std::shared_ptr<const Relaxation>> relaxations_;  // by row; null for none
};

}  // namespace cmrf::methods
