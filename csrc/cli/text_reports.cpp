#include <cmath>
#include <iomanip>
#include <numbers>

#include "csrc/base/text.h"
#include "csrc/cli/reports.h"

namespace cmrf::cli {
namespace {

constexpr int kNllDecimals = 4;

template <class... Pieces>
std::string line(const char* label, const Pieces&... pieces) {
  return concat(label, ": ", pieces..., "\n");
}

std::string counted(int64_t count, const char* noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string with_error(const Measured& measured, int decimals, double unit = 1) {
  const auto fixed = [&](double number) {
    return concat(std::fixed, std::setprecision(decimals), number / unit);
  };
  return fixed(measured.value) +
         (measured.standard_error > 0 ? " +- " + fixed(measured.standard_error) : "");
}

std::string rounded_percent(double share) {
  return share < 0.1 ? concat(std::setprecision(2), 100 * share) : concat(std::lround(100 * share));
}

std::string verdict(const InspectReport& report) {
  if (report.is_satisfiable == false) {
    return "The formula has no solution.\n";
  }
  return report.is_satisfiable
             ? "`cmrf sample` draws exact samples of this formula.\n"
             : "`cmrf sample` has no exact method for this formula within the budget.\n";
}

}  // namespace

std::string as_text(const InspectReport& report) {
  std::string text =
      line("variables", report.variables,
           report.named_variables > 0 ? concat(", of which ", report.named_variables, " are named")
                                      : "");
  if (report.hidden_variables > 0) {
    text += line("hidden variables", report.hidden_variables, ", from a projection or long XORs");
  }
  text += line("clauses", report.clauses);
  text += line("weights",
               report.is_weighted ? "from the file" : "none, so all solutions are equally likely");
  text += "\n";
  if (report.fixed_variables > 0) {
    text += counted(report.fixed_variables, "variable") + ": fixed by unit clauses\n";
  }
  if (report.unconstrained_variables > 0) {
    text += counted(report.unconstrained_variables, "variable") +
            " in no open clause: drawn independently\n";
  }
  for (const PartReport& part : report.parts) {
    text +=
        concat(counted(part.variables, "variable"), " in ", counted(part.clauses, "clause"), ": ",
               part.method.empty() ? "no exact method" : part.method, "\n  ", part.reason, "\n");
  }
  return text + (text.ends_with("\n\n") ? "" : "\n") + verdict(report);
}

std::string as_text(const CountReport& report) {
  constexpr std::array kKinds{
      "exact", "exact, rounded to the digits shown",
      "an estimate with its standard error; 4 times the --samples halve that",
      "approximate; the standard error leaves out the bias of the method"};
  const double relative_error = report.log_count.value_or(Measured{}).standard_error;
  std::string text =
      line(report.is_weighted ? "weighted count" : "count", report.count,
           relative_error > 0 ? concat(" +- ", rounded_percent(relative_error), "%") : "");
  if (report.log_count) {
    text += line("log10", with_error(*report.log_count, report.log_decimals, std::numbers::ln10));
    text += line("ln", with_error(*report.log_count, report.log_decimals));
  }
  return text + line("kind", kKinds[static_cast<int>(report.kind)]);
}

std::string as_text(const TrainReport& report) {
  std::string text =
      line("rows", report.training_rows, " for training, ", report.held_out_rows, " held out") +
      line("steps", report.steps, report.has_converged ? ", converged" : ", not converged") +
      line("gradients",
           report.samples_per_step == 0
               ? "exact"
               : concat("from ", report.samples_per_step,
                        report.is_exact ? " exact" : " approximate", " samples a step")) +
      line("largest logit", std::setprecision(3), report.largest_logit);
  if (report.training_nll && report.held_out_nll) {
    text += line("training NLL", with_error(*report.training_nll, kNllDecimals), " nats a row");
    text += line("held-out NLL", with_error(*report.held_out_nll, kNllDecimals), " nats a row");
  }
  return text;
}

}  // namespace cmrf::cli
