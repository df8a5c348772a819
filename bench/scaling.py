"""Time and peak memory from a DIMACS file to a result, which should be linear in the file."""

import re
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

import cmrf
import report
from settings import Settings
from timing import isolated
from workloads import dimacs, random_sat

SAMPLES = 64


def sparse(n: int) -> cmrf.Constraints:
    return random_sat(5, n, n // 2)


def with_long_clause(n: int) -> cmrf.Constraints:
    return cmrf.Constraints(n, [range(1, n + 1), *sparse(n).clauses])


def with_frequent_variable(n: int) -> cmrf.Constraints:
    return cmrf.Constraints(2 * n + 1, [[*clause, 2 * n + 1] for clause in sparse(2 * n).clauses])


def one_clause(n: int) -> cmrf.Constraints:
    return cmrf.Constraints(n, [range(1, n + 1)])


def star(n: int) -> cmrf.Constraints:
    return cmrf.Constraints(n + 1, [[-v, n + 1] for v in range(1, n + 1)])


# With the largest n.
SHAPES: dict[str, tuple[Callable[[int], cmrf.Constraints], int]] = {
    "5-SAT, n variables and n / 2 clauses": (sparse, 1_000_000),
    "The same and a clause of n literals": (with_long_clause, 100_000),
    "5-SAT of n clauses, with one variable added to all": (with_frequent_variable, 100_000),
    "A clause of n literals": (one_clause, 100_000),
    "n variables that imply one": (star, 100_000),
}
HAVE_CIRCUITS = (one_clause, star)

JOBS: dict[str, Callable[[cmrf.Constraints, Tensor], object]] = {
    "Reading": lambda rules, logits: None,
    "`is_extremal`": lambda rules, logits: rules.is_extremal,
    "`nelson`": lambda rules, logits: cmrf.sample(rules, logits, SAMPLES, "nelson", seed=1),
    "`auto`": lambda rules, logits: cmrf.sample(rules, logits, SAMPLES, seed=1),
    "`log_partition`": lambda rules, logits: cmrf.log_partition(rules, logits, method="circuit"),
}


def megabytes(field: str) -> float:
    return int(re.findall(field + r":\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(job: str, path: Path) -> str:
    torch.set_num_threads(1)
    before, start = megabytes("VmRSS"), time.process_time()
    rules = cmrf.Constraints.from_dimacs(path)
    JOBS[job](rules, torch.zeros(rules.num_vars))
    seconds = time.process_time() - start
    return f"{report.duration(seconds)}, {megabytes('VmHWM') - before:.0f} MB"


def rows(settings: Settings, path: Path) -> Iterator[list[object]]:
    for name, (shape, largest) in SHAPES.items():
        jobs = [job for job in JOBS if job != "`log_partition`" or shape in HAVE_CIRCUITS]
        for n in settings.pick((largest // 10, largest), quick=(100,)):
            path.write_text(dimacs(shape(n)))
            found = (isolated(6 * settings.limit, partial(measure, job, path)) for job in jobs)
            yield [name, n, *found]


def run(settings: Settings) -> None:
    report.paragraph(
        f"""Processor time on one thread, and the growth of peak memory. Each figure is of a new
        process, and includes reading and planning. The samplers draw {SAMPLES} samples.
        `log_partition` runs where it is exact."""
    )
    with tempfile.TemporaryDirectory() as folder:
        report.table(["Formula", "n", *JOBS], rows(settings, Path(folder) / "formula.cnf"))
