"""scikit-build-core, but it asks for torch only if the target environment has none to build against."""

import subprocess
import sys

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403


def get_requires_for_build_wheel(
    config_settings: dict[str, str | list[str]] | None = None,
) -> list[str]:  # type: ignore[no-redef]
    # -E sees past pip's build isolation. cmake/LibTorch.cmake looks in the same way.
    probe = "import importlib.util as u; raise SystemExit(u.find_spec('torch') is None)"
    has_torch = subprocess.run([sys.executable, "-E", "-c", probe], check=False).returncode == 0
    return build.get_requires_for_build_wheel(config_settings) + (
        [] if has_torch else ["torch>=2.11"]
    )
