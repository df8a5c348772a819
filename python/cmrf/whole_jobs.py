"""What the command does, from Python: an exact count, and a fit from start to end."""

from decimal import Decimal
from typing import NamedTuple

import torch
from torch import Tensor

from .constraints import Constraints


def count(rules: Constraints) -> int:
    """The exact number of solutions. It needs a circuit."""
    return int(Decimal(torch.ops.cmrf.count(rules.plan)))  # int() refuses a long string.


class Fit(NamedTuple):
    logits: Tensor
    """float64 [n], on the device of the data."""
    steps: int
    has_converged: bool
    """Where samples were used: whether the last gradient was within their noise."""


def fit(
    rules: Constraints,
    data: Tensor,
    prior: float = 1.0,
    steps: int = 200,
    num_samples: int | None = None,
    method: str = "auto",
    seed: int | None = None,
    budget: int | None = None,
) -> Fit:
    """The logits under which `data`, of shape [rows, n], is most likely.

    `prior` is the strength, in rows, of a prior that keeps them finite. Parts with a circuit take
    Newton steps. The others take `steps` steps of `num_samples` each: by default half the rows,
    within 2,048 and 262,144.
    """
    options = prior, steps, num_samples, method, seed, budget
    return Fit(*torch.ops.cmrf.fit(rules.plan, data, *options))
