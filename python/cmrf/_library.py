"""Loads the operators, after checking that they were built for this torch."""

from pathlib import Path
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from ._build import TORCH_HAS_CUDA, TORCH_VERSION

LIBRARY_PATH = str(Path(__file__).with_name("libcmrf.so"))


def _check_torch() -> None:
    # Development builds append to the release number, as in 2.12.0a0 or 2.12.0.dev20260101.
    release = torch.__version__.partition("+")[0].partition("a")[0].partition(".dev")[0]
    if release != TORCH_VERSION or (TORCH_HAS_CUDA and torch.version.cuda is None):
        raise ImportError(
            f"cmrf was built for torch {TORCH_VERSION}{' with CUDA' if TORCH_HAS_CUDA else ''}, "
            f"but this is torch {torch.__version__}. Build it again in this environment: "
            "pip install --force-reinstall --no-deps --no-cache-dir SOURCE_FOLDER_OR_GIT_URL"
        )


def _on_device_of_data(
    mode: FakeTensorMode,
    operator: torch._ops.OpOverload,
    types: tuple[type, ...],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
) -> object:
    """A plan may stay on the CPU beside CUDA data. Tracing would take that for a mistake."""
    plan, data, *rest = args
    plan = [
        mode.dispatch(torch.ops.aten._to_copy.default, types, (part,), {"device": data.device})
        for part in plan
    ]
    return mode.dispatch(operator, types, (plan, data, *rest), kwargs)


_check_torch()
torch.ops.load_library(LIBRARY_PATH)
for _name in (
    "sample_keyed",
    "float_sample_keyed",
    "marginals_keyed",
    "covariance_keyed",
    "log_partition_keyed",
    "log_prob_keyed",
    "contrast_keyed",
    "entropy_keyed",
    "entropy_gradient_keyed",
    "violations",
    "violations_backward",
    "variable_mask",
    "satisfied",
    "features",
    "data_mean",
):
    torch.library.register_torch_dispatch(f"cmrf::{_name}", FakeTensorMode, _on_device_of_data)
