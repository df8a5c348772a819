"""Runs the `cmrf` command, and reads what it writes."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
import torch

import cmrf
import processes

# CMRF_PROGRAM may name another build, such as one with sanitizers.
BUILT = Path(cmrf.LIBRARY_PATH).resolve().parent / "bin/cmrf"
PROGRAM = os.environ.get("CMRF_PROGRAM") or shutil.which(BUILT) or shutil.which("cmrf")
needs_command = pytest.mark.skipif(PROGRAM is None, reason="the cmrf command was not built")


def start(*arguments, **options):
    return processes.start([PROGRAM, *arguments], **options)


def run(*arguments, **options):
    return processes.run([PROGRAM, *arguments], **options)


def report(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def dimacs(num_vars, clauses, logits=()):
    lines = [f"p cnf {num_vars} {len(clauses)}"]
    for v, logit in enumerate(torch.as_tensor(logits, dtype=torch.float64), 1):
        lines += [f"w {v} {logit.exp().item()!r} 0", f"w {-v} 1 0"]
    return "\n".join(lines + [" ".join(map(str, [*clause, 0])) for clause in clauses]) + "\n"


def as_lines(x, numbers=None):
    numbers = torch.tensor(numbers or range(1, x.shape[1] + 1))
    return "".join(
        " ".join(map(str, [*row, 0])) + "\n" for row in numbers.where(x, -numbers).tolist()
    )


def from_lines(text):
    return torch.tensor([list(map(int, line.split()[:-1])) for line in text.splitlines()]) > 0


def logits_in(model):
    """Read without cmrf's parser, in the order of the variables."""
    words = [line.split() for line in model.read_text().splitlines()]
    weights = {int(w[3]): float(w[4]) for w in words if w[:3] == ["c", "p", "weight"]}
    pairs = [[weights[v], weights[-v]] for v in sorted(weights) if v > 0]
    logs = torch.tensor(pairs, dtype=torch.float64).log()
    return logs[:, 0] - logs[:, 1]
