#pragma once

#include <optional>

#include "csrc/methods/plan/levelled_circuit.h"
#include "csrc/methods/plan/part.h"
#include "csrc/methods/problem.h"
#include "csrc/model/components.h"

namespace cmrf {

// Costs are in sweeps of the whole part. Checking and moving a candidate take about this many.
inline constexpr double kCandidateCost = 8;

// A relaxation for `cftp` must coalesce within this many, and is charged for them all.
inline constexpr int kRelaxedSweeps = 96;

// The clauses that a row's pins leave open, over the variables of the piece.
struct PinnedRow {
  PinnedRow(const Subformula& piece, std::span<const double> row);

  std::vector<double> logits;
  Ragged clauses;
  double sweep_size;  // of the piece, as PartView::size counts it
};

// A choice of clauses to keep. It owns the arrays behind a methods::Relaxation.
class RelaxedPart {
 public:
  RelaxedPart(const PinnedRow& row, const std::vector<bool>& is_kept);

  // One of these two gives it a method. Each says whether that works.
  bool compile(int64_t work, const methods::Poll& poll);
  bool couple(kernels::Backend& host);

  // Estimates the acceptance and the cost. It takes more samples while the cost may yet be within
  // `most_cost`. Returns the share of the first ones that violates each dropped clause.
  std::vector<double> measure(kernels::Backend& host, double most_cost);

  double acceptance() const { return acceptance_; }
  double cost() const { return cost_; }
  methods::Relaxation view(const Uploader& upload) const;

 private:
  std::vector<double> logits_;
  double sweep_size_;
  std::vector<int32_t> columns_;
  Ragged kept_;
  Ragged dropped_;
  std::optional<LevelledCircuit> circuit_;
  std::optional<Part> part_;
  double acceptance_ = 0;
  double cost_ = kernels::kInfinity;
};

}  // namespace cmrf
