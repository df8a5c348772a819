// Checks of tensor contents. Their messages give the index and the value at fault.
#pragma once

#include "csrc/torch/ops/aten.h"

namespace cmrf::ops {

// "[2, 5]" for an index into the flattened shape.
std::string describe_index(at::IntArrayRef shape, int64_t flat);

// " in row 3" or " in row [2, 5]", and nothing where there is only one.
std::string in_row(at::IntArrayRef row_shape, int64_t flat);

// The flat index of the first true entry, or -1.
int64_t first_true(const Tensor& mask);

// Throws "<name>[index] is <value>, <rule>" for the first true entry of `is_bad`.
void reject_entries(const Tensor& values, const Tensor& is_bad, const char* name, const char* rule);

// What a tensor holds besides ordinary logits. kernels/masks.h says what a mask is.
struct LogitRange {
  bool has_masks = false;
  bool has_infinities = false;
};

// Rejects NaN.
LogitRange checked_range(const Tensor& logits);

// A contiguous bool tensor, from one of any type that holds only 0 and 1.
Tensor to_bools(const Tensor& values, const char* name);

void check_same_device(const Tensor& tensor, const char* name, const Tensor& logits);

// Contiguous and in double, after checking that it matches the logits.
Tensor checked_direction(const Tensor& direction, const Tensor& logits);

uint64_t checked_key(const Tensor& key);
int checked_budget(int64_t budget, int most);

}  // namespace cmrf::ops
