// A method is one way to sample. Each is defined in a file of its own in this folder, and a new one
// needs only that file and its two entries in the lists at the end of this one.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "kernels/tile.h"

namespace cmrf::methods {

using namespace kernels;

class PartRun;

// Works on the lanes of a chunk that still lack a sample of one part of the formula.
using Sampler = std::function<void(const Words&)>;

enum class CircuitUse : uint8_t { kNever, kWherePossible, kAlways };

struct Method {
  std::string_view name;
  bool is_exact;  // whether its samples follow the law on every formula
  CircuitUse circuit_use;

  // The sampler serves each chunk of the run in turn. It finishes every lane, or throws RowFailure.
  Sampler (*prepare)(PartRun& run);

  bool may_use_circuits() const { return circuit_use != CircuitUse::kNever; }

  // Only a circuit can sum out hidden variables. An approximate method takes them for ordinary
  // ones.
  bool supports_hidden_variables() const { return may_use_circuits() || !is_exact; }
};

extern const Method kAuto, kPrs, kCftp, kCircuit, kNelson, kMoserTardos, kGibbs;

inline constexpr std::array kAllMethods{&kAuto,   &kPrs,         &kCftp, &kCircuit,
                                        &kNelson, &kMoserTardos, &kGibbs};

// The names of the exact or of the approximate methods, as "a, b and c".
std::string method_names(bool that_are_exact);

// Throws invalid_argument, with the names that there are.
const Method& method_named(std::string_view name);

}  // namespace cmrf::methods
