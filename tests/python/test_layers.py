"""Includes point one way through the source tree, as docs/architecture.md says."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]

# Each may include itself and those before it. The two at the top are side by side.
LAYERS = [
    "kernels",
    *(f"csrc/{name}" for name in ("base", "model", "compile", "io", "methods", "engine")),
]
TOPS = ["csrc/torch", "csrc/cli"]
TORCH_HEADERS = ("ATen/", "c10/", "torch/", "pybind11/")


def layer_of(path):
    (layer,) = [name for name in LAYERS + TOPS if path.startswith(f"{name}/")]
    return layer


def wrong_includes(path, text):
    own = layer_of(path)
    allowed = [*LAYERS, own] if own in TOPS else LAYERS[: LAYERS.index(own) + 1]
    wrong = [name for name in re.findall(r'#include "(.*)"', text) if layer_of(name) not in allowed]
    if own != "csrc/torch":
        # Of the public headers, only that of the errors is free of torch.
        needs_torch = (*TORCH_HEADERS, "cmrf/")
        libraries = set(re.findall(r"#include <(.*)>", text)) - {"cmrf/errors.h"}
        wrong += [name for name in libraries if name.startswith(needs_torch)]
    return wrong


def test_includes_point_one_way():
    paths = [path for folder in ("kernels", "csrc") for path in (ROOT / folder).rglob("*")]
    sources = [path for path in paths if path.suffix in (".h", ".cpp", ".cu", ".cuh")]
    assert len(sources) > 100
    found = {
        path: wrong_includes(str(path.relative_to(ROOT)), path.read_text()) for path in sources
    }
    assert {path: names for path, names in found.items() if names} == {}


def test_the_check_can_fail():
    assert wrong_includes("kernels/a.h", '#include "csrc/base/text.h"')
    assert wrong_includes("csrc/cli/a.h", '#include "csrc/torch/ops/call.h"')
    assert wrong_includes("csrc/engine/a.h", "#include <ATen/ATen.h>")
    assert not wrong_includes("csrc/engine/a.h", '#include "kernels/word.h"')
