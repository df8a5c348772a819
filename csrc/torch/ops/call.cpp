#include "csrc/torch/ops/call.h"

#include "csrc/engine/failure.h"
#include "csrc/torch/ops/checks.h"
#include "csrc/torch/ops/device.h"

namespace cmrf::ops {
namespace {

Tensor checked_evidence(const Tensor& evidence, const Tensor& logits, int64_t num_vars) {
  check_same_device(evidence, "evidence", logits);
  require(at::isIntegralType(evidence.scalar_type(), false) && evidence.is_signed(),
          "evidence must be int8, with 1, 0, or -1 for free, got ", evidence.scalar_type());
  const std::vector<SymInt> shape = with_last_size(logits, num_vars);
  require(evidence.sym_sizes() == shape, "evidence must have shape ", c10::SymIntArrayRef(shape),
          ", got ", evidence.sizes());
  reject_entries(evidence, evidence.clamp(-1, 1) != evidence, "evidence",
                 "but must be 1, 0, or -1 for free");
  return evidence.to(at::kChar).contiguous();
}

}  // namespace

InputsView Inputs::view() const {
  const Tensor& logits = columns.logits;
  return {plan,
          {logits.const_data_ptr(),
           logits.scalar_type() == at::kDouble,
           0,
           {pointer_or_null<const double>(columns.exact), columns.places}},
          pointer_or_null<const int8_t>(evidence),
          logits.size(0),
          has_masks};
}

methods::Strategy parse_strategy(const Tensor& key, std::string_view method, Budget budget) {
  return {&methods::method_named(method), budget ? checked_budget(*budget, methods::kMaxBudget) : 0,
          checked_key(key)};
}

int64_t checked_samples(const SymInt& count, int64_t least, const char* name) {
  const int64_t value = count.expect_int();
  require(value >= least && value <= methods::kMaxSamples, name, " must be ", least, " to ",
          methods::kMaxSamples, ", got ", value);
  return value;
}

Call::Call(TensorList plan, const Tensor& logits, const OptionalTensor& evidence)
    : guard_(logits.device()), backend_(make_backend(logits.device())) {
  check_logits_shape(PlanShape(plan), logits);
  model_ = model_of(plan, logits.device());
  row_shape_.assign(logits.sizes().begin(), logits.sizes().end() - 1);
  const int64_t rows = c10::multiply_integers(row_shape_);
  require(rows <= methods::kMaxRows, rows, " rows of logits are past the limit of ",
          methods::kMaxRows);

  const Tensor wide = logits.detach().to(wide_type(logits)).contiguous();
  range_ = checked_range(wide);
  if (!formula().log_weights.empty()) {
    range_.has_masks |= std::ranges::any_of(FileWeights(formula()).logits, kernels::is_mask);
  }
  if (range_.has_infinities) {
    const Tensor is_weight = at::arange(logits.size(-1), logits.device()) >= formula().num_vars;
    reject_entries(wide, wide.isinf() & is_weight, "logits",
                   "but the weight of a pair or soft clause must be finite");
  }
  logits_ = wide.view({rows, logits.size(-1)});
  if (evidence && evidence->defined()) {
    evidence_ =
        checked_evidence(*evidence, logits, formula().num_vars).view({rows, formula().num_vars});
  }
}

Inputs Call::inputs(PlanKind kind) const {
  const DevicePlan& plan = model_->plan(kind);
  const int64_t extra = plan.host().num_columns() - formula().num_vars;
  const Tensor evidence = evidence_.defined() && extra > 0
                              ? at::constant_pad_nd(evidence_, {0, extra}, kernels::kFree)
                              : evidence_;
  return {&plan, reduced_logits(formula(), kind, logits_, has_masks()), evidence, has_masks()};
}

std::vector<Literal> Call::pins_of(int64_t row) const {
  const Tensor logits = logits_[row].to(at::kCPU, at::kDouble);
  const Tensor evidence = evidence_.defined() ? evidence_[row].cpu() : evidence_;
  const auto* seen = pointer_or_null<const int8_t>(evidence);
  const auto* logit = logits.const_data_ptr<double>();
  std::vector<Literal> pins;
  for (int v = 0; v < formula().num_vars; ++v) {
    if (logit[v] == kernels::kInfinity || (seen != nullptr && seen[v] == 1)) {
      pins.push_back(positive(v));
    }
    if (logit[v] == -kernels::kInfinity || (seen != nullptr && seen[v] == 0)) {
      pins.push_back(negated(positive(v)));
    }
  }
  return pins;
}

SplitLogits Call::weights() const {
  SplitLogits split(logits_, range_);
  if (!formula().log_weights.empty()) {
    split.add(FileWeights(formula()).logits);
  }
  return split;
}

void Call::explain(const methods::RowFailure& failure, const methods::Method& method) const {
  explain_failure(failure, *model_, method,
                  {in_row(row_shape_, failure.row),
                   failure.row < rows() ? pins_of(failure.row) : std::vector<Literal>()});
}

}  // namespace cmrf::ops
