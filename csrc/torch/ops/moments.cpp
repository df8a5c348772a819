#include "csrc/torch/ops/moments.h"

#include "csrc/engine/moments.h"

namespace cmrf::ops {
namespace {

using kernels::Query;

Tensor padded(const Tensor& matrix, int64_t columns) {
  return !matrix.defined() || matrix.size(1) == columns
             ? matrix
             : at::constant_pad_nd(matrix, {0, columns - matrix.size(1)});
}

// Each estimate has its own stream, so it is independent of what a forward pass or `sample` drew
// with the same key.
Tensor marginals(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                 const Tensor& key, SymInt num_samples, std::string_view method, Budget budget) {
  const Call call(plan, logits, evidence);
  const methods::Strategy strategy =
      parse_strategy(key, method, budget).on(kernels::Stream::kMeans);
  const int64_t samples = checked_samples(num_samples, 1);
  return moments_like(logits, call, strategy,
                      [&](const RowRange& range) { return Moments(range, samples).means(); });
}

Tensor covariance_meta(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                       const Tensor& key, SymInt num_samples, std::string_view method,
                       Budget budget, const Tensor& /*direction*/) {
  return empty_moments(plan, logits, evidence, key, std::move(num_samples), method, budget);
}

Tensor covariance(TensorList plan, const Tensor& logits, const OptionalTensor& evidence,
                  const Tensor& key, SymInt num_samples, std::string_view method, Budget budget,
                  const Tensor& direction) {
  const Call call(plan, logits, evidence);
  const methods::Strategy strategy =
      parse_strategy(key, method, budget).on(kernels::Stream::kCovariance);
  const int64_t samples = checked_samples(num_samples, 2);
  const Tensor rows = checked_direction(direction, logits).view(call.logits().sizes());
  return moments_like(logits, call, strategy, [&](const RowRange& range) {
    return Moments(range, samples).covariance_times(range.of(rows));
  });
}

}  // namespace

// A circuit over helpers says nothing about soft clauses. It takes one over the features
// themselves.
Moments::Moments(const RowRange& range, int64_t samples)
    : call_(range.call), strategy_(range.strategy), samples_(samples) {
  PlanKind kind = plan_kind(*strategy_.method);
  exact_ = exact_parts(call_.model().plan(kind), *strategy_.method);
  if (call_.formula().soft_clauses.size() > 0) {
    if (exact_.is_complete) {
      exact_ = find_circuits(call_.model().plan(PlanKind::kFeatures), Effort::kFull);
    }
    if (exact_.is_complete) {
      kind = PlanKind::kFeatures;
    } else {
      exact_ = {};
    }
  }
  inputs_ = call_.inputs(kind);
}

Tensor Moments::covariance_times(const Tensor& direction) const {
  const auto pairs = static_cast<double>(samples_) * static_cast<double>(samples_ - 1);
  return with_exact_parts(exact_.is_complete ? Tensor() : scaled_covariance(direction).div_(pairs),
                          Query::kCovariance, direction);
}

std::pair<Tensor, LogWeights> Moments::means_and_log_weight() const {
  const Tensor counts = count();
  const Tensor mean = means_from(counts);
  SplitLogits weights = call_.weights();
  if (!call_.has_masks()) {
    return {mean, {(weights.rests * mean).sum(1)}};
  }
  // Circuits know nothing of what a file gives a variable whose logit is infinite.
  const Tensor is_pinned = call_.logits().isposinf();
  weights.keep(is_sampled() | is_pinned);
  const Tensor pinned_counts = is_pinned * samples_;
  LogWeights total = weights.mean_weight(
      counts.defined() ? counts.maximum(pinned_counts) : pinned_counts, samples_);
  if (uses_circuits()) {
    const Tensor rest = at::zeros_like(total.rest);
    const MaskDigits digits(call_.backend(), inputs_.view());
    query_exactly(call_.backend(), inputs_.view(), exact_.circuits, Query::kMeanLogWeight, nullptr,
                  rest.data_ptr<double>(), digits.data());
    total += {rest, digits.to_host()};
  }
  return {mean, total};
}

// The covariance is linear in its direction, so samples can take one place of the masks at a time.
// The key gives the same samples for each.
Tensor Moments::covariance_with_log_weight() const {
  if (exact_.is_complete) {
    return with_exact_parts({}, Query::kCovariance);
  }
  SplitLogits weights = call_.weights();
  weights.keep(is_sampled().expand_as(weights.rests));
  const auto samples = static_cast<double>(samples_);
  const Tensor whole = join_digits(weights.rests, weights.places(), [&](int place) {
    const Tensor digits = weights.digits(place);
    require(digits.abs().sum(1).max().item<double>() * samples < 0x1p53,
            "the masks cannot be summed exactly over ", samples_, " samples; lower num_samples");
    return scaled_covariance(digits);
  });
  return with_exact_parts((whole + scaled_covariance(weights.rests)) / (samples * (samples - 1)),
                          Query::kCovariance);
}

// How often each feature is 1 in the samples, or nothing if circuits answer for all. With a
// direction, `products` gets the sum of each feature times the features' product with it.
Tensor Moments::count(const Tensor& direction, const Tensor& products) const {
  if (exact_.is_complete) {
    return {};
  }
  const Tensor counts = call_.zeros(call_.logits().sizes(), at::kLong);
  add_sampled_moments(call_.backend(), call_.model(), inputs_.view(), strategy_, samples_,
                      {counts.data_ptr<int64_t>(), pointer_or_null<const double>(direction),
                       pointer_or_null<double>(products)});
  return counts;
}

Tensor Moments::means_from(const Tensor& counts) const {
  return with_exact_parts(counts.defined() ? counts.to(at::kDouble).div_(samples_) : counts,
                          Query::kMeans);
}

// The estimate times n (n - 1), for n samples. Taking the products about a whole number near their
// mean changes nothing, but keeps the result exact for a direction of whole numbers.
Tensor Moments::scaled_covariance(const Tensor& direction) const {
  const Tensor products = at::zeros_like(direction);
  const Tensor counts = count(direction, products).to(at::kDouble);
  const Tensor total = (counts * direction).sum(1, true);
  const Tensor centre = (total / samples_).round_();
  return products.addcmul_(counts, centre, -1)
      .mul_(samples_)
      .addcmul_(counts, total - centre * samples_, -1);
}

// Parts are independent, so exact answers for some can replace their columns of an estimate.
Tensor Moments::with_exact_parts(const Tensor& estimate, Query query,
                                 const Tensor& direction) const {
  if (!uses_circuits()) {
    return estimate;
  }
  const int64_t columns = inputs_.columns.logits.size(1);
  const Tensor result =
      estimate.defined() ? padded(estimate, columns) : call_.empty({call_.rows(), columns});
  const Tensor wide_direction = padded(direction, columns);
  query_exactly(call_.backend(), inputs_.view(), exact_.circuits, query,
                pointer_or_null<const double>(wide_direction), result.data_ptr<double>());
  return result.narrow(1, 0, call_.formula().num_features());
}

// [features] those for which no circuit answers.
Tensor Moments::is_sampled() const {
  const Tensor flags = at::full({call_.formula().num_features()}, !uses_circuits(), at::kBool);
  if (uses_circuits()) {
    for (const int part : exact_.other_parts) {
      for (const int column : inputs_.plan->host().parts()[part].piece().columns) {
        bytes_of(flags)[column] = 1;
      }
    }
  }
  return flags.to(call_.logits().device());
}

Tensor moments_like(const Tensor& logits, const Call& call, const methods::Strategy& strategy,
                    const std::function<Tensor(const RowRange&)>& moments) {
  const Tensor result = at::empty(call.logits().sizes(), logits.options());
  for_each_row_range(call, strategy,
                     [&](const RowRange& range) { range.of(result).copy_(moments(range)); });
  return result.view(logits.sizes());
}

Tensor empty_moments(TensorList plan, const Tensor& logits, const OptionalTensor& /*evidence*/,
                     const Tensor& /*key*/, SymInt /*num_samples*/, std::string_view /*method*/,
                     Budget /*budget*/) {
  check_logits_shape(PlanShape(plan), logits);
  return at::empty_symint(logits.sym_sizes(), logits.options());
}

TORCH_LIBRARY_FRAGMENT(cmrf, library) {
  register_kernels(library, "marginals_keyed", marginals, empty_moments);
  register_kernels(library, "covariance_keyed", covariance, covariance_meta);
}

}  // namespace cmrf::ops
