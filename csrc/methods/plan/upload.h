#pragma once

#include <functional>

#include "csrc/base/ragged.h"
#include "kernels/device_array.h"
#include "kernels/formula_view.h"

namespace cmrf {

using kernels::DeviceArray;

// Makes host arrays readable by one device, for as long as both they and the uploader live.
class Uploader {
 public:
  using Copy = std::function<const void*(const void* data, size_t bytes)>;

  // The default suits a device that shares the host's memory.
  explicit Uploader(Copy copy = [](const void* data, size_t /*bytes*/) { return data; })
      : copy_(std::move(copy)) {}

  template <class T>
  const T* operator()(const std::vector<T>& array) const {
    return static_cast<const T*>(copy_(array.data(), array.size() * sizeof(T)));
  }

  kernels::ClauseView operator()(const Ragged& clauses) const {
    return {clauses.size(), (*this)(clauses.begin), (*this)(clauses.items)};
  }

 private:
  Copy copy_;
};

// Its copies are for this back end and one thread alone.
inline Uploader uploader_of(kernels::Backend& backend) {
  const auto copies = std::make_shared<std::vector<DeviceArray<std::byte>>>();
  return Uploader([&backend, copies](const void* data, size_t bytes) {
    return copies->emplace_back(backend, std::span(static_cast<const std::byte*>(data), bytes))
        .data();
  });
}

}  // namespace cmrf
