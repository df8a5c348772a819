"""What the theory of resampling says about a formula, and what a call did."""

from typing import NamedTuple

import torch
from torch import Tensor

from .constraints import Constraints
from .functions import DEFAULT_SAMPLES


class Diagnostics(NamedTuple):
    is_extremal: bool
    witness: tuple[int, ...] | None
    """If it is not: two clauses, by index, that share a variable and can be violated together."""
    p: float
    """The highest probability that independent coins violate a clause."""
    d: int
    """The most other clauses that one shares a variable with."""
    meets_local_lemma: bool
    """4pd <= 1: a solution exists. If d > 0, "moser_tardos" finds one fast."""
    meets_k_cnf_condition: bool
    """That of Guo, Jerrum and Liu, under which "prs" takes linear time. It needs logits of 0."""
    expected_resamples: float | None
    """The mean number of violated clauses that "prs" resamples; None if it does not finish."""


class Statistics(NamedTuple):
    resampled: int
    """How many samples of a part of the formula came from resampling."""
    coupled: int
    from_circuit: int
    rounds: int
    """The most that one sample took. The first draw is a round."""
    sweeps: int
    resamples: int
    """Violated clauses that were resampled, in all samples together."""


def diagnose(
    rules: Constraints, logits: Tensor, num_samples: int = DEFAULT_SAMPLES, seed: int | None = None
) -> Diagnostics:
    """For one row of logits. The expected resamples are a mean over `num_samples`."""
    witness, *others = torch.ops.cmrf.diagnose(rules.plan, logits, num_samples, seed)
    return Diagnostics(not witness, tuple(witness) or None, *others)


def sample_with_statistics(
    rules: Constraints,
    logits: Tensor,
    num_samples: int,
    method: str = "auto",
    seed: int | None = None,
    evidence: Tensor | None = None,
    budget: int | None = None,
) -> tuple[Tensor, Statistics]:
    """The samples of `sample`, and the work that they took."""
    x, numbers = torch.ops.cmrf.sample_with_statistics(
        rules.plan, logits, num_samples, method, seed, evidence, budget
    )
    return x, Statistics(*numbers.tolist())
