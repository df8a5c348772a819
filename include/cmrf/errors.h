// Bad input is a std::invalid_argument. These are the two other ways in which a call can fail.
#pragma once

#include <stdexcept>

#define CMRF_API __attribute__((visibility("default")))

namespace cmrf {

/// It is proved that no assignment satisfies the constraints, evidence and infinite logits.
class CMRF_API UnsatisfiableError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The method did not finish within its budget. Solutions may or may not exist.
class CMRF_API BudgetError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Long calls run `check` about ten times a second, on the calling thread. It cancels the call by
/// throwing. Null removes it. The Python package installs one that answers Ctrl-C.
using InterruptCheck = void (*)();
CMRF_API void set_interrupt_check(InterruptCheck check);

}  // namespace cmrf
