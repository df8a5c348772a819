// What training minimises, for each row of data:
//
//   log Z(θ) − θ·mean(data) + prior / rows · Σ (softplus(θ_i − c_i) + softplus(c_i − θ_i))
//
// The last term keeps the minimum finite and unique. It grows only linearly, since constraints can
// call for very large logits. The formula's parts are independent, so each is a problem of its own.
#pragma once

#include <cmath>

#include "csrc/engine/fit/state.h"

namespace cmrf::fitting {

using Vector = std::vector<double>;

class Objective {
 public:
  // The centre c is 0, but for the `sampled` variables the logit of their frequency. In nearly
  // identical rows, a clause alone holds many a variable in place. Pulled to 0, those would stall
  // `prs`, while the large logits of the others stall `cftp`.
  Objective(const Tally& data, double prior, const std::vector<int>& sampled)
      : data_(data),
        rows_(static_cast<double>(data.rows)),
        prior_weight_(prior / rows_),
        centres_(data.ones.size()) {
    for (const int v : sampled) {
      const auto ones = static_cast<double>(data.ones[v]);
      centres_[v] = prior > 0 ? std::log(ones + prior) - std::log(rows_ - ones + prior) : 0;
    }
  }

  double rows() const { return rows_; }
  double centre(int v) const { return centres_[v]; }

  // Each is of one variable. log Z and the covariance come on top.

  double value(int v, double logit) const {
    const double distance = std::abs(logit - centres_[v]);
    return prior_weight_ * (distance + 2 * std::log1p(std::exp(-distance))) - logit * data_mean(v);
  }

  double gradient(int v, double logit, double model_mean) const {
    return model_mean - data_mean(v) + prior_weight_ * std::tanh((logit - centres_[v]) / 2);
  }

  double curvature(int v, double logit) const {
    return prior_weight_ / (1 + std::cosh(logit - centres_[v]));
  }

  // The model's variance at the minimum, roughly.
  double final_variance(int v) const {
    const double mean = (data_mean(v) + prior_weight_) / (1 + 2 * prior_weight_);
    return mean * (1 - mean);
  }

 private:
  double data_mean(int v) const { return static_cast<double>(data_.ones[v]) / rows_; }

  const Tally& data_;
  double rows_;
  double prior_weight_;
  Vector centres_;
};

}  // namespace cmrf::fitting
