"""The law as a `torch.distributions.Distribution`."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor
from torch.distributions import Distribution, constraints

from .constraints import Constraints
from .functions import DEFAULT_SAMPLES, log_partition, marginals, sample


class _Solutions(constraints.Constraint):
    is_discrete = True
    event_dim = 1

    def __init__(self, rules: Constraints) -> None:
        self.rules = rules

    def check(self, value: Tensor) -> Tensor:
        is_binary: Tensor = constraints.boolean.check(value)
        return is_binary.all(-1) & self.rules.satisfied(value != 0)


class ConstrainedBernoulli(Distribution):
    """Bernoulli variables with `logits` [..., n], conditioned on `rules` and on `evidence`.

    Where a part has no circuit, `log_prob`, `mean`, `variance` and `entropy` are estimates from
    `num_samples`. The gradient of `log_prob` is unbiased even then, and independent of `sample`,
    so `(loss(x) * dist.log_prob(x)).mean().backward()` trains any loss.
    """

    arg_constraints: ClassVar[dict[str, constraints.Constraint]] = {
        "logits": constraints.real_vector
    }

    def __init__(
        self,
        rules: Constraints,
        logits: Tensor,
        evidence: Tensor | None = None,
        method: str = "auto",
        num_samples: int = DEFAULT_SAMPLES,
        budget: int | None = None,
        validate_args: bool | None = None,
    ) -> None:
        self.rules = rules
        self.logits = logits
        self.evidence = evidence
        self.method = method
        self.num_samples = num_samples
        self.budget = budget
        rows = torch.broadcast_shapes(
            logits.shape[:-1], () if evidence is None else evidence.shape[:-1]
        )
        super().__init__(rows, torch.Size([rules.num_vars]), validate_args)

    @property
    def support(self) -> constraints.Constraint:
        return _Solutions(self.rules)

    def expand(
        self, batch_shape: Sequence[int], _instance: "ConstrainedBernoulli | None" = None
    ) -> "ConstrainedBernoulli":
        logits = self.logits.expand(*batch_shape, -1)
        return ConstrainedBernoulli(
            self.rules,
            logits,
            self.evidence,
            self.method,
            self.num_samples,
            self.budget,
            self._validate_args,
        )

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        count = torch.Size(sample_shape).numel()
        x = sample(self.rules, self.logits, count, self.method, None, self.evidence, self.budget)
        return x.view(*sample_shape, *x.shape[1:]).to(self.logits.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        if self._validate_args:
            self._validate_sample(value)
        result: Tensor = torch.ops.cmrf.log_prob(
            self.rules.plan,
            self.logits,
            value,
            self.num_samples,
            self.method,
            None,
            self.evidence,
            self.budget,
        )
        return result

    @property
    def mean(self) -> Tensor:
        return self._feature_means(self.logits)[..., : self.rules.num_vars]

    @property
    def variance(self) -> Tensor:
        # Two independent estimates keep the product unbiased.
        return self.mean * (1 - self.mean)

    def entropy(self) -> Tensor:
        logits = self.logits.double()
        log_z, _ = log_partition(
            self.rules, logits, self.method, self.num_samples, None, self.evidence, self.budget
        )
        energy: Tensor = torch.ops.cmrf.linear_log_weight(
            self.rules.plan, logits, self._feature_means(logits)
        )
        return (log_z - energy).to(self.logits.dtype)

    def _feature_means(self, logits: Tensor) -> Tensor:
        return marginals(
            self.rules, logits, self.method, self.num_samples, None, self.evidence, self.budget
        )
