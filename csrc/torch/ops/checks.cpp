#include "csrc/torch/ops/checks.h"

#include "csrc/base/text.h"
#include "kernels/masks.h"

namespace cmrf::ops {
namespace {

// NaN if any value is.
double largest_magnitude(const Tensor& values) {
  const auto [lowest, highest] = at::aminmax(values);
  return std::max(-lowest.item<double>(), highest.item<double>());
}

}  // namespace

std::string describe_index(at::IntArrayRef shape, int64_t flat) {
  std::vector<int64_t> index(shape.size());
  for (size_t dim = shape.size(); dim-- > 0; flat /= shape[dim]) {
    index[dim] = flat % shape[dim];
  }
  return concat(at::IntArrayRef(index));
}

std::string in_row(at::IntArrayRef row_shape, int64_t flat) {
  return row_shape.empty() ? ""
                           : " in row " + (row_shape.size() == 1 ? concat(flat)
                                                                 : describe_index(row_shape, flat));
}

int64_t first_true(const Tensor& mask) {
  const Tensor bytes = mask.reshape(-1).view(at::kByte);
  return bytes.numel() > 0 && bytes.amax().item<uint8_t>() != 0 ? bytes.argmax().item<int64_t>()
                                                                : -1;
}

void reject_entries(const Tensor& values, const Tensor& is_bad, const char* name,
                    const char* rule) {
  if (const int64_t flat = first_true(is_bad); flat >= 0) {
    const auto value = values.reshape(-1)[flat].item<double>();
    reject(name, describe_index(values.sizes(), flat), " is ",
           std::isnan(value) ? "NaN" : concat(value), ", ", rule);
  }
}

LogitRange checked_range(const Tensor& logits) {
  const auto largest = logits.numel() > 0 ? largest_magnitude(logits) : 0;
  if (std::isnan(largest)) {
    reject_entries(logits, logits.isnan(), "logits", "which is not a logit");
  }
  const bool has_infinities = std::isinf(largest);
  return {
      kernels::is_mask(has_infinities ? largest_magnitude(logits.nan_to_num(0, 0, 0)) : largest),
      has_infinities};
}

Tensor to_bools(const Tensor& values, const char* name) {
  const Tensor bools = values.to(at::kBool).contiguous();
  if (values.scalar_type() != at::kBool) {
    reject_entries(values, values != bools, name, "but must be 0 or 1");
  }
  return bools;
}

void check_same_device(const Tensor& tensor, const char* name, const Tensor& logits) {
  require(tensor.device() == logits.device(), name, " is on ", tensor.device(),
          ", but the logits are on ", logits.device());
}

Tensor checked_direction(const Tensor& direction, const Tensor& logits) {
  check_same_device(direction, "direction", logits);
  require(direction.sizes() == logits.sizes(), "direction must have shape ", logits.sizes(),
          ", got ", direction.sizes());
  return direction.to(at::kDouble).contiguous();
}

uint64_t checked_key(const Tensor& key) {
  require(key.numel() == 1 && key.scalar_type() == at::kLong, "key must be one int64, got ",
          key.scalar_type(), " of shape ", key.sizes());
  return key.item<int64_t>();
}

int checked_budget(int64_t budget, int most) {
  require(budget >= 1 && budget <= most, "budget must be 1 to ", most, ", got ", budget);
  return static_cast<int>(budget);
}

}  // namespace cmrf::ops
