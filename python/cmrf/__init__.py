"""Exact samples and gradients of Markov random fields under hard constraints."""

from ._build import VERSION as __version__
from ._library import LIBRARY_PATH

# isort: split
from ._native import (
    BudgetError,
    UnsatisfiableError,
    can_use_cuda,
    cpu_instruction_set,
    has_cuda_kernels,
)
from .constraints import ConstraintBuilder, Constraints
from .diagnostics import Diagnostics, Statistics, diagnose, sample_with_statistics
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
from .trees import (
    sample_spanning_trees,
    spanning_tree_log_partition,
    spanning_tree_marginals,
    spanning_tree_nll,
)
from .whole_jobs import Fit, count, fit

BudgetError.__module__ = UnsatisfiableError.__module__ = __name__

__all__ = [
    "LIBRARY_PATH",
    "BudgetError",
    "ConstrainedBernoulli",
    "ConstrainedMRF",
    "ConstrainedSampler",
    "ConstraintBuilder",
    "Constraints",
    "Diagnostics",
    "Fit",
    "Statistics",
    "UnsatisfiableError",
    "__version__",
    "can_use_cuda",
    "contrastive_loss",
    "count",
    "cpu_instruction_set",
    "diagnose",
    "fit",
    "float_sample",
    "has_cuda_kernels",
    "log_partition",
    "log_prob",
    "marginals",
    "resample",
    "sample",
    "sample_spanning_trees",
    "sample_with_statistics",
    "spanning_tree_log_partition",
    "spanning_tree_marginals",
    "spanning_tree_nll",
    "variable_mask",
    "violations",
]
