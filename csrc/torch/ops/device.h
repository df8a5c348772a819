// The adapter between the torch-free core and torch's allocators, threads and streams.
#pragma once

#include <c10/core/Device.h>

#include <unordered_map>

#include "csrc/methods/plan/upload.h"
#include "kernels/backend.h"

namespace cmrf::ops {

// On CUDA it uses the current stream, and `device` must be the current device.
std::unique_ptr<kernels::Backend> make_backend(c10::Device device);

// Copies of host arrays on a device. They live as long as this object or any of its uploaders.
class DeviceCopies {
 public:
  explicit DeviceCopies(c10::Device device);

  Uploader uploader() const;

  // Call this before queueing work on a stream that did not make the copies. When they are freed,
  // torch's allocator then holds their memory back until that work is done, and nobody waits.
  void share_with_current_stream() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// An object with arrays on a device, for each device on which it has been asked for.
template <class T>
class OnEachDevice {
 public:
  // On first use it is made as T(arguments..., uploader). It is then ready for the current stream.
  template <class... Arguments>
  std::shared_ptr<const T> get(c10::Device device, const Arguments&... arguments) {
    auto found = made_.find(device);
    if (found == made_.end()) {
      const DeviceCopies copies(device);
      auto object = std::make_shared<const T>(arguments..., copies.uploader());
      found = made_.try_emplace(device, copies, std::move(object)).first;
    }
    found->second.first.share_with_current_stream();
    return found->second.second;
  }

 private:
  std::unordered_map<c10::Device, std::pair<DeviceCopies, std::shared_ptr<const T>>> made_;
};

}  // namespace cmrf::ops
