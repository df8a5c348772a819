#include "csrc/torch/ops/reduced_logits.h"

#include "csrc/engine/inputs.h"

namespace cmrf::ops {
namespace {

// The reward of a soft clause goes to its first literal being false: to x if that is negative, and
// else to 1 - x. Adds the terms in x to `shift`, and returns for each clause whether
// there is a constant too.
Tensor add_rewards(const Ragged& soft, const SplitLogits& rewards, SplitLogits& shift) {
  std::vector<int64_t> first_literals(soft.size());
  for (int j = 0; j < soft.size(); ++j) {
    first_literals[j] = soft[j].front();
  }
  const Tensor first = at::tensor(at::ArrayRef(first_literals), at::kLong).to(shift.rests.device());
  Tensor is_positive = 1 - first.bitwise_and(1);
  shift.rests =
      shift.rests.index_add(1, first.bitwise_right_shift(1), rewards.rests * (1 - 2 * is_positive));
  for (size_t row = 0; row < rewards.masks.size(); ++row) {
    const RowMasks& own = rewards.masks[row];
    for (size_t i = 0; i < own.columns.size(); ++i) {
      const Literal literal = soft[own.columns[i]].front();
      shift.masks[row].add(variable_of(literal),
                           kernels::is_negative(literal) ? own.logits[i] : -own.logits[i]);
    }
  }
  return is_positive;
}

// Where a column's logit is a sum with a mask in it, the kernels need its digits. The rounded sum
// stays finite, since an infinite logit is a pin.
ReducedLogits with_exact_sums(const Tensor& columns, const SplitLogits& shift) {
  const SplitLogits own(columns, {.has_masks = true});
  const kernels::Places places = own.places() | shift.places();
  std::vector<Tensor> planes{own.rests + shift.rests};
  const Tensor whole = join_digits(own.rests, places, [&](int place) {
    return *planes.insert(planes.begin() + 1, own.digits(place) + shift.digits(place));
  });
  constexpr double kLargest = std::numeric_limits<double>::max();
  return {.logits = columns.where(columns.isinf(), (whole + planes[0]).clamp(-kLargest, kLargest)),
          .exact = at::stack(planes, -1),
          .places = places};
}

}  // namespace

Tensor log_weights_of(const Formula& formula) {
  return formula.log_weights.empty()
             ? at::zeros({formula.num_vars, 2}, at::kDouble)
             : at::tensor(at::ArrayRef(formula.log_weights), at::kDouble).view({-1, 2});
}

ReducedLogits reduced_logits(const Formula& formula, PlanKind kind, const Tensor& logits,
                             bool has_masks) {
  const Ragged& soft = formula.soft_clauses;
  const bool has_helpers = kind != PlanKind::kFeatures && soft.size() > 0;
  const auto with_hidden = [&](const Tensor& shown) {
    return formula.num_hidden > 0 ? at::constant_pad_nd(shown, {0, formula.num_hidden}) : shown;
  };
  if (!has_helpers && formula.log_weights.empty()) {
    return {with_hidden(logits)};
  }
  Tensor columns = logits.to(at::kDouble);
  const Tensor own = columns.narrow(1, 0, formula.num_vars);
  // What the file and the rewards add to the variables' logits.
  SplitLogits shift(at::zeros_like(own), {has_masks});
  if (!formula.log_weights.empty()) {
    shift.add(FileWeights(formula).logits);
  }
  std::function<LogWeights()> helpers_offset;
  if (has_helpers) {
    const Tensor weights = columns.narrow(1, formula.num_vars, soft.size());
    const Tensor reward = weights.clamp_min(0);
    const SplitLogits rewards(reward, {has_masks});
    const Tensor has_constant = add_rewards(soft, rewards, shift);
    // A helper is 1 with probability exp(-strength). At strength 0 its logit is infinite: a pin.
    const Tensor strength = at::cat({reward - weights, reward}, 1);
    const Tensor log_zero_probability = strength.neg().expm1().neg().log();
    columns = at::cat({own, -strength - log_zero_probability}, 1);
    helpers_offset = [=] {
      LogWeights offset = rewards.mean_weight(has_constant.expand_as(reward), 1);
      offset.rest += log_zero_probability.masked_fill(strength == 0, 0).sum(1);
      return offset;
    };
  }
  columns = with_hidden(columns);
  shift.rests = at::constant_pad_nd(shift.rests, {0, columns.size(1) - formula.num_vars});
  ReducedLogits reduced =
      has_masks ? with_exact_sums(columns, shift) : ReducedLogits{columns + shift.rests};
  reduced.add_log_offset = [=, shift = std::move(shift)](LogWeights& log_z) {
    // An infinite logit swallows its shift, which still belongs in log Z.
    log_z += shift.mean_weight(columns.isposinf(), 1);
    if (helpers_offset) {
      log_z += helpers_offset();
    }
  };
  return reduced;
}

}  // namespace cmrf::ops
