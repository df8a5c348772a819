// What every subcommand works with: the formula of FILE, on a device, with a method.
#pragma once

#include "csrc/cli/device.h"
#include "csrc/cli/options.h"
#include "csrc/engine/failure.h"

namespace cmrf::cli {

// A file or standard input, unpacked.
struct InputFile {
  explicit InputFile(const std::string& path);

  std::string name;  // for messages
  std::string text;
};

class Job {
 public:
  // Reads the formula. The file's text goes to `text`, unless that is null.
  explicit Job(const CommonOptions& options, std::string* text = nullptr);

  const Formula& formula() const { return model_.formula(); }
  const DeviceModel& model() const { return model_; }
  const DevicePlan& plan() const { return model_.plan(plan_kind(*strategy_.method)); }
  kernels::Backend& backend() const { return *device_.backend; }
  ThreadPool& threads() const { return threads_; }

  const methods::Method& method() const { return *strategy_.method; }
  methods::Strategy strategy(int64_t seed) const {
    return {strategy_.method, strategy_.budget, static_cast<kernels::Key>(seed)};
  }

  // Whether the file has weights other than 1 and 0.
  bool is_weighted() const;

  // Runs `work`, and turns a failure of the kernels into the error that users see.
  template <class Work>
  auto explaining_failure(Work work) const {
    try {
      return work();
    } catch (const methods::RowFailure& failure) {
      explain_failure(failure, model_, *strategy_.method);
    }
  }

 private:
  methods::Strategy strategy_;
  mutable ThreadPool threads_;
  Device device_;
  DeviceModel model_;
};

}  // namespace cmrf::cli
