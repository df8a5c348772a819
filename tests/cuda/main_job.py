"""The main job on the CUDA path: `cmrf train --device cuda` must write the CPU's model exactly.

It trains on random 5-SAT, and on a public feature model if CMRF_CNF_FOLDER holds it. It needs no
packages, so that it runs on any machine with a GPU.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
SECONDS = 600
FEATURE_MODEL = "busybox.cnf"


def random_5_sat(num_vars):
    rng = random.Random(1)
    lines = [f"p cnf {num_vars} {num_vars}"]
    for _ in range(num_vars):
        literals = [v * rng.choice((-1, 1)) for v in rng.sample(range(1, num_vars + 1), 5)]
        lines.append(" ".join(map(str, [*literals, 0])))
    return "\n".join(lines) + "\n"


def compare_models(program, formula, folder, *options):
    def run(*arguments):
        subprocess.run([program, *map(str, arguments), "--seed=1"], check=True, timeout=SECONDS)

    data = folder / "data.txt"
    run("sample", formula, "-n", 200, "-o", data)
    models = {}
    for device in ("cpu", "cuda"):
        model = folder / f"{device}.cnf"
        run("train", formula, "--data", data, "-o", model, "--device", device, *options)
        models[device] = model.read_bytes()
    assert b"c p weight" in models["cpu"]
    assert models["cuda"] == models["cpu"], f"the models of {formula.name} differ"
    print(f"{formula.name}: the same model on CUDA and on the CPU, {len(models['cpu'])} bytes")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the cmrf command")
    parser.add_argument("job", choices=["random", "public"])
    arguments = parser.parse_args()

    probe = [arguments.program, "sample", "--device=cuda"]
    tried = subprocess.run(probe, input=b"p cnf 1 0\n", capture_output=True, timeout=SECONDS)
    if b"cannot use cuda" in tried.stderr and "CMRF_REQUIRE_GPU" not in os.environ:
        print("skipped:", tried.stderr.decode())
        return SKIPPED

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.job == "random":
            formula = folder / "random_5_sat.cnf"
            formula.write_text(random_5_sat(1000))
            # Without held-out rows no log Z is estimated, which would take most of the time.
            compare_models(arguments.program, formula, folder, "--steps=5", "-n200", "--holdout=0")
            return 0
        formula = Path(os.environ.get("CMRF_CNF_FOLDER") or folder) / FEATURE_MODEL
        if not formula.exists():
            print(f"skipped: CMRF_CNF_FOLDER names no folder with {FEATURE_MODEL}")
            return SKIPPED
        compare_models(arguments.program, formula, folder)
        return 0


if __name__ == "__main__":
    sys.exit(main())
