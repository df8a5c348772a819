#pragma once

#include <string_view>

#include "csrc/model/formula.h"

namespace cmrf {

// Takes the text from which `formula` was parsed with its weights on, and replaces those by weights
// that give each shown variable its logit in total. A weight of 0 that forbade a literal still
// does, and all other lines stay, the multiplier among them.
std::string with_logits(std::string_view dimacs_text, const Formula& formula,
                        std::span<const double> logits);

}  // namespace cmrf
