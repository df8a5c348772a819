#pragma once

#include <mutex>
#include <optional>

#include "csrc/interrupt.h"

namespace cmrf {

// A value that is made on first use, by one thread. If making it throws, the next use tries again.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(Make make) const {
    std::unique_lock lock(mutex_, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds(50))) {
      poll_interrupt();  // Another thread may be in a long compile.
    }
    if (!value_) {
      value_.emplace(make());
    }
    return *value_;
  }

 private:
  mutable std::timed_mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace cmrf
