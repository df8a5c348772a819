#include "csrc/methods/relaxation/relaxed_part.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "csrc/compile/compiler.h"
#include "csrc/methods/relaxation/rejection.h"

namespace cmrf {
namespace {

using namespace methods;

constexpr int64_t kTrialSamples = 512;
constexpr int64_t kFewestHits = 8;

// No pilot needs this many sweeps where one has passed in kRelaxedSweeps.
constexpr int kCandidateBudget = 1 << 16;

}  // namespace

PinnedRow::PinnedRow(const Subformula& piece, std::span<const double> row)
    : sweep_size(static_cast<double>(piece.columns.size() + piece.clauses.items.size())) {
  for (const int column : piece.columns) {
    logits.push_back(row[column]);
  }
  const auto is_pinned = [&](Literal l) { return std::isinf(logits[variable_of(l)]); };
  const auto is_true = [&](Literal l) {
    return is_pinned(l) && (logits[variable_of(l)] < 0) == is_negative(l);
  };
  for (int j = 0; j < piece.clauses.size(); ++j) {
    if (std::ranges::none_of(piece.clauses[j], is_true)) {
      std::ranges::remove_copy_if(piece.clauses[j], std::back_inserter(clauses.items), is_pinned);
      clauses.end_list();
    }
  }
}

RelaxedPart::RelaxedPart(const PinnedRow& row, const std::vector<bool>& is_kept)
    : logits_(row.logits), sweep_size_(row.sweep_size), columns_(row.logits.size()) {
  std::iota(columns_.begin(), columns_.end(), 0);
  for (int j = 0; j < row.clauses.size(); ++j) {
    (is_kept[j] ? kept_ : dropped_).push_back(row.clauses[j]);
  }
}

bool RelaxedPart::compile(int64_t work, const Poll& poll) {
  const CompileResult result = compile_circuit(static_cast<int>(columns_.size()), kept_, {},
                                               {work, default_compile_limits().bytes}, poll);
  if (result.status == CompileStatus::kDone) {
    circuit_.emplace(columns_, result.circuit);
  }
  return circuit_.has_value();
}

bool RelaxedPart::couple(Backend& host) {
  part_.emplace(columns_, kept_);
  Relaxation trial = view(Uploader());
  trial.budget = kRelaxedSweeps;
  try {
    draw_candidates(host, trial, {.samples = 1}, 0, [](const Bits&, const auto&) {});
    return true;
  } catch (const RowFailure&) {
    return false;
  }
}

std::vector<double> RelaxedPart::measure(Backend& host, double most_cost) {
  const Relaxation relaxation = view(Uploader());
  const double size = static_cast<double>(relaxation.formula.parts[0].view.size);
  const double cost_of_each = kCandidateCost + (circuit_ ? size / sweep_size_ : kRelaxedSweeps);
  std::vector<double> shares(dropped_.size());
  int64_t hits = 0;
  Batch batch{.samples = kTrialSamples};
  const auto count = [&](const Bits& x, const std::vector<Lanes>& accepted) {
    for (int slot = 0; slot < x.chunk.slots(); ++slot) {
      hits += count_lanes(accepted[slot]);
      for (int j = 0; batch.first_sample == 0 && j < dropped_.size(); ++j) {
        shares[j] += count_lanes(violation(relaxation.dropped, j, x[slot])) / double{kTrialSamples};
      }
    }
  };
  try {
    do {
      draw_candidates(host, relaxation, batch, 0, count);
      batch.samples = batch.first_sample += batch.samples;
    } while (hits < kFewestHits &&
             cost_of_each * batch.samples < most_cost * (hits + kFewestHits / 2.0));
  } catch (const RowFailure&) {
    hits = 0;
  }
  acceptance_ = static_cast<double>(hits) / static_cast<double>(batch.samples);
  cost_ = hits >= kFewestHits ? cost_of_each / acceptance_ : kInfinity;
  return shares;
}

Relaxation RelaxedPart::view(const Uploader& upload) const {
  PlannedPart part;
  if (circuit_) {
    const CircuitView circuit = circuit_->view(upload);
    part.view = {.num_vars = circuit.num_vars, .column = circuit.column, .size = circuit.size};
    part.given_circuit = circuit;
  } else if (part_) {
    part.view = part_->view(upload);
  }
  return {.formula = {.parts = {part}},
          .logits = upload(logits_),
          .dropped = upload(dropped_),
          .method = circuit_ ? &kCircuit : &kCftp,
          .budget = kCandidateBudget,
          .acceptance = acceptance_,
          .cost = cost_};
}

}  // namespace cmrf
