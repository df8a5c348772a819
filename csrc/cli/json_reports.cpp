#include <nlohmann/json.hpp>
#include <numbers>

#include "csrc/cli/reports.h"

namespace cmrf::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string as_line(const Json& object) { return object.dump() + "\n"; }

Json value_or_null(const std::optional<Measured>& measured, double unit = 1) {
  return measured ? Json(measured->value / unit) : Json();
}

Json error_or_null(const std::optional<Measured>& measured) {
  return measured ? Json(measured->standard_error) : Json();
}

}  // namespace

std::string as_json(const SampleReport& report) {
  const methods::Statistics& statistics = report.statistics;
  return as_line({{"samples", report.samples},
                  {"variables", report.variables},
                  {"seed", report.seed},
                  {"method", report.method->name},
                  {"exact", report.method->is_exact},
                  {"resampled", statistics.resampled()},
                  {"coupled", statistics.coupled()},
                  {"from_circuit", statistics.from_circuit()}});
}

std::string as_json(const InspectReport& report) {
  Json parts = Json::array();
  for (const PartReport& part : report.parts) {
    parts.push_back({{"variables", part.variables},
                     {"clauses", part.clauses},
                     {"method", part.method.empty() ? Json() : Json(part.method)},
                     {"reason", part.reason}});
  }
  return as_line({{"variables", report.variables},
                  {"hidden_variables", report.hidden_variables},
                  {"clauses", report.clauses},
                  {"named_variables", report.named_variables},
                  {"weighted", report.is_weighted},
                  {"satisfiable", report.is_satisfiable ? Json(*report.is_satisfiable) : Json()},
                  {"fixed_variables", report.fixed_variables},
                  {"unconstrained_variables", report.unconstrained_variables},
                  {"parts", parts}});
}

// The count is a string, since readers of JSON would round a long number or overflow on it.
std::string as_json(const CountReport& report) {
  constexpr std::array kKinds{"integer", "rounded", "estimate", "approximate"};
  return as_line({{"count", report.count},
                  {"kind", kKinds[static_cast<int>(report.kind)]},
                  {"weighted", report.is_weighted},
                  {"log10_count", value_or_null(report.log_count, std::numbers::ln10)},
                  {"ln_count", value_or_null(report.log_count)},
                  {"ln_standard_error", error_or_null(report.log_count)}});
}

std::string as_json(const TrainReport& report) {
  return as_line({{"training_rows", report.training_rows},
                  {"held_out_rows", report.held_out_rows},
                  {"steps", report.steps},
                  {"samples_per_step", report.samples_per_step},
                  {"converged", report.has_converged},
                  {"exact", report.is_exact},
                  {"largest_logit", report.largest_logit},
                  {"training_nll", value_or_null(report.training_nll)},
                  {"held_out_nll", value_or_null(report.held_out_nll)},
                  {"nll_standard_error", error_or_null(report.held_out_nll)}});
}

}  // namespace cmrf::cli
