#include "csrc/interrupt.h"

#include <atomic>
#include <chrono>

namespace cmrf {
namespace {

std::atomic<InterruptCheck>& installed_check() {
  static std::atomic<InterruptCheck> check = nullptr;
  return check;
}

}  // namespace

void set_interrupt_check(InterruptCheck check) { installed_check() = check; }

// Python's check waits for the interpreter lock, so it runs only now and then.
void poll_interrupt() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kInterval(100);
  thread_local Clock::time_point last_check;
  const InterruptCheck check = installed_check();
  if (check != nullptr && Clock::now() - last_check > kInterval) {
    last_check = Clock::now();
    check();
  }
}

}  // namespace cmrf
