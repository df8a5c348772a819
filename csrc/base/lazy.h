#pragma once

#include <unistd.h>

#include <atomic>
#include <thread>

#include "csrc/base/interrupt.h"

namespace cmrf {

// A value that is made on first use, by one thread. If making it throws, the next use tries again.
//
// Making it can take many seconds, in which the process may fork, as a DataLoader does. The child
// has no copy of the thread that is at work, so it would wait for ever on a mutex. The claim to
// make the value therefore names a process, and a child takes over a claim that is not its own.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_; }

  template <class Make>
  const T& get(Make make) const {
    while (value_ == nullptr) {
      const pid_t self = getpid();
      if (maker_.exchange(self) == self) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
        poll_interrupt();
        continue;
      }
      try {
        value_ = new T(make());
      } catch (...) {
        maker_ = 0;
        throw;
      }
    }
    return *value_;
  }

 private:
  mutable std::atomic<pid_t> maker_ = 0;
  mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace cmrf
