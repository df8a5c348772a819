// All that `train` needs in order to go on. docs/command.md describes the bytes.
#pragma once

#include <string_view>

#include "csrc/engine/fit/state.h"
#include "csrc/io/stored_formula.h"

namespace cmrf::cli {

using fitting::Settings;
using fitting::Tally;
using fitting::TrainingState;

struct Checkpoint {
  StoredFormula constraints;
  Settings settings;
  Tally data;  // of the training rows
  TrainingState state;
};

std::string checkpoint_bytes(const Checkpoint& checkpoint);

// Throws invalid_argument, naming `source`, if the bytes are damaged or of a later version.
Checkpoint parse_checkpoint(std::string_view bytes, const std::string& source);

}  // namespace cmrf::cli
