#pragma once

#include <cmrf/errors.h>

namespace cmrf {

// Calls the check that set_interrupt_check() installed, if any.
void poll_interrupt();

}  // namespace cmrf
