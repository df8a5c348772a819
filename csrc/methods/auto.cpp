// `auto` tries the exact methods in turn, with growing allowances of steps. The attempts that fail
// therefore cost only a small multiple of the one that works.
//
// The choice adds no bias:
//  - A pilot has its own coins, so what it decides is independent of every sample.
//  - Lanes that `prs` leaves unfinished may go to another method (prs.h), and `cftp` leaves none.
//  - Rejection from any relaxation gives the same law.
#include <algorithm>

#include "csrc/methods/cftp.h"
#include "csrc/methods/circuit.h"
#include "csrc/methods/prs.h"
#include "csrc/methods/relaxation/rejection.h"

namespace cmrf::methods {
namespace {

// Unless the formula is extremal, `prs` either finishes in very few rounds or is hopeless.
constexpr int kFirstPrsRounds = 3;

// A pilot of this many sweeps takes about as long as one row's search for a relaxation.
constexpr int kSweepsLikeASearch = 256;

// Rejection fills every lane with candidates, so it may cost more for each sample than the budget.
constexpr double kRejectionAllowance = 16;

// A circuit of at most this many times the part's size beats any attempt, pilot included.
constexpr int kAlwaysCheaperCircuit = 32;

class Auto {
 public:
  explicit Auto(PartRun& run) : run_(run), use_circuit_(circuit_if_possible(run)) {
    const int budget = run.budget();
    // All rows share the sweeps of a pilot and of their samples, but each row needs its own search
    // for a relaxation. With several rows, the next longer pilot is therefore tried first.
    const bool prefers_pilot =
        run.problem.batch.rows > 1 && kSweepsLikeASearch * kAllowanceGrowth < budget;
    const int sweeps_before_relaxing = kSweepsLikeASearch * (prefers_pilot ? kAllowanceGrowth : 1);
    int rounds = run.part().view.extremal ? kFirstAllowance : kFirstPrsRounds;
    for (int sweeps = kFirstAllowance;; sweeps *= kAllowanceGrowth, rounds *= kAllowanceGrowth) {
      const int prs_rounds = std::min(rounds, budget);
      attempts_.push_back({prs_rounds, piloted_prs(run, prs_rounds, attempts_.empty())});
      attempts_.push_back({std::min(sweeps, budget), piloted_cftp(run, sweeps)});
      if (sweeps >= budget) {
        break;
      }
      if (sweeps >= sweeps_before_relaxing) {
        add_rejection(std::min(sweeps * kAllowanceGrowth, budget));
      }
    }
  }

  void sample(const Words& words) {
    for (const Attempt& attempt : attempts_) {
      if (run_.todo_lanes == 0 || circuit_is_cheaper(attempt.allowance)) {
        break;
      }
      attempt.sample(words);
    }
    if (run_.todo_lanes > 0) {
      use_circuit_(words);
    }
    if (run_.todo_lanes > 0) {
      last_resort(words);
    }
  }

 private:
  struct Attempt {
    int allowance;
    Sampler sample;
  };

  // A larger budget would lengthen the search, and only the last resort could gain from that.
  void add_rejection(int allowance) {
    attempts_.push_back({allowance, [this, allowance](const Words& words) {
                           reject(words, allowance, std::min(run_.budget(), run_.default_budget()),
                                  nullptr);
                         }});
  }

  // A circuit always finishes, so no attempt is made that is allowed more work than the circuit
  // takes. Once the first attempts have failed, a longer compile is worth a try.
  bool circuit_is_cheaper(int allowance) const {
    const CircuitView* circuit = run_.part().circuit(
        allowance > kFirstAllowance ? Effort::kModerate : Effort::kPlanned, run_.backend.poll);
    return circuit != nullptr &&
           circuit->size / run_.part().view.size <= std::max(allowance / 2, kAlwaysCheaperCircuit);
  }

  // Each row gets a relaxation at any cost within the budget, or else `prs` with the whole budget.
  void last_resort(const Words& words) {
    reject(words, kInfinity, run_.budget(), [&](int group, Lanes row) {
      std::vector<Lanes> rows(words.chunk.groups);
      rows[group] = row;
      prs_resampler(run_).finish(words, run_.budget(),
                                 DeviceArray<Lanes>(run_.backend, rows).data());
    });
  }

  void reject(const Words& words, double cost, int budget,
              const std::function<void(int, Lanes)>& otherwise) {
    const Key key = fork_key(run_.strategy.key, Stream::kRejection, run_.index);
    RejectionSampler& sampler = rejection_samplers_
                                    .try_emplace(budget, run_.backend, run_.part(), run_.odds, key,
                                                 kRejectionAllowance * budget)
                                    .first->second;
    sampler.sample(
        words, cost, [&](int64_t lanes) { run_.count_finished(kRejectionName, lanes); }, otherwise);
  }

  PartRun& run_;
  Sampler use_circuit_;
  std::vector<Attempt> attempts_;
  std::map<int, RejectionSampler> rejection_samplers_;  // by the budget of their search
};

Sampler prepare(PartRun& run) {
  if (run.part().has_hidden()) {
    return kCircuit.prepare(run);
  }
  return std::bind_front(&Auto::sample, std::make_shared<Auto>(run));
}

}  // namespace

const Method kAuto{.name = "auto",
                   .is_exact = true,
                   .circuit_use = CircuitUse::kWherePossible,
                   .prepare = prepare};

}  // namespace cmrf::methods
