"""Sampling and learning for P(x) = exp(logits . x) [x satisfies the rules] / Z.

These arguments mean the same everywhere:

logits    [n], or [..., n] for a law in each row. An infinite logit pins its variable.
method    Exact: "auto", "prs", "cftp", "circuit". Approximate: "nelson", "moser_tardos", "gibbs".
seed      Without one, the key comes from torch's CPU generator.
evidence  int8 [..., n]: 1, 0, or -1 for free. Its rows broadcast against those of the logits.
budget    The rounds or sweeps after which a method gives up. For "gibbs", the sweeps it makes.
"""

import torch
from torch import Tensor

from .constraints import Constraints

DEFAULT_SAMPLES = 4096


def sample(
    rules: Constraints,
    logits: Tensor,
    num_samples: int,
    method: str = "auto",
    seed: int | None = None,
    evidence: Tensor | None = None,
    budget: int | None = None,
) -> Tensor:
    """Independent samples, as bool [num_samples, ..., n]."""
    x: Tensor = torch.ops.cmrf.sample(
        rules.plan, logits, num_samples, method, seed, evidence, budget
    )
    return x


def float_sample(
    rules: Constraints,
    logits: Tensor,
    num_samples: int,
    method: str = "auto",
    seed: int | None = None,
    evidence: Tensor | None = None,
    budget: int | None = None,
    gradient_samples: int | None = None,
) -> Tensor:
    """Samples in the logits' type, whose backward pass applies the model's covariance.

    That comes from a circuit, or from `gradient_samples` fresh samples a row (by default
    `num_samples`, and at least 2). The gradient is unbiased for losses linear in the samples.
    """
    x: Tensor = torch.ops.cmrf.float_sample(
        rules.plan, logits, num_samples, method, seed, evidence, budget, gradient_samples
    )
    return x


def marginals(
    rules: Constraints,
    logits: Tensor,
    num_samples: int = DEFAULT_SAMPLES,
    method: str = "auto",
    seed: int | None = None,
    evidence: Tensor | None = None,
    budget: int | None = None,
) -> Tensor:
    """The mean of each feature: exact on a circuit, and else over `num_samples`. Differentiable."""
    mean: Tensor = torch.ops.cmrf.marginals(
        rules.plan, logits, num_samples, method, seed, evidence, budget
    )
    return mean


def log_partition(
    rules: Constraints,
    logits: Tensor,
    num_samples: int = DEFAULT_SAMPLES,
    method: str = "auto",
    seed: int | None = None,
    evidence: Tensor | None = None,
    budget: int | None = None,
) -> tuple[Tensor, Tensor]:
    """log Z of each row, which is differentiable, and its standard error, which is 0 where exact.

    An estimate takes about `num_samples` for each of its stages.
    """
    value, error = torch.ops.cmrf.log_partition(
        rules.plan, logits, num_samples, method, seed, evidence, budget
    )
    return value, error


def log_prob(
    rules: Constraints,
    logits: Tensor,
    x: Tensor,
    num_samples: int = DEFAULT_SAMPLES,
    method: str = "auto",
    seed: int | None = None,
    evidence: Tensor | None = None,
    budget: int | None = None,
) -> Tensor:
    """log P(x), or -inf where x breaks a rule or a pin. It has the error of `log_partition`."""
    value: Tensor = torch.ops.cmrf.log_prob(
        rules.plan, logits, x, num_samples, method, seed, evidence, budget
    )
    return value


def contrastive_loss(
    rules: Constraints,
    logits: Tensor,
    data: Tensor,
    num_samples: int,
    method: str = "auto",
    seed: int | None = None,
    evidence: Tensor | None = None,
    budget: int | None = None,
) -> Tensor:
    """A scalar with the gradient of the mean negative log-likelihood, though not its value.

    The shape of `data` ends in that of one sample. A row that breaks a rule is an error.
    """
    loss: Tensor = torch.ops.cmrf.contrastive_loss(
        rules.plan, logits, data, num_samples, method, seed, evidence, budget
    )
    return loss


def violations(rules: Constraints, x: Tensor) -> Tensor:
    """The poster's S = 1 - max(W (x) x + b): from [..., num_vars] to [..., num_clauses]."""
    violated: Tensor = torch.ops.cmrf.violations(rules.plan, x)
    return violated


def variable_mask(rules: Constraints, violated: Tensor) -> Tensor:
    """The poster's A = [S V >= 1]: from [..., num_clauses] to [..., num_vars]."""
    mask: Tensor = torch.ops.cmrf.variable_mask(rules.plan, violated)
    return mask


def resample(x: Tensor, mask: Tensor, logits: Tensor, seed: int | None = None) -> Tensor:
    """The poster's (1 - A) x + A coins, where coin i is 1 with probability sigmoid(logits_i)."""
    redrawn: Tensor = torch.ops.cmrf.resample(x, mask, logits, seed)
    return redrawn
