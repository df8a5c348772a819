#include "csrc/methods/relaxation/relaxation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "csrc/methods/relaxation/mean_field.h"
#include "csrc/methods/relaxation/relaxed_part.h"
#include "kernels/cpu/cpu_backend.h"

namespace cmrf {
namespace {

using kernels::Backend;
using kernels::kInfinity;
using methods::Relaxation;

constexpr double kGoodAcceptance = 0.25;
constexpr double kFairAcceptance = 0.03;

// The compiler gets a few milliseconds, and more if that is what a fair acceptance seems to lack.
constexpr int64_t kQuickCompileWork = 3'000'000;
constexpr int64_t kLongCompileWork = 60'000'000;
constexpr double kViolationsInSight = 6;
constexpr int kMostCompiles = 24;

// A circuit that costs less is not worth a search for a chain.
constexpr double kChainWorthATry = 8 * kRelaxedSweeps;

// Bisection ends when it is within this part of the order of dropping.
constexpr size_t kResolution = 32;

// Clauses are violated about independently, so this many in a sample make it cost `most_cost`. The
// logarithm avoids libm, which may differ between machines.
double most_violations(double most_cost, double cost_of_each) {
  return std::numbers::ln2 * (std::ilogb(most_cost / cost_of_each) + 1);
}

// Starts from no clause, and adds the most violated ones for as long as they compile. This suits
// confident logits, which satisfy most clauses by themselves.
std::unique_ptr<RelaxedPart> relax_for_circuit(const PinnedRow& row, double most_cost,
                                               Backend& host) {
  std::vector<bool> is_kept(row.clauses.size());
  std::unique_ptr<RelaxedPart> last;
  double violations = kInfinity;
  for (int round = 0; round < kMostCompiles; ++round) {
    auto next = std::make_unique<RelaxedPart>(row, is_kept);
    const bool is_worth_more =
        violations < kViolationsInSight && last->acceptance() < kFairAcceptance;
    if (!next->compile(is_worth_more ? kLongCompileWork : kQuickCompileWork, host.poll)) {
      break;
    }
    last = std::move(next);
    const std::vector<double> shares = last->measure(host, 0);
    if (last->acceptance() >= kGoodAcceptance || shares.empty()) {
      return last;
    }
    violations = std::accumulate(shares.begin(), shares.end(), 0.0);
    const double least_share = std::min(std::ranges::max(shares) / 2, kGoodAcceptance);
    auto share = shares.begin();
    for (auto&& kept : is_kept) {
      kept = kept || *share++ >= least_share;
    }
  }
  if (last && last->cost() == kInfinity &&
      violations < most_violations(most_cost, kCandidateCost)) {
    last->measure(host, most_cost);
  }
  return last;
}

// Drops as few clauses as let the chain coalesce. This suits formulas a little too dense for it.
std::unique_ptr<RelaxedPart> relax_for_chain(const PinnedRow& row, double most_cost,
                                             Backend& host) {
  const std::vector<int> order =
      order_of_dropping(row.clauses, row.logits, most_violations(most_cost, kRelaxedSweeps));
  std::unique_ptr<RelaxedPart> fewest;
  size_t too_few = 0;
  size_t enough = order.size();
  for (size_t count = enough; count > too_few && enough - too_few > order.size() / kResolution;
       count = (too_few + enough) / 2) {
    std::vector<bool> is_kept(row.clauses.size(), true);
    std::ranges::for_each(std::span(order).first(count), [&](int j) { is_kept[j] = false; });
    if (auto next = std::make_unique<RelaxedPart>(row, is_kept); next->couple(host)) {
      fewest = std::move(next);
      enough = count;
    } else {
      too_few = count;
    }
  }
  if (fewest) {
    fewest->measure(host, most_cost);
  }
  return fewest;
}

struct UploadedRelaxation {
  UploadedRelaxation(const RelaxedPart& part, Backend& backend)
      : upload(uploader_of(backend)), view(part.view(upload)) {}

  Uploader upload;  // which owns the copies
  Relaxation view;
};

}  // namespace

std::shared_ptr<const Relaxation> find_relaxation(const Subformula& piece,
                                                  std::span<const double> row, double most_cost,
                                                  Backend& backend) {
  const PinnedRow pinned(piece, row);
  if (std::ranges::adjacent_find(pinned.clauses.begin) != pinned.clauses.begin.end()) {
    return nullptr;  // The pins leave an empty clause.
  }
  kernels::CpuBackend host;
  host.poll = backend.poll;
  std::unique_ptr<RelaxedPart> best;
  const auto consider = [&](std::unique_ptr<RelaxedPart> found) {
    if (found && found->cost() <= most_cost) {
      most_cost = found->cost();
      best = std::move(found);
    }
  };
  consider(relax_for_circuit(pinned, most_cost, host));
  if (!best || most_cost > kChainWorthATry) {
    consider(relax_for_chain(pinned, most_cost, host));
  }
  if (!best) {
    return nullptr;
  }
  const auto owner = std::make_shared<UploadedRelaxation>(*best, backend);
  return {owner, &owner->view};
}

}  // namespace cmrf
