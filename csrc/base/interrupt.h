// The hooks of a host language.
#pragma once

#include <cmrf/errors.h>

namespace cmrf {

// Calls the check that set_interrupt_check() installed, if any.
void poll_interrupt();

// Torch turns an operator's exceptions into RuntimeError, so Python installs a translator. It runs
// inside a catch block, and may throw something else in place of the current exception.
using ErrorTranslator = void (*)();
CMRF_API void set_error_translator(ErrorTranslator translator);
void translate_current_error();

}  // namespace cmrf
