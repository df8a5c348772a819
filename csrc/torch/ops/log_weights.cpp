#include "csrc/torch/ops/log_weights.h"

#include <ATen/ExpandUtils.h>

namespace cmrf::ops {
namespace {

template <class Combine>
void combine_whole_parts(LogWeights& total, const LogWeights& other, Combine combine) {
  total.whole.resize(std::max(total.whole.size(), other.whole.size()));
  for (size_t row = 0; row < other.whole.size(); ++row) {
    total.whole[row] = combine(total.whole[row], other.whole[row]);
  }
}

// On the host: for each entry of a tensor of `shape`, the one of `own` that is broadcast to it.
Tensor broadcast_indices(at::IntArrayRef own, at::IntArrayRef shape) {
  return at::arange(c10::multiply_integers(own), at::kLong).view(own).expand(shape).contiguous();
}

}  // namespace

LogWeights& LogWeights::operator+=(const LogWeights& other) {
  rest = rest + other.rest;
  combine_whole_parts(*this, other, std::plus());
  return *this;
}

LogWeights& LogWeights::operator-=(const LogWeights& other) {
  rest = rest - other.rest;
  combine_whole_parts(*this, other, std::minus());
  return *this;
}

void LogWeights::set_rows(int64_t first, const LogWeights& part) {
  rest.narrow(0, first, part.rest.size(0)).copy_(part.rest);
  if (!part.whole.empty()) {
    whole.resize(rest.size(0));
    std::ranges::copy(part.whole, whole.begin() + first);
  }
}

Tensor LogWeights::rounded() const {
  std::vector<double> values(whole.size());
  std::ranges::transform(whole, values.begin(), &ExactSum::rounded);
  return whole.empty() ? rest : rest + on_device_of(rest, values);
}

SplitLogits::SplitLogits(const Tensor& logits, LogitRange range) : rests(logits.to(at::kDouble)) {
  if (range.has_masks) {
    const Tensor host = logits.to(at::kCPU, at::kDouble, false, /*copy=*/true).contiguous();
    auto* entry = host.data_ptr<double>();
    masks.resize(host.size(0));
    for (RowMasks& row : masks) {
      for (int column = 0, end = static_cast<int>(host.size(1)); column < end; ++column, ++entry) {
        row.add(column, *entry);
        *entry = kernels::rest_of(*entry);
      }
    }
    rests = host.to(logits.device());
  } else if (range.has_infinities) {
    rests = rests.masked_fill(rests.isinf(), 0);
  }
}

void SplitLogits::add(const std::vector<double>& logits) {
  std::vector<double> own_rests(rests.size(1));
  for (int column = 0; column < std::ssize(logits); ++column) {
    own_rests[column] = kernels::rest_of(logits[column]);
    if (kernels::is_mask(logits[column])) {
      masks.resize(rests.size(0));
      for (RowMasks& row : masks) {
        row.add(column, logits[column]);
      }
    }
  }
  rests = rests + on_device_of(rests, own_rests);
}

void SplitLogits::keep(const Tensor& is_kept) {
  rests = rests.where(is_kept, 0);
  const Tensor host = masks.empty() ? is_kept : is_kept.cpu();
  const auto is_kept_at = host.accessor<bool, 2>();
  for (int64_t row = 0; row < std::ssize(masks); ++row) {
    const RowMasks all = std::exchange(masks[row], {});
    for (size_t i = 0; i < all.columns.size(); ++i) {
      if (is_kept_at[row][all.columns[i]]) {
        masks[row].add(all.columns[i], all.logits[i]);
      }
    }
  }
}

kernels::Places SplitLogits::places() const {
  kernels::Places all = 0;
  for (const RowMasks& row : masks) {
    for (const double mask : row.logits) {
      all |= kernels::MaskBits(mask).places();
    }
  }
  return all;
}

Tensor SplitLogits::digits(int place) const {
  const Tensor host = at::zeros(rests.sizes(), at::kDouble);
  auto digit_at = host.accessor<double, 2>();
  for (int64_t row = 0; row < std::ssize(masks); ++row) {
    for (size_t i = 0; i < masks[row].columns.size(); ++i) {
      digit_at[row][masks[row].columns[i]] += kernels::MaskBits(masks[row].logits[i]).digit(place);
    }
  }
  return host.to(rests.device());
}

LogWeights SplitLogits::mean_weight(const Tensor& counts, int64_t samples) const {
  LogWeights mean{(rests * counts).sum(1).div_(samples)};
  const Tensor host = masks.empty() ? counts : counts.to(at::kCPU, at::kLong);
  for (int64_t row = 0; row < std::ssize(masks); ++row) {
    const auto count_at = host.accessor<int64_t, 2>()[row];
    std::vector<int64_t> own_counts(masks[row].columns.size());
    std::ranges::transform(masks[row].columns, own_counts.begin(),
                           [&](int column) { return count_at[column]; });
    mean.whole.push_back(ExactSum::mean_whole_part(masks[row].logits, own_counts, samples));
  }
  return mean;
}

Tensor SplitLogits::log_prob(at::IntArrayRef row_shape, const Tensor& x,
                             const LogWeights& log_z) const {
  std::vector<int64_t> shape = row_shape.vec();
  shape.push_back(rests.size(1));
  Tensor result = (rests.view(shape) * x).sum(-1).sub_(log_z.rest.view(row_shape)).contiguous();
  if (masks.empty()) {
    return result;
  }
  const Tensor rows = broadcast_indices(row_shape, result.sizes());
  const Tensor items = broadcast_indices(x.sizes().slice(0, x.dim() - 1), result.sizes());
  const Tensor host = x.cpu().contiguous();
  std::vector<double> whole(result.numel());
  for (size_t index = 0; index < whole.size(); ++index) {
    const int64_t row = rows.const_data_ptr<int64_t>()[index];
    const uint8_t* values = bytes_of(host) + items.const_data_ptr<int64_t>()[index] * shape.back();
    ExactSum sum = log_z.whole.empty() ? ExactSum() : ExactSum() - log_z.whole[row];
    for (size_t i = 0; i < masks[row].columns.size(); ++i) {
      if (values[masks[row].columns[i]] != 0) {
        sum.add_whole_part(masks[row].logits[i]);
      }
    }
    whole[index] = sum.rounded();
  }
  return result.add_(on_device_of(result, whole).view(result.sizes()));
}

Tensor join_digits(const Tensor& like, kernels::Places places,
                   const std::function<Tensor(int)>& digits_at) {
  const Tensor whole = at::zeros_like(like);
  int above = kernels::kPlaces - 1;
  for (int place = above; place >= 0; --place) {
    if (kernels::has_place(places, place)) {
      whole.mul_(kernels::place_value(std::exchange(above, place) - place)).add_(digits_at(place));
    }
  }
  return whole.mul_(kernels::place_value(above));
}

Tensor empty_log_prob(const Tensor& logits, const Tensor& x) {
  c10::SymDimVector shape = at::infer_size_symdimvector(logits.sym_sizes(), x.sym_sizes());
  shape.pop_back();
  return at::empty_symint(shape, logits.options().dtype(at::kDouble));
}

}  // namespace cmrf::ops
