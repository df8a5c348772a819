// The part of LibTorch that the operators use. It is precompiled.
#pragma once

#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

namespace cmrf {

using at::Tensor;
using at::TensorList;
using c10::SymInt;
using OptionalTensor = std::optional<Tensor>;

template <class T>
T* pointer_or_null(const Tensor& tensor) {
  return tensor.defined() ? static_cast<T*>(tensor.data_ptr()) : nullptr;
}

inline uint8_t* bytes_of(const Tensor& bools) { return static_cast<uint8_t*>(bools.data_ptr()); }

// Of a contiguous tensor on the host.
inline std::string_view raw_bytes(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.const_data_ptr()), tensor.nbytes()};
}

// The shape of `tensor`, with another last dimension.
inline std::vector<SymInt> with_last_size(const Tensor& tensor, SymInt size) {
  std::vector<SymInt> shape = tensor.sym_sizes().vec();
  shape.back() = std::move(size);
  return shape;
}

// Bools of shape [count, shape...], on the device of `like`.
inline Tensor empty_bools(SymInt count, c10::SymIntArrayRef shape, const Tensor& like) {
  std::vector<SymInt> sizes{std::move(count)};
  sizes.insert(sizes.end(), shape.begin(), shape.end());
  return at::empty_symint(sizes, like.options().dtype(at::kBool));
}

inline Tensor on_device_of(const Tensor& like, const std::vector<double>& values) {
  return at::tensor(at::ArrayRef(values), at::kDouble).to(like.device());
}

// Sums and logarithms are returned in at least single precision.
inline at::ScalarType wide_type(const Tensor& logits) {
  return at::promote_types(logits.scalar_type(), at::kFloat);
}

}  // namespace cmrf
