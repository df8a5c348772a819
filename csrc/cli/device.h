#pragma once

#include "csrc/cli/thread_pool.h"
#include "csrc/methods/plan/upload.h"
#include "kernels/backend.h"

namespace cmrf::cli {

struct Device {
  std::unique_ptr<kernels::Backend> backend;
  Uploader upload;
};

// From "cpu", "cuda" or "cuda:1". Throws invalid_argument if there is no such device.
Device open_device(const std::string& name, ThreadPool& threads);

}  // namespace cmrf::cli
