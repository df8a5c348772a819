#include "csrc/engine/names.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "csrc/base/text.h"
#include "kernels/cpu/cpu_backend.h"

namespace cmrf {
namespace {

using kernels::Method;

struct NamedMethod {
  std::string_view name;
  Method method;
  bool is_exact;
};

constexpr std::array<NamedMethod, 7> kMethods{{{"auto", Method::kAuto, true},
                                               {"prs", Method::kPrs, true},
                                               {"cftp", Method::kCftp, true},
                                               {"circuit", Method::kCircuit, true},
                                               {"nelson", Method::kNelson, false},
                                               {"moser_tardos", Method::kMoserTardos, false},
                                               {"gibbs", Method::kGibbs, false}}};

const NamedMethod& entry_of(Method method) {
  return *std::ranges::find(kMethods, method, &NamedMethod::method);
}

}  // namespace

Method parse_method(std::string_view name) {
  const auto* found = std::ranges::find(kMethods, name, &NamedMethod::name);
  require(found != kMethods.end(), "unknown method \"", name,
          "\"; the exact ones are auto, prs, cftp and circuit, the approximate ones nelson, "
          "moser_tardos and gibbs");
  return found->method;
}

std::string_view name_of(Method method) { return entry_of(method).name; }

bool is_exact(Method method) { return entry_of(method).is_exact; }

const kernels::InstructionSet& chosen_instruction_set() {
  static const kernels::InstructionSet& chosen = []() -> const kernels::InstructionSet& {
    const char* wanted = std::getenv("CMRF_CPU");
    std::string names;
    for (const kernels::InstructionSet* set : kernels::supported_instruction_sets()) {
      if (wanted == nullptr || std::string_view(wanted) == set->name) {
        return *set;
      }
      names += concat(names.empty() ? "" : ", ", set->name);
    }
    reject("CMRF_CPU is '", wanted, "', but this CPU runs ", names);
  }();
  return chosen;
}

}  // namespace cmrf
