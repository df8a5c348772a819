"""A training step with the exact gradient of log Z, beside KLay on a circuit from PySDD.

Goal: twice as fast on each file that PySDD compiles. Compiling is not timed for either.
"""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import klay
import torch
from pysdd.sdd import SddManager
from torch import Tensor
from torch.nn.functional import logsigmoid, softplus

import cmrf
from common import describe_machine, median_seconds

LogPartition = Callable[[Tensor], Tensor]


def compile_sdd(num_vars: int, clauses: list[list[int]], target: Path) -> None:
    # PySDD's own reader takes only the plainest DIMACS.
    lines = [
        f"p cnf {num_vars} {len(clauses)}",
        *(" ".join(map(str, [*clause, 0])) for clause in clauses),
    ]
    _, root = SddManager.from_cnf_string("\n".join(lines) + "\n")
    root.save(bytes(target))


def klay_log_partition(sdd: Path, compiled: bool) -> LogPartition:
    circuit = klay.Circuit()
    circuit.add_sdd_from_file(str(sdd), [], [])
    module = circuit.to_torch_module(semiring="log", compile=False)

    def log_partition(logits: Tensor) -> Tensor:
        log_mass: Tensor = module(logsigmoid(logits), logsigmoid(-logits))
        return log_mass[..., 0] + softplus(logits).sum(-1)

    torch.compiler.reset()
    return torch.compile(log_partition, dynamic=False) if compiled else log_partition


def cmrf_log_partition(rules: cmrf.Constraints, logits: Tensor) -> Tensor:
    return cmrf.log_partition(rules, logits)[0]


def step(log_partition: LogPartition, logits: Tensor, data: Tensor) -> Tensor:
    nll = log_partition(logits) - (logits * data).sum(-1)
    return torch.autograd.grad(nll.sum(), logits)[0]


def compare(rules: cmrf.Constraints, sdd: Path, rows: tuple[int, ...], compiled: bool) -> str:
    logits = torch.randn(*rows, rules.num_vars, requires_grad=True)
    data = cmrf.sample(rules, logits, 1)[0].float()
    ours = partial(step, partial(cmrf_log_partition, rules), logits, data)
    theirs = partial(step, klay_log_partition(sdd, compiled), logits, data)
    torch.testing.assert_close(ours(), theirs(), atol=5e-3, rtol=0)
    times = median_seconds({"cmrf": ours, "KLay": theirs}, 7)
    our_ms, their_ms = times["cmrf"] * 1e3, times["KLay"] * 1e3
    return f"{our_ms:9.3f} {their_ms:9.2f} {their_ms / our_ms:6.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--limit", type=float, default=30, help="seconds for PySDD on each file")
    parser.add_argument("--compile", action="store_true", help="run KLay under torch.compile")
    args = parser.parse_args()

    print(describe_machine("cpu"))
    print(
        f"{'':<22} {'one row':^26} {'128 rows':^26}\n{'file':<22}",
        f"{'cmrf ms':>9} {'KLay ms':>9} {'ratio':>6} " * 2,
    )
    for path in args.files:
        rules = cmrf.Constraints.from_dimacs(path, weights=False, projection=False)
        with tempfile.TemporaryDirectory() as folder:
            sdd = Path(folder) / "circuit.sdd"
            compiler = get_context("fork").Process(
                target=compile_sdd, args=(rules.num_vars, rules.clauses, sdd)
            )
            compiler.start()
            compiler.join(args.limit)
            if compiler.exitcode == 0:
                print(
                    f"{path.stem:<22}",
                    *(compare(rules, sdd, rows, args.compile) for rows in ((), (128,))),
                )
            else:
                compiler.kill()
                print(f"{path.stem:<22} PySDD did not finish")


if __name__ == "__main__":
    main()
