// The adapter between the torch-free core and torch's allocators, threads and streams.
#pragma once

#include <c10/core/Device.h>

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

// An object whose arrays are on a device, and which any stream may come to use.
template <class T>
class OnDevice {
 public:
  // Makes it as T(arguments..., uploader).
  template <class... Arguments>
  explicit OnDevice(c10::Device device, const Arguments&... arguments)
      : copies_(device), object_(std::make_shared<T>(arguments..., copies_.uploader())) {}

  std::shared_ptr<const T> for_current_stream() const {
    copies_.share_with_current_stream();
    return object_;
  }

 private:
  DeviceCopies copies_;
  std::shared_ptr<const T> object_;
};

}  // namespace cmrf::ops
