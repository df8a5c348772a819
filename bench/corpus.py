"""Checks and times the default method on a folder of DIMACS files, beside CMSGen.

Weights and projection are off, except in the check that each file samples as it is. Counts come
from the folder's files.tsv (columns `file` and `ln_models`) and from Ganak.
Goal: 100,000 samples, with reading and compiling, 20 times as fast as CMSGen (geometric mean).
"""

import argparse
import csv
import math
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pycmsgen
import pyganak
import torch

import cmrf
from common import describe_machine

SAMPLES = 100_000


def read(path: Path) -> cmrf.Constraints:
    return cmrf.Constraints.from_dimacs(path, weights=False, projection=False)


def cold_run(path: Path, threads: int) -> tuple[float, float]:
    """Seconds and peak GB in a new process, so that nothing is compiled yet."""
    torch.set_num_threads(threads)
    cmrf.sample(cmrf.Constraints(2, [[1, 2]]), torch.zeros(2), 1)
    start = time.perf_counter()
    rules = read(path)
    cmrf.sample(rules, torch.zeros(rules.num_vars), SAMPLES)
    elapsed = time.perf_counter() - start
    lines = Path("/proc/self/status").read_text().splitlines()
    return elapsed, next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 2**20


def cmsgen_seconds(rules: cmrf.Constraints, limit: float) -> float:
    """Past the limit, scaled up from the samples drawn so far. It runs on one core."""
    clauses = rules.clauses
    start = time.perf_counter()
    solver = pycmsgen.Solver(seed=1)
    solver.add_clauses(clauses)
    solver.solve()
    set_up = time.perf_counter()
    drawn = 0
    while drawn < SAMPLES and time.perf_counter() - set_up < limit:
        solver.solve()
        drawn += 1
    return set_up - start + (time.perf_counter() - set_up) * SAMPLES / drawn


def ganak_log_z(rules: cmrf.Constraints, logits: torch.Tensor) -> float:
    # The weights are scaled to keep the count within a float's range.
    scale = math.exp(-cmrf.log_partition(rules, logits)[0].item() / rules.num_vars)
    counter = pyganak.WeightedCounter()
    counter.new_vars(rules.num_vars)
    counter.add_clauses(rules.clauses)
    for variable, logit in enumerate(logits.tolist(), 1):
        counter.set_lit_weight(variable, scale * math.exp(logit))
        counter.set_lit_weight(-variable, scale)
    return math.log(counter.count()) - rules.num_vars * math.log(scale)


def worst_sigmas(rules: cmrf.Constraints, logits: torch.Tensor) -> float:
    """Sample means against exact marginals, by a likelihood ratio, which suits rare values."""
    x = cmrf.sample(rules, logits, SAMPLES)
    assert rules.satisfied(x).all()
    p, seen = cmrf.marginals(rules, logits).clamp(1e-15, 1 - 1e-15), x.sum(0).double() / SAMPLES
    divergence = torch.xlogy(seen, seen / p) + torch.xlogy(1 - seen, (1 - seen) / (1 - p))
    return math.sqrt(2 * SAMPLES * max(divergence.max().item(), 0))


def check(path: Path, ln_models: str) -> str:
    rules, as_it_is = read(path), cmrf.Constraints.from_dimacs(path)
    logits = torch.randn(rules.num_vars, dtype=torch.float64)
    count_error = math.nan
    if ln_models != "unknown":
        count_error = abs(cmrf.log_partition(rules, 0 * logits)[0].item() - float(ln_models))
    ganak_error = abs(cmrf.log_partition(rules, logits)[0].item() - ganak_log_z(rules, logits))
    sigmas = max(worst_sigmas(rules, logits), worst_sigmas(as_it_is, logits[: as_it_is.num_vars]))
    assert not count_error > 1e-6 and ganak_error < 1e-6 and sigmas < 5.5, path
    return f"{count_error:8.0e} {ganak_error:8.0e} {sigmas:7.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cmsgen-limit", type=float, default=3, help="seconds for each file")
    args = parser.parse_args()
    with (args.folder / "files.tsv").open() as table:
        counts = {row["file"]: row["ln_models"] for row in csv.DictReader(table, delimiter="\t")}

    torch.manual_seed(0)
    print(describe_machine("cpu"))
    print(
        f"{'file':<22} {'ms':>7} {'GB':>5} {'CMSGen s':>9} {'ratio':>6} {'1 thread':>9}",
        f"{'count':>8} {'Ganak':>8} {'sigmas':>7}",
    )
    ratios = []
    for path in sorted(args.folder.glob("*.cnf")):
        runs = []
        for threads in (torch.get_num_threads(), 1):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                runs.append(fresh.submit(cold_run, path, threads).result())
        (ours, peak), (one_thread, _) = runs
        theirs = cmsgen_seconds(read(path), args.cmsgen_limit)
        ratios.append((theirs / ours, theirs / one_thread))
        print(
            f"{path.stem:<22} {ours * 1e3:7.1f} {peak:5.2f} {theirs:9.2f} {theirs / ours:6.0f}",
            f"{theirs / one_thread:9.0f}",
            check(path, counts.get(path.name, "unknown")),
        )
    means = [statistics.geometric_mean(column) for column in zip(*ratios, strict=True)]
    print(f"geometric mean: {means[0]:.0f} times as fast, {means[1]:.0f} times on one thread")


if __name__ == "__main__":
    main()
