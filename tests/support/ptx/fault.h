#pragma once

#include <cstdio>
#include <cstdlib>

#include "csrc/base/text.h"

namespace cmrf::ptx {

// Reports a fault of the interpreted program, or a feature that the interpreter lacks. It ends the
// process, so that no handler in the program under test can hide the finding.
template <class... Parts>
[[noreturn]] void fault(const Parts&... parts) {
  std::fprintf(stderr, "CUDA interpreter: %s\n", concat(parts...).c_str());
  std::abort();
}

}  // namespace cmrf::ptx
