"""Workloads and timing that the benchmarks share."""

import random
import statistics
import time
from collections.abc import Callable, Mapping

import torch

import cmrf


def random_sat(k: int, num_vars: int, num_clauses: int, seed: int) -> list[list[int]]:
    """Random k-SAT, as `cnfgen randkcnf` makes it."""
    rng = random.Random(seed)
    return [
        [v * rng.choice((1, -1)) for v in rng.sample(range(1, num_vars + 1), k)]
        for _ in range(num_clauses)
    ]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter() - start


def median_seconds(contenders: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Contenders take turns, so that noise hits all. Each turn starts with a warm-up call."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            seconds(work)
            times[name].append(seconds(work))
    return {name: statistics.median(values) for name, values in times.items()}


def describe_machine(device: str) -> str:
    if device != "cpu":
        return f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}"
    threads = torch.get_num_threads()
    return f"{threads} threads, {cmrf.cpu_instruction_set()}, torch {torch.__version__}"
