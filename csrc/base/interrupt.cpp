#include "csrc/base/interrupt.h"

#include <atomic>
#include <chrono>

namespace cmrf {
namespace {

std::atomic<InterruptCheck> installed_check = nullptr;
std::atomic<ErrorTranslator> installed_translator = nullptr;

}  // namespace

void set_interrupt_check(InterruptCheck check) { installed_check = check; }
void set_error_translator(ErrorTranslator translator) { installed_translator = translator; }

void translate_current_error() {
  if (const ErrorTranslator translator = installed_translator) {
    translator();
  }
}

// Python's check waits for the interpreter lock, so it runs only now and then.
void poll_interrupt() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kInterval(100);
  thread_local Clock::time_point last_check;
  const InterruptCheck check = installed_check;
  if (check != nullptr && Clock::now() - last_check > kInterval) {
    last_check = Clock::now();
    check();
  }
}

}  // namespace cmrf
