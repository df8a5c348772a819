#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>

namespace cmrf::dnnf {

inline constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// Unwinds to the entry point that made the Budget, and never leaves the library.
struct OutOfBudget {};

// Counts work, in units of about one array access in an inner loop.
class Budget {
 public:
  Budget(int64_t limit, const std::function<void()>& poll)
      : limit_(limit), next_check_(std::min(limit, kPollInterval)), poll_(poll) {}

  void spend(int64_t work) {
    spent_ += work;
    if (spent_ > next_check_) [[unlikely]] {
      check();
    }
  }

  int64_t spent() const { return spent_; }

  // The value of spent() after `work` more: the end of an allowance for one optional step.
  int64_t after(int64_t work) const { return spent_ + std::min(work, kUnlimited - spent_); }

 private:
  static constexpr int64_t kPollInterval = 1 << 20;

  void check() {
    if (spent_ > limit_) {
      throw OutOfBudget{};
    }
    next_check_ = std::min(limit_, after(kPollInterval));
    if (poll_) {
      poll_();
    }
  }

  int64_t limit_;
  int64_t next_check_;
  int64_t spent_ = 0;
  std::function<void()> poll_;
};

}  // namespace cmrf::dnnf
