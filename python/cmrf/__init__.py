"""Exact samples and gradients of Markov random fields under hard constraints."""

from ._build import VERSION as __version__
from ._library import LIBRARY_PATH

# isort: split
from ._native import BudgetError, UnsatisfiableError, cpu_instruction_set, has_cuda_kernels
from .constraints import ConstraintBuilder, Constraints
from .distribution import ConstrainedBernoulli
from .functions import (
    contrastive_loss,
    float_sample,
    log_partition,
    log_prob,
    marginals,
    resample,
    sample,
    variable_mask,
    violations,
)
from .modules import ConstrainedMRF, ConstrainedSampler

BudgetError.__module__ = UnsatisfiableError.__module__ = __name__

__all__ = [
    "LIBRARY_PATH",
    "BudgetError",
    "ConstrainedBernoulli",
    "ConstrainedMRF",
    "ConstrainedSampler",
    "ConstraintBuilder",
    "Constraints",
    "UnsatisfiableError",
    "__version__",
    "contrastive_loss",
    "cpu_instruction_set",
    "float_sample",
    "has_cuda_kernels",
    "log_partition",
    "log_prob",
    "marginals",
    "resample",
    "sample",
    "variable_mask",
    "violations",
]
