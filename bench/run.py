"""Measures cmrf beside its peers, and prints Markdown. A peer that is not installed is not run."""

import argparse
import shutil
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch

import breadth
import cmrf
import corpus
import exact_gradient
import linear_time
import peers
import poster
import reach
import registers
import report
import scaling
import trees
from settings import Settings
from timing import timed

# Each module has `run(settings)`, and a docstring that says what it measures.
SECTIONS = {
    "peers": ("Beside the peers", peers),
    "poster": ("The poster's table", poster),
    "breadth": ("Breadth", breadth),
    "reach": ("Reach", reach),
    "scaling": ("Scaling", scaling),
    "corpus": ("Public formulas", corpus),
    "exact_gradient": ("Exact gradients", exact_gradient),
    "trees": ("Spanning trees", trees),
    "linear_time": ("`prs` under the k-CNF condition", linear_time),
    "registers": ("CUDA kernels", registers),
}
ONLY_BY_NAME = ("registers",)


def parse(arguments: Sequence[str] | None) -> tuple[list[str], list[Settings]]:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:<15} {module.__doc__}" for name, (_, module) in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "sections", nargs="*", metavar="SECTION", help=f"default: all but {', '.join(ONLY_BY_NAME)}"
    )
    add(
        "--device", choices=("cpu", "cuda"), help="default: the CPU, and then a GPU if there is one"
    )
    add("--quick", action="store_true", help="tiny sizes, only to show that everything runs")
    add("--limit", type=float, default=10, help="seconds for a peer's measurement (default: 10)")
    add("--build", type=Path, default=registers.ROOT / "build", help="CMake's build folder")
    add("--command", type=Path, help="the cmrf command (default: in the build folder or on PATH)")
    add("--corpus", type=Path, metavar="FOLDER", help="DIMACS files for corpus and exact_gradient")
    add("--plot", type=Path, metavar="SVG", help="where poster draws the gradient's error")
    add("--compile-klay", action="store_true", help="use torch.compile, which takes minutes")
    options = vars(parser.parse_intermixed_args(arguments))

    sections = options.pop("sections") or [name for name in SECTIONS if name not in ONLY_BY_NAME]
    if unknown := [name for name in sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    if options["limit"] <= 0:
        parser.error("--limit must be positive")
    has_gpu = cmrf.can_use_cuda()
    if options["device"] == "cuda" and not has_gpu:
        parser.error("--device cuda needs a GPU, and a cmrf built with CUDA")
    if options["command"] and not shutil.which(options["command"].absolute()):
        parser.error(f"{options['command']} is not a program")
    if not options["command"]:
        found = shutil.which(options["build"].absolute() / "bin/cmrf") or shutil.which("cmrf")
        options["command"] = found and Path(found)
    named = options.pop("device")
    devices = [named] if named else ["cpu", "cuda"] if has_gpu else ["cpu"]
    return sections, [Settings(device=device, **options) for device in devices]


def main(arguments: Sequence[str] | None = None) -> None:
    sections, runs = parse(arguments)
    for settings in runs:
        report.heading("Machine", 2)
        report.machine(settings.device)
        if settings.quick:
            report.paragraph("This is a quick run. Its figures and verdicts mean nothing.")
        for name in sections:
            title, module = SECTIONS[name]
            report.heading(title, 2)
            torch.manual_seed(1)
            seconds = timed(partial(module.run, settings))[1]
            print(f"{name} took {seconds:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
