#pragma once

#include <algorithm>
#include <array>
#include <chrono>

template <class Work>
double seconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// After one run that is not timed, which also plans.
template <class Work>
double median_seconds(Work work) {
  work();
  std::array<double, 5> times{};
  for (double& time : times) {
    time = seconds(work);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}
