#pragma once

#include "tests/support/ptx/module.h"

namespace cmrf::ptx {

// `source` starts at the kernel's name, and may go on past its end.
Kernel parse_kernel(std::string_view source, const Module& module);

}  // namespace cmrf::ptx
