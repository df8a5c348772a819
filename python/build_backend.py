"""scikit-build-core, which asks for torch only if the target environment has none."""

import subprocess
import sys

from scikit_build_core import build

build_sdist = build.build_sdist
build_wheel = build.build_wheel


def get_requires_for_build_wheel(
    config_settings: dict[str, str | list[str]] | None = None,
) -> list[str]:
    # -E sees past pip's build isolation. cmake/LibTorch.cmake looks in the same way.
    probe = "import importlib.util as u; raise SystemExit(u.find_spec('torch') is None)"
    has_torch = subprocess.run([sys.executable, "-E", "-c", probe], check=False).returncode == 0
    torch = [] if has_torch else ["torch>=2.11"]
    return build.get_requires_for_build_wheel(config_settings) + torch
