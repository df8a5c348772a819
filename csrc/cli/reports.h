// What the subcommands find, for people and as JSON. docs/command.md lists the fields.
#pragma once

#include <string>

#include "csrc/engine/law.h"

namespace cmrf::cli {

struct SampleReport {
  int64_t samples = 0;
  int variables = 0;
  int64_t seed = 0;
  const methods::Method* method = nullptr;
  methods::Statistics statistics;
};

struct PartReport {
  int64_t variables = 0;
  int64_t clauses = 0;
  std::string method;  // empty if none fits
  std::string reason;
};

struct InspectReport {
  int variables = 0;
  int hidden_variables = 0;
  int clauses = 0;
  int64_t named_variables = 0;
  bool is_weighted = false;
  int64_t fixed_variables = 0;
  int64_t unconstrained_variables = 0;
  std::vector<PartReport> parts;
  std::optional<bool> is_satisfiable;  // if that is known
};

struct CountReport {
  enum class Kind : uint8_t {
    kInteger,      // all digits
    kRounded,      // computed exactly, and cut to the digits that rounding errors cannot reach
    kEstimate,     // from exact samples
    kApproximate,  // from biased ones
  };

  Kind kind = Kind::kInteger;
  std::string count = "0";
  bool is_weighted = false;
  std::optional<Measured> log_count;  // none for 0
  int log_decimals = 0;               // that are worth printing
};

struct TrainReport {
  int64_t training_rows = 0;
  int64_t held_out_rows = 0;
  int64_t steps = 0;
  int64_t samples_per_step = 0;  // 0 if circuits gave all gradients
  bool has_converged = false;
  bool is_exact = true;
  double largest_logit = 0;
  // In nats for each row. They share the standard error of log Z.
  std::optional<Measured> training_nll;
  std::optional<Measured> held_out_nll;
};

std::string as_json(const SampleReport& report);
std::string as_json(const InspectReport& report);
std::string as_json(const CountReport& report);
std::string as_json(const TrainReport& report);

std::string as_text(const InspectReport& report);
std::string as_text(const CountReport& report);
std::string as_text(const TrainReport& report);

}  // namespace cmrf::cli
