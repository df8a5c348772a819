"""The law as a `torch.distributions.Distribution`."""

import copy
from collections.abc import Sequence
from typing import ClassVar, TypeVar

import torch
from torch import Tensor
from torch.distributions import Distribution, constraints

from .constraints import Constraints
from .functions import DEFAULT_SAMPLES, marginals, sample

_Law = TypeVar("_Law", bound="ConstrainedBernoulli")


class _Logits(constraints.Constraint):
    """`constraints.real_vector`, which cannot check an empty batch."""

    event_dim = 1

    def check(self, value: Tensor) -> Tensor:
        return ~value.isnan().any(-1)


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

    arg_constraints: ClassVar[dict[str, constraints.Constraint]] = {"logits": _Logits()}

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

    def expand(self: _Law, batch_shape: Sequence[int], _instance: _Law | None = None) -> _Law:
        """A copy of the same class. A subclass with tensors of its own for each row extends it."""
        new = copy.copy(self) if _instance is None else _instance
        for name, value in vars(self).items():
            vars(new).setdefault(name, value)
        new.logits = self.logits.expand(*batch_shape, -1)
        if self.evidence is not None:
            new.evidence = self.evidence.expand(*batch_shape, -1)
        new._batch_shape = new.logits.shape[:-1]
        return new

    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        count = torch.Size(sample_shape).numel()
        x = sample(self.rules, self.logits, count, self.method, None, self.evidence, self.budget)
        return x.view([*sample_shape, *x.shape[1:]]).to(self.logits.dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        if self._validate_args:
            self._validate_sample(value)
        result: Tensor = torch.ops.cmrf.log_prob(
            self.rules.plan, self.logits, value, *self._options()
        )
        return result

    @property
    def mean(self) -> Tensor:
        return self._means(self.logits)

    @property
    def variance(self) -> Tensor:
        # Two independent estimates keep the product unbiased. In a narrow type, a mean near 1 would
        # round to 1.
        logits = self.logits.double()
        return (self._means(logits) * (1 - self._means(logits))).to(self.logits.dtype)

    def entropy(self) -> Tensor:
        result: Tensor = torch.ops.cmrf.entropy(self.rules.plan, self.logits, *self._options())
        return result

    def _options(self) -> tuple[int, str, None, Tensor | None, int | None]:
        """The last arguments of an operator. No seed is given."""
        return self.num_samples, self.method, None, self.evidence, self.budget

    def _means(self, logits: Tensor) -> Tensor:
        return marginals(
            self.rules, logits, self.num_samples, self.method, None, self.evidence, self.budget
        )[..., : self.rules.num_vars]
