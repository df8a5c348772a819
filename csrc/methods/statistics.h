#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "csrc/methods/method.h"

namespace cmrf::methods {

// `auto` also samples by rejection from a relaxation, which users cannot ask for by name.
inline constexpr std::string_view kRejectionName = "rejection";

// What the methods did in one call.
struct Statistics {
  // Samples of a part, by the name of the method that finished them.
  std::map<std::string_view, int64_t> finished_by;
  int64_t rounds = 0;  // the most that any sample took; unless the strategy counts, maybe a bound
  int64_t sweeps = 0;  // likewise
  int64_t resamples = 0;  // of violated clauses, if the strategy counts them

  int64_t count_of(std::string_view name) const {
    return finished_by.contains(name) ? finished_by.at(name) : 0;
  }

  // Users see the samples in three classes.
  int64_t coupled() const { return count_of(kCftp.name); }
  int64_t from_circuit() const { return count_of(kCircuit.name); }
  int64_t resampled() const {
    int64_t total = 0;
    for (const auto& [name, count] : finished_by) {
      total += count;
    }
    return total - coupled() - from_circuit();
  }

  // In the order in which the operators return them.
  using Numbers = std::array<int64_t, 6>;
  Numbers numbers() const {
    return {resampled(), coupled(), from_circuit(), rounds, sweeps, resamples};
  }

  void add(const Statistics& more) {
    for (const auto& [name, count] : more.finished_by) {
      finished_by[name] += count;
    }
    rounds = std::max(rounds, more.rounds);
    sweeps = std::max(sweeps, more.sweeps);
    resamples += more.resamples;
  }
};

}  // namespace cmrf::methods
